package polyad

import (
	"context"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Predict gives a model's values: at all cells as the result's tensor, or at those
// listed as its table "output".
type Predict struct {
	Model, Cells Source
	// Reading describes Cells.
	Reading
	// Select keeps only some slices, each element as MODE=FROM:TO with both ends included.
	Select []string
	// Output is written a part at a time. The result's tensor is then over a [tensor.Stream].
	Output string
	// Interval adds bounds that hold each value with this probability.
	Interval *float64
	Storage  tensorio.WriteOptions
}

var predictCommand = Command{
	Name:    "predict",
	Purpose: "Give a model's values at the cells listed, or at all",
	Description: "Give a model's values, in the data's own units, at the cells listed or at all.\n\n" +
		"CELLS is a table with a column of labels for each mode, or a .tns file of indices, and the input " +
		"options describe it. Its order is kept. If it has values too, the model is scored on them. " +
		"With CELLS, the output is a table, a .tns file or a .npy vector.\n\n" +
		"Without CELLS, the output is written a part at a time, and may be larger than memory.",
	New: func() Request { return new(Predict) },
}

func declareModel(set *optionSet, m *Source) { set.argument(m, "model", "the fitted model").required() }

func (r *Predict) declare(set *optionSet) {
	declareModel(set, &r.Model)
	set.argument(&r.Cells, "cells", "the cells to predict (default all)")
	r.Reading.declare(set)
	set.withhold("exclude", "min-cells", "symmetric")
	set.group = GroupOutput
	set.add(&r.Select, "select",
		"give only the slices `MODE=FROM:TO`, by label, coordinate or number, both ends included").repeatable()
	set.output(&r.Output, "output", "save the values in `FILE`")
	set.add(&r.Interval, "interval",
		"add bounds that hold each value with this `PROBABILITY`, for a model fitted by gibbs")
	declareStorage(set, &r.Storage)
}

func (r *Predict) run(ctx context.Context, s *session) error {
	m, err := s.loadModel(r.Model, r.Axis...)
	switch {
	case err != nil:
		return err
	case r.Cells.given() && len(r.Select) > 0:
		return usagef("`select` does not go with CELLS, which says what to predict")
	case r.Cells.given():
		return r.atCells(s, m)
	case r.Interval != nil:
		return usagef("`interval` needs CELLS")
	}
	return r.atAll(ctx, s, m)
}

func (r *Predict) atAll(ctx context.Context, s *session, m *model.Model) error {
	if err := s.options.refuseInput("CELLS, and there are none", "axis"); err != nil {
		return err
	}
	selected, err := selectSlices(m, r.Select)
	if err != nil {
		return err
	}
	x, err := m.Part(selected)
	if err == nil && !isPath(r.Output) {
		x, err = x.Load()
	}
	if err != nil {
		return err
	}
	labelByPosition(x, m, selected)
	written, err := untilCancelled(ctx, x)
	if err != nil {
		return err
	}
	if err := s.saveTensor(r.Output, written, countingFrom(m.IndexBase, r.Output, r.Storage)); err != nil {
		return err
	}
	s.result.Tensor = x // which outlives the context
	s.summarise(object{"shape": x.Shape(), "count": x.Len()}, nil)
	return nil
}

// untilCancelled returns x with a stream, if it has one, that fails once the context ends.
func untilCancelled(ctx context.Context, x *tensor.Dense) (*tensor.Dense, error) {
	cells := x.Storage()
	if cells.Stream == nil {
		return x, nil
	}
	cells.Stream = cancellableStream{cells.Stream, ctx.Err}
	y, err := tensor.NewDenseOver(x.Shape(), cells)
	if err != nil {
		return nil, err
	}
	copy(y.Axes(), x.Axes())
	return y, nil
}

type cancellableStream struct {
	tensor.Stream
	cancelled func() error
}

func (s cancellableStream) Read(dst []float64, first int) error {
	if err := s.cancelled(); err != nil {
		return err
	}
	return s.Stream.Read(dst, first)
}

func (r *Predict) atCells(s *session, m *model.Model) error {
	cells, err := r.readCells(s, m)
	if err != nil {
		return err
	}
	values, err := m.Predict(cells.Cells)
	if err != nil {
		return err
	}
	columns := []tensorio.Column{{Name: "prediction", Numbers: values}}
	coverage := math.NaN()
	scored := slices.ContainsFunc(cells.Values, isKnown)
	if r.Interval != nil {
		low, high, err := m.Interval(cells.Cells, *r.Interval)
		if err != nil {
			return usagef("`interval`: %w", err)
		}
		columns = append(columns,
			tensorio.Column{Name: "lower", Numbers: low},
			tensorio.Column{Name: "upper", Numbers: high})
		if scored {
			coverage = model.Coverage(cells.Values, low, high)
		}
	}
	if err := r.saveCells(s, cells, columns); err != nil {
		return err
	}
	facts := object{"shape": m.Shape(), "count": len(values)}
	if !scored {
		s.summarise(facts, nil)
		return nil
	}
	score, err := model.NewScore(cells.Cells, values)
	if err != nil {
		return err
	}
	r.summariseTest(s, facts, score, coverage)
	return nil
}

func (r *Predict) readCells(s *session, m *model.Model) (*tensorio.CellFile, error) {
	if r.Storage != usualStorage {
		return nil, usagef("the options on how to store a tensor do not go with CELLS")
	}
	o, err := (&reader{Reading: r.Reading, like: m}).options()
	if err != nil {
		return nil, err
	}
	cells, err := s.loadCells(r.Cells, o)
	if err != nil {
		return nil, err
	}
	s.warnUnseen(cells.Cells, r.Cells)
	if r.Output == "" {
		return cells, nil
	}
	return cells, tensorio.CheckCellsOutput(r.Output, cells, s.inputs...)
}

func (r *Predict) saveCells(s *session, cells *tensorio.CellFile, columns []tensorio.Column) error {
	s.keepTable("output", columns)
	if r.Output == "" {
		return nil
	}
	s.beginWork()
	if err := tensorio.WriteCells(r.Output, cells, columns...); err != nil {
		return err
	}
	s.savedf("Saved %s in %s.", spell.Count(cells.Len(), "value"), r.Output)
	return nil
}

// summariseTest takes the share of the known values that lie within their bounds.
func (r *Predict) summariseTest(s *session, facts object, score model.Score, coverage float64) {
	s.result.Test = &score
	facts["test"] = scoreFacts(score)
	if r.Interval != nil {
		facts["coverage"] = coverage
	}
	probability := valueOr(r.Interval, 0)
	s.summarise(facts, func(p *page) {
		p.row(scoreSentence(score))
		if probability > 0 {
			p.linef("The %g%% intervals hold %.1f%% of the values.", 100*probability, 100*coverage)
		}
	})
}
