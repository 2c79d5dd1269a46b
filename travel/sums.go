package travel

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// weighted sums weights, values and their squares.
type weighted struct{ weight, sum, squares float64 }

func (w *weighted) add(weight, v float64) {
	w.weight, w.sum, w.squares = w.weight+weight, w.sum+weight*v, w.squares+weight*v*v
}

// mean returns the mean with a prior that has some weight of its own.
func (w weighted) mean(prior, weight float64) float64 {
	return (w.sum + weight*prior) / (w.weight + weight)
}

func (w weighted) meanOr(none float64) float64 {
	if w.weight == 0 {
		return none
	}
	return w.sum / w.weight
}

// equations are the normal equations of least squares: a Gram matrix, with the
// right side as a last row.
type equations struct{ linalg.Matrix }

func newEquations(unknowns int) equations { return equations{linalg.New(unknowns+1, unknowns)} }

func (e equations) add(x []float64, y float64) {
	for k, v := range x {
		floats.AddScaled(e.Row(k), v, x)
	}
	floats.AddScaled(e.Row(len(x)), y, x)
}

// solve minimises weight times the squared error plus a ridge on each unknown. It
// returns zeros if they are not settled.
func (e equations) solve(weight float64, ridge []float64) []float64 {
	m := e.Clone()
	linalg.Scale(m, weight)
	gram, x := m.RowRange(0, e.Cols), m.Row(e.Cols)
	for k, v := range ridge {
		gram.Row(k)[k] += v
	}
	if !linalg.Cholesky(gram) {
		return make([]float64, e.Cols)
	}
	linalg.SolveLower(gram, x)
	linalg.SolveUpper(gram, x)
	return x
}
