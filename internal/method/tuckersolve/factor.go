package tuckersolve

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// factor is the state of a Factor in one fit.
type factor struct {
	*Factor
	pool   *pool.Pool
	uses   []use
	solver rowsolve.Solver

	// The factor has that index among the problem's, and size rows in all processes.
	split *group.Split
	index int
	size  float64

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

// update solves for the rows, with e for storage. With learn, their moments get their covariances.
func (f *factor) update(e *normal.Equations, learn bool) {
	rank := f.rows.Cols
	e.Reset(f.rows.Rows, rank)
	for _, u := range f.uses {
		u.addProjections(e, u.mode)
	}
	e.Sum(f.pool, f.split.Rows(f.index))
	for _, u := range f.uses {
		u.addBase(e, u.mode)
	}
	f.addPrior(e)

	if !e.Shared() {
		e.Solve(f.pool, f.solver, f.rows, func(solved rowsolve.Block) float64 {
			f.setOwnMoments(solved, learn)
			return 0
		})
		f.sumMoments()
		return
	}
	e.Solve(f.pool, f.solver, f.rows, nil)
	covariance := make([]float64, linalg.TriangleSize(rank))
	if learn {
		invertEach(linalg.Wrap(1, len(covariance), covariance), e.G)
	}
	f.setMoments(covariance)
}

// addPrior adds the prior's part of the row problems.
func (f *factor) addPrior(e *normal.Equations) {
	linalg.AddScaled(e.G, 1, f.precision)
	e.AddB(f.priorPull)
	if f.Similar != nil {
		e.AddOwn(multiples{f.Similar.degrees, f.precision})
	}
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

// setOwnMoments finds the moments of some rows that each have a matrix.
func (f *factor) setOwnMoments(solved rowsolve.Block, learn bool) {
	lo, hi := solved.First, solved.First+solved.A.Rows
	if learn {
		invertEach(f.moments.RowRange(lo, hi), solved.G)
	} else {
		f.moments.RowRange(lo, hi).Zero()
	}
	f.addOuters(1, lo, hi)
}

// sumOverRows completes a sum over this process's rows, in place.
func (f *factor) sumOverRows(own []float64) []float64 { return f.split.OverRows(f.index).Sum(own) }

func (f *factor) meanRow() []float64 {
	mean := f.sumOverRows(linalg.ColumnSums(nil, f.rows))
	floats.Scale(1/f.size, mean)
	return mean
}

// gramOfMeans returns E[A]ᵀE[A].
func (f *factor) gramOfMeans() linalg.Matrix {
	gram := linalg.New(f.rows.Cols, f.rows.Cols)
	linalg.Gram(f.pool, gram, f.rows)
	f.sumOverRows(gram.Data)
	return gram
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
		f.gram = f.gramOfMeans()
		addUnpacked(f.gram, f.size, covariance)
		return
	}
	f.moments.Reshape(f.rows.Rows, len(covariance))
	f.moments.CopyFrom(linalg.Repeated(covariance, f.rows.Rows))
	f.addOuters(1, 0, f.rows.Rows)
	f.sumMoments()
}

func (f *factor) sumMoments() {
	f.gram.Zero()
	addUnpacked(f.gram, 1, f.sumOverRows(linalg.ColumnSums(f.pool, f.moments)))
	if f.Similar == nil {
		return
	}
	// AᵀLA = Σ degreeᵢ·aᵢᵀaᵢ − AᵀSA
	linalg.Product(f.pool, transA, f.roughness, -1, f.rows, f.Similar.times(f.rows))
	degrees := linalg.Wrap(1, f.rows.Rows, f.Similar.degrees)
	addUnpacked(f.roughness, 1, linalg.NewProduct(plain, degrees, f.moments).Data)
}

// squares returns AᵀA + AᵀLA, on which the penalty acts.
func (f *factor) squares() linalg.Matrix {
	m := f.gram.Clone()
	linalg.AddScaled(m, 1, f.roughness)
	return m
}
