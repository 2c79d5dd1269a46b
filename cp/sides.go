package cp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/cpsolve"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A side matrix is one more term of the problem, with one factor of its own: the
// features' loadings or, if it ties two modes, a single row of weights.

// addSides adds the job's side matrices to the problem.
func (e *leastSquares) addSides(j *job) error {
	for _, side := range j.coupling.Sides {
		matrix, own := side.Data, len(e.Modes)
		var err error
		if len(side.Modes) == 2 {
			if matrix, err = tensor.Reshape(matrix, append(slices.Clone(matrix.Shape()), 1)...); err != nil {
				return err
			}
		}
		data, err := fitting.Prepare(j.pool, matrix, nil, model.Steps{})
		if err != nil {
			return fitting.Blame("side", err)
		}
		shape := data.Shape()
		source := source{Data: data, pool: j.pool, coverage: data.Coverage(j.pool), modes: []int{2, 0, 1}[3-len(shape):], rank: j.width(j.rank())}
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

// fittedSides holds the side factors with the shared factors as they were fitted.
type fittedSides struct {
	*job
	shared []*mat.Dense
	own    []linalg.Matrix
}

func (j *job) keepSides(factors []linalg.Matrix) fittedSides {
	order := len(j.constraints)
	s := fittedSides{j, make([]*mat.Dense, order), factors[order:]}
	for mode := range order {
		if j.coupling.Covers(mode) {
			s.shared[mode] = linalg.Gonum(factors[mode].Clone())
		}
	}
	return s
}

// arranged returns the side factors that go with the model's arranged factors.
func (s fittedSides) arranged(m *model.Model, order []int) (sides []model.Side) {
	for k, side := range s.coupling.Sides {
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
		fitted := model.Side{Modes: side.Modes, Features: side.Data.Axes()[1], Factor: factor}
		if len(side.Modes) == 2 {
			fitted.Factor = mat.DenseCopyOf(mat.NewDiagDense(m.Rank(), factor.RawRowView(0)))
		}
		sides = append(sides, fitted)
	}
	return sides
}
