package polyad

import (
	"cmp"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/option"
)

// Fitting holds the choices that CP, Tucker and NMF fits share. [cp.Options] describes
// what they mean.
type Fitting struct {
	// Loss is a name that [cp.ParseLoss] takes.
	Loss    string
	Step    *float64
	Batch   *int
	Offsets *bool
	Draws   *int

	// Nonneg lists the modes that are nonnegative, or is just AllModes or NoModes.
	Nonneg []Mode
	// Constraint has elements of the form MODE=KIND, as in "2=unimodal".
	Constraint         []string
	L2, L1, Smoothness *float64

	Weights       Source
	ZeroWeight    *float64
	Side, Similar []Side

	Method    cp.Method
	Precision option.Precision
	Transform string
	// Normalise and CLR each name one mode, or are NoModes.
	Normalise, CLR Mode
	Center, Scale  []Mode

	Init                         Start
	Fix, Order                   []Mode
	Starts                       *int
	TargetError, TargetObjective *float64
	Control
}

func (f *Fitting) declare(set *optionSet) {
	set.group = GroupFitting
	set.add(&f.Loss, "loss", "the `LOSS`: "+strings.Join(cp.LossNames(), ", ")+"; kl is poisson (default gaussian)")
	set.add(&f.Step, "step",
		"the first steps of sgd and adam, as a `SHARE` of a factor's typical element (default 0.03)").positive()
	set.add(&f.Batch, "batch", "take `N` cells in each step of sgd and adam (default by the data's size)").atLeast(1)
	set.add(&f.Offsets, "offsets", "add a mean, and an offset for each index of each mode")
	set.add(&f.Draws, "draws",
		"keep `N` posterior draws of the method gibbs (default 20 to 200, by the model's size)").atLeast(1)
	f.declareConstraints(set)
	f.declareSides(set)
	set.add(&f.Method, "method", "the algorithm's `NAME`; als is the textbook iteration, with no acceleration").
		byDefault(cp.Auto)
	addChoice(set, &f.Precision, "precision",
		"the bits of passes over the data (default auto, which starts with 32 where that pays, and ends with 64)",
		option.AutoPrecision, option.Float32, option.Float64)
	set.add(&f.Normalise, "normalise", "first scale each fibre along this `MODE` to the same total, their median")
	addChoice(set, &f.Transform, "transform", "transform the values", "log1p", "sqrt", "binary")
	set.add(&f.CLR, "clr", "take centred log-ratios along this `MODE`; a zero counts as half the least positive value")
	set.add(&f.Center, "center", "subtract the mean across these `MODES`")
	set.add(&f.Scale, "scale", "scale each slice within these `MODES` to unit RMS")
	set.add(&f.Init, "init", "the `START`: auto, random, svd, a model, which may leave modes out, or a library").
		byDefault(cp.Rehearsed)
	set.add(&f.Fix, "fix", "keep the factors of these `MODES` as `init` gives them")
	set.add(&f.Order, "order", "update the `MODES` in this order")
	set.add(&f.Starts, "starts", "keep the best of `N` starts (default several, where they are cheap)").atLeast(1)
	set.add(&f.TargetError, "target-error", "stop once the relative error is at most `E`")
	set.add(&f.TargetObjective, "target-objective", "stop once the objective is at most `VALUE`")
	f.declareWith(set, driver.DefaultTol, driver.DefaultMaxIter)
}

// requireRank returns an error if nothing gives the rank.
func (f *Fitting) requireRank(rank Rank, saving Saving) error {
	if rank == 0 && !saving.replays() && !f.Init.Model.given() {
		return usagef("`rank` is required")
	}
	return nil
}

// applyFitting changes the options that the request gives, and ties them to the job. Only
// after it is the job's data the tensor to fit.
func (f *Fitting) applyFitting(o *cp.Options, j *fitJob) error {
	axes := j.data.Tensor.Axes()
	f.applyNumbers(o)
	o.Progress = j.showFit
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	err := cmp.Or(
		f.applyLoss(o),
		j.applySymmetry(o),
		f.applyConstraints(o, axes),
		overrideModes(&o.Preprocess.Normalise, "normalise", f.Normalise.asList(), axes),
		overrideModes(&o.Preprocess.CLR, "clr", f.CLR.asList(), axes),
		overrideModes(&o.Preprocess.Center, "center", f.Center, axes),
		overrideModes(&o.Preprocess.Scale, "scale", f.Scale, axes),
		overrideModes(&o.Fix, "fix", f.Fix, axes),
		overrideModes(&o.Order, "order", f.Order, axes),
	)
	if err != nil {
		return err
	}
	if err := f.applyStart(o, j); err != nil {
		return err
	}
	if err := f.applySides(o, j); err != nil {
		return err
	}
	return j.hideTest()
}

// applyNumbers sets the options that do not depend on the data.
func (f *Fitting) applyNumbers(o *cp.Options) {
	override(&o.Step, f.Step)
	override(&o.Batch, f.Batch)
	override(&o.Offsets, f.Offsets)
	override(&o.Draws, f.Draws)
	overrideZero(&o.L1, f.L1, option.Zero)
	overrideZero(&o.L2, f.L2, option.Zero)
	overrideZero(&o.Smoothness, f.Smoothness, option.Zero)
	override(&o.ZeroWeight, f.ZeroWeight)
	override(&o.Starts, f.Starts)
	override(&o.TargetError, f.TargetError)
	o.TargetObjective = cmp.Or(f.TargetObjective, o.TargetObjective)
	o.Method = cmp.Or(cp.Method(strings.ToLower(string(f.Method))), o.Method)
	o.Precision = cmp.Or(f.Precision, o.Precision)
	o.Preprocess.Transform = cmp.Or(f.Transform, o.Preprocess.Transform)
	f.applyControl(&o.Seed, &o.Tol, &o.MaxIter, &o.Threads)
}

func (f *Fitting) applyLoss(o *cp.Options) (err error) {
	if f.Loss != "" {
		o.Loss, err = cp.ParseLoss(f.Loss)
	}
	return err
}

func (f *Fitting) applyStart(o *cp.Options, j *fitJob) (err error) {
	switch {
	case f.Init.Model.given():
		o.Start, err = j.loadInit(f.Init.Model, o.Fix)
		return err
	case f.Init.Method == cp.Rehearsed:
		o.Init = "" // each kind of model has its own
		o.Start = nil
	case f.Init.Method != "":
		o.Init = f.Init.Method
		o.Start = nil
	}
	return nil
}

// applySymmetry has the symmetric modes share a factor.
func (j *fitJob) applySymmetry(o *cp.Options) error {
	if j.reader.Symmetric != nil {
		o.Symmetric = j.data.united
	} else if o.Symmetric != nil {
		return usagef("the earlier run had `symmetric`, which also says how to read the data, so give it again")
	}
	return nil
}
