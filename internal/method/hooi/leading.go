package hooi

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// trusted is the share of the largest singular value down to which a Gram matrix
// gives vectors that are good to 10⁻¹² of the data. Smaller ones are found from
// what the larger leave unexplained, where they are large in their turn.
const trusted = 1e-4

// rounding is the share of the data's norm that a residual owes to arithmetic.
const rounding = 1e-14

// leading returns k orthonormal columns that best span a mode of scale·a.
func leading(p *pool.Pool, a layout.Array, scale float64, mode, k int, effort spectral.Effort) linalg.Matrix {
	u := linalg.Matrix{Rows: a.Sizes[a.Place(mode)]}
	for {
		vectors, singular := unexplained(p, a, scale, mode, u).Leading(k-u.Cols, effort)
		good := 0
		for good < len(singular) && singular[good] >= max(trusted*singular[0], rounding) {
			good++
		}
		u, effort.Start = join(p, u, vectors.ColRange(0, good)), linalg.Matrix{}
		if u.Cols == k {
			return u
		}
		if good == 0 || u.Cols == a.Len()/u.Rows {
			return spectral.Basis(p, u, k)
		}
	}
}

// enough returns the fewest orthonormal columns, but at least one, that span a
// mode of scale·a but for a sum of squares of at most budget.
func enough(p *pool.Pool, a layout.Array, scale float64, mode int, budget float64) linalg.Matrix {
	u := linalg.Matrix{Rows: a.Sizes[a.Place(mode)]}
	for {
		squares, vectors := unexplained(p, a, scale, mode, u).Spectrum()
		doubt := spectral.Resolution * squares[0] * math.Sqrt(float64(len(squares)))
		k, dropped := len(squares), doubt
		for k > 0 && dropped+squares[k-1] <= budget {
			k--
			dropped += max(squares[k], 0)
		}
		good := 0
		for good < k && squares[good] >= trusted*trusted*squares[0] {
			good++
		}
		u = join(p, u, vectors(good))
		if good == k || u.Cols == u.Rows {
			return spectral.Basis(p, u, max(u.Cols, 1))
		}
	}
}

// unexplained returns the unfolding of what is left of scale·a outside the span
// of u. It copies a, unless u has no columns.
func unexplained(p *pool.Pool, a layout.Array, scale float64, mode int, u linalg.Matrix) spectral.Unfolding {
	if u.Cols == 0 {
		return spectral.Unfold(p, a, scale, mode)
	}
	inside := a.Times(p, mode, scale, u, nil)
	rest := linalg.Wrap(a.Len()/u.Rows, u.Rows, a.Arranged(inside.Modes).Values)
	if a.Values != nil && &rest.Data[0] == &a.Values[0] {
		rest = rest.Clone()
	}
	linalg.Scale(rest, scale)
	linalg.Product(p, linalg.Form{TransB: true, Add: true}, rest, -1, linalg.Wrap(rest.Rows, u.Cols, inside.Values), u)
	return spectral.Unfold(p, layout.NewArray([]int{rest.Rows, rest.Cols}, rest.Data), 1, 1)
}

// join returns orthonormal columns that span u and then v.
func join(p *pool.Pool, u, v linalg.Matrix) linalg.Matrix {
	switch {
	case v.Cols == 0:
		return u
	case u.Cols == 0:
		return v.Clone()
	}
	both := linalg.New(u.Rows, u.Cols+v.Cols)
	both.ColRange(0, u.Cols).CopyFrom(u)
	both.ColRange(u.Cols, both.Cols).CopyFrom(v)
	return spectral.Basis(p, both, min(both.Cols, both.Rows))
}
