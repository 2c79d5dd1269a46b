package descent

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A vector has an element for each variable: those of one free factor after another.

// elementCost is about how many nanoseconds an element of one vector takes.
const elementCost = 0.4

// block is how many elements of a vector stay in the first-level cache while others stream by.
const block = 1024

func (m *Method) vector() []float64 { return memory.Make[float64](len(m.at.x)) }

// each calls use with the range of each free factor in a vector.
func (m *Method) each(use func(v Variable, first, end int)) {
	first := 0
	for _, v := range m.free {
		end := first + len(m.at.grads[v.Factor].Data)
		use(v, first, end)
		first = end
	}
}

// eachBounded calls use, in parallel, on ranges that cover the factors with a bound.
// The range's factor begins at first.
func (m *Method) eachBounded(bound Bound, use func(v Variable, first, lo, hi int)) {
	m.each(func(v Variable, first, end int) {
		if v.Bound == bound && first < end {
			m.pool.Split(end-first, 2*elementCost, func(_, lo, hi int) { use(v, first, first+lo, first+hi) })
		}
	})
}

func (m *Method) dot(a, b []float64) float64 { return m.dots([][]float64{a}, b)[0] }

// dots returns the inner products of some vectors with each of others in turn.
func (m *Method) dots(some [][]float64, others ...[]float64) []float64 {
	products := make([]float64, len(some)*len(others))
	m.each(func(v Variable, first, end int) {
		cost := elementCost * float64(len(products)) * float64(end-first)
		sums := linalg.New(1, len(products))
		linalg.SumInParts(m.pool, sums, end-first, cost, func(sum linalg.Matrix, lo, hi int) {
			own := sum.Row(0)
			clear(own)
			for at := first + lo; at < first+hi; at += block {
				n := min(block, first+hi-at)
				for i, a := range some {
					for j, b := range others {
						own[j*len(some)+i] += floats.Dot(a[at:][:n], b[at:][:n])
					}
				}
			}
		})
		floats.Add(products, v.Group.Sum(sums.Row(0)))
	})
	return products
}

// combine sets dst to c·dst + Σ shares[i]·vectors[i].
func (m *Method) combine(dst []float64, c float64, shares []float64, vectors [][]float64) {
	m.pool.Split(len(dst), elementCost*float64(1+len(vectors)), func(_, lo, hi int) {
		for ; lo < hi; lo += block {
			part := dst[lo:min(lo+block, hi)]
			floats.Scale(c, part)
			for i, vector := range vectors {
				floats.AddScaled(part, shares[i], vector[lo:][:len(part)])
			}
		}
	})
}

// scaled sets dst to c·a, and returns it.
func (m *Method) scaled(dst []float64, c float64, a []float64) []float64 {
	m.pool.Split(len(dst), elementCost, func(_, lo, hi int) { floats.ScaleTo(dst[lo:hi], c, a[lo:hi]) })
	return dst
}

// addScaled sets dst to a + c·b.
func (m *Method) addScaled(dst, a []float64, c float64, b []float64) {
	m.pool.Split(len(dst), elementCost, func(_, lo, hi int) { floats.AddScaledTo(dst[lo:hi], a[lo:hi], c, b[lo:hi]) })
}
