package cp

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
)

// Method names an algorithm.
type Method = option.Method

// The methods.
const (
	// Auto picks the fastest sound method for the data, loss and constraints.
	Auto Method = "auto"
	// ALS is alternating least squares as in the textbook, not accelerated. It
	// solves constrained modes by ActiveSet.
	ALS Method = "als"
	// LineSearch is ALS with Bro's line search.
	LineSearch Method = "line-search"
	// GaussNewton is the damped Gauss-Newton method, for complete data with no
	// constraint or penalty.
	GaussNewton Method = "gauss-newton"
	// HALS solves nonnegative modes by repeated coordinate descent.
	HALS Method = "hals"
	// ActiveSet solves them exactly, by block pivoting.
	ActiveSet Method = "active-set"
	// ProjectedGradient solves them by projected gradient steps.
	ProjectedGradient Method = "pg"
	// Multiplicative makes multiplicative updates. Under least squares, unless Tol
	// is NoTol, HALS finishes the fit once they crawl.
	Multiplicative Method = "mu"
	// Newton takes damped Newton steps on each row, under the loss Poisson.
	Newton Method = "newton"
	// LBFGS moves all factors at once by limited-memory BFGS, under any loss.
	LBFGS Method = "lbfgs"
	// NCG does so by nonlinear conjugate gradients.
	NCG Method = "ncg"
	// SGD follows the gradients of random batches of cells, under any loss.
	SGD Method = "sgd"
	// Adam is SGD with momentum, and a step size for each element.
	Adam Method = "adam"
	// CCD refits one component at a time to the residuals of the known cells.
	CCD Method = "ccd"
	// EM fills the missing cells from the model, and solves as for complete data.
	EM Method = "em"
	// Gibbs samples Bayesian CP for MaxIter sweeps, and keeps draws in the model,
	// which give prediction intervals. Starts are chains, whose draws are pooled.
	// A mode with the constraint Smooth has rows that follow from those before.
	Gibbs Method = "gibbs"
	// CVB is collapsed variational Bayes, under the loss Poisson. Its model is a mean of
	// the posterior, which foresees thin counts better than the most likely one does.
	CVB Method = "cvb"
)

// Methods lists the methods.
func Methods() []Method { return fitting.CP.Methods() }

// An engine is a method made ready for one job.
type engine interface {
	// describe returns the names of the loss and the method.
	describe() (loss, method string)
	// scale is the size of the engine's models beside the data's.
	scale() float64
	// sweepCost is about how many nanoseconds a step takes on one thread.
	sweepCost(rank int) float64
	// shapeStarts makes random starts about as large as the engine's models.
	shapeStarts(*starter)
	// begin returns the method for a start, whose factors it takes over.
	begin(start int, factors []linalg.Matrix) driver.Method
	// together says how starts advance side by side: see driver.Settings.
	together(rank int) (width int, advance func(active []int, step func(int)))
	// objective returns a report's objective in the data's units.
	objective(driver.Report) float64
	// final returns an exact report on a run's model.
	final(*driver.Run) driver.Report
	// annotate gives a run's model what only the engine knows, and returns the
	// factors that are to stand for the run's own.
	annotate(m *model.Model, run *driver.Run, factors []linalg.Matrix) []linalg.Matrix
	// rowPenalty returns what the penalties come to for one row of a mode, and
	// setRowPenalty puts such a penalty in their place.
	rowPenalty(factors []linalg.Matrix, mode int) cpsolve.RowPenalty
	setRowPenalty(mode int, penalty cpsolve.RowPenalty)
	warnings() []string
}

// newEngine returns the engine for the job's loss and method, or refuses them.
func (j *job) newEngine() (engine, error) {
	if j.Method == Gibbs {
		return j.newBayesian()
	}
	if j.Method == CVB {
		return j.newCollapsed()
	}
	if !byLeastSquares(&j.Options) {
		return j.newGeneralised()
	}
	return j.newLeastSquares()
}
