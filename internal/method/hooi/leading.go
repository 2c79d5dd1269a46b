package hooi

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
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

// A denseTensor is scale times an array, which holds this process's slices if there is a split.
type denseTensor struct {
	layout.Array
	pool  *pool.Pool
	scale float64
	split *group.Split
}

func (x denseTensor) shape() []int { return layout.WholeShape(x.split, x.Shape()) }

func (x denseTensor) unfold(mode int) spectral.Unfolding {
	return spectral.UnfoldShared(x.pool, x.Array, x.scale, x.split, mode)
}

// ownRows returns those of a mode's factor that the array has.
func (x denseTensor) ownRows(mode int, u linalg.Matrix) linalg.Matrix {
	return linalg.Part(x.split, mode, u, x.Sizes[x.Place(mode)])
}

// times returns the product with uᵀ in a mode. If that is the cut one, every process gets all of it.
func (x denseTensor) times(mode int, u linalg.Matrix) denseTensor {
	x.Array = x.Times(x.pool, mode, x.scale, x.ownRows(mode, u), nil)
	x.scale = 1
	if x.split.Cuts(mode) {
		x.split.Group.Sum(x.Values)
		x.split = nil
	}
	return x
}

// leading returns k orthonormal columns that best span a mode.
func (x denseTensor) leading(mode, k int, effort spectral.Effort) linalg.Matrix {
	p, shape := x.pool, x.shape()
	u := linalg.Matrix{Rows: shape[mode]}
	for {
		vectors, singular := x.unexplained(mode, u).Leading(k-u.Cols, effort)
		good := 0
		for good < len(singular) && singular[good] >= max(trusted*singular[0], rounding) {
			good++
		}
		u, effort.Start = join(p, u, vectors.ColRange(0, good)), linalg.Matrix{}
		if u.Cols == k {
			return u
		}
		if good == 0 || u.Cols == numbers.Product(shape)/u.Rows {
			return spectral.Basis(p, u, k)
		}
	}
}

// enough returns the fewest orthonormal columns, but at least one, that span a
// mode but for a sum of squares of at most budget.
func (x denseTensor) enough(mode int, budget float64) linalg.Matrix {
	p, u := x.pool, linalg.Matrix{Rows: x.shape()[mode]}
	for {
		squares, vectors := x.unexplained(mode, u).Spectrum()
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

// unexplained returns the unfolding of what is left outside the span of u. It copies
// the array, unless u has no columns.
func (x denseTensor) unexplained(mode int, u linalg.Matrix) spectral.Unfolding {
	if u.Cols == 0 {
		return x.unfold(mode)
	}
	inside, own := x.times(mode, u), x.ownRows(mode, u)
	rest := x.Arranged(inside.Modes)
	if x.Values != nil && &rest.Values[0] == &x.Values[0] {
		rest.Values = slices.Clone(rest.Values)
	}
	fibres := linalg.Wrap(rest.Len()/own.Rows, own.Rows, rest.Values)
	linalg.Scale(fibres, x.scale)
	scores := linalg.Wrap(fibres.Rows, u.Cols, inside.Values)
	linalg.Product(x.pool, linalg.Form{TransB: true, Add: true}, fibres, -1, scores, own)
	return denseTensor{rest, x.pool, 1, x.split}.unfold(mode)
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
