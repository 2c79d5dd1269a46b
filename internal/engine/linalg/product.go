package linalg

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A Form says which product of a and b to take, and what to do with it.
type Form struct {
	TransA, TransB bool
	Add            bool // to c, instead of replacing it
}

// Mul sets c to a·b.
func Mul[T kernel.Float](p *pool.Pool, c, a, b Mat[T]) { Product(p, Form{}, c, 1, a, b) }

// MulTransA sets c to aᵀ·b.
func MulTransA[T kernel.Float](p *pool.Pool, c, a, b Mat[T]) {
	Product(p, Form{TransA: true}, c, 1, a, b)
}

// MulTransB sets c to a·bᵀ.
func MulTransB[T kernel.Float](p *pool.Pool, c, a, b Mat[T]) {
	Product(p, Form{TransB: true}, c, 1, a, b)
}

// Product sets c to alpha·a·b, in the given form. c must not overlap a or b.
//
// It streams a, in either form, straight from where it lies, and keeps b in
// cache. So make the large operand a.
func Product[T kernel.Float](p *pool.Pool, form Form, c Mat[T], alpha T, a, b Mat[T]) {
	job := newProduct(form, c, alpha, a, b)
	m, n, tile := c.Rows, c.Cols, job.kernel
	if small := m*job.depth > 0 && m*job.depth < fetchFrom && n <= 2*tile.Cols; small && !form.TransB {
		// Blocking and threading would take longer than the arithmetic.
		for j := 0; j < n; j += tile.Panel(n - j) {
			tile.Multiply(c.Data[j:], c.Stride, job.a, b.Data[j:],
				b.Stride, m, tile.Panel(n-j), job.depth, alpha, job.update, kernel.Next{})
		}
		return
	}
	job.start(p)
}

func newProduct[T kernel.Float](form Form, c Mat[T], alpha T, a, b Mat[T]) product[T] {
	m, k := dims(a, form.TransA)
	kb, n := dims(b, form.TransB)
	mustAgree(c.Rows == m && c.Cols == n && k == kb)
	update := kernel.Replace
	if form.Add {
		update = kernel.Add
	}
	return product[T]{
		kernel: kernel.ProductOf[T](kernel.Active),
		alpha:  alpha,
		update: update,
		c:      c,
		a:      strided(a, form.TransA),
		b:      strided(b, form.TransB),
		depth:  k,
	}
}

// start takes the product, on as many threads as it is worth.
func (job product[T]) start(p *pool.Pool) {
	m, n, k := job.c.Rows, job.c.Cols, job.depth
	switch cost := float64(m) * float64(k) * ElementCost(n); {
	case m == 0 || n == 0:
	case k == 0:
		if job.update == kernel.Replace {
			job.c.Zero()
		}
	case p.Parts(max(m, k), cost/float64(max(m, k))) == 1:
		job.run()
	default:
		job.spread(p, cost)
	}
}

// ElementCost is about how many nanoseconds a product spends on each element
// of a, when b has n columns.
func ElementCost(n int) float64 { return kernel.Active.ProductCost.At(n) }

func dims[T kernel.Float](m Mat[T], transposed bool) (rows, cols int) {
	if transposed {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

func strided[T kernel.Float](m Mat[T], transposed bool) kernel.Strided[T] {
	if transposed {
		return kernel.Strided[T]{Data: m.Data, Row: 1, Col: m.Stride}
	}
	return kernel.Strided[T]{Data: m.Data, Row: m.Stride, Col: 1}
}

func from[T kernel.Float](m kernel.Strided[T], i, j int) kernel.Strided[T] {
	m.Data = m.Data[i*m.Row+j*m.Col:]
	return m
}

type product[T kernel.Float] struct {
	kernel *kernel.Product[T]
	c      Mat[T]
	a, b   kernel.Strided[T]
	depth  int
	alpha  T
	update kernel.Update
	// converted, if it has values, holds those of a.
	converted converted
}

// skipping returns the job with a from row i and term k on.
func (job product[T]) skipping(i, k int) product[T] {
	if job.converted.values.Len() > 0 {
		values := job.converted.values
		job.converted.values = values.Slice(i*job.a.Row+k*job.a.Col, values.Len())
	} else {
		job.a = from(job.a, i, k)
	}
	return job
}

// spread cuts the product along its longest side.
func (job product[T]) spread(p *pool.Pool, cost float64) {
	m, n, k := job.c.Rows, job.c.Cols, job.depth
	bands := func(size, unit int, body func(lo, hi int)) {
		count := (size + unit - 1) / unit
		p.Split(count, cost/float64(count), func(_, lo, hi int) { body(lo*unit, min(hi*unit, size)) })
	}
	switch {
	case k > 4*max(m, n) || job.a.Row == 1 && k > 16*n && m*n <= smallOutput:
		job.spreadDepth(p, cost)
	case n > m:
		bands(n, job.kernel.Cols, func(lo, hi int) {
			part := job
			part.c = job.c.ColRange(lo, hi)
			part.b = from(job.b, 0, lo)
			part.run()
		})
	default:
		bands(m, job.kernel.Rows, func(lo, hi int) {
			part := job.skipping(lo, 0)
			part.c = job.c.RowRange(lo, hi)
			part.run()
		})
	}
}

// smallOutput is the size of a result of which each thread can keep a copy in
// its cache.
const smallOutput = 1 << 16

// spreadDepth gives each thread some of the terms.
func (job product[T]) spreadDepth(p *pool.Pool, cost float64) {
	SumInParts(p, job.c, job.depth, cost, func(sum Mat[T], lo, hi int) {
		part := job.skipping(0, lo)
		part.c = sum
		part.b = from(job.b, lo, 0)
		part.depth = hi - lo
		if lo > 0 {
			part.update = kernel.Replace
		}
		part.run()
	})
}

// NewProduct returns the product of small matrices, in the given form.
func NewProduct(form Form, a, b Matrix) Matrix {
	rows, _ := dims(a, form.TransA)
	_, cols := dims(b, form.TransB)
	c := New(rows, cols)
	Product(nil, form, c, 1, a, b)
	return c
}
