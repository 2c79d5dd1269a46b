package polyad

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Complete predicts missing cells, with a model that tunes itself. Its details are a
// *complete.Result.
type Complete struct {
	Data Source
	// Shards lists further .tns or Parquet files that hold more of the same tensor.
	Shards []string
	Rank   Rank
	Fitting
	Reading
	Saving
	// Filled is the file for the data with predictions in its missing cells.
	Filled string
}

var completeCommand = Command{
	Name:    "complete",
	Purpose: "Predict missing cells, with a model that tunes itself",
	Description: "Predict missing cells. Some known cells are hidden, to choose the rank, method, penalty, " +
		"transform and smooth modes of a CP model with offsets. That model is then fitted to all of the data. " +
		"A choice that is given is kept.\n\n" +
		"Cells that a file does not list are missing. Counted events, and data with `absent=zero`, are clicks " +
		"or plays instead: the model is chosen by how well it ranks the second mode's labels for each of the " +
		"first's, and is meant for recommend. The search then also chooses the loss, how to count repeats, " +
		"how to weigh popular items, and which contexts to keep.",
	New: func() Request { return new(Complete) },
}

func (r *Complete) declare(set *optionSet) {
	declareData(set, &r.Data)
	declareShards(set, &r.Shards)
	r.Rank.declare(set)
	r.Fitting.declare(set)
	r.Reading.declare(set)
	r.Saving.declare(set)
	set.output(&r.Filled, "filled", "save the data in `FILE`, with predictions in its missing cells").OnRequest = true
	set.withhold("fix", "target-error", "target-objective", "symmetric")
	set.reword("init", "bring the `MODEL` of earlier data up to date, with the choices that made it")
	set.reword("rank", "fit `R` components (default chosen)")
	set.reword("offsets", "add a mean, and an offset for each index of each mode, or with =false none (default chosen)")
	set.reword("l2", "add `PENALTY` times the squared weights to the squared error (default chosen)")
	set.reword("zero-weight", "the `WEIGHT` of the cells that are zero, such as items never clicked (default chosen)")
	set.reword("method", "the algorithm's `NAME`, as for cp (default chosen)")
	set.reword("tol", "stop the last fit when sweeps gain less than this `SHARE` (default 0.0001)")
	set.reword("max-iter", "run at most `N` sweeps in the last fit (default by the data's size)")
}

func (r *Complete) run(ctx context.Context, s *session) error {
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	if err := r.read(j); err != nil {
		return err
	}
	whole := j.data.Tensor // with the test cells
	rank, options, err := cpFit{rank: r.Rank, given: r.Fitting}.options(j)
	if err != nil {
		return err
	}
	if err := r.checkFilled(s, whole); err != nil {
		return err
	}
	x := j.data.Tensor
	o := complete.Options{Rank: rank, Fit: options, Keep: r.kept()}
	if r.Init.Model.given() {
		o.Rank = r.Rank.or(0)
	}
	if j.replayed != nil {
		clicks, err := complete.ClicksOf(j.replayed)
		if err != nil {
			return err
		}
		o.Clicks = &clicks
	}
	return j.fit(ctx, outlineOfCompletion(x, o), func() (*fitted, error) {
		result, stopped := complete.Fit(ctx, x, o)
		if result == nil {
			return nil, stopped
		}
		s.result.Details = result
		f, _ := fittedCP(result.Result, nil)
		if stopped == nil && r.Filled != "" {
			f.afterSaving(func() error { return r.saveFilled(j, whole) })
		}
		f.afterSaving(func() error { return j.addTuning(ctx, f, result) })
		return f, stopped
	})
}

func (r *Complete) saveFilled(j *fitJob, whole tensor.Tensor) error {
	filled, err := complete.Filled(j.result.Model, whole)
	if err != nil {
		return err
	}
	return j.saveTensor(r.Filled, filled, countingFrom(j.data.IndexBase, r.Filled, usualStorage))
}

func (r *Complete) read(j *fitJob) error {
	j.reader.defaultAbsent = tensorio.AbsentMissing
	j.reader.shards = r.Shards
	j.ranksClicks = true
	err := j.readBy(model.CP, func() (*dataset, error) {
		d, err := j.loadTensor(r.Data, j.reader)
		if err == nil && r.Absent == tensorio.AbsentZero && d.Tensor.Missing() == 0 {
			d.Tensor, err = distributed.Convert(d.Tensor, tensor.ToSparse)
		}
		return d, err
	})
	if err != nil {
		return err
	}
	return j.readTest()
}

// kept returns the choices that the request, or a replayed run, has made.
func (r *Complete) kept() (kept complete.Choice) {
	for choice, given := range map[complete.Choice]bool{
		complete.L2:         r.L2 != nil,
		complete.Offsets:    r.Offsets != nil,
		complete.Smooth:     r.Constraint != nil,
		complete.Transform:  r.Transform != "",
		complete.ZeroWeight: r.ZeroWeight != nil,
	} {
		if given || r.replays() {
			kept |= choice
		}
	}
	return kept
}

// outlineOfCompletion allows for whatever the search may choose.
func outlineOfCompletion(x tensor.Tensor, o complete.Options) tensorio.ModelOutline {
	outline := outlineOfFit(model.CP, x, nil, o.Fit)
	choosesMethod := cmp.Or(o.Fit.Method, cp.Auto) == cp.Auto && o.Keep&complete.L2 == 0
	outline.Draws = outline.Draws || choosesMethod
	outline.Offsets = outline.Offsets || o.Keep&complete.Offsets == 0
	return outline
}

func (r *Complete) checkFilled(s *session, x tensor.Tensor) error {
	switch {
	case r.Filled == "":
		return nil
	case x.Missing() == 0:
		return usagef("`filled`: no cell is missing; if a code such as 0 marks the holes, say so with `missing`")
	}
	if err := memory.Check("the filled tensor", 16*tensor.Size(x.Shape())); err != nil {
		return fmt.Errorf("`filled`: %w; predict gives the cells that you list", err)
	}
	return s.checkTensorOutput(r.Filled, tensorio.TensorOutline{Shape: x.Shape()}, usualStorage)
}
