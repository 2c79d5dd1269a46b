package cli

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// fitFlags are the flags that become cp.Options. A command whose package has
// options of its own copies them from there.
type fitFlags struct {
	set *pflag.FlagSet
	constraintFlags
	sideFlags

	method, init, transform           string
	fix, order, center, scale         []string
	starts, maxIter, threads          int
	seed                              uint64
	tol, targetError, targetObjective float64
}

// register gives cmd the flags that pass the filters.
func (f *fitFlags) register(cmd *cobra.Command, filters ...filter) {
	f.set = cmd.Flags()
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		f.constraintFlags.define(set)
		f.sideFlags.define(set)
		set.StringVar(
			&f.method,
			"method",
			string(cp.Auto),
			"the algorithm's `NAME`; als is the textbook iteration, with no acceleration",
		)
		choiceVar(set, &f.transform, "transform", "transform the values first", "log1p", "sqrt")
		set.StringSliceVar(&f.center, "center", nil, "subtract the mean across these `MODES`")
		set.StringSliceVar(&f.scale, "scale", nil, "scale each slice within these `MODES` to unit RMS")
		set.StringVar(
			&f.init,
			"init",
			string(cp.Rehearsed),
			"the `START`: auto, random, svd, or a model file, which may leave modes out",
		)
		set.StringSliceVar(&f.fix, "fix", nil, "keep the factors of these `MODES` as --init gives them")
		set.StringSliceVar(&f.order, "order", nil, "update the `MODES` in this order")
		set.IntVar(&f.starts, "starts", 0, "keep the best of `N` starts (default several, where they are cheap)")
		seedVar(set, &f.seed)
		set.Float64Var(&f.tol, "tol", 1e-6, "stop when sweeps gain less than this `SHARE`; 0 runs all of --max-iter")
		set.Float64Var(&f.targetError, "target-error", 0, "stop once the relative error is at most `E`")
		set.Float64Var(&f.targetObjective, "target-objective", 0, "stop once the objective is at most `VALUE`")
		set.IntVar(&f.maxIter, "max-iter", 1000, "run at most `N` sweeps")
		threadsVar(set, &f.threads)
	}, filters...)
}

func seedVar(set *pflag.FlagSet, seed *uint64) {
	set.Uint64Var(seed, "seed", 1, "the `NUMBER` that keys every random choice")
}

// librarySeed keeps --seed 0 apart from 1, which the library takes it for.
func librarySeed(seed uint64) uint64 {
	if seed == 0 {
		return math.MaxUint64
	}
	return seed
}

func threadsVar(set *pflag.FlagSet, threads *int) {
	set.IntVar(threads, "threads", 0, "use `N` threads (default one for each CPU)")
}

// check refuses the values to which the library would give another meaning.
func (f *fitFlags) check() error {
	switch {
	case f.set.Changed("starts") && f.starts < 1:
		return usagef("--starts must be at least 1")
	case f.maxIter < 1:
		return usagef("--max-iter must be at least 1")
	case !(f.tol >= 0):
		return usagef("--tol must be 0 or more")
	}
	return nil
}

// requireRank returns an error if nothing gives the rank.
func (f *fitFlags) requireRank(j *fitJob) error {
	if j.replays() || f.startsFromFile() {
		return nil
	}
	return require(j.cmd, "rank")
}

// override changes the options whose flags were given, and ties them to the job.
// Only after it is the job's data the tensor to fit.
func (f *fitFlags) override(o *cp.Options, j *fitJob) error {
	axes := j.data.Tensor.Axes()
	given(f.set, "method", &o.Method, cp.Method(strings.ToLower(f.method)))
	given(f.set, "starts", &o.Starts, f.starts)
	given(f.set, "seed", &o.Seed, librarySeed(f.seed))
	given(f.set, "tol", &o.Tol, f.libraryTol())
	given(f.set, "target-error", &o.TargetError, f.targetError)
	given(f.set, "target-objective", &o.TargetObjective, &f.targetObjective)
	given(f.set, "max-iter", &o.MaxIter, f.maxIter)
	given(f.set, "threads", &o.Threads, f.threads)
	o.Progress = func(p cp.Progress) { j.progress.show(p.Sweep, p.MaxIter, p.Error) }
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	err := cmp.Or(
		j.input.share(o),
		f.constraintFlags.apply(f.set, o, axes),
		f.steps(&o.Preprocess, axes),
		f.modes("fix", &o.Fix, f.fix, axes),
		f.modes("order", &o.Order, f.order, axes),
	)
	if err != nil {
		return err
	}
	if err := f.start(o, j.session, len(axes)); err != nil {
		return err
	}
	if err := f.sideFlags.apply(f.set, o, j); err != nil {
		return err
	}
	return j.hideTest()
}

func (f *fitFlags) libraryTol() float64 {
	if f.tol == 0 {
		return cp.NoTol
	}
	return f.tol
}

func (f *fitFlags) steps(steps *model.Steps, axes []tensor.Axis) error {
	given(f.set, "transform", &steps.Transform, f.transform)
	return cmp.Or(f.modes("center", &steps.Center, f.center, axes), f.modes("scale", &steps.Scale, f.scale, axes))
}

func (f *fitFlags) modes(flag string, option *[]int, names []string, axes []tensor.Axis) error {
	if slices.Equal(names, []string{noModes}) {
		names = nil
	}
	modes, err := findModes(flag, names, axes)
	given(f.set, flag, option, modes)
	return err
}

func (f *fitFlags) start(o *cp.Options, s *session, order int) (err error) {
	switch {
	case f.startsFromFile():
		o.Start, err = s.loadStart(f.init)
		if err == nil {
			o.Start.LeaveOut(order)
		}
	case f.set.Changed("init"):
		o.Init, o.Start = cp.Init(strings.ToLower(f.init)), nil
		if o.Init == cp.Rehearsed {
			o.Init = "" // each kind of model has its own
		}
	}
	return err
}

func (f *fitFlags) startsFromFile() bool {
	init := cp.Init(strings.ToLower(f.init))
	return f.set.Changed("init") && init != cp.Rehearsed && init != cp.Random && init != cp.SVD
}
