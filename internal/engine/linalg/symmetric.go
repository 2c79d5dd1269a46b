package linalg

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Gram sets c to aᵀ·a.
func Gram(p *pool.Pool, c, a Matrix) {
	cost := float64(a.Rows*a.Cols) * ElementCost(a.Cols) / 2
	SumInParts(p, c, a.Rows, cost, func(sum Matrix, lo, hi int) {
		sum.Zero()
		for step := max(aBlock/max(a.Cols, 1), acrossDepth); lo < hi; lo += step {
			rows := a.RowRange(lo, min(lo+step, hi))
			AddLower(sum, 1, rows, rows)
		}
	})
	Mirror(c)
}

// AddLower adds alpha·aᵀ·b to the lower triangle of c, for a and b that stay in
// cache. The sum must be symmetric. It reports whether it has set the upper triangle
// too; if not, Mirror must mend that.
func AddLower[T kernel.Float](c Mat[T], alpha T, a, b Mat[T]) (whole bool) {
	n, tile := c.Rows, kernel.ProductOf[T](kernel.Active)
	mustAgree(c.Cols == n && a.Cols == n && b.Cols == n && a.Rows == b.Rows)
	// add takes the rows top to end−1 of so many columns, from column j on.
	add := func(top, end, j, columns int) {
		tile.Multiply(c.Data[top*c.Stride+j:], c.Stride, from(strided(a, true), top, 0), b.Data[j:], b.Stride,
			end-top, columns, a.Rows, alpha, kernel.Add, kernel.Next{})
	}
	// A panel takes in a corner above the diagonal, so it is kept narrow.
	panel := func(j int) int { return min(tile.Panel(n-j), 2*tile.Rows) }
	if narrower := tile.Narrower(n); panel(0) == n && narrower > 0 && n > tile.Height(n) {
		// One panel of several tiles: the first can do without its last vector.
		top := min(tile.Height(narrower), narrower)
		add(0, top, 0, narrower)
		add(top, n, 0, n)
		for j := narrower; j < n; j++ {
			for i, v := range c.Data[j*c.Stride:][:top] {
				c.Data[i*c.Stride+j] = v
			}
		}
		return true
	}
	for j := 0; j < n; j += panel(j) {
		add(j, n, j, panel(j))
	}
	return panel(0) == n
}

// Mirror copies the lower triangle of g to the upper.
func Mirror(g Matrix) {
	const band = 8
	for lo := 0; lo < g.Rows; lo += band {
		hi := min(lo+band, g.Rows)
		g.block(0, lo, lo, hi-lo).TransposeFrom(g.block(lo, 0, hi-lo, lo))
		for i := lo + 1; i < hi; i++ {
			for j := lo; j < i; j++ {
				g.Data[j*g.Stride+i] = g.Data[i*g.Stride+j]
			}
		}
	}
}

// TriangleSize returns the number of distinct elements of a symmetric matrix with n rows.
func TriangleSize(n int) int { return n * (n + 1) / 2 }
