package linalg

import (
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/pool"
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
	m, k := dims(a, form.TransA)
	kb, n := dims(b, form.TransB)
	mustAgree(c.Rows == m && c.Cols == n && k == kb)
	tile, update := kernel.ProductOf[T](kernel.Active), kernel.Replace
	if form.Add {
		update = kernel.Add
	}
	if small := m*k > 0 && m*k < fetchFrom && n <= 2*tile.Cols; small && !form.TransB {
		// Blocking and threading would take longer than the arithmetic.
		for j := 0; j < n; j += tile.Panel(n - j) {
			tile.Multiply(c.Data[j:], c.Stride, strided(a, form.TransA), b.Data[j:], b.Stride, m, tile.Panel(n-j), k, alpha, update, kernel.Next{})
		}
		return
	}
	job := product[T]{kernel: tile, alpha: alpha, update: update, c: c, a: strided(a, form.TransA), b: strided(b, form.TransB), depth: k}
	switch cost := float64(m) * float64(k) * ElementCost(n); {
	case m == 0 || n == 0:
	case k == 0:
		if !form.Add {
			c.Zero()
		}
	case p.Parts(max(m, k), cost/float64(max(m, k))) == 1:
		job.run()
	default:
		job.spread(p, cost)
	}
}

// ElementCost is about how many nanoseconds a product spends on each element
// of a, when b has n columns.
func ElementCost(n int) float64 { return 0.1 + 0.02*float64(n) }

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
			part.c, part.b = job.c.ColRange(lo, hi), from(job.b, 0, lo)
			part.run()
		})
	default:
		bands(m, job.kernel.Rows, func(lo, hi int) {
			part := job
			part.c, part.a = job.c.RowRange(lo, hi), from(job.a, lo, 0)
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
		part := job
		part.c, part.a, part.b, part.depth = sum, from(job.a, 0, lo), from(job.b, lo, 0), hi-lo
		if lo > 0 {
			part.update = kernel.Replace
		}
		part.run()
	})
}

const (
	// A smaller a is probably in cache, and what follows it is not wanted.
	fetchFrom = 1 << 12
	// Blocks of these many elements stay in the second-level cache together.
	aBlock, bBlock, cBlock = 1 << 14, 1 << 15, 1 << 15

	widestBlock = 256
	// packFrom is the number of rows of c from which copying b into panels pays.
	packFrom = 96
	// A transposed a with rows longer than acrossFrom is read acrossDepth rows at
	// a time: more streams than that defeat the hardware's prefetching.
	acrossFrom, acrossDepth = 128, 48
)

// run takes the product on one thread, in blocks that suit the caches.
func (job product[T]) run() {
	m, n, tile := job.c.Rows, job.c.Cols, job.kernel
	width := evenly(n, widestBlock, tile.Cols)
	depth := evenly(job.depth, bBlock/width, 1)
	rows := func(height int) int { return (max(height, 1) + tile.Rows - 1) / tile.Rows * tile.Rows }
	switch {
	case job.b.Col != 1 || job.a.Col == 1 && tile.Panel(n) < n && m >= packFrom:
		packed := Borrow[T](depth, width)
		job.blocks(rows(aBlock/depth), width, depth, packed.Data)
		Return(packed)
	case job.a.Col == 1 || m <= acrossFrom:
		job.blocks(rows(aBlock/depth), width, depth, nil)
	case job.a.Col == m && m*width <= cBlock:
		job.blocks(m, width, evenly(job.depth, max(acrossDepth/2, aBlock/m), 1), nil)
	default:
		// A band of c stays in cache while a few rows of a at a time stream by.
		depth = evenly(job.depth, acrossDepth, 1)
		height := depth * tile.Height(tile.Panel(n))
		for i := 0; i < m; i += height {
			band := job
			band.c, band.a = job.c.RowRange(i, min(i+height, m)), from(job.a, i, 0)
			band.blocks(height, width, depth, nil)
		}
	}
}

// blocks runs the kernel over blocks of the given sizes. With a buffer, it first
// copies each block of b there, panel by panel.
func (job product[T]) blocks(height, width, depth int, buffer []T) {
	m, n, tile := job.c.Rows, job.c.Cols, job.kernel
	for j0 := 0; j0 < n; j0 += width {
		j1, panels := min(j0+width, n), 0
		for j := j0; j < j1; j += tile.Panel(j1 - j) {
			panels++
		}
		for k0 := 0; k0 < job.depth; k0 += depth {
			k := min(depth, job.depth-k0)
			alpha, update := job.stage(k0, k)
			for i := 0; i < m; i += height {
				rows := min(height, m-i)
				next := job.next(rows, k0, k, panels)
				for j := j0; j < j1; next.Part++ {
					cols, b := tile.Panel(j1-j), from(job.b, k0, j)
					if buffer != nil {
						panel := Wrap(k, cols, buffer[(j-j0)*k:])
						if i == 0 {
							pack(panel, b)
						}
						b = strided(panel, false)
					}
					tile.Multiply(job.c.Data[i*job.c.Stride+j:], job.c.Stride, from(job.a, i, k0), b.Data, b.Row,
						rows, cols, k, alpha, update, next)
					j += cols
				}
			}
		}
	}
}

// stage returns how the kernel takes the k terms from k0 on.
func (job product[T]) stage(k0, k int) (alpha T, update kernel.Update) {
	const longestResumed = 1 << 12 // terms
	resumed := job.update == kernel.Replace && job.depth <= longestResumed
	alpha, update = job.alpha, job.update
	if resumed && k0+k < job.depth {
		alpha = 1
	}
	if resumed && k0 > 0 {
		update = kernel.Resume
	} else if k0 > 0 {
		update = kernel.Add
	}
	return alpha, update
}

// next returns the block of a that follows one of rows × k from column k0 on, for
// its panels to fetch. Long rows are left to the hardware, which does well on them.
func (job product[T]) next(rows, k0, k, panels int) kernel.Next {
	switch a := job.a; {
	case job.c.Rows*job.depth < fetchFrom:
		return kernel.Next{}
	case a.Col == 1 && a.Row == k && panels == 1:
		return kernel.Next{Offset: max(job.kernel.Rows*k/2, 512), Parts: 1}
	case a.Col == 1 && a.Row == k, a.Row == 1 && a.Col == rows:
		return kernel.Next{Offset: rows * k, Parts: panels}
	case a.Col == 1 || job.c.Rows <= acrossFrom:
		return kernel.Next{}
	case k0+k < job.depth:
		return kernel.Next{Offset: k * a.Col, Stride: a.Col, Parts: panels}
	default:
		return kernel.Next{Offset: rows - k0*a.Col, Stride: a.Col, Parts: panels}
	}
}

func pack[T kernel.Float](panel Mat[T], b kernel.Strided[T]) {
	if b.Col == 1 {
		panel.CopyFrom(Mat[T]{panel.Rows, panel.Cols, b.Row, b.Data})
	} else {
		panel.TransposeFrom(Mat[T]{panel.Cols, panel.Rows, b.Col, b.Data})
	}
}

// evenly returns the size, a multiple of unit, of equal blocks of about most
// at the largest that cover size.
func evenly(size, most, unit int) int {
	if size <= most {
		return size
	}
	blocks := (size + most - 1) / most
	return ((size+blocks-1)/blocks + unit - 1) / unit * unit
}

// NewProduct returns the product of small matrices, in the given form.
func NewProduct(form Form, a, b Matrix) Matrix {
	rows, _ := dims(a, form.TransA)
	_, cols := dims(b, form.TransB)
	c := New(rows, cols)
	Product(nil, form, c, 1, a, b)
	return c
}
