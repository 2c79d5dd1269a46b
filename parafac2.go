package polyad

import (
	"context"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/parafac2"
	"github.com/polyad-go/polyad/reference"
)

// PARAFAC2 fits a model whose second mode may shift or differ in length from sample to
// sample. Its details are a *parafac2.Result.
type PARAFAC2 struct {
	Data Source
	Rank Rank
	Fitting
	Reading
	Saving
}

var parafac2Command = Command{
	Name:    "parafac2",
	Purpose: "Fit a PARAFAC2 model, for peaks that shift and runs of unequal length",
	Description: "Fit a PARAFAC2 model: CP in which each sample has profiles of its own in the second mode. " +
		"Mode 1 is the samples, mode 2 may shift or differ in length, and mode 3 holds the channels, such as " +
		"masses or wavelengths. The factor of mode 1, times the weights, holds the amounts.\n\n" +
		"DATA is an array, a folder with a matrix for each sample, or a long table. A row of a sample in which " +
		"every cell is missing is no part of it. Amounts are nonnegative unless both signs fit far better.",
	New: func() Request { return new(PARAFAC2) },
}

// notForPARAFAC2 lists the options of [Fitting] that a PARAFAC2 fit does not take.
var notForPARAFAC2 = []string{
	"loss", "step", "batch", "offsets", "draws", "constraint", "l2", "l1", "smoothness", "weights", "zero-weight",
	"side", "similar", "method", "precision", "order", "symmetric", "same-labels",
}

func (r *PARAFAC2) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the array, the folder of matrices or the long table").required()
	r.Rank.declare(set)
	r.Fitting.declare(set)
	r.Reading.declare(set)
	r.Saving.declare(set)
	set.withhold(notForPARAFAC2...)
	set.reword("init", "the `START`: auto, random, or a model, whose factor for mode 3 is used")
	set.reword("fix", "keep the factor of `MODE` 3 as `init` gives it, but for the scale of its columns")
	set.reword("starts", "keep the best of `N` starts (default 4 to 8, by their cost)")
}

func (r *PARAFAC2) run(ctx context.Context, s *session) error {
	if err := r.requireRank(r.Rank, r.Saving); err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	j.reader.unequalLengths = true
	if err := j.readTensor(model.PARAFAC2); err != nil {
		return err
	}
	rank, o, err := r.options(j)
	if err != nil {
		return err
	}
	x := j.data.Tensor
	return j.fit(ctx, outlineOfFit(model.PARAFAC2, x, []int{max(rank, 1)}, o), func() (*fitted, error) {
		var choice *rankChoice
		if r.Rank == Auto && !j.Resume {
			choice, err = chooseRankOf(ctx, model.PARAFAC2, x, o, model.SampleMode)
			if err != nil {
				return nil, err
			}
			rank = choice.evidence.Suggested
		}
		result, err := parafac2.Fit(ctx, x, rank, o)
		f, err := fittedPARAFAC2(result, err)
		if f != nil {
			s.result.Details = result
			s.addRankChoice(f, choice)
			nameReferences(f, o)
		}
		return f, err
	})
}

// nameReferences says which reference each component is, if the fit kept a library's.
func nameReferences(f *fitted, o parafac2.Options) {
	if len(o.Fix) == 0 || o.Start == nil || !reference.Fitted(o.Start) {
		return
	}
	names := reference.Names(o.Start)
	f.add(object{"references": names}, func(p *page) {
		for r, name := range names[:min(len(names), shownComponents)] {
			p.linef("Component %d is the reference %s.", r+1, shorten(name))
		}
	}, nil)
}

// options returns the replayed run's rank and options, if there is one, as the
// request changes them.
func (r *PARAFAC2) options(j *fitJob) (rank int, o parafac2.Options, err error) {
	if j.replayed != nil {
		rank, o, err = parafac2.Replay(j.replayed)
		if err != nil {
			return 0, o, err
		}
		o.ExpandNonNegative()
	}
	err = r.applyFitting(&o, j)
	if rank == 0 && o.Start != nil {
		rank = o.Start.Rank()
	}
	return r.Rank.or(rank), o, err
}

// projectPARAFAC2 finds the amounts and profiles of new samples, which may have any length.
func (r *Project) projectPARAFAC2(ctx context.Context, s *session, m *model.Model, mode int) (*fitted, error) {
	switch {
	case mode != model.SampleMode:
		return nil, usagef("`mode`: a PARAFAC2 model takes new samples only along %s",
			modeName(m.Axes, model.SampleMode))
	case r.Weights.given():
		return nil, usagef("a PARAFAC2 model takes no `weights`")
	}
	free := []int{model.SampleMode, model.VaryingMode}
	data, err := s.loadTensor(r.Data, reader{Reading: r.Reading, like: m, freeModes: free, threads: r.Threads})
	if err != nil {
		return nil, err
	}
	return fittedPARAFAC2(parafac2.Project(ctx, m, data.Tensor, parafac2.Options{Threads: r.Threads}))
}

// fittedPARAFAC2 adapts what the package parafac2 returns.
func fittedPARAFAC2(r *parafac2.Result, err error) (*fitted, error) {
	if r == nil {
		return nil, err
	}
	f := &fitted{model: r.Model, missing: r.Missing, warnings: r.Warnings, setup: r.Setup, solve: r.Solve}
	facts := object{"lengths": r.Lengths, "starts": r.Starts.Tried, "agreeing_starts": r.Starts.Agreeing}
	f.add(facts, func(p *page) {
		if shortest, longest := slices.Min(r.Lengths), slices.Max(r.Lengths); shortest < longest {
			p.linef("The samples have from %d to %d points in %s.", shortest, longest,
				modeName(r.Model.Axes, model.VaryingMode))
		}
		if r.Starts.Tried > 1 {
			p.linef("Of %d starts, %d found these components.", r.Starts.Tried, r.Starts.Agreeing)
		}
	}, nil)
	return f, err
}
