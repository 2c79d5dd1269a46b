package linalg

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// StoredProduct is [Product] for data a that is held in either precision. If that is not
// the precision of b and c, it converts a block at a time. A product in float32 needs an
// alpha that brings the largest data near 1.
func StoredProduct[T kernel.Float](p *pool.Pool, form Form, c Mat[T], alpha float64, a Stored, b Mat[T]) {
	same := Mat[T]{a.Rows, a.Cols, a.Stride, valuesAs[T](a.Values)}
	if len(same.Data) == a.Values.Len() {
		Product(p, form, c, T(alpha), same, b)
		return
	}
	job := newProduct(form, c, T(alpha), same, b)
	job.converted = converted{values: a.Values, stride: a.Stride, transposed: form.TransA, scale: alpha}
	if !a.Values.Single() {
		job.alpha = 1 // narrowing applies it
	}
	job.start(p)
}

// converted is the operand a of a product in the other precision.
type converted struct {
	values     Values
	stride     int
	transposed bool
	scale      float64
}

// A region is the rows from i on, and the terms from k on, of a product's operand a.
type region struct{ i, k, rows, terms int }

// block returns a region as it is stored.
func (a converted) block(r region) Stored {
	whole := Stored{Stride: a.stride, Values: a.values}
	if a.transposed {
		return whole.block(r.k, r.i, r.terms, r.rows)
	}
	return whole.block(r.i, r.k, r.rows, r.terms)
}

// runConverting takes the product on one thread. While the kernel works on the copy of
// one block of a, it fetches the next, so that converting does not wait for memory.
func (job product[T]) runConverting() {
	if job.b.Col != 1 {
		panic("linalg: b must not be transposed")
	}
	height, depth := job.convertedBlock()
	buffer := Borrow[T](height, depth)
	defer Return(buffer)
	for r := job.region(0, 0, height, depth); r.rows > 0; {
		block := job.converted.block(r)
		block.convert(valuesOf(buffer.Data), job.converted.scale)
		a := strided(Wrap(block.Rows, block.Cols, buffer.Data), job.converted.transposed)
		next := job.after(r, height, depth)
		job.multiplyConverted(r, a, next)
		r = next
	}
}

// convertedBlock returns the most rows and terms in a block of a.
func (job product[T]) convertedBlock() (height, depth int) {
	most := min(max(aBlock/job.c.Cols, 256), 1024)
	if job.converted.transposed {
		most = max(min(most, 2*job.c.Cols), acrossDepth, aBlock/job.c.Rows)
	}
	depth = evenly(job.depth, most, 1)
	return evenly(job.c.Rows, max(aBlock/depth, 1), job.kernel.Rows), depth
}

// region returns the one that starts at row i and term k. Beyond the end it has no rows.
func (job product[T]) region(i, k, height, depth int) region {
	if i >= job.c.Rows || k >= job.depth {
		return region{}
	}
	return region{i, k, min(height, job.c.Rows-i), min(depth, job.depth-k)}
}

// after returns the region that follows r. Of b and c, the smaller is the one to revisit.
func (job product[T]) after(r region, height, depth int) region {
	switch termsFirst := job.depth < job.c.Rows; {
	case termsFirst && r.k+depth < job.depth:
		return job.region(r.i, r.k+depth, height, depth)
	case termsFirst:
		return job.region(r.i+height, 0, height, depth)
	case r.i+height < job.c.Rows:
		return job.region(r.i+height, r.k, height, depth)
	}
	return job.region(0, r.k+depth, height, depth)
}

// multiplyConverted adds the terms of a region, whose copy is a, and fetches the next.
// A tile fetches one stored row, so the terms are cut into enough parts for all of them.
func (job product[T]) multiplyConverted(r region, a kernel.Strided[T], next region) {
	tile, n := job.kernel, job.c.Cols
	tiles := 0
	for j := 0; j < n; j += tile.Panel(n - j) {
		tiles += ceilDiv(r.rows, tile.Height(tile.Panel(n-j)))
	}
	runs, left := job.converted.runs(next, tiles)
	const fewestTerms = 24
	step := ceilDiv(r.terms, max(1, min(ceilDiv(left, tiles), r.terms/fewestTerms)))
	for j := 0; j < n; j += tile.Panel(n - j) {
		cols := tile.Panel(n - j)
		for k := 0; k < r.terms; k += step {
			terms := min(step, r.terms-k)
			alpha, update := job.stage(r.k+k, terms)
			var fetch kernel.Next
			if left > 0 {
				fetch.Runs = runs
			}
			tile.Multiply(job.c.Data[r.i*job.c.Stride+j:], job.c.Stride, from(a, 0, k),
				from(job.b, r.k+k, j).Data, job.b.Row, r.rows, cols, terms, alpha, update, fetch)
			fetched := ceilDiv(r.rows, tile.Height(cols))
			runs.First += uintptr(fetched * runs.Stride)
			left -= fetched
		}
	}
}

// runs returns the memory of a region and the number of its runs: its stored rows or, if
// they have no gaps, as many as there are tiles.
func (a converted) runs(r region, tiles int) (runs kernel.Runs, count int) {
	if r.rows == 0 {
		return kernel.Runs{}, 0
	}
	block := a.block(r)
	first, size := block.Values.place()
	if block.Stride == block.Cols {
		length := ceilDiv(block.Rows*block.Cols*size, tiles)
		return kernel.Runs{First: first, Length: length, Stride: length}, tiles
	}
	return kernel.Runs{First: first, Length: block.Cols * size, Stride: block.Stride * size}, block.Rows
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
