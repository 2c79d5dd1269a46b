package tuckersolve

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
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
		invertEach(linalg.Wrap(1, len(covariance), covariance), e.shared)
	}
	f.setMoments(covariance)
}

// priorPull sets each row's right side to its prior's: toward the mean, and
// toward the rows like it as they now stand.
func (f *factor) priorPull(sides linalg.Matrix) {
	pull := linalg.NewProduct(plain, f.mean, f.precision).Data
	linalg.Copy(f.pool, sides, linalg.Repeated(pull, sides.Rows))
	if f.Similar != nil {
		linalg.Product(f.pool, linalg.Form{Add: true}, sides, 1, f.Similar.times(f.rows), f.precision)
	}
}

// solveEach solves rows that each have a matrix, and overwrites it with their moment.
func (f *factor) solveEach(e rowProblems, learn bool) {
	rank := f.rows.Cols
	places, pairs := pairTable([]int{rank}), pairCount(rank)
	linalg.EachBlock(f.pool, f.rows.Rows, rank*rank, float64(rank*rank*(rank+10)), func(lo, hi int) {
		stack, moments := linalg.Borrow[float64]((hi-lo)*rank, rank), f.moments.RowRange(lo, hi)
		defer linalg.Return(stack)
		for i := range hi - lo {
			g, packed := stack.Data[i*len(places):][:len(places)], moments.Data[i*pairs:][:pairs]
			for at, v := range e.shared.Data[:len(g)] {
				g[at] = v + packed[places[at]]
			}
			if f.Similar != nil {
				floats.AddScaled(g, f.Similar.degrees[lo+i], f.precision.Data)
			}
		}
		f.solver.Solve(
			nil, rowsolve.Block{First: lo, A: f.rows.RowRange(lo, hi), B: e.sides.RowRange(lo, hi), G: *stack},
		)
		if learn {
			invertEach(moments, *stack)
		} else {
			moments.Zero()
		}
		f.addOuters(1, lo, hi)
	})
}

// addOuters adds alpha times some rows' outer products to their moments.
func (f *factor) addOuters(alpha float64, lo, hi int) {
	for i := lo; i < hi; i++ {
		addOuter(f.moments.Data[i*f.moments.Stride:], alpha, f.rows.Data[i*f.rows.Stride:][:f.rows.Cols])
	}
}

// setMoments finds the moments of rows that share one packed covariance.
func (f *factor) setMoments(covariance []float64) {
	weighted := slices.ContainsFunc(f.uses, func(u use) bool { return u.Weights != nil })
	if !weighted && f.Similar == nil {
		linalg.Gram(f.pool, f.gram, f.rows)
		addUnpacked(f.gram, float64(f.rows.Rows), covariance)
		return
	}
	f.moments.Reshape(f.rows.Rows, len(covariance))
	f.moments.CopyFrom(linalg.Repeated(covariance, f.rows.Rows))
	f.addOuters(1, 0, f.rows.Rows)
	f.sumMoments()
}

func (f *factor) sumMoments() {
	f.gram.Zero()
	addUnpacked(f.gram, 1, linalg.ColumnSums(f.pool, f.moments))
	if f.Similar == nil {
		return
	}
	// AᵀLA = Σ degreeᵢ·aᵢᵀaᵢ − AᵀSA
	linalg.Product(f.pool, transA, f.roughness, -1, f.rows, f.Similar.times(f.rows))
	addUnpacked(
		f.roughness, 1, linalg.NewProduct(plain, linalg.Wrap(1, f.rows.Rows, f.Similar.degrees), f.moments).Data,
	)
}

// squares returns AᵀA + AᵀLA, on which the penalty acts.
func (f *factor) squares() linalg.Matrix {
	m := f.gram.Clone()
	linalg.AddScaled(m, 1, f.roughness)
	return m
}
