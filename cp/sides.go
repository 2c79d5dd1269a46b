package cp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A side matrix is one more term of the problem, with one factor of its own: the
// features' loadings or, if it ties two modes, a single row of weights.

// defaultSideWeight lets a side matrix settle what the tensor leaves open,
// without outvoting it.
const defaultSideWeight = 0.1

// addSides adds the job's side matrices to the problem.
func (e *leastSquares) addSides(j *job) error {
	for _, side := range j.Coupling.Sides {
		matrix, own := side.Data, len(e.Modes)
		var err error
		if len(side.Modes) == 2 {
			matrix, err = tensor.Reshape(matrix, append(slices.Clone(matrix.Shape()), 1)...)
			if err != nil {
				return err
			}
		}
		data, err := fitting.Prepare(j.Pool, matrix, nil, model.Steps{})
		if err != nil {
			return fitting.BlameSide("side", side, err)
		}
		shape := data.Shape()
		modes := []int{0, 1}
		if len(shape) == 3 {
			modes = []int{2, 0, 1} // the row of weights is updated first
		}
		source := source{
			Data:     data,
			pool:     j.Pool,
			coverage: data.Coverage(j.Pool),
			modes:    modes,
			rank:     j.width(j.rank()),
		}
		term, scale, err := source.term(side.Weight)
		if err != nil {
			return err
		}
		e.Terms = append(e.Terms, cpsolve.Term{Data: term, Factors: append(slices.Clone(side.Modes), own)})
		e.Modes = append(e.Modes, cpsolve.Mode{Rows: shape[len(shape)-1]})
		e.Order = slices.Insert(e.Order, 0, own) // first, so that it needs no start
		j.sideScales = append(j.sideScales, scale)
	}
	return nil
}

// withSideFactors adds to a start the factors of the sides' own that it lacks.
func (e *leastSquares) withSideFactors(factors []linalg.Matrix) []linalg.Matrix {
	for _, side := range e.Modes[len(factors):] {
		factors = append(factors, linalg.New(side.Rows, factors[0].Cols))
	}
	return factors
}

// warmSides improves a start by sweeps in which the sides' factors learn from
// observed slices alone. The row of an unobserved slice fits a side under any
// loadings, by growing if they are poor, and would then hold them where they are.
func (j *job) warmSides(ctx context.Context, factors []linalg.Matrix) []linalg.Matrix {
	const sweeps = 20
	unobserved := map[int][]int{}
	for _, side := range j.Coupling.Sides {
		for _, mode := range side.Modes {
			if rows := j.Coverage.Unobserved(mode, j.Fix); len(rows) > 0 {
				unobserved[mode] = rows
			}
		}
	}
	e, ok := j.engine.(*leastSquares)
	if !ok || len(unobserved) == 0 || j.Method != Auto || j.Given() != nil || j.Offsets {
		return factors
	}
	factors = e.withSideFactors(factors)
	for k := 0; k < sweeps && ctx.Err() == nil; k++ {
		for mode, rows := range unobserved {
			for _, i := range rows {
				clear(factors[mode].Row(i))
			}
		}
		method := cpsolve.NewAlternating(&e.Problem, factors, cpsolve.Direct)
		method.Step()
		factors = method.Model()
	}
	return factors
}

// inferFromSides keeps the rows of unobserved slices within what the side matrices can
// tell, unless a graph or a constraint other than NonNegative bears on them too.
func (j *job) inferFromSides(factors []linalg.Matrix) error {
	e, ok := j.engine.(*leastSquares)
	if !ok || j.Offsets {
		return nil
	}
	for mode, c := range j.constraints {
		rows, cells := j.Coverage.Unobserved(mode, j.Fix), 0.0
		for _, side := range j.Coupling.Sides {
			if slices.Contains(side.Modes, mode) {
				cells += tensor.Size(side.Data.Shape()) - side.Data.Missing()
			}
		}
		if len(rows) == 0 || cells == 0 || c&^NonNegative != 0 || j.Coupling.Graphs[mode] != nil {
			continue
		}
		// Each of those rows can fit as many of its cells as it has elements.
		spent := float64(len(rows)) * min(float64(factors[mode].Cols), cells/float64(factors[mode].Rows))
		if err := e.InferRows(factors, mode, rows, cells-spent); err != nil {
			return err
		}
	}
	return nil
}

// fittedSides holds the side factors with the shared factors as they were fitted.
type fittedSides struct {
	*job
	shared []*mat.Dense
	own    []linalg.Matrix
}

func (j *job) keepSides(factors []linalg.Matrix) fittedSides {
	order := len(j.constraints)
	s := fittedSides{job: j, shared: make([]*mat.Dense, order), own: factors[order:]}
	for mode := range order {
		if j.Coupling.Covers(mode) {
			s.shared[mode] = linalg.Gonum(factors[mode].Clone())
		}
	}
	return s
}

// arranged returns the side factors that go with the model's arranged factors.
func (s fittedSides) arranged(m *model.Model, order []int) (sides []model.Side) {
	for k, side := range s.Coupling.Sides {
		sizes := slices.Repeat([]float64{1 / s.sideScales[k]}, m.Rank())
		for _, mode := range side.Modes {
			floats.Mul(sizes, columnRatios(s.shared[mode], m.Factors[mode], order))
		}
		factor := mat.NewDense(s.own[k].Rows, m.Rank(), nil)
		factor.Apply(func(i, r int, _ float64) float64 {
			if order == nil {
				return sizes[r] * s.own[k].At(i, r)
			}
			return sizes[r] * s.own[k].At(i, order[r])
		}, factor)
		if len(side.Modes) == 2 {
			factor = mat.DenseCopyOf(mat.NewDiagDense(m.Rank(), factor.RawRowView(0)))
		}
		sides = append(sides, s.Coupling.Fitted(k, factor))
	}
	return sides
}
