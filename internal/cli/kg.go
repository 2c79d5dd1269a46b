package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type kgJob struct {
	*fitJob
	options kg.Options
	query   kg.Query
	// The job's own --test is for cells with values.
	validFile, testFile string
}

func kgCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kg TRAIN|MODEL",
		Short: "Predict the missing links of a knowledge graph",
		Long: `Learn ComplEx or CP embeddings from a table of head, relation and tail, stopping
when the MRR of the validation triples no longer rises. Given the saved MODEL
instead, answer a query by name or score test triples.

MRR and Hits@k are filtered and cover both directions. Ties count against the
model, and a triple with a name that training lacks counts as a miss.`,
		Example: `  polyad kg example:company --rank 16 --n3 0.05 -o company.npz
  polyad kg company.npz --head person007 --relation works_with --new
  polyad kg company.npz --relation member_of --tail team03`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
	}
	j := new(kgJob)
	j.register(cmd)
	j.fitJob = newFitJob(
		s, cmd, only("modes", "header", "sheet", "encoding", "output", "checkpoint", "resume", "replay"),
	)
	reword(cmd, map[string]string{
		"modes":  "the `COLUMNS` of head, relation and tail, by name or number; the rest are left out",
		"output": "save the model in `FILE`, which ends in .npz",
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if isNPZ(args[0]) {
			return j.use(args[0])
		}
		return j.train(args[0])
	}
	return cmd
}

func isNPZ(path string) bool {
	_, extension := splitExtension(path)
	return extension == ".npz"
}

func (j *kgJob) register(cmd *cobra.Command) {
	o, q := &j.options, &j.query
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&q.Head, "head", "", "ask MODEL for the tails that go with this `ENTITY`")
		set.StringVar(&q.Tail, "tail", "", "ask MODEL for the heads that go with this `ENTITY`")
		set.StringVar(&q.Relation, "relation", "", "the `NAME` of the relation to ask about")
		set.IntVar(&q.Top, "top", 10, "give the best `N` answers, or all for 0")
		set.BoolVar(&q.New, "new", false, "leave out the answers that the training triples hold")
	})
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		choiceVar(set, &o.Kind, "score", "the kind of model (default complex)", model.ComplEx, model.CP)
		set.IntVarP(&o.Rank, "rank", "r", kg.DefaultRank, "the number `R` of components, which for ComplEx are complex")
		set.Float64Var(
			&o.N3,
			"n3",
			0,
			"the `WEIGHT` of the N3 penalty (default by the graph's size, and by validation if it is small)",
		)
		set.Float64Var(&o.Step, "step", kg.DefaultStep, "Adagrad's learning `RATE`")
		set.IntVar(
			&o.Batch,
			"batch",
			kg.DefaultBatch,
			"take `N` questions a step; each is an entity and a relation with their answers",
		)
		set.IntVar(
			&o.Negatives,
			"negatives",
			0,
			"sample `N` wrong answers a step; 0 takes all (default all, or 4096 above 100,000 entities)",
		)
		set.Float64Var(
			&o.Tol, "tol", kg.DefaultTol, "stop when the MRR gains less than this `SHARE`; 0 runs all of --max-iter",
		)
		set.IntVar(&o.Patience, "patience", kg.DefaultPatience, "measure that gain over `N` epochs")
		set.IntVar(&o.MaxIter, "max-iter", kg.DefaultMaxIter, "run at most `N` epochs")
		seedVar(set, &o.Seed)
		threadsVar(set, &o.Threads)
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&j.testFile, "test", "", "rank the triples in `FILE`, which training does not see")
	})
	groupInput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(
			&j.validFile,
			"valid",
			"",
			"the validation triples' `FILE` (default a twentieth of TRAIN, or none with --tol 0)",
		)
	})
}

// settings returns the options of the run being replayed, as the flags change them.
func (j *kgJob) settings() (o kg.Options, err error) {
	set, f := j.cmd.Flags(), j.options
	if m := j.replayed; m != nil {
		if !kg.IsGraph(m) || fitting.Replay(m, &o) != nil {
			return o, fmt.Errorf("%s was not made by kg", cmp.Or(j.replayPath, j.partialPath()))
		}
	}
	given(set, "score", &o.Kind, f.Kind)
	given(set, "rank", &o.Rank, f.Rank)
	given(set, "n3", &o.N3, cmp.Or(f.N3, kg.NoN3))
	given(set, "step", &o.Step, f.Step)
	given(set, "batch", &o.Batch, f.Batch)
	given(set, "negatives", &o.Negatives, cmp.Or(f.Negatives, kg.AllEntities))
	given(set, "tol", &o.Tol, cmp.Or(f.Tol, kg.NoTol))
	given(set, "patience", &o.Patience, f.Patience)
	given(set, "max-iter", &o.MaxIter, f.MaxIter)
	given(set, "seed", &o.Seed, librarySeed(f.Seed))
	given(set, "threads", &o.Threads, f.Threads)
	o.Progress = func(p kg.Progress) { j.progress.showMeasure(p.Epoch, p.MaxIter, "MRR", p.MRR) }
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	return o, nil
}

// loadTriples is session.load for a graph.
func (j *kgJob) loadTriples(path string) (*tensorio.Input, error) {
	if strings.HasPrefix(path, examplePrefix) {
		return j.load(path, new(inputFlags))
	}
	j.inputs, j.input.Threads = append(j.inputs, path), j.options.Threads
	in, err := tensorio.LoadTriples(path, j.input.Options)
	if err == nil {
		j.announce(path, in)
	}
	return in, err
}

// loadHeldOut returns the triples of --valid and --test, or nil.
func (j *kgJob) loadHeldOut() (valid, test tensor.Tensor, err error) {
	var found [2]tensor.Tensor
	for i, path := range []string{j.validFile, j.testFile} {
		if path == "" {
			continue
		}
		in, err := j.loadTriples(path)
		if err != nil {
			return nil, nil, err
		}
		found[i] = in.Tensor
	}
	return found[0], found[1], nil
}

// withoutTriples returns the graph x less the test's facts, which it matches by name.
func (j *kgJob) withoutTriples(x, test tensor.Tensor) (tensor.Tensor, error) {
	graph, ok := x.(*tensor.Sparse)
	if !ok || len(x.Shape()) != len(test.Shape()) {
		return x, nil // which the fit refuses
	}
	var find []func(string) int
	for mode, size := range test.Shape() {
		find = append(find, test.Axes()[mode].Indexer(size))
	}
	there := make([]int, len(find))
	kept := choose(graph.Cells(), func(index []int, _ float64) bool {
		for mode, i := range index {
			there[mode] = find[mode](x.Axes()[mode].Label(i))
		}
		return !(valueAt(test, there) > 0)
	})
	j.hidden = len(x.Values()) - kept.Len()
	switch {
	case j.hidden == 0:
		return x, nil
	case kept.Len() == 0:
		return nil, fmt.Errorf("--test: %s has all of the training triples, which leaves none to learn from",
			j.testFile)
	}
	j.notef("Hid %s from training, for --test.", spell.Count(j.hidden, "triple"))
	rest, err := tensor.NewSparse(x.Shape(), kept)
	if err == nil {
		copy(rest.Axes(), x.Axes())
	}
	return rest, err
}

func (j *kgJob) checkTraining(path string) error {
	switch f := j.options; {
	case min(f.Rank, f.Batch, f.Patience, f.MaxIter) < 1 || !(f.Step > 0):
		return usagef("--rank, --batch, --patience, --max-iter and --step must be positive")
	case f.N3 < 0 || f.Tol < 0 || f.Negatives < 0 || f.Threads < 0:
		return usagef("--n3, --tol, --negatives and --threads cannot be negative")
	case f.Tol == 0 && j.cmd.Flags().Changed("patience"):
		return usagef("--patience does not apply with --tol 0")
	case j.output != "" && !isNPZ(j.output):
		return usagef("only .npz holds a graph's model; convert writes its factors in other forms")
	case strings.HasPrefix(path, examplePrefix) && j.validFile+j.testFile == "":
		if err := j.input.refuse("files, not examples"); err != nil {
			return err
		}
	}
	return refuse(j.cmd, "a saved MODEL: train with -o NAME.npz first", queryFlags...)
}

func (j *kgJob) train(path string) error {
	if err := j.checkTraining(path); err != nil {
		return err
	}
	var valid, test tensor.Tensor
	err := j.readBy(func(path string, _ *inputFlags) (in *tensorio.Input, err error) {
		in, err = j.loadTriples(path)
		if err == nil {
			valid, test, err = j.loadHeldOut()
		}
		if err == nil && test != nil {
			in.Tensor, err = j.withoutTriples(in.Tensor, test)
		}
		return in, err
	}, model.CP, path, j.options.Threads)
	if err != nil {
		return err
	}
	o, err := j.settings()
	if err != nil {
		return err
	}
	o.Valid = valid
	outline := tensorio.ModelOutline{
		Kind:  model.CP,
		Shape: j.data.Tensor.Shape(),
		Ranks: []int{2 * min(cmp.Or(o.Rank, kg.DefaultRank), model.MaxRank)},
	}
	return j.run(outline, func(ctx context.Context) (fitted, error) { return j.fit(ctx, o, test) })
}

func (j *kgJob) fit(ctx context.Context, o kg.Options, test tensor.Tensor) (fitted, error) {
	r, err := kg.Fit(ctx, j.data.Tensor, o)
	if r == nil {
		return fitted{}, err
	}
	var tested *kg.Metrics
	if err == nil { // the work is done, and a signal now must not lose it
		tested, err = evaluate(context.WithoutCancel(ctx), r.Model, test, o.Valid, o.Threads)
		if err != nil {
			return fitted{}, err
		}
	}
	j.progress.clear()
	n3, seconds := max(r.Options.N3, 0), object{
		"read":     j.readTime.Seconds(),
		"setup":    r.Setup.Seconds(),
		"solve":    r.Solve.Seconds(),
		"validate": r.Validate.Seconds(),
	}
	extra := object{
		"n3":         n3,
		"best_epoch": r.Epoch,
		"held_out":   r.HeldOut,
		"negatives":  max(r.Options.Negatives, 0),
		"seconds":    seconds,
	}
	describeRankings := j.rankings(extra, r.Valid, tested)
	return fitted{
		model:    r.Model,
		warnings: r.Warnings,
		setup:    r.Setup,
		solve:    r.Solve + r.Validate,
		extra:    extra,
		describe: func(p *page) {
			p.linef("Kept epoch %d: %s of rank %d, with --n3 %g.", r.Epoch, r.Model.Kind, r.Model.Rank(), n3)
			if r.HeldOut > 0 {
				p.linef("Set %s aside for validation.", spell.Count(r.HeldOut, "training triple"))
			}
			describeRankings(p)
		},
	}, err
}
