// Package gcp fits CP models under any loss, the generalised CP of Hong, Kolda and
// Duersch (SIAM Review 62, 2020): by row updates for Poisson's loss, and from
// whole or sampled gradients for all.
package gcp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Term is a sum over some cells. Terms add up, so the terms of a process's own
// rows of one mode give its share of the value and of the other modes' gradients.
type Term interface {
	// Add adds the gradient by each mode's factor to those of grads that are not
	// empty. It returns the sum, or anything if value is false.
	Add(grads, factors []linalg.Matrix, value bool) float64
	// Cost is about how many nanoseconds one thread takes for one mode.
	Cost(rank int) float64
}

// Array is the sum of F over all cells of a shape.
type Array struct {
	Layout *layout.Dense
	// Values is nil if all are zero, and Weights if all are 1.
	Values, Weights []float64
	F               Func
}

// Add implements Term.
func (t *Array) Add(grads, factors []linalg.Matrix, value bool) float64 {
	want := Want{Value: value, Slope: slices.ContainsFunc(grads, wanted)}
	return t.Layout.AddMapped(grads, factors, func(first int, m []float64) float64 {
		return t.F(part(t.Values, first, len(m)), part(t.Weights, first, len(m)), m, want)
	})
}

// Cost implements Term.
func (t *Array) Cost(rank int) float64 {
	cells := 1.0
	for _, size := range t.Layout.Shape() {
		cells *= float64(size)
	}
	return cells * CellCost(rank)
}

// CellCost is about how many nanoseconds a cell of an Array takes.
func CellCost(rank int) float64 { return 0.5 + 2*linalg.ElementCost(rank) }

func wanted(m linalg.Matrix) bool { return m.Rows > 0 }

func part(values []float64, first, n int) []float64 {
	if values == nil {
		return nil
	}
	return values[first : first+n]
}

// Linear is Σ w·m over all cells, where w is Uniform plus the cell of Layout.
type Linear struct {
	Pool    *pool.Pool
	Uniform float64
	// Layout may be nil.
	Layout layout.Complete
}

// Add implements Term.
func (t *Linear) Add(grads, factors []linalg.Matrix, value bool) (sum float64) {
	sums := make([][]float64, len(factors))
	for mode, f := range factors {
		sums[mode] = linalg.ColumnSums(t.Pool, f)
	}
	for mode, g := range grads {
		if wanted(g) {
			addToRows(t.Pool, g, productBut(t.Uniform, sums, mode))
		}
	}
	sum = floats.Sum(productBut(t.Uniform, sums, -1))
	for mode, g := range grads {
		if t.Layout == nil || !wanted(g) && (!value || mode != t.Layout.AnyMode()) {
			continue
		}
		b := linalg.Borrow[float64](factors[mode].Rows, factors[mode].Cols)
		t.Layout.MTTKRP(*b, mode, factors)
		if wanted(g) {
			linalg.AddScaled(g, 1, *b)
		}
		if value {
			sum += linalg.Inner(t.Pool, *b, factors[mode])
			value = false
		}
		linalg.Return(b)
	}
	return sum
}

// Cost implements Term.
func (t *Linear) Cost(rank int) float64 {
	if t.Layout == nil {
		return 0
	}
	return t.Layout.Cost(rank)
}

// Squares is Weight·Σ m² over all cells.
type Squares struct {
	Pool   *pool.Pool
	Weight float64
}

// Add implements Term.
func (t *Squares) Add(grads, factors []linalg.Matrix, _ bool) float64 {
	rank := factors[0].Cols
	grams := make([][]float64, len(factors))
	for mode, f := range factors {
		grams[mode] = gram(t.Pool, f)
	}
	for mode, g := range grads {
		if wanted(g) {
			linalg.Product(t.Pool, linalg.Form{Add: true}, g, 2, factors[mode],
				linalg.Wrap(rank, rank, productBut(t.Weight, grams, mode)))
		}
	}
	return floats.Sum(productBut(t.Weight, grams, -1))
}

// Cost implements Term.
func (t *Squares) Cost(int) float64 { return 0 }
