package cp

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
)

// leastSquares is the engine of the methods that solve row problems.
type leastSquares struct {
	cpsolve.Problem
	fuser  cpsolve.Fuser
	method Method
	// converges is whether the fit has a tolerance to meet.
	converges bool
	// dataScale multiplies the data, and unit is its weighted norm.
	dataScale, unit float64
	known           cpsolve.Known // for CCD and EM
}

// rowSolvers holds the methods that name a solver for constrained modes.
var rowSolvers = map[Method]rowsolve.Method{
	HALS:              rowsolve.HALS,
	ActiveSet:         rowsolve.ActiveSet,
	ProjectedGradient: rowsolve.ProjectedGradient,
	Multiplicative:    rowsolve.Multiplicative,
}

func (j *job) newLeastSquares() (*leastSquares, error) {
	e := &leastSquares{
		method: j.Method,
		fuser:  cpsolve.Fuser{Pool: j.Pool},
		unit:   j.Data.Norm * math.Sqrt(j.Data.WeightUnit),
	}
	e.Problem = cpsolve.Problem{
		Pool:    j.Pool,
		Split:   j.Data.Split,
		Order:   slices.Clone(j.FreeModes),
		L2:      j.ridge(),
		Offsets: j.offsetRidges(j.ridge()),
		Tol:     j.Tol,
	}
	if e.Split != nil {
		e.fuser.Pool = nil // the starts must reach their sums in the same order everywhere
	}
	e.converges = j.Tol != NoTol
	e.Precision, e.Endless = j.PassPrecision(), !e.converges
	if !e.converges {
		e.Tol = driver.DefaultTol
	}
	if err := e.addModes(j); err != nil {
		return nil, err
	}
	source := source{
		Data:       j.Data,
		pool:       j.Pool,
		coverage:   j.Coverage,
		compaction: j.Compaction,
		zeroWeight: j.ZeroWeight,
		modes:      j.FreeModes,
		rank:       j.width(j.rank()),
	}
	if err := e.addData(source); err != nil {
		return nil, err
	}
	for mode := range e.Modes {
		e.Terms[0].Factors = append(e.Terms[0].Factors, mode)
	}
	if err := e.addSides(j); err != nil {
		return nil, err
	}
	if e.method == GaussNewton && !e.SuitsNewton() {
		return nil, fitting.Refuse("method", "%s needs two free modes, and dense or sparse data", e.method)
	}
	return e, nil
}

// addModes describes the modes, and refuses a method that cannot honour them.
func (e *leastSquares) addModes(j *job) error {
	solver, named := rowSolvers[e.method]
	culprit := "constraint"
	if named {
		culprit = "method"
	}
	for mode, rows := range j.Compaction.Shape(j.Data.Shape()) {
		c := j.constraints[mode]
		m := cpsolve.Mode{
			Rows:       int(e.Split.OverRows(mode).Total(float64(rows))),
			Constraint: forSolver(c),
			Similar:    j.Coupling.Graphs[mode],
		}
		if mode == carrier(j.constraints, j.FreeModes) {
			m.Constraint = forCarrier(c)
		}
		m.Constraint.Free = len(e.Offsets)
		if c != 0 {
			m.Solver = solver
		}
		if c == NonNegative && e.method == ALS {
			m.Solver = rowsolve.ActiveSet
		}
		m.L1, m.Smooth = j.penalties(mode)
		if _, err := rowsolve.New(m.Constraint, m.Solver, 0); err != nil {
			return fitting.Refuse(culprit, "mode %d: %v", mode+1, err)
		}
		e.Modes = append(e.Modes, m)
	}
	return nil
}

func (e *leastSquares) describe() (loss, method string) {
	switch {
	case e.method != Auto:
		return "gaussian", string(e.method)
	case slices.ContainsFunc(e.Modes, func(m cpsolve.Mode) bool { return m.Constraint.NonNegative }):
		return "gaussian", "accelerated hals"
	}
	return "gaussian", "accelerated als"
}

func (e *leastSquares) scale() float64 { return e.dataScale }

func (e *leastSquares) sweepCost(rank int) float64 { return e.SweepCost(rank) }

func (e *leastSquares) begin(start int, factors []linalg.Matrix) driver.Method {
	factors = e.withSideFactors(factors)
	pass := e.fuser.Pass(start)
	switch {
	case e.method == GaussNewton:
		return cpsolve.NewNewton(&e.Problem, factors, pass)
	case allAtOnce(e.method) && len(e.Order) > 0:
		return cpsolve.NewAllAtOnce(&e.Problem, descentRule(e.method), factors, pass)
	case e.method == CCD && len(e.Order) > 0:
		return cpsolve.NewCCD(&e.Problem, e.known, factors)
	case e.method == LineSearch:
		return cpsolve.NewLineSearch(&e.Problem, factors, pass)
	case e.method == Multiplicative && e.converges:
		return cpsolve.NewMUThenHALS(&e.Problem, factors, pass)
	case e.method != Auto || len(e.Order) < 2:
		return cpsolve.NewAlternating(&e.Problem, factors, pass)
	case e.SuitsNewton():
		return cpsolve.NewHybrid(&e.Problem, factors, pass)
	default:
		return cpsolve.NewExtrapolated(&e.Problem, factors, pass)
	}
}

func (e *leastSquares) together(rank int) (int, func([]int, func(int))) {
	const columns = 96 // a pass with more is no faster for each
	return max(1, columns/rank), e.fuser.Together
}

// objective returns ½‖X−M‖² and half of the rest, in the data's units.
func (e *leastSquares) objective(r driver.Report) float64 {
	return min(r.Objective/2*e.unit*e.unit, math.MaxFloat64)
}

func (e *leastSquares) final(run *driver.Run) driver.Report {
	const wanted = 1e-13 // in the error, whose rounding error is Noise/2·Error
	report := run.Best
	if report.Single {
		report = e.Estimate(run.Model())
	}
	if report.Noise < 2*wanted*report.Error || !e.Terms[0].Exact() {
		return report
	}
	return e.Measure(run.Model())
}

// Its models have a norm of about 1, as starts do, and say all that there is to say.
func (*leastSquares) shapeStarts(*starter) {}

func (*leastSquares) annotate(_ *model.Model, _ *driver.Run, factors []linalg.Matrix) []linalg.Matrix {
	return factors
}

func (*leastSquares) warnings() []string { return nil }

func (e *leastSquares) withRidge(l2 float64, offsets []float64) mendable {
	variant := *e
	variant.L2, variant.Offsets = l2, offsets
	variant.fuser = cpsolve.Fuser{}
	return &variant
}

func (*leastSquares) misfit(run *driver.Run) float64 { return run.Best.Error * run.Best.Error }

func (e *leastSquares) knownShares(factors []linalg.Matrix) []float64 { return e.KnownShares(factors) }

func (*leastSquares) removalCost(removal components.Removal, _ float64, _ func() []linalg.Matrix) float64 {
	return removal.Cost
}
