package cp

import (
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/gcp"
	"github.com/polyad-go/polyad/tensor"
)

func allAtOnce(m Method) bool  { return m == LBFGS || m == NCG }
func stochastic(m Method) bool { return m == SGD || m == Adam }

func descentRule(m Method) descent.Rule {
	if m == NCG {
		return &descent.NCG{}
	}
	return &descent.LBFGS{}
}

func (j *job) loss() Loss {
	if j.Loss == nil {
		return Gaussian
	}
	return j.Loss
}

// byLeastSquares reports whether a fit is one for the engine of that name.
func byLeastSquares(o *Options) bool {
	return (o.Loss == nil || o.Loss == Gaussian) && !stochastic(o.Method) && len(o.Symmetric) == 0
}

// settleLoss checks the loss and the method's own settings, and adds the
// constraint that the loss needs.
func (j *job) settleLoss() error {
	const mostBatch = 1 << 24
	loss := j.loss()
	if l, ok := loss.(named); ok && l.check() != nil {
		return l.check()
	}
	switch {
	case j.Step > 1:
		return fitting.Refuse("step", "is a share of a factor's typical element, above 0 and at most 1, not %v", j.Step)
	case j.Batch < 0 || j.Batch > mostBatch:
		return fitting.Refuse("batch", "must be from 1 to %d, not %d", mostBatch, j.Batch)
	case !loss.Domain().NonNegative:
		return nil
	}
	j.Constraint |= NonNegative
	for _, mode := range j.Fix {
		if mat.Min(j.Given().Factors[mode]) < 0 {
			return fitting.Refuse("fix",
				"the loss %s needs nonnegative factors, but that of mode %d has a negative element",
				fitting.LossName(loss), mode+1)
		}
	}
	return nil
}

// emptyRowsAreZero reports whether the loss is least when the slices that list no
// entry have rows of zeros, and needs no visit to their cells.
func (j *job) emptyRowsAreZero() bool {
	_, observed := j.Data.Tensor.(*tensor.Observed)
	return observed || j.loss() == Gaussian || j.loss() == Poisson && j.Method != CVB
}

// wholeGradient is the time, in nanoseconds of one thread, beyond which a gradient
// is better sampled. A method that cannot sample may take a hundred times as long.
const wholeGradient, longestGradient = 4e8, 100 * 4e8

// visitableCells returns how many cells of sparse data can be visited one by one.
func (e *generalised) visitableCells() float64 {
	const lossCost = 3
	if allAtOnce(e.method) {
		return longestGradient / (lossCost + gcp.CellCost(e.cells.rank))
	}
	return wholeGradient / (lossCost + gcp.CellCost(e.cells.rank))
}

// large reports whether a whole gradient takes too long.
func (e *generalised) large() bool {
	c := e.cells
	entries := c.wholeListed * float64(len(c.modes))
	if c.listed() && entries*gcp.EntryCost(c.rank) > wholeGradient {
		return true
	}
	return (!c.listed() || c.zeroWeight > 0) && c.wholeSize > e.visitableCells()
}

// chooseMethod settles the method, and lays the data out for it.
func (e *generalised) chooseMethod(j *job) error {
	e.tol = j.Tol
	if e.tol == NoTol {
		e.tol = driver.DefaultTol
	}
	e.updates.KKT = 100 * e.tol // CP-APR's 1e-4, by default
	switch {
	case e.method != Auto, e.loss == Poisson && j.ridge() == 0:
	case e.loss != Poisson && e.large() && len(j.Symmetric) == 0:
		e.method = Adam
	default:
		e.method = LBFGS
	}
	if err := e.addTerms(); err != nil {
		return err
	}
	if j.Given() == nil { // the components of a given start keep their meaning
		e.planRegrouping(j)
	}
	if stochastic(e.method) {
		if e.Split.All().Any(len(e.cells.Values()) == 0) {
			return fitting.Refuse("method", "%s needs entries to draw in every process: use fewer processes", e.method)
		}
		e.planEpochs(j)
	}
	if !allAtOnce(e.method) && e.method != Auto && !e.schedule.Finish {
		return nil
	}
	if _, known := e.loss.(named); known && e.loss != Poisson && e.loss.Domain().NonNegative {
		e.Exposure, _ = e.cells.terms(e.loss, 0, e.visitableCells())
	}
	return j.checkMemory(e.cells.shape, descent.Vectors)
}

// planRegrouping bounds a start's search for better minima. Counts have many, and a fit goes
// from one to the next. Where sweeps are costly, only the last is worth finding to many digits.
func (e *generalised) planRegrouping(j *job) {
	const roughTol = 1e-5 // a tenth of the gain that makes another minimum better
	cost := e.Cost(e.cells.rank)
	e.attempts = gcp.Attempts{
		Failures: 1 + fitting.DefaultStarts(cost),
		Steps:    j.MaxIter / 2,
		Index:    j.Compaction.Index,
	}
	if e.regroups() && j.checksItself() && j.Starts <= 1 && allowsOneStart(cost) {
		e.roughTol = roughTol
	}
}

func (e *generalised) addTerms() error {
	if e.loss != Poisson {
		terms, exact := e.cells.terms(e.loss, e.dataScale, e.visitableCells())
		e.Terms, e.estimated = terms, !exact
		if e.estimated && allAtOnce(e.method) {
			return fitting.Refuse("method", "%s would visit all %.3g cells, zeros included, in every step: use %s",
				e.method, e.cells.wholeSize, Adam)
		}
		return nil
	}
	counts, err := e.cells.counts(e.method == Newton)
	if err != nil {
		return err
	}
	e.Terms = []gcp.Term{e.cells.sum(counts, nil, gcp.LogTerm(e.dataScale)), e.cells.exposure()}
	if e.method == Newton {
		e.updates.Newton = &gcp.Counts{Slices: layout.NewSlices(e.Pool, counts, nil, e.cells.modes), Scale: e.dataScale}
	}
	return nil
}
