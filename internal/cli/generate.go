package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type generateFlags struct {
	*session
	set *pflag.FlagSet

	synth.Options
	entries, perturb    float64
	guess               bool
	from, output, truth string
	write               writeFlags
}

func generateCommand(s *session) *cobra.Command {
	f := generateFlags{session: s, Options: synth.Options{Kind: model.CP, Shape: []int{100, 100, 100}, Ranks: []int{2}}}
	cmd := &cobra.Command{
		Use:   "generate -o FILE",
		Short: "Simulate a test problem or a start",
		Long: `Simulate data from a random model, or from the one that --from gives, as Tensor
Toolbox's create_problem does. --entries makes a sparse tensor with no structure
instead (sptenrand), and --guess or --perturb a start for --init (create_guess).`,
		Example: `  polyad generate --shape 30,20,10 --rank 4 --collinearity 0.5 -o data.npy --truth truth.npz
  polyad generate --shape 200,100,50 --rank 3 --events 10000 -o counts.tns
  polyad generate --shape 1000,1000,1000 --entries 5000 -o random.tns
  polyad generate --from truth.npz --perturb 0.1 -o start.npz`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.set = cmd.Flags()
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		shapeVar(set, &f.Shape, "shape", "the `SIZES` of the modes")
		shapeVar(set, &f.Ranks, "rank", "the `RANK`, or for Tucker one for each mode")
		choiceVar(set, &f.Kind, "model", "the kind of model", model.CP, model.Tucker)
		choiceVar(set, &f.Factors, "factors", "how to draw factors (default randn, but rand for --events and --guess)",
			synth.Normal, synth.Uniform, synth.Orthogonal, synth.Stochastic)
		choiceVar(set, &f.Weights, "weights", "how to draw CP weights (default rand)", synth.Uniform, synth.Normal, synth.Ones)
		choiceVar(set, &f.Core, "core", "how to draw a Tucker core (default randn)", synth.Normal, synth.Uniform, synth.Ones)
		set.Float64Var(&f.Collinearity, "collinearity", 0, "the `COSINE` between any two columns of a factor")
		set.StringVar(&f.from, "from", "", "use this `MODEL`, not a random one")
		set.Float64Var(&f.Noise, "noise", 0.1, "the norm of the noise, as a `SHARE` of the model's")
		set.Float64Var(&f.Missing, "missing", 0, "leave out this `SHARE` of the cells")
		set.BoolVar(&f.Observed, "observed", false, "list only the known cells, so that the whole need not fit in memory")
		set.Float64Var(&f.Events, "events", 0, "draw sparse counts of `N` events, or of that share of the cells if below 1")
		set.Float64Var(&f.entries, "entries", 0, "draw `N` uniform entries from no model, or that share of the cells if below 1")
		set.BoolVar(&f.guess, "guess", false, "make a random start, not data")
		set.Float64Var(&f.perturb, "perturb", 0, "make a start from --from, adding this `SHARE` of noise to each factor")
		seedVar(set, &f.Seed)
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVarP(&f.output, "output", "o", "", "save the data or the start in `FILE`")
		set.StringVar(&f.truth, "truth", "", "save the true model in `FILE`")
	})
	f.write.register(cmd)
	s.printFlags(cmd)
	return cmd
}

// run makes what the flags ask for, and refuses those that it would ignore.
func (f *generateFlags) run(cmd *cobra.Command) error {
	if err := require(cmd, "output"); err != nil {
		return err
	}
	f.Seed = librarySeed(f.Seed)
	switch {
	case f.set.Changed("entries"):
		return f.only(cmd, f.sparse, "entries", "shape")
	case f.guess:
		return f.only(cmd, f.start, "guess", "shape", "rank", "model", "factors")
	case f.set.Changed("perturb"):
		return f.only(cmd, f.perturbed, "perturb", "from")
	case f.set.Changed("events") && f.set.Changed("noise"):
		return usagef("--noise does not go with --events, whose counts are noisy already")
	case f.from != "":
		return f.only(cmd, f.problem, "from", "noise", "missing", "observed", "events", "truth")
	}
	return f.problem()
}

// only calls generate if no flag that describes the result was given but those
// listed, of which the first chose it.
func (f *generateFlags) only(cmd *cobra.Command, generate func() error, taken ...string) (err error) {
	described := groupGeneral.of(cmd)
	described.AddFlag(f.set.Lookup("truth"))
	described.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "seed" && !slices.Contains(taken, flag.Name) {
			err = usagef("--%s does not go with --%s", flag.Name, taken[0])
		}
	})
	if err != nil {
		return err
	}
	return generate()
}

func (f *generateFlags) problem() (err error) {
	if f.from != "" {
		if f.Truth, err = f.loadModel(f.from); err != nil {
			return err
		}
		f.Kind, f.Shape, f.Ranks = f.Truth.Kind, f.Truth.Shape(), nil
	}
	if err := f.checkProblem(); err != nil {
		return err
	}
	o := f.Options
	if f.Truth != nil {
		o.Kind, o.Shape = "", nil
	}
	if o.Noise = cmp.Or(o.Noise, synth.NoNoise); o.Events > 0 {
		o.Noise = 0
	}
	problem, err := synth.Create(o)
	if err != nil {
		return usage(err)
	}
	if f.truth != "" {
		if err := f.saveModel(f.truth, problem.Truth); err != nil {
			return err
		}
	}
	return f.saveData(problem.Data)
}

func (f *generateFlags) checkProblem() error {
	switch {
	case !(f.Noise >= 0):
		return usagef("--noise must be 0 or more")
	case f.truth == "":
	case filepath.Clean(f.truth) == filepath.Clean(f.output):
		return usagef("--truth and -o name the same file")
	default:
		if err := f.checkModelOutput(f.truth, f.Kind); err != nil {
			return err
		}
	}
	outline := tensorio.TensorOutline{Shape: f.Shape, Listed: f.Observed || f.Events > 0, Observed: f.Observed}
	return f.checkTensorOutput(f.output, outline, f.write)
}

func (f *generateFlags) sparse() error {
	if err := f.checkTensorOutput(f.output, tensorio.TensorOutline{Shape: f.Shape, Listed: true}, f.write); err != nil {
		return err
	}
	x, err := synth.RandomSparse(f.Shape, f.entries, f.Seed)
	if err != nil {
		return usage(err)
	}
	return f.saveData(x)
}

func (f *generateFlags) start() error {
	return f.saveStart(synth.Guess(f.Shape, f.Ranks, synth.GuessOptions{Kind: f.Kind, Factors: f.Factors, Seed: f.Seed}))
}

func (f *generateFlags) perturbed() error {
	if f.from == "" {
		return usagef("--perturb needs --from")
	}
	truth, err := f.loadModel(f.from)
	if err != nil {
		return err
	}
	return f.saveStart(synth.Perturb(truth, f.perturb, f.Seed))
}

func (f *generateFlags) saveData(x tensor.Tensor) error {
	if err := f.saveTensor(f.output, x, f.write); err != nil {
		return err
	}
	return f.print(object{"kind": kindOf(x), "shape": x.Shape(), "entries": len(x.Values()), "missing": x.Missing()}, nil)
}

func (f *generateFlags) saveStart(m *model.Model, err error) error {
	if err != nil {
		return usage(err)
	}
	if err := f.saveModel(f.output, m); err != nil {
		return err
	}
	return f.print(modelObject(m), nil)
}
