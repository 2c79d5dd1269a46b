package polyad

import (
	"context"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// Tucker fits a Tucker model. Its details are a *tucker.Result.
type Tucker struct {
	Data Source
	// Rank holds the core's sizes: one for each mode, or one for all.
	Rank Sizes
	// Error, in place of Rank, chooses sizes that are sure to meet it.
	Error *float64
	Fitting
	Reading
	Saving
}

var tuckerCommand = Command{
	Name:    "tucker",
	Purpose: "Fit a Tucker model, or compress a tensor to a chosen error",
	Description: "Fit a Tucker model: a small core, multiplied by a factor in every mode. " +
		"Give the core's size with `rank`, or let `error` choose one that is sure to meet it.\n\n" +
		"With every cell known, `rank` uses higher-order orthogonal iteration (hooi), and `error` looks " +
		"for the model of the fewest numbers. `method=hosvd` with neither gives the full HOSVD.\n\n" +
		"Missing cells, weights, side matrices and `nonneg` use alternating least squares (als). " +
		"Except for `nonneg` alone, it learns its penalty from the data unless `l2` gives one. " +
		"A slice with no observation is estimated from its side matrices.",
	New: func() Request { return new(Tucker) },
}

func (r *Tucker) declare(set *optionSet) {
	declareData(set, &r.Data)
	set.group = GroupFitting
	set.add(&r.Rank, "rank", "the core's `SIZES`: one for each mode, or one for all")
	set.add(&r.Error, "error", "choose ranks for which the relative error is at most `E`")
	r.Fitting.declare(set)
	r.Reading.declare(set)
	r.Saving.declare(set)
	set.withhold("loss", "batch", "offsets", "draws", "constraint", "l1", "smoothness", "zero-weight", "symmetric")
	set.reword("step", "the `LENGTH` of sgd's first steps (default 0.1)")
	set.reword("method", "the algorithm's `NAME`: auto, hooi, hosvd, st-hosvd, als or sgd").byDefault(tucker.Auto)
	set.reword("l2", "a fixed `PENALTY` on the squares of the core and factors; 0 is plain least squares")
}

func (r *Tucker) sized() bool { return r.Rank != nil || r.Error != nil }

func (r *Tucker) run(ctx context.Context, s *session) error {
	switch {
	case !r.sized() && !r.replays() && r.Method == "" && !r.Init.Model.given():
		return usagef("`rank` or `error` is required")
	case r.Error != nil && *r.Error == 0:
		return usagef("`error` must be above 0; `method=hosvd` alone keeps everything")
	}
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	if err := j.readInPlace(model.Tucker); err != nil {
		return err
	}
	ranks, o, err := r.options(j)
	if err != nil {
		return err
	}
	x := j.data.Tensor
	return j.fit(ctx, outlineOfFit(model.Tucker, x, coreShape(ranks, x.Shape()), o), func() (*fitted, error) {
		result, err := tucker.Fit(ctx, x, ranks, o)
		s.result.Details = result
		return fittedTucker(result, err)
	})
}

// options returns the replayed run's ranks and options, if there is one, as the
// request changes them.
func (r *Tucker) options(j *fitJob) (ranks []int, o tucker.Options, err error) {
	if j.replayed != nil {
		ranks, o, err = tucker.Replay(j.replayed)
		if err != nil {
			return nil, o, err
		}
		o.ExpandNonNegative()
	}
	if r.sized() {
		ranks = r.Rank
		o.Error = valueOr(r.Error, 0)
	}
	err = r.applyFitting(&o, j)
	if err == nil && ranks == nil && o.Error == 0 && o.Start != nil {
		ranks, err = ranksOfStart(o.Start, j.data.Tensor.Axes())
	}
	return ranks, o, err
}

// ranksOfStart returns those of a model that may leave modes out, for data with those axes.
func ranksOfStart(start *model.Model, axes []tensor.Axis) ([]int, error) {
	if start.Core != nil {
		return start.Core.Shape(), nil
	}
	ranks := start.Ranks()
	if mode := slices.Index(ranks, 0); mode >= 0 {
		return nil, usagef("`rank` or `error` is required, since `init` leaves out %s", modeName(axes, mode))
	}
	return ranks, nil
}

// coreShape returns the most that ranks allow, or nil if they do not suit the shape.
func coreShape(ranks, shape []int) (core []int) {
	if len(ranks) != 1 && len(ranks) != len(shape) {
		return nil
	}
	for mode, size := range shape {
		core = append(core, min(ranks[mode%len(ranks)], size))
	}
	return core
}

// fittedTucker adapts what the package tucker returns.
func fittedTucker(r *tucker.Result, err error) (*fitted, error) {
	if r == nil {
		return nil, err
	}
	m := r.Model
	f := &fitted{model: m, missing: r.Missing, warnings: r.Warnings, setup: r.Setup, solve: r.Solve}
	ratio := tucker.Compression(m)
	f.add(object{"compression": ratio}, func(p *page) {
		p.linef("Core %s. Compression ratio %.4g: the tensor's cells for each number in the model.",
			tensor.FormatShape(m.Ranks()), ratio)
		p.factorColumns(m)
	}, nil)
	return f, err
}

// factorColumns describes the first columns of each factor by where they are largest.
func (p *page) factorColumns(m *model.Model) {
	const shown = 3
	for mode, rank := range m.Ranks() {
		p.gap()
		p.linef("Factor of %s, %s", modeName(m.Axes, mode), spell.Count(rank, "column"))
		for r, described := range loadings(m, mode, min(rank, shown), p.ranking) {
			p.row("  "+strconv.Itoa(r+1), described)
		}
	}
}
