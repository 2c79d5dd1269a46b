// Package gcp fits CP models under any loss, the generalised CP of Hong, Kolda and
// Duersch (SIAM Review 62, 2020): by row updates for Poisson's loss, and from
// whole or sampled gradients for all.
package gcp

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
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

// EntryCost is about how many nanoseconds an entry of a Listed takes.
func EntryCost(rank int) float64 { return 4 + 0.3*float64(rank) }

func wanted(m linalg.Matrix) bool { return m.Rows > 0 }

func part(values []float64, first, n int) []float64 {
	if values == nil {
		return nil
	}
	return values[first : first+n]
}

// Listed is the sum of F over listed entries.
type Listed struct {
	Pool   *pool.Pool
	Slices *layout.Slices
	F      Func
}

// Add implements Term.
func (t *Listed) Add(grads, factors []linalg.Matrix, value bool) (sum float64) {
	for mode, g := range grads {
		if wanted(g) {
			sum += t.addMode(g, factors, mode, Want{Value: value, Slope: true})
			value = false
		}
	}
	if value {
		return t.addMode(linalg.Matrix{}, factors, t.Slices.AnyMode(), Want{Value: true})
	}
	return sum
}

// Cost implements Term.
func (t *Listed) Cost(rank int) float64 {
	return float64(t.Slices.Mode(t.Slices.AnyMode()).Len()) * EntryCost(rank)
}

// chunkRows is how many entries' z stay in the first-level cache.
func chunkRows(rank int) int { return max(48, min(512, 3072/rank)) }

func (t *Listed) addMode(g linalg.Matrix, factors []linalg.Matrix, mode int, want Want) float64 {
	rows, a := t.Slices.Mode(mode), factors[mode]
	gather, step := rows.Gatherer(factors), chunkRows(a.Cols)
	return rows.Sum(t.Pool, EntryCost(a.Cols), 20, func(row, end int) (sum float64) {
		z, cells := linalg.Borrow[float64](step, a.Cols), linalg.Borrow[float64](2, step)
		defer linalg.Return(z)
		defer linalg.Return(cells)
		var runs []kernel.Run
		for at, stop := rows.Before(row), rows.Before(end); at < stop; at += step {
			n := min(step, stop-at)
			runs, row = rows.Runs(runs[:0], row, at, at+n)
			x, m := cells.Row(0)[:n], cells.Row(1)[:n]
			gather(z.RowRange(0, n), at)
			rows.Values(x, at)
			kernel.Active.Dots(m, z.Data, a.Data, runs, a.Cols)
			sum += t.F(x, part(rows.Weights, at, n), m, want)
			if want.Slope {
				kernel.Active.Combine(g.Data, z.Data, m, runs, a.Cols)
			}
		}
		return sum
	})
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
		sums[mode] = ColumnSums(t.Pool, f)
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
			sum, value = sum+linalg.Inner(t.Pool, *b, factors[mode]), false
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
	rank, grams := factors[0].Cols, make([][]float64, len(factors))
	for mode, f := range factors {
		grams[mode] = gram(t.Pool, f)
	}
	for mode, g := range grads {
		if wanted(g) {
			linalg.Product(t.Pool, linalg.Form{Add: true}, g, 2, factors[mode], linalg.Wrap(rank, rank, productBut(t.Weight, grams, mode)))
		}
	}
	return floats.Sum(productBut(t.Weight, grams, -1))
}

// Cost implements Term.
func (t *Squares) Cost(int) float64 { return 0 }

// productBut returns c times the elementwise product of the vectors, but for one.
func productBut(c float64, vectors [][]float64, skip int) []float64 {
	product := slices.Repeat([]float64{c}, len(vectors[0]))
	for n, v := range vectors {
		if n != skip {
			floats.Mul(product, v)
		}
	}
	return product
}

// ColumnSums returns the sum of a's rows.
func ColumnSums(p *pool.Pool, a linalg.Matrix) []float64 { return sumRows(p, a, nil) }

// columnSquares returns the squared norms of a's columns.
func columnSquares(p *pool.Pool, a linalg.Matrix) []float64 { return sumRows(p, a, a.Data) }

// sumRows returns the sum of the rows of a∘b, where a nil b is all ones.
func sumRows(p *pool.Pool, a linalg.Matrix, b []float64) []float64 {
	cost := 1 + 0.2*float64(a.Cols)
	sums := linalg.New(p.Parts(a.Rows, cost), a.Cols)
	p.Split(a.Rows, cost, func(part, lo, hi int) {
		w, ldw := slices.Repeat([]float64{1}, a.Cols), 0
		if b != nil {
			w, ldw = b[lo*a.Cols:], a.Cols
		}
		kernel.Active.Contract(sums.Row(part), 0, kernel.Terms{Data: a.Data[lo*a.Cols:], Term: a.Cols}, w, ldw, 1, a.Cols, hi-lo, false)
	})
	for part := 1; part < sums.Rows; part++ {
		floats.Add(sums.Row(0), sums.Row(part))
	}
	return sums.Row(0)
}

// addToRows adds v to every row of a.
func addToRows(p *pool.Pool, a linalg.Matrix, v []float64) {
	ones := slices.Repeat([]float64{1}, a.Cols)
	linalg.EachBlock(p, a.Rows, a.Cols, 0.2*float64(a.Cols), func(lo, hi int) {
		kernel.Active.Contract(a.Data[lo*a.Cols:], a.Cols, kernel.Terms{Data: v}, ones, 0, hi-lo, a.Cols, 1, true)
	})
}
