package cp

import (
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/model"
)

// A mendable engine has what it takes to check and mend its models.
type mendable interface {
	engine
	// withRidge returns a copy whose penalty L2 has that weight, and those on the offsets.
	withRidge(l2 float64, offsets []float64) mendable
	// misfit returns a run's objective without the penalty L2.
	misfit(*driver.Run) float64
	// knownShares returns how much of each component lies on known cells, or nil for all.
	knownShares(factors []linalg.Matrix) []float64
	// removalCost returns about how much a removal raises the objective.
	removalCost(removal components.Removal, objective float64, without func() []linalg.Matrix) float64
}

// A mending is the checking of one model's best start.
type mending struct {
	*job
	*fitting.Refitter
	engine mendable
	// current holds the components of the best run so far. No refit changes them.
	current *components.Set
	repairs []model.Repair
	// cured says that the engine has a penalty which the cure has added.
	cured bool
	// growthIsHeld says that the model is large because the data asks for that.
	growthIsHeld bool
}

// A repaired method is that of a run which has replaced a start's own.
type repaired struct {
	driver.Method
	engine  engine
	repairs []model.Repair
}

// Mend implements [fitting.Mender]: it looks for lost components, and then for
// components that cancel or run away.
func (j *job) Mend(r *fitting.Refitter) {
	// A fit that is cut off before this many sweeps was not meant to arrive.
	const leastCap = 100
	if !j.checksItself() || !r.Run.Converged && j.MaxIter < leastCap || r.Stopped() {
		return
	}
	m := &mending{job: j, Refitter: r, engine: j.engine.(mendable)}
	if r.Run.Method != nil {
		m.current = j.componentsOf(r.Run.Model())
	} else {
		m.current = j.componentsOf(j.factorsOf(r.Saved))
	}
	m.findLost()
	m.polish()
	if j.L2 == 0 && j.L1 <= 0 && j.Smoothness <= 0 {
		m.cure()
	}
}

// RoughTol implements [fitting.Mender].
func (j *job) RoughTol() float64 {
	if e, ok := j.engine.(*generalised); ok {
		return e.roughTol
	}
	return 0
}

// polish takes a run that has met only the rough tolerance to its minimum.
func (m *mending) polish() {
	refit := m.Polish(func() driver.Method { return m.begin(m.engine.(*generalised).withoutRegrouping(), m.current) })
	if refit != nil && refit.Best.Objective < m.Run.Best.Objective {
		m.adopt(m.engine, refit)
	}
}

// checksItself reports whether the fit is a default one. A named method or start is
// obeyed as given.
func (j *job) checksItself() bool {
	if e, ok := j.engine.(*generalised); ok && stochastic(e.method) {
		return false // the data is so large that a second fit would take too long
	}
	return j.Method == Auto && j.Init == Rehearsed && j.Start == nil && len(j.Fix) == 0 && j.Tol != NoTol
}

// exact reports whether the model's error is at rounding level.
func (m *mending) exact() bool {
	const exactObjective = 1e-20
	const coarsest = 1e-12 // components that cancel have more noise than that, but are no exact fit
	return m.Run.Best.Objective < max(min(100*m.Run.Best.Noise, coarsest), exactObjective)
}

// factorsOf returns the engine's factors for a model of the job's data.
func (j *job) factorsOf(m *model.Model) []linalg.Matrix {
	s := *j.starts
	s.given = m
	s.first = nil
	s.redrawn = nil
	factors := j.tie(s.factors(j.Pool, 0, m.Rank()))
	if e, ok := j.engine.(*leastSquares); ok {
		return e.withSideFactors(factors)
	}
	return factors
}

// componentsOf returns the components of the engine's factors, which it shares.
func (j *job) componentsOf(factors []linalg.Matrix) *components.Set {
	return &components.Set{
		Pool:    j.Pool,
		Split:   j.Data.Split,
		Factors: j.untie(factors),
		Order:   len(j.constraints),
		Rank:    factors[0].Cols - j.width(0),
	}
}

// begin returns an engine's method from a copy of some components.
func (m *mending) begin(e engine, from *components.Set) driver.Method {
	return e.begin(m.Run.Start, m.tie(linalg.CloneAll(from.Factors)))
}

// keep makes an engine's refit the best run, and records the repair. Repairs of one
// flaw in a row count as one.
func (m *mending) keep(e engine, refit *driver.Run, repair model.Repair) {
	after := m.componentsOf(refit.Model())
	repair.ErrorAfter = e.final(refit).Error
	repair.CongruenceAfter = after.Geometry().LeastCongruence()
	if last := len(m.repairs) - 1; last >= 0 && m.repairs[last].Flaw == repair.Flaw {
		first := m.repairs[last]
		repair.Replaced = min(repair.Replaced+first.Replaced, after.Rank)
		repair.ErrorBefore = first.ErrorBefore
		repair.CongruenceBefore = first.CongruenceBefore
		m.repairs = m.repairs[:last]
	} else {
		repair.ErrorBefore = m.engine.final(m.Run).Error
		repair.CongruenceBefore = m.current.Geometry().LeastCongruence()
	}
	m.repairs = append(slices.Clip(m.repairs), repair)
	m.adopt(e, refit)
}

// adopt makes an engine's refit the best run.
func (m *mending) adopt(e engine, refit *driver.Run) {
	refit.Method = repaired{Method: refit.Method, engine: e, repairs: m.repairs}
	m.current = m.componentsOf(refit.Model())
	m.Keep(refit)
}

// unwrap returns the engine and the method that made a run's model, and its repairs.
func (j *job) unwrap(run *driver.Run) repaired {
	if r, ok := run.Method.(repaired); ok {
		return r
	}
	return repaired{Method: run.Method, engine: j.engine}
}
