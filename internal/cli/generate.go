package cli

import (
	"cmp"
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
	cmd *cobra.Command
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
		RunE: func(*cobra.Command, []string) error { return f.run() },
	}
	f.cmd = cmd
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		shapeVar(set, &f.Shape, "shape", "the `SIZES` of the modes")
		shapeVar(set, &f.Ranks, "rank", "the `RANK`, or for Tucker one for each mode")
		choiceVar(set, &f.Kind, "model", "the kind of model", model.CP, model.Tucker)
		choiceVar(set, &f.Factors, "factors", "how to draw factors (default randn, but rand for --events and --guess)",
			synth.Normal, synth.Uniform, synth.Orthogonal, synth.Stochastic)
		choiceVar(
			set,
			&f.Weights,
			"weights",
			"how to draw CP weights (default rand)",
			synth.Uniform,
			synth.Normal,
			synth.Ones,
		)
		choiceVar(
			set, &f.Core, "core", "how to draw a Tucker core (default randn)", synth.Normal, synth.Uniform, synth.Ones,
		)
		set.Float64Var(&f.Collinearity, "collinearity", 0, "the `COSINE` between any two columns of a factor")
		set.StringVar(&f.from, "from", "", "use this `MODEL`, not a random one")
		set.Float64Var(&f.Noise, "noise", 0.1, "the norm of the noise, as a `SHARE` of the model's")
		set.Float64Var(&f.Missing, "missing", 0, "leave out this `SHARE` of the cells")
		set.BoolVar(
			&f.Observed, "observed", false, "list only the known cells, so that the whole need not fit in memory",
		)
		set.Float64Var(
			&f.Events, "events", 0, "draw sparse counts of `N` events, or of that share of the cells if below 1",
		)
		set.Float64Var(
			&f.entries, "entries", 0, "draw `N` uniform entries from no model, or that share of the cells if below 1",
		)
		set.BoolVar(&f.guess, "guess", false, "make a random start, not data")
		set.Float64Var(
			&f.perturb, "perturb", 0, "make a start from --from, adding this `SHARE` of noise to each factor",
		)
		seedVar(set, &f.Seed)
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.output, "output", "save the data or the start in `FILE`")
		outputVar(set, &f.truth, "truth", "save the true model in `FILE`")
	})
	f.write.register(cmd)
	s.printFlags(cmd)
	return cmd
}

// run makes what the flags ask for, and refuses those that it would ignore.
func (f *generateFlags) run() error {
	if err := require(f.cmd, "output"); err != nil {
		return err
	}
	f.Seed = librarySeed(f.Seed)
	switch given := f.cmd.Flags().Changed; {
	case given("entries"):
		return f.withOnly(f.sparse, "entries", "shape")
	case f.guess:
		return f.withOnly(f.start, "guess", "shape", "rank", "model", "factors")
	case given("perturb"):
		return f.withOnly(f.perturbed, "perturb", "from")
	case given("events") && given("noise"):
		return usagef("--noise does not go with --events, whose counts are noisy already")
	case f.from != "":
		return f.withOnly(f.problem, "from", "noise", "missing", "observed", "events", "truth")
	case f.Kind == model.Tucker && given("weights"):
		return usagef("--weights is for CP models; --core draws a Tucker model's core")
	case f.Kind == model.CP && given("core"):
		return usagef("--core needs --model tucker")
	}
	return f.problem()
}

// withOnly calls generate if no flag that describes the result was given but
// those listed, of which the first chose it.
func (f *generateFlags) withOnly(generate func() error, taken ...string) error {
	others := groupGeneral.changed(f.cmd, append(taken, "seed")...)
	if f.truth != "" && !slices.Contains(taken, "truth") {
		others = append(others, "truth")
	}
	if others != nil {
		return usagef("--%s does not go with --%s", others[0], taken[0])
	}
	return generate()
}

func (f *generateFlags) problem() (err error) {
	if f.from != "" {
		f.Truth, err = f.loadModel(f.from)
		if err != nil {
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
	o.Noise = cmp.Or(o.Noise, synth.NoNoise)
	if o.Events > 0 {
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
	if !(f.Noise >= 0) {
		return usagef("--noise must be 0 or more")
	}
	if f.truth != "" {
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
	return f.saveStart(
		synth.Guess(f.Shape, f.Ranks, synth.GuessOptions{Kind: f.Kind, Factors: f.Factors, Seed: f.Seed}),
	)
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
	return f.print(
		object{"kind": kindOf(x), "shape": x.Shape(), "entries": len(x.Values()), "missing": x.Missing()}, nil,
	)
}

func (f *generateFlags) saveStart(m *model.Model, err error) error {
	if err != nil {
		return usage(err)
	}
	if f.write != (writeFlags{}) {
		return usagef("a start is a model, and takes no flag on how to store a tensor")
	}
	if err := f.saveModel(f.output, m); err != nil {
		return err
	}
	return f.print(modelObject(m), nil)
}
