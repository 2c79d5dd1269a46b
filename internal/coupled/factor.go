package coupled

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/pool"
	"github.com/polyad-go/polyad/internal/rowsolve"
)

// factor is the state of a Factor in one fit.
type factor struct {
	*Factor
	pool   *pool.Pool
	uses   []use
	solver rowsolve.Solver

	rows linalg.Matrix
	// Row i of moments is E[aᵢᵀaᵢ], packed. Only terms with Weights need them.
	moments linalg.Matrix
	// gram is their sum, and roughness is E[AᵀLA] for the Laplacian of Similar.
	gram, roughness linalg.Matrix
	// A row's prior has this mean and precision.
	mean, precision linalg.Matrix
}

// A use is a term's mode.
type use struct {
	*term
	mode int
}

// rowProblems holds what the data gives to each row: a right side, and a matrix
// that is the sum of a shared one and, if there are any, its own.
type rowProblems struct {
	sides, shared, packed linalg.Matrix
	scratch               *linalg.Matrix
}

func (e *rowProblems) own() linalg.Matrix {
	if e.packed.Rows == 0 {
		e.scratch.Reshape(e.sides.Rows, pairCount(e.sides.Cols))
		e.packed = *e.scratch
		e.packed.Zero()
	}
	return e.packed
}

// update solves for the rows. With learn, their moments get their covariances.
func (f *factor) update(learn bool) {
	size, rank := f.rows.Rows, f.rows.Cols
	sides := linalg.Borrow[float64](size, rank)
	defer linalg.Return(sides)
	// No term needs this factor's old moments now, so their room serves.
	e := rowProblems{sides: *sides, shared: f.precision.Clone(), scratch: &f.moments}
	f.priorPull(e.sides)
	for _, u := range f.uses {
		u.addRowProblems(&e, u.mode)
	}
	if e.packed.Rows > 0 || f.Similar != nil {
		e.own()
		f.solveEach(e, learn)
		f.sumMoments()
		return
	}
	f.solver.Solve(f.pool, rowsolve.Block{A: f.rows, B: e.sides, G: e.shared})
	covariance := make([]float64, pairCount(rank))
	if learn {
		addInverse(covariance, e.shared, make([]float64, rank))
	}
	f.setMoments(covariance)
}

// priorPull sets each row's right side to its prior's: toward the mean, and
// toward the rows like it as they now stand.
func (f *factor) priorPull(sides linalg.Matrix) {
	pull := linalg.NewProduct(plain, f.mean, f.precision).Data
	for i := range sides.Rows {
		copy(sides.Row(i), pull)
	}
	if f.Similar != nil {
		linalg.Product(f.pool, linalg.Form{Add: true}, sides, 1, f.Similar.times(f.rows), f.precision)
	}
}

// solveEach solves rows that each have a matrix, and overwrites it with their moment.
func (f *factor) solveEach(e rowProblems, learn bool) {
	rank := f.rows.Cols
	linalg.EachBlock(f.pool, f.rows.Rows, rank*rank, float64(rank*rank*(rank+10)), func(lo, hi int) {
		stack, work := linalg.Borrow[float64]((hi-lo)*rank, rank), make([]float64, rank)
		defer linalg.Return(stack)
		block := rowsolve.Block{First: lo, A: f.rows.RowRange(lo, hi), B: e.sides.RowRange(lo, hi), G: *stack}
		for i := lo; i < hi; i++ {
			g := block.Gram(i - lo)
			g.CopyFrom(e.shared)
			addUnpacked(g, 1, e.packed.Row(i))
			if f.Similar != nil {
				linalg.AddScaled(g, f.Similar.degrees[i], f.precision)
			}
		}
		f.solver.Solve(nil, block)
		for i := lo; i < hi; i++ {
			moment := f.moments.Row(i)
			clear(moment)
			addOuter(moment, f.rows.Row(i))
			if learn {
				addInverse(moment, block.Gram(i-lo), work)
			}
		}
	})
}

// setMoments finds the moments of rows that share one packed covariance.
func (f *factor) setMoments(covariance []float64) {
	weighted := false
	for _, u := range f.uses {
		weighted = weighted || u.Weights != nil
	}
	if !weighted && f.Similar == nil {
		linalg.Gram(f.pool, f.gram, f.rows)
		addUnpacked(f.gram, float64(f.rows.Rows), covariance)
		return
	}
	f.moments.Reshape(f.rows.Rows, len(covariance))
	for i := range f.rows.Rows {
		copy(f.moments.Row(i), covariance)
		addOuter(f.moments.Row(i), f.rows.Row(i))
	}
	f.sumMoments()
}

func (f *factor) sumMoments() {
	sum := make([]float64, f.moments.Cols)
	for i := range f.moments.Rows {
		floats.Add(sum, f.moments.Row(i))
	}
	f.gram.Zero()
	addUnpacked(f.gram, 1, sum)
	if f.Similar == nil {
		return
	}
	// AᵀLA = Σ degreeᵢ·aᵢᵀaᵢ − AᵀSA
	linalg.Product(f.pool, transA, f.roughness, -1, f.rows, f.Similar.times(f.rows))
	addUnpacked(f.roughness, 1, linalg.NewProduct(plain, linalg.Wrap(1, f.rows.Rows, f.Similar.degrees), f.moments).Data)
}

// squares returns AᵀA + AᵀLA, on which the penalty acts.
func (f *factor) squares() linalg.Matrix {
	m := f.gram.Clone()
	linalg.AddScaled(m, 1, f.roughness)
	return m
}
