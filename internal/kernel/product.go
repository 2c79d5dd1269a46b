package kernel

import (
	"cmp"
	"unsafe"
)

// Float is an element type of the matrix product.
type Float interface{ float32 | float64 }

// A Product is a matrix-product kernel with its block sizes.
type Product[T Float] struct {
	// Rows is a multiple of every tile's height, and Cols is the widest panel.
	Rows, Cols int

	lanes   int
	heights []int // of the tile, by its width in vectors
	tile    func(c, a, b *T, m, n, k, ldc, rsa, csa, ldb, ahead, pace, drift int, alpha T, resume, scale, add bool)
}

// ProductOf returns a table's product for one element type.
func ProductOf[T Float](t *Table) *Product[T] { return pick[Product[T]](&t.product64, &t.product32) }

// Strided is a matrix whose element (i, j) is Data[i·Row + j·Col].
type Strided[T Float] struct {
	Data     []T
	Row, Col int
}

// Panel returns how many of the n columns that are left to take next. It leaves no
// single vector, whose tile would be slow.
func (p *Product[T]) Panel(n int) int {
	if n > p.Cols && n <= p.Cols+p.lanes && len(p.heights) > 1 {
		return p.Cols - p.lanes
	}
	return min(n, p.Cols)
}

// Height returns the height of the tile for a panel of n columns.
func (p *Product[T]) Height(n int) int { return p.heights[(n-1)/p.lanes] }

// Narrower returns the width of the whole vectors that come before the last in a panel of n columns.
func (p *Product[T]) Narrower(n int) int { return (n - 1) / p.lanes * p.lanes }

// Next describes a block of A that a later call reads, so that this one can
// fetch it, in the order in which it lies, while it works on its own.
type Next struct {
	// Offset is where the block starts, from the start of this call's.
	Offset int
	// Stride, if not 0, is the distance between its runs, each of which is as long
	// as one tile's part of A. Otherwise it has no gaps.
	Stride int
	// The call fetches this one of so many parts. Past the last it fetches nothing.
	Part, Parts int
	// Along has the call fetch instead what lies Offset beyond each element that it reads.
	Along bool
	// Runs, if they have a length, are fetched instead.
	Runs Runs
}

// Runs are evenly spaced stretches of memory, of which each tile of a product fetches one.
// They need not be part of A, and may reach beyond what is mapped.
type Runs struct {
	First          uintptr
	Length, Stride int // in bytes
}

// An Update says what becomes of the matrix c in a product.
type Update int

// The updates.
const (
	Replace Update = iota // c = alpha·a·b
	Add                   // c = c + alpha·a·b
	// Resume is c = alpha·(c + a·b). It is faster than Add, but its rounding error is
	// that of one long sum.
	Resume
)

// Multiply updates the m×n matrix c with a·b. The sizes are positive, n is a
// Panel, and b and c have row strides ldb and ldc.
func (p *Product[T]) Multiply(
	c []T, ldc int, a Strided[T], b []T, ldb, m, n, k int, alpha T, update Update, next Next,
) {
	_, _, _ = c[(m-1)*ldc+n-1], a.Data[(m-1)*a.Row+(k-1)*a.Col], b[(k-1)*ldb+n-1]
	// A tile starts fetching ahead bytes from its own part of A, and moves on by
	// pace for each k. From one tile to the next, ahead grows by drift.
	var ahead, pace, drift int
	height := p.Height(n)
	size := int(unsafe.Sizeof(alpha))
	switch {
	case next.Runs.Length > 0:
		ahead = int(next.Runs.First - uintptr(unsafe.Pointer(&a.Data[0])))
		pace = (next.Runs.Length + k - 1) / k
		drift = next.Runs.Stride - height*a.Row*size
	case next.Along:
		ahead, pace = next.Offset*size, a.Col*size
	case next.Part < next.Parts:
		pace = (height*size + next.Parts - 1) / next.Parts
		ahead = next.Offset*size + next.Part*pace*k
		drift = (cmp.Or(next.Stride, height*k) - height*a.Row) * size
	}
	p.tile(&c[0], &a.Data[0], &b[0], m, n, k, ldc, a.Row, a.Col, ldb, ahead,
		pace, drift, alpha, update == Resume, alpha != 1, update == Add)
}

// element returns the address of p[i].
func element[T any](p *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p))))
}

// span returns p[i : i+n].
func span[T any](p *T, i, n int) []T { return unsafe.Slice(element(p, i), n) }

// productGo works in 3×2 tiles. The compiler keeps a tile's products in registers
// beside its sums, and a larger one would spill. At an edge the tile repeats its
// last row or column.
func productGo[T Float](c, a, b *T, m, n, k, ldc, rsa, csa, ldb, _, _, _ int, alpha T, resume, _, add bool) {
	updated := func(old *T, sum T) T {
		switch {
		case resume:
			return alpha * (*old + sum)
		case add:
			return *old + alpha*sum
		}
		return alpha * sum
	}
	for i0 := 0; i0 < m; i0 += 3 {
		i1, i2 := min(i0+1, m-1), min(i0+2, m-1)
		rows := [3]*T{element(a, i0*rsa), element(a, i1*rsa), element(a, i2*rsa)}
		for j0 := 0; j0 < n; j0 += 2 {
			j1 := min(j0+1, n-1)
			s00, s01, s10, s11, s20, s21 := tile3x2(&rows, element(b, j0), element(b, j1), k, csa, ldb)
			c00, c01 := element(c, i0*ldc+j0), element(c, i0*ldc+j1)
			c10, c11 := element(c, i1*ldc+j0), element(c, i1*ldc+j1)
			c20, c21 := element(c, i2*ldc+j0), element(c, i2*ldc+j1)
			// All of the tile is read before any is written, so a repeated element is updated once.
			s00, s01 = updated(c00, s00), updated(c01, s01)
			s10, s11 = updated(c10, s10), updated(c11, s11)
			s20, s21 = updated(c20, s20), updated(c21, s21)
			*c00, *c01 = s00, s01
			*c10, *c11 = s10, s11
			*c20, *c21 = s20, s21
		}
	}
}

func tile3x2[T Float](rows *[3]*T, b0, b1 *T, k, csa, ldb int) (s00, s01, s10, s11, s20, s21 T) {
	a0, a1, a2 := rows[0], rows[1], rows[2]
	for ia, ib := 0, 0; k > 0; ia, ib, k = ia+csa, ib+ldb, k-1 {
		u, v := *element(b0, ib), *element(b1, ib)
		x, y, z := *element(a0, ia), *element(a1, ia), *element(a2, ia)
		s00 += x * u
		s01 += x * v
		s10 += y * u
		s11 += y * v
		s20 += z * u
		s21 += z * v
	}
	return s00, s01, s10, s11, s20, s21
}
