package cp

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/gcp"
	"github.com/polyad-go/polyad/tensor"
)

func (m Method) allAtOnce() bool  { return m == LBFGS || m == NCG }
func (m Method) stochastic() bool { return m == SGD || m == Adam }

func (m Method) rule() descent.Rule {
	if m == NCG {
		return &descent.NCG{}
	}
	return &descent.LBFGS{}
}

func (o *Options) loss() Loss {
	if o.Loss == nil {
		return Gaussian
	}
	return o.Loss
}

// leastSquares reports whether the fit is one for the engine of that name.
func (o *Options) leastSquares() bool {
	return o.loss() == Gaussian && !o.Method.stochastic() && len(o.Symmetric) == 0
}

// settleLoss checks the loss and the method's own settings, and adds the
// constraint that the loss needs.
func (o *Options) settleLoss() error {
	const mostBatch = 1 << 24
	loss := o.loss()
	if l, ok := loss.(named); ok && l.check() != nil {
		return l.check()
	}
	if loss.Domain().NonNegative {
		o.Constraint |= NonNegative
	}
	anyLoss := o.Method == Auto || o.Method.allAtOnce() || o.Method.stochastic()
	forPoisson := o.Method == Multiplicative || o.Method == Newton
	switch {
	case o.needsLoss && o.Loss == nil:
		return fitting.Refuse("loss", "the model does not name its loss, which must be given again")
	case o.Method == Newton && loss != Poisson:
		return fitting.Refuse("method", "%s is for the loss poisson, not %s", o.Method, lossName(loss))
	case loss == Poisson && forPoisson && o.L2 > 0:
		return fitting.Refuse("method", "%s takes no penalty under the loss poisson: use %s", o.Method, LBFGS)
	case loss != Gaussian && !anyLoss && (loss != Poisson || !forPoisson):
		return fitting.Refuse("method", "%s cannot fit the loss %s: use %s, %s, %s or %s",
			o.Method, lossName(loss), LBFGS, NCG, SGD, Adam)
	case o.Step != 0 && !o.Method.stochastic():
		return fitting.Refuse("step", "only the methods %s and %s have one", SGD, Adam)
	case o.Batch != 0 && !o.Method.stochastic():
		return fitting.Refuse("batch", "only the methods %s and %s have one", SGD, Adam)
	case !(o.Step >= 0 && o.Step <= 1):
		return fitting.Refuse("step", "is a share of a factor's typical element, above 0 and at most 1, not %v", o.Step)
	case o.Batch < 0 || o.Batch > mostBatch:
		return fitting.Refuse("batch", "must be from 1 to %d, not %d", mostBatch, o.Batch)
	}
	return nil
}

// checkLoss refuses the options that the loss or the method cannot honour.
func (j *job) checkLoss() error {
	domain, culprit := j.loss().Domain(), "the loss "+lossName(j.loss())
	if len(j.Symmetric) > 0 {
		culprit = "a `symmetric` fit"
	} else if j.loss() == Gaussian {
		culprit = "the method " + string(j.Method)
	}
	switch {
	case j.leastSquares() && !j.Method.allAtOnce():
		return nil
	case j.L1 > 0:
		return fitting.Refuse("l1", "%s takes no penalty but `l2`", culprit)
	case slices.ContainsFunc(j.constraints, func(c Constraint) bool { return c&^NonNegative != 0 }):
		return fitting.Refuse("constraint", "%s takes no constraint but nonneg", culprit)
	case j.leastSquares():
		return nil
	case len(j.Sides) > 0:
		return fitting.Refuse("side", "%s takes no side matrix", culprit)
	case len(j.Similar) > 0:
		return fitting.Refuse("similar", "%s takes no matrix of similarities", culprit)
	case domain.Data != AnyValue && len(j.Preprocess.Center) > 0:
		return fitting.Refuse("center", "%s needs values %v, which centred data does not have", culprit, domain.Data)
	case domain.Data == ZeroToOne && len(j.Preprocess.Scale) > 0:
		return fitting.Refuse("scale", "%s needs values %v, which scaled data does not have", culprit, domain.Data)
	}
	for _, mode := range j.Fix {
		if domain.NonNegative && slices.Min(linalg.View(j.given().Factors[mode]).Clone().Data) < 0 {
			return fitting.Refuse("fix", "%s needs nonnegative factors, but that of mode %d has a negative element",
				culprit, mode+1)
		}
	}
	return nil
}

// emptyRowsAreZero reports whether the loss is least when the slices that list no
// entry have rows of zeros, and needs no visit to their cells.
func (j *job) emptyRowsAreZero() bool {
	_, observed := j.data.Tensor.(*tensor.Observed)
	return observed || j.loss() == Gaussian || j.loss() == Poisson
}

// wholeGradient is the time, in nanoseconds of one thread, beyond which a gradient
// is better sampled. A method that cannot sample may take a hundred times as long.
const wholeGradient, longestGradient = 4e8, 100 * 4e8

// streamed returns how many cells of sparse data can be visited one by one.
func (e *generalised) streamed() float64 {
	const lossCost = 3
	if e.method.allAtOnce() {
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
	return (!c.listed() || c.zeroWeight > 0) && c.wholeSize > e.streamed()
}

// chooseMethod settles the method, and lays the data out for it.
func (e *generalised) chooseMethod(j *job) error {
	e.tol = j.Tol
	if e.tol == NoTol {
		e.tol = driver.DefaultTol
	}
	e.updates.KKT = 100 * e.tol // CP-APR's 1e-4, by default
	switch {
	case e.method != Auto, e.loss == Poisson && j.L2 == 0:
	case e.loss != Poisson && e.large() && len(j.Symmetric) == 0:
		e.method = Adam
	default:
		e.method = LBFGS
	}
	if err := e.addTerms(); err != nil {
		return err
	}
	if j.given() == nil { // the components of a given start keep their meaning
		e.attempts = gcp.Attempts{
			Failures: 1 + fitting.DefaultStarts(e.Cost(e.cells.rank)),
			Steps:    j.MaxIter / 2,
			Index:    j.compaction.Index,
		}
	}
	if e.method.stochastic() {
		if e.Split.All().Any(len(e.cells.Values()) == 0) {
			return fitting.Refuse("method", "%s needs entries to draw in every process: use fewer processes", e.method)
		}
		e.planEpochs(j)
	}
	if !e.method.allAtOnce() && e.method != Auto && !e.schedule.Finish {
		return nil
	}
	if _, known := e.loss.(named); known && e.loss != Poisson && e.loss.Domain().NonNegative {
		e.Exposure, _ = e.cells.terms(e.loss, 0, e.streamed())
	}
	return j.checkMemory(e.cells.shape, descent.Vectors)
}

func (e *generalised) addTerms() error {
	if e.loss != Poisson {
		terms, exact := e.cells.terms(e.loss, e.dataScale, e.streamed())
		e.Terms, e.estimated = terms, !exact
		if e.estimated && e.method.allAtOnce() {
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
