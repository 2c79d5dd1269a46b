package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A factor may have millions of rows. These functions read it once, in order and
// on all threads, and their sums do not depend on the number of threads.

// sumRows adds up what body makes of each part of size rows, at about cost
// nanoseconds a row.
func sumRows(size int, cost float64, body func(lo, hi int) []float64) []float64 {
	const leastRows, mostParts = 1 << 13, 16
	sums := make([][]float64, min(1+size/leastRows, mostParts))
	pool.For(len(sums), cost*float64(size/len(sums)), func(lo, hi int) {
		for part := lo; part < hi; part++ {
			sums[part] = body(part*size/len(sums), (part+1)*size/len(sums))
		}
	})
	for _, sum := range sums[1:] {
		floats.Add(sums[0], sum)
	}
	return sums[0]
}

// crossProduct returns AᵀB.
func crossProduct(a, b *mat.Dense) *mat.Dense {
	size, m := a.Dims()
	_, n := b.Dims()
	return mat.NewDense(m, n, sumRows(size, float64(m)*linalg.ElementCost(n), func(lo, hi int) []float64 {
		c := linalg.New(m, n)
		linalg.MulTransA(nil, c, linalg.View(a).RowRange(lo, hi), linalg.View(b).RowRange(lo, hi))
		return c.Data
	}))
}

// whitening returns W for which FW has orthonormal columns, and columns of zeros
// where F falls short of full rank. F has unit columns.
func whitening(f *mat.Dense) (w linalg.Matrix, rank int) {
	gram := linalg.View(crossProduct(f, f))
	w = linalg.New(gram.Rows, gram.Rows)
	linalg.InverseRoot(w, gram)
	return w, int(math.Round(linalg.Inner(nil, w, linalg.NewProduct(linalg.Form{}, gram, w)))) // the trace of WᵀFᵀFW
}

// mapRows returns, for each row a of f, what measure makes of a and a·t.
func mapRows(f *mat.Dense, t linalg.Matrix, measure func(row, product []float64) float64) []float64 {
	const block = 96 // rows in one matrix product
	size, rank := f.Dims()
	measures := make([]float64, size)
	pool.For((size+block-1)/block, block*float64(rank)*linalg.ElementCost(rank), func(lo, hi int) {
		products := linalg.New(block, rank)
		for first := lo * block; first < min(hi*block, size); first += block {
			rows := linalg.View(f).RowRange(first, min(first+block, size))
			linalg.Mul(nil, products.RowRange(0, rows.Rows), rows, t)
			for i := range rows.Rows {
				measures[first+i] = measure(rows.Row(i), products.Row(i))
			}
		}
	})
	return measures
}

// columnPeaks returns each column's largest magnitude.
func columnPeaks(f *mat.Dense) []float64 {
	size, rank := f.Dims()
	peaks := make([]float64, rank)
	for i := range size {
		for r, v := range f.RawRowView(i) {
			v = math.Abs(v)
			if v > peaks[r] {
				peaks[r] = v
			}
		}
	}
	return peaks
}

// columnNorms returns each column's 2-norm, for any magnitude.
func columnNorms(f *mat.Dense) []float64 {
	units := slices.Repeat([]float64{1}, f.RawMatrix().Cols)
	norms := normsIn(units, f)
	if slices.Min(norms) > 1e-140 && slices.Max(norms) < 1e140 {
		return norms
	}
	for r, peak := range columnPeaks(f) {
		_, exponent := math.Frexp(peak)
		units[r] = math.Ldexp(1, min(max(exponent, -1000), 1000))
	}
	return normsIn(units, f)
}

// normsIn is columnNorms, with each column's squares summed in a unit of its own.
func normsIn(units []float64, f *mat.Dense) []float64 {
	norms := sumRows(f.RawMatrix().Rows, float64(len(units)), func(lo, hi int) []float64 {
		squares, scales := make([]float64, len(units)), make([]float64, len(units))
		for r, unit := range units {
			scales[r] = 1 / unit
		}
		for i := lo; i < hi; i++ {
			for r, v := range f.RawRowView(i)[:len(squares)] {
				v *= scales[r]
				squares[r] += v * v
			}
		}
		return squares
	})
	for r, sum := range norms {
		norms[r] = units[r] * math.Sqrt(sum)
	}
	return norms
}

// divideColumns divides each column by its divisor, unless that is 0.
func divideColumns(f *mat.Dense, divisors []float64) {
	if !slices.ContainsFunc(divisors, func(d float64) bool { return d != 0 && d != 1 }) {
		return
	}
	pool.For(f.RawMatrix().Rows, float64(len(divisors)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := f.RawRowView(i)
			for r, d := range divisors {
				if d != 0 && row[r] != 0 { // a zero stays +0
					row[r] /= d
				}
			}
		}
	})
}

func cloneFactor(f *mat.Dense) *mat.Dense {
	size, rank := f.Dims()
	c := mat.NewDense(size, rank, memory.Make[float64](size*rank))
	pool.For(size, float64(rank), func(lo, hi int) {
		linalg.View(c).RowRange(lo, hi).CopyFrom(linalg.View(f).RowRange(lo, hi))
	})
	return c
}
