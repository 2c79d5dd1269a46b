package cp

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/components"
	"github.com/polyad-go/polyad/internal/method/gcp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// generalised is the engine of every loss but least squares, and of the stochastic
// methods. Where the loss allows, it scales the data to a mean magnitude of 1.
type generalised struct {
	gcp.Problem
	cells  *cells
	method Method
	// given is the user's loss, and loss that of the scaled data.
	given, loss Loss
	divergence  bool
	dataScale   float64
	totals      totals // of the scaled data
	typical     float64
	// modelNorm is about that of a good model.
	modelNorm float64
	// nullDeviance is the objective of the data's mean, or 0 if the data is constant.
	nullDeviance float64
	// estimated says that the objective rests on a sample of the zeros.
	estimated bool
	// errorTerms sum the squared error, and errorIsExact unless they sample.
	errorTerms   func() []gcp.Term
	errorIsExact bool

	tol float64
	// roughTol, if not 0, is enough for every minimum but the last.
	roughTol   float64
	attempts   gcp.Attempts
	updates    gcp.Updates
	schedule   gcp.Schedule
	population *gcp.Population
}

func (j *job) newGeneralised() (*generalised, error) {
	c, err := j.newCells()
	if err != nil {
		return nil, err
	}
	e := &generalised{
		cells:      c,
		method:     j.Method,
		given:      j.loss(),
		loss:       j.loss(),
		divergence: j.Divergence,
		dataScale:  1,
	}
	e.totals, err = c.totals(e.loss)
	if err != nil {
		return nil, err
	}
	e.rescale()
	e.addFactors(j)
	if err := e.findLevels(j); err != nil {
		return nil, err
	}
	e.errorTerms = sync.OnceValue(func() (terms []gcp.Term) {
		terms, e.errorIsExact = c.terms(newSquaredError(e.loss.Domain().Link), e.dataScale, e.visitableCells())
		return terms
	})
	if j.TargetError > 0 {
		e.Error = e.relativeError
	}
	return e, e.chooseMethod(j)
}

func (e *generalised) addFactors(j *job) {
	e.Pool, e.Split = j.Pool, j.Data.Split
	for _, ridge := range j.offsetRidges(j.ridge()) {
		e.Offsets = append(e.Offsets, ridge/cmp.Or(j.ridge(), 1))
	}
	for mode := range e.cells.shape {
		e.Factors = append(e.Factors, j.factorOf(mode))
		if j.Coverage != nil {
			coverage := linalg.Wrap(len(j.Coverage[mode]), 1, j.Coverage[mode])
			shares := slices.Clone(j.Compaction.Select(mode, coverage).Data)
			floats.AddConst(j.ridge()*j.Data.Density(), shares) // the penalty curves even where no cell is known
			e.Coverage = append(e.Coverage, shares)
		}
	}
	for _, mode := range j.FreeModes {
		if j.borrows(mode) {
			continue
		}
		v := descent.Variable{Factor: j.factorOf(mode), Group: e.Split.OverRows(mode)}
		if e.loss.Domain().NonNegative {
			v.Bound = descent.Squared
		} else if j.constraints[mode].Has(NonNegative) {
			v.Bound = descent.Projected
		}
		e.Free = append(e.Free, v)
	}
}

// relativeError returns ‖X−M‖/‖X‖, where M holds the expected values.
func (e *generalised) relativeError(factors []linalg.Matrix) float64 {
	squared, none := 0.0, make([]linalg.Matrix, len(factors))
	for _, t := range e.errorTerms() {
		squared += t.Add(none, factors, true)
	}
	squared = e.Split.All().Total(squared)
	return min(math.Sqrt(max(squared, 0))/(e.dataScale*e.cells.Norm), math.MaxFloat64)
}

func (e *generalised) describe() (loss, method string) {
	if e.method == Auto {
		return fitting.LossName(e.given), "mu and lbfgs"
	}
	return fitting.LossName(e.given), string(e.method)
}

func (e *generalised) scale() float64 { return e.dataScale }

func (e *generalised) sweepCost(rank int) float64 {
	return e.Cost(rank) + float64(e.schedule.Steps*e.schedule.Batch)*sampleCost(rank, len(e.Factors))
}

func (e *generalised) begin(start int, factors []linalg.Matrix) driver.Method {
	seed := uint64(e.cells.key.With(methodStream).With(start))
	switch {
	case len(e.Free) == 0:
		return unmoved{&e.Problem, factors}
	case stochastic(e.method):
		s := e.schedule
		s.Seed = seed + uint64(e.Split.All().Rank()) // each process draws its own cells
		return gcp.NewStochastic(&e.Problem, e.population, s, factors)
	case allAtOnce(e.method):
		return descent.New(e.Pool, &e.Problem, e.Free, descentRule(e.method), factors)
	case e.regroups() && factors[0].Cols > 1:
		attempts := e.attempts
		attempts.Seed = seed
		return gcp.NewRegrouping(gcp.NewHybrid(&e.Problem, max(e.tol, e.roughTol), factors), attempts)
	case e.method == Auto:
		return gcp.NewHybrid(&e.Problem, e.tol, factors)
	}
	return gcp.NewAlternating(&e.Problem, e.updates, factors)
}

// regroups reports whether a start that has converged goes on to look for a better minimum.
func (e *generalised) regroups() bool { return e.method == Auto && e.attempts.Failures > 0 }

func (e *generalised) withoutRegrouping() *generalised {
	variant := *e
	variant.attempts = gcp.Attempts{}
	return &variant
}

// unmoved is the method of a model with no free mode.
type unmoved struct {
	*gcp.Problem
	factors []linalg.Matrix
}

func (m unmoved) Model() []linalg.Matrix { return m.factors }

func (m unmoved) Step() driver.Report {
	report := m.Measure(m.factors)
	report.Verdict = driver.Settled
	return report
}

func (e *generalised) together(int) (int, func([]int, func(int))) { return 1, nil }

func (e *generalised) final(run *driver.Run) driver.Report {
	report := run.Best
	if math.IsNaN(report.Error) {
		report.Error = e.relativeError(e.ByMode(run.Model()))
	}
	return report
}

// annotate adds what the loss says of a run's model, before its factors are arranged.
func (e *generalised) annotate(m *model.Model, run *driver.Run, factors []linalg.Matrix) []linalg.Matrix {
	m.Link = e.loss.Domain().Link
	report := run.Best
	report.Objective -= e.Penalty(run.Model()) + e.ProfileCost(run.Model())
	if e.given == Poisson || e.given == PoissonLog {
		m.Run.LogLikelihood = new(-e.total(report))
	}
	if e.given != Gaussian && e.nullDeviance > 0 {
		m.Run.Explained = new(min(1-report.Objective/e.nullDeviance, 1))
	}
	if s, ok := run.Method.(*gcp.Stochastic); ok {
		m.Run.State = []float64{s.Rate}
	}
	if e.Given != nil {
		m.Run.Objective -= e.Given.Offset * objectiveUnit(e)
	}
	m.Run.ProfileSlopes = e.profileSlopes(factors)
	return e.Prune(factors)
}

func (e *generalised) warnings() []string {
	measures := "objective and the error are"
	switch {
	case e.errorIsExact && !e.estimated:
		return nil
	case e.errorIsExact:
		measures = "objective is"
	case !e.estimated:
		measures = "error is"
	}
	return []string{"the data has too many zeros to visit, so the " + measures + " estimated from a sample of them"}
}

// shapeStarts makes random starts about as large as the data asks.
func (e *generalised) shapeStarts(s *starter) {
	// The mean of a positive column of unit norm is √3/2 over the root of its size.
	s.size = e.typical * math.Sqrt(tensor.Size(s.shape)) / math.Pow(math.Sqrt(3)/2, float64(len(s.shape)))
	if s.constraints[s.carrier].Has(signed) {
		s.size = math.Abs(s.size)
	}
	s.size = cmp.Or(s.size, 1)
	s.leeway = 1e20
	s.positive = e.loss.Domain().Link != model.Identity
}

func (e *generalised) withRidge(l2 float64, _ []float64) mendable {
	variant := *e
	variant.L2 = l2 / e.modelNorm / e.modelNorm
	if e.method == Auto { // multiplicative updates take no penalty
		variant.method = LBFGS
	}
	variant.Coverage = nil
	for _, shares := range e.Coverage {
		shares = slices.Clone(shares)
		floats.AddConst(l2*e.cells.Density(), shares)
		variant.Coverage = append(variant.Coverage, shares)
	}
	return &variant
}

func (e *generalised) misfit(run *driver.Run) float64 {
	if e.L2 == 0 {
		return run.Best.Objective
	}
	return max(run.Best.Objective-e.Penalty(run.Model()), 0)
}

func (*generalised) knownShares([]linalg.Matrix) []float64 { return nil }

func (e *generalised) removalCost(_ components.Removal, objective float64, without func() []linalg.Matrix) float64 {
	return e.Measure(without()).Objective - objective
}
