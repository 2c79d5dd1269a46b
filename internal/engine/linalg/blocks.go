package linalg

import (
	"unsafe"

	"github.com/polyad-go/polyad/internal/kernel"
)

const (
	// A smaller a is probably in cache, and what follows it is not wanted.
	fetchFrom = 1 << 12
	// Blocks of these many elements stay in the second-level cache together.
	aBlock, bBlock, cBlock = 1 << 14, 1 << 15, 1 << 15

	widestBlock = 264
	// packFrom is the number of rows of c from which copying b into panels pays.
	packFrom = 96
	// A transposed a with rows longer than acrossFrom is read acrossDepth rows at a
	// time. If c has at most narrow columns, memory sets the pace and c is cheap to
	// revisit, so only as many rows are read as the hardware follows.
	acrossFrom, acrossDepth = 128, 48
	narrow, streams         = 12, 16
)

// A blocking gives the sizes of the blocks of a product.
type blocking[T kernel.Float] struct {
	height, width, depth int
	// packed, if not nil, takes a copy of each block of b, panel by panel.
	packed []T
	// next returns what to fetch while working on the block of a from column k0 on.
	next func(rows, k0, k int) kernel.Next
}

// run takes the product on one thread, in blocks that suit the caches.
func (job product[T]) run() {
	if job.converted.values.Len() > 0 {
		job.runConverting()
		return
	}
	m, n, tile := job.c.Rows, job.c.Cols, job.kernel
	by := blocking[T]{width: evenly(n, widestBlock, tile.Cols), next: job.nextInOrder}
	by.depth = evenly(job.depth, bBlock/by.width, 1)
	by.height = (max(aBlock/by.depth, 1) + tile.Rows - 1) / tile.Rows * tile.Rows
	switch {
	case job.b.Col != 1 || job.a.Col == 1 && n > tile.Cols && m >= packFrom:
		packed := Borrow[T](by.depth, by.width)
		defer Return(packed)
		by.packed = packed.Data
	case job.a.Col == 1 || m <= acrossFrom:
	case job.a.Col == m && m*by.width <= cBlock:
		perFloat64 := 8 / int(unsafe.Sizeof(job.alpha)) // a deeper block revisits c less often
		by.height = m
		by.depth = evenly(job.depth, max(acrossDepth/2, perFloat64*aBlock/m), 1)
	default:
		job.runAcross(by)
		return
	}
	job.blocks(by)
}

// runAcross takes the product of a transposed a with long rows. A band of c stays in
// cache while a few of those rows at a time stream by.
func (job product[T]) runAcross(by blocking[T]) {
	const lead = 32 // elements
	m, n, tile := job.c.Rows, job.c.Cols, job.kernel
	if n <= narrow {
		by.depth = evenly(job.depth, streams, 1)
		by.height = evenly(m, cBlock/narrow, tile.Rows)
		by.next = func(_, _, _ int) kernel.Next { return kernel.Next{Offset: lead, Along: true} }
	} else {
		by.depth = evenly(job.depth, acrossDepth, 1)
		by.height = by.depth * tile.Height(tile.Panel(n))
		by.next = job.nextAcross
	}
	for i := 0; i < m; i += by.height {
		band := job
		band.c = job.c.RowRange(i, min(i+by.height, m))
		band.a = from(job.a, i, 0)
		band.blocks(by)
	}
}

// nextInOrder fetches what follows a block without gaps. Long rows are left to the
// hardware, which does well on them.
func (job product[T]) nextInOrder(rows, _, k int) kernel.Next {
	switch a := job.a; {
	case job.c.Rows*job.depth < fetchFrom:
	case a.Col == 1 && a.Row == k && job.c.Cols <= job.kernel.Cols:
		return kernel.Next{Offset: max(job.kernel.Rows*k/2, job.kernel.Height(job.c.Cols)*k, 512), Parts: 1}
	case a.Col == 1 && a.Row == k, a.Row == 1 && a.Col == rows:
		return kernel.Next{Offset: rows * k, Parts: 1}
	}
	return kernel.Next{}
}

// nextAcross fetches a band's next rows of a, or else the next band's first.
func (job product[T]) nextAcross(rows, k0, k int) kernel.Next {
	if k0+k < job.depth {
		return kernel.Next{Offset: k * job.a.Col, Stride: job.a.Col, Parts: 1}
	}
	return kernel.Next{Offset: rows - k0*job.a.Col, Stride: job.a.Col, Parts: 1}
}

// blocks runs the kernel over the blocks.
func (job product[T]) blocks(by blocking[T]) {
	m, n, tile := job.c.Rows, job.c.Cols, job.kernel
	for j0 := 0; j0 < n; j0 += by.width {
		// The panels that are as high as the first share the fetching.
		j1 := min(j0+by.width, n)
		fetchers, firstHeight := 0, tile.Height(tile.Panel(j1-j0))
		for j := j0; j < j1 && tile.Height(tile.Panel(j1-j)) == firstHeight; j += tile.Panel(j1 - j) {
			fetchers++
		}
		for k0 := 0; k0 < job.depth; k0 += by.depth {
			k := min(by.depth, job.depth-k0)
			alpha, update := job.stage(k0, k)
			for i := 0; i < m; i += by.height {
				rows := min(by.height, m-i)
				next := by.next(rows, k0, k)
				next.Parts *= fetchers
				for j := j0; j < j1; next.Part++ {
					cols, b := tile.Panel(j1-j), from(job.b, k0, j)
					if by.packed != nil {
						panel := Wrap(k, cols, by.packed[(j-j0)*k:])
						if i == 0 {
							pack(panel, b)
						}
						b = strided(panel, false)
					}
					tile.Multiply(job.c.Data[i*job.c.Stride+j:], job.c.Stride,
						from(job.a, i, k0), b.Data, b.Row, rows, cols, k, alpha, update, next)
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
