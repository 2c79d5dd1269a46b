package parafac2solve

import (
	"context"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// A Refiner fits the data itself. Each sweep compresses it to the span of the loadings and of
// their gradient, on which the core has the data's own error and gradient, and descends there.
// It then finds the profiles, and renews the estimates of missing cells from them.
type Refiner struct {
	data        *Data
	constraints Constraints
	tol         float64
	procrustes
	matrices []linalg.Matrix
	// last is the pass that found the profiles. It has no products before the first sweep.
	last pass
	// momentum extrapolates the estimates.
	momentum momentum
}

// Refine returns the method, which takes over the start. tol is the driver's.
func (d *Data) Refine(start []linalg.Matrix, constraints Constraints, tol float64) *Refiner {
	rank := start[Amounts].Cols
	return &Refiner{
		data:        d,
		constraints: constraints,
		tol:         tol,
		procrustes:  newProcrustes(len(d.samples), rank),
		matrices:    append(start[:Profiles:Profiles], linalg.New(d.rows, rank)),
	}
}

// Model implements driver.Method.
func (r *Refiner) Model() []linalg.Matrix { return r.matrices }

// Step implements driver.Method. The first only measures the start.
func (r *Refiner) Step() driver.Report {
	before := r.last.sum
	converged := r.last.products.Rows > 0 && r.descend()
	r.findProfiles()
	report := r.data.report(r.last)
	if r.data.holes > 0 {
		return r.momentum.note(report)
	}
	if converged && before-report.Objective <= r.tol*report.Objective {
		report.Verdict = driver.Settled
	}
	return report
}

// CoreTol returns the tolerance for steps on a core, given that of the fit. They cost little, and
// the amounts of overlapping components go on moving while the error hardly does.
func CoreTol(tol float64) float64 { return max(tol, 0) / 100 }

// descend reports whether it reached the core's minimum.
func (r *Refiner) descend() bool {
	steps := 50
	if r.data.holes > 0 {
		steps = 15 // the estimates are soon out of date
	}
	c := r.matrices[Loadings]
	span := linalg.New(c.Rows, 2*c.Cols)
	span.ColRange(0, c.Cols).CopyFrom(c)
	span.ColRange(c.Cols, span.Cols).CopyFrom(r.last.products)
	if r.constraints.FixedLoadings {
		span = c
	}
	core := r.data.Compress(spectral.Basis(r.data.pool, span, min(span.Cols, span.Rows)))
	begin := func(int) driver.Method { return core.Descend(r.matrices, r.constraints) }
	runs, err := driver.Minimise(context.Background(), 1, begin, driver.Settings{Tol: CoreTol(r.tol), MaxIter: steps})
	if err != nil {
		return false
	}
	copy(r.matrices, runs[0].Model())
	return runs[0].Converged
}

func (r *Refiner) findProfiles() {
	a, h, c := r.matrices[Amounts], r.matrices[CrossRoot], r.matrices[Loadings]
	gram := gramOf(c)
	r.last = r.data.visit(c, r.matrices[Profiles], func(i int, xc, w linalg.Matrix) float64 {
		r.solve(i, w, xc, h, a.Row(i))
		linalg.Transform(nil, w, h)
		linalg.ScaleColumns(nil, w, w, a.Row(i))
		return r.data.misfit(i, w, c, xc, gram, r.momentum.share())
	})
}
