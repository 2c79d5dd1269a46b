package linalg

import (
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

var spare32, spare64 sync.Pool

func spare[T kernel.Float]() *sync.Pool {
	if _, ok := any(T(0)).(float32); ok {
		return &spare32
	}
	return &spare64
}

// Borrow returns a scratch matrix with no gaps and undefined elements.
func Borrow[T kernel.Float](rows, cols int) *Mat[T] {
	m, ok := spare[T]().Get().(*Mat[T])
	if !ok {
		m = new(Mat[T])
	}
	m.Reshape(rows, cols)
	return m
}

// Return gives back what Borrow lent.
func Return[T kernel.Float](m *Mat[T]) { spare[T]().Put(m) }

// SumInParts cuts 0…n, which takes cost nanoseconds in all, among the threads. Each
// has body set a matrix to the sum over its part: out itself for the part that
// starts at 0, to which the others are then added in order.
func SumInParts[T kernel.Float](p *pool.Pool, out Mat[T], n int, cost float64, body func(sum Mat[T], lo, hi int)) {
	cost /= float64(max(n, 1))
	sums := make([]*Mat[T], p.Parts(n, cost))
	p.Split(n, cost, func(part, lo, hi int) {
		if part == 0 {
			body(out, lo, hi)
			return
		}
		sums[part] = Borrow[T](out.Rows, out.Cols)
		body(*sums[part], lo, hi)
	})
	for _, sum := range sums[1:] {
		AddScaled(out, 1, *sum)
		Return(sum)
	}
}
