package tuckersolve

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// term is the state of a Term in one fit.
type term struct {
	*Term
	pool    *pool.Pool
	split   *group.Split
	factors []*factor
	// core and the posterior variance of its cells are row-major.
	core, variance layout.Array
	// spreads has a vector for each mode. Their Kronecker product is the prior
	// variance of the core's cells; without them, ridge is its precision.
	spreads [][]float64
	ridge   float64
	// precision multiplies the term's squared error, whose expected mean is misfit.
	precision, misfit float64

	tables [][]int32 // each mode's pairTable, for the other modes
	// last is the mode that a sweep updates last, or −1. If they are small, kept holds its
	// projections of Values and Weights until the core's equations have taken them.
	last int
	kept [2]linalg.Matrix
}

func (t *term) collect(part func(*factor) linalg.Matrix) []linalg.Matrix {
	matrices := make([]linalg.Matrix, len(t.factors))
	for mode, f := range t.factors {
		matrices[mode] = part(f)
	}
	return matrices
}

func (t *term) means() []linalg.Matrix {
	return t.collect(func(f *factor) linalg.Matrix { return f.rows })
}

func (t *term) moments() []linalg.Matrix {
	return t.collect(func(f *factor) linalg.Matrix { return f.moments })
}

func (t *term) table(mode int) []int32 {
	if t.tables[mode] == nil {
		var ranks []int
		for _, n := range t.Values.Others(mode) {
			ranks = append(ranks, t.core.Sizes[n])
		}
		t.tables[mode] = pairTable(ranks)
	}
	return t.tables[mode]
}

// timesGrams returns x multiplied, in some modes, by the factors' Gram matrices.
func (t *term) timesGrams(x layout.Array, modes []int) layout.Array {
	for _, mode := range modes {
		x = x.Times(t.pool, mode, 1, t.factors[mode].gram, nil)
	}
	return x
}

// gramDiagonal returns the diagonal of the Kronecker product of those matrices.
func (t *term) gramDiagonal(modes []int) []float64 {
	var diagonals [][]float64
	for _, mode := range modes {
		diagonals = append(diagonals, linalg.DiagonalOf(t.factors[mode].gram))
	}
	return linalg.Kronecker(diagonals...)
}

// addProjections adds what this process's cells give to a mode's row problems.
func (t *term) addProjections(e *normal.Equations, mode int) {
	others := t.Values.Others(mode)
	core := t.core.Unfolding(mode, others)
	e.AddB(func(b linalg.Matrix) { t.kept[0] = t.project(b, t.Values, mode, t.means(), core) })
	if t.Weights != nil {
		moments := t.coreMoments(mode, core, t.variance.Unfolding(mode, others))
		t.kept[1] = t.project(e.AddTriangles(), t.Weights, mode, t.moments(), moments)
	}
}

// addBase adds what the Base weight of all cells gives to them.
func (t *term) addBase(e *normal.Equations, mode int) {
	if t.Base == 0 {
		return
	}
	others := t.Values.Others(mode)
	core, variance := t.core.Unfolding(mode, others), t.variance.Unfolding(mode, others)
	g := linalg.NewProduct(transB, core, t.timesGrams(t.core, others).Unfolding(mode, others))
	squares := t.gramDiagonal(others)
	for r := range g.Rows {
		g.Row(r)[r] += linalg.Dot(variance.Row(r), squares)
	}
	linalg.AddScaled(e.G, t.precision*t.Base, g)
}

// project sets dst to precision·Y·cᵀ. It returns Y if that is to be kept.
func (t *term) project(
	dst linalg.Matrix, x layout.Projector, mode int, factors []linalg.Matrix, c linalg.Matrix,
) (kept linalg.Matrix) {
	if mode == t.last {
		kept = linalg.New(dst.Rows, c.Cols)
	}
	right := linalg.New(c.Cols, c.Rows)
	right.TransposeFrom(c)
	x.Project(mode, factors, func(_, first int, y linalg.Matrix) {
		linalg.Product(t.pool, plain, dst.RowRange(first, first+y.Rows), t.precision, y, right)
		if kept.Rows > 0 {
			kept.RowRange(first, first+y.Rows).CopyFrom(y)
		}
	})
	return kept
}

// contract is layout.Contract for all processes' cells, from the kept projection if there is one.
func (t *term) contract(x layout.Projector, mode int, factors []linalg.Matrix, kept linalg.Matrix) linalg.Matrix {
	var product linalg.Matrix
	if kept.Rows == 0 {
		product = layout.Contract(t.pool, x, mode, factors)
	} else {
		product = linalg.New(factors[mode].Cols, kept.Cols)
		linalg.MulTransA(t.pool, product, factors[mode], kept)
	}
	t.split.All().Sum(product.Data)
	return product
}

// lastMode returns the value of last for sweeps in some order.
func (t *term) lastMode(order []int) int {
	const mostKept = 1 << 20
	for _, k := range slices.Backward(order) {
		mode := slices.Index(t.Factors, k)
		if mode < 0 {
			continue
		}
		size := t.factors[mode].size
		for _, other := range t.Values.Others(mode) {
			size *= float64(linalg.TriangleSize(t.core.Sizes[other]))
		}
		if size <= mostKept {
			return mode
		}
		break
	}
	return -1
}

// coreMoments returns the map from H to CHCᵀ, both packed, for the unfolded core
// C. With a variance, it maps to the expected value.
func (t *term) coreMoments(mode int, core, variance linalg.Matrix) linalg.Matrix {
	table, width := t.table(mode), core.Cols
	m := linalg.New(linalg.TriangleSize(core.Rows), int(table[len(table)-1])+1)
	t.pool.Split(core.Rows*core.Rows, float64(len(table))/2, func(part, _, _ int) {
		parts := t.pool.Parts(core.Rows*core.Rows, float64(len(table))/2)
		for r := range core.Rows {
			for s := range r + 1 {
				if pair(r, s)%parts == part {
					scatterOuter(m.Row(pair(r, s)), table, core.Row(r), core.Row(s))
				}
			}
		}
	})
	for r := range core.Rows {
		for j, v := range variance.Row(r) {
			m.Row(pair(r, r))[table[j*width+j]] += v
		}
	}
	return m
}

// scatterOuter adds each element of aᵀb to its place in packed.
func scatterOuter(packed []float64, table []int32, a, b []float64) {
	for j, u := range a {
		for k, at := range table[j*len(b):][:len(b)] {
			packed[at] += u * b[k]
		}
	}
}

// coreMode is the mode whose projections build the core's equations: the last, if they
// are kept, or else the shortest that has a row for each thread, since every row costs
// as much as the equations are large.
func (t *term) coreMode() int {
	if t.kept[0].Rows > 0 {
		return t.last
	}
	shape := layout.WholeShape(t.split, t.Values.Shape())
	best := slices.Index(shape, slices.Max(shape))
	for mode, size := range shape {
		if size >= 2*t.pool.Threads() && size < shape[best] {
			best = mode
		}
	}
	return best
}
