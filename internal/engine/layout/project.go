package layout

import (
	"cmp"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Projector takes the products of a Tucker fit. A tensor's projection Y for a
// mode is its product with the transposed factors of all other modes, unfolded.
type Projector interface {
	Shape() []int
	// Others lists the other modes in the order in which Y's columns run through
	// them, the last fastest.
	Others(mode int) []int
	// Project calls visit on blocks of rows that cover Y, in parallel. Blocks of
	// one part, which is below the number of threads, come in order. A block lasts
	// only for its visit.
	Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix))
}

// Width returns the number of columns of a projection.
func Width(factors []linalg.Matrix, others []int) int {
	width := 1
	for _, mode := range others {
		width *= factors[mode].Cols
	}
	return width
}

// Fold returns the array whose unfolding is m, with the ranks of the factors in the other modes.
func Fold(m linalg.Matrix, mode int, others []int, factors []linalg.Matrix) Array {
	a := Array{Modes: slices.Concat([]int{mode}, others), Sizes: []int{m.Rows}, Values: m.Data[:m.Rows*m.Cols]}
	for _, n := range others {
		a.Sizes = append(a.Sizes, factors[n].Cols)
	}
	return a
}

// Contract returns the tensor's product with all transposed factors, unfolded
// as the projection for that mode is.
func Contract(p *pool.Pool, x Projector, mode int, factors []linalg.Matrix) linalg.Matrix {
	u, width := factors[mode], Width(factors, x.Others(mode))
	sums := make([]linalg.Matrix, p.Threads())
	sums[0] = linalg.New(u.Cols, width)
	x.Project(mode, factors, func(part, first int, y linalg.Matrix) {
		if sums[part].Rows == 0 {
			sums[part] = linalg.New(u.Cols, width)
		}
		linalg.Product(p, linalg.Form{TransA: true, Add: true}, sums[part], 1, u.RowRange(first, first+y.Rows), y)
	})
	for _, sum := range sums[1:] {
		if sum.Rows > 0 {
			linalg.AddScaled(sums[0], 1, sum)
		}
	}
	return sums[0]
}

// ShortestFirst lists the modes by size, which is the order in which a sequential truncation is cheapest.
func ShortestFirst(shape []int) []int {
	order := numbers.Below(len(shape))
	slices.SortStableFunc(order, func(m, n int) int { return cmp.Compare(shape[m], shape[n]) })
	return order
}

// othersBySize lists all modes but one, the shortest first.
func othersBySize(shape []int, mode int) []int {
	return slices.DeleteFunc(ShortestFirst(shape), func(other int) bool { return other == mode })
}
