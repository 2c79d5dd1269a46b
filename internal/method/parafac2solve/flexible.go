package parafac2solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// Flexible fits by flexible coupling (Cohen and Bro 2018). Each sample has profiles Wᵢ of its
// own, which may be held nonnegative, and are drawn toward those that PARAFAC2 allows:
//
//	Σᵢ ‖Xᵢ − WᵢCᵀ‖² + μ‖Wᵢ − Pᵢ·H·diag(aᵢ)‖², where the columns of C have norm 1.
//
// A sweep minimises that over C, H, and each sample's P, a and W in turn. The step in C is
// extrapolated for as long as that pays (Ang and Gillis 2019).
type Flexible struct {
	data        *Data
	constraints Constraints
	coupling    float64 // μ
	procrustes
	matrices                      []linalg.Matrix
	profileSolver, loadingsSolver rowsolve.Solver

	last pass
	// For each sample, gaps holds the squared norms of the columns of Wᵢ − Pᵢ·H·diag(aᵢ),
	// and pulls a block PᵢᵀWᵢ·diag(aᵢ).
	gaps, pulls linalg.Matrix
	// plain is the last C before extrapolation.
	plain    linalg.Matrix
	momentum momentum
}

// NewFlexible returns the method. It takes over the start, which should be a PARAFAC2 fit of a core.
//
// The coupling is a prior, whose weight is the variance of the noise over that of the profiles
// about PARAFAC2's. So it is firm if the start fits to the noise, and weak if peaks drift apart.
func (d *Data) NewFlexible(start []linalg.Matrix, constraints Constraints, floor Floor) *Flexible {
	const weakest, firmest = 0.02, 1 // beyond which sweeps gain too slowly
	rank, samples := start[Amounts].Cols, len(d.samples)
	f := &Flexible{
		data:        d,
		constraints: constraints,
		procrustes:  newProcrustes(samples, rank),
		gaps:        linalg.New(samples, rank),
		pulls:       linalg.New(samples*rank, rank),
	}
	// These constraints and methods always go together.
	f.profileSolver, _ = rowsolve.New(rowsolve.Constraint{NonNegative: constraints.NonNegativeProfiles}, rowsolve.HALS,
		float64(d.channels)*linalg.ElementCost(rank))
	f.loadingsSolver, _ = rowsolve.New(rowsolve.Constraint{NonNegative: constraints.NonNegativeLoadings}, rowsolve.Auto,
		float64(d.rows)*linalg.ElementCost(rank))

	classical := d.Refine(start, constraints, 0)
	classical.findProfiles()
	f.matrices = classical.matrices
	f.coupling = max(weakest, firmest*floor.TieNoise/max(floor.TieNoise, classical.last.sum-floor.Squares))
	if !constraints.NonNegativeLoadings && !constraints.FixedLoadings {
		Orient(f.matrices, Lean(f.matrices[Profiles]))
	}
	f.normalizeLoadings()
	return f
}

// Orient negates the profiles and loadings of the components whose lean is negative.
func Orient(matrices []linalg.Matrix, leans []float64) {
	signs := make([]float64, len(leans))
	for r, lean := range leans {
		signs[r] = math.Copysign(1, lean)
	}
	for _, m := range matrices[CrossRoot:] {
		linalg.ScaleColumns(nil, m, m, signs)
	}
}

// Model implements driver.Method.
func (f *Flexible) Model() []linalg.Matrix { return f.matrices }

// Step implements driver.Method.
func (f *Flexible) Step() driver.Report {
	if f.last.products.Rows > 0 {
		f.updateCrossRoot()
		f.updateLoadings()
	}
	c := f.matrices[Loadings]
	gram := gramOf(c)
	coupled := gram.Clone()
	for r := range coupled.Rows {
		coupled.Row(r)[r] += f.coupling
	}
	f.last = f.data.visit(c, f.matrices[Profiles], func(i int, xc, w linalg.Matrix) float64 {
		f.updateSample(i, xc, w, coupled)
		return f.data.misfit(i, w, c, xc, gram, f.momentum.share())
	})
	report := f.data.report(f.last)
	report.Objective += f.coupling * floats.Sum(f.gaps.Data)
	return f.momentum.note(report)
}

// updateSample takes Xᵢ·C, and CᵀC + μI.
func (f *Flexible) updateSample(i int, xc, w, coupled linalg.Matrix) {
	h, amounts, rank := f.matrices[CrossRoot], f.matrices[Amounts].Row(i), w.Cols
	scratch := linalg.Borrow[float64](3*w.Rows, rank)
	defer linalg.Return(scratch)
	p := scratch.RowRange(0, w.Rows)
	allowed := scratch.RowRange(w.Rows, 2*w.Rows)
	b := scratch.RowRange(2*w.Rows, 3*w.Rows)

	f.solve(i, p, w, h, amounts)
	linalg.Mul(nil, allowed, p, h)
	clear(amounts)
	addColumnProducts(amounts, allowed, w)
	for r, squares := range linalg.ColumnSquares(nil, h) {
		amounts[r] = max(0, amounts[r]) / max(squares, math.SmallestNonzeroFloat64)
	}
	linalg.ScaleColumns(nil, allowed, allowed, amounts)

	b.CopyFrom(xc)
	linalg.AddScaled(b, f.coupling, allowed)
	rowsolve.Constraint{NonNegative: f.constraints.NonNegativeProfiles}.Project(w)
	f.profileSolver.Solve(nil, rowsolve.Block{A: w, B: b, G: coupled})

	linalg.AddScaled(allowed, -1, w)
	copy(f.gaps.Row(i), linalg.ColumnSquares(nil, allowed))
	pull := f.pulls.RowRange(i*rank, (i+1)*rank)
	linalg.MulTransA(nil, pull, p, w)
	linalg.ScaleColumns(nil, pull, pull, amounts)
}

func (f *Flexible) updateCrossRoot() {
	if f.constraints.FixedCrossRoot {
		return
	}
	a, h := f.matrices[Amounts], f.matrices[CrossRoot]
	sum := linalg.Wrap(h.Rows, h.Cols, linalg.ColumnSums(nil, linalg.Wrap(a.Rows, h.Rows*h.Cols, f.pulls.Data)))
	linalg.ScaleColumns(nil, h, sum, linalg.Reciprocals(make([]float64, a.Cols), linalg.ColumnSquares(nil, a)))
}

// updateLoadings lets C's columns have any norm, by which it weighs their gaps, and then restores the norms.
func (f *Flexible) updateLoadings() {
	if f.constraints.FixedLoadings {
		return
	}
	c, gram := f.matrices[Loadings], gramOf(f.matrices[Profiles])
	for r, gap := range linalg.ColumnSums(nil, f.gaps) {
		gram.Row(r)[r] += f.coupling * gap
	}
	f.loadingsSolver.Solve(f.data.pool, rowsolve.Block{A: c, B: f.last.products, G: gram})
	f.normalizeLoadings()
	before := f.plain
	f.plain = c.Clone()
	if before.Rows == 0 {
		return
	}
	linalg.Scale(c, 1+f.momentum.share())
	linalg.AddScaled(c, -f.momentum.share(), before)
	rowsolve.Constraint{NonNegative: f.constraints.NonNegativeLoadings}.Project(c)
	normalize(c)
}

func (f *Flexible) normalizeLoadings() {
	norms := normalize(f.matrices[Loadings])
	for _, m := range []linalg.Matrix{f.matrices[Amounts], f.matrices[Profiles]} {
		linalg.ScaleColumns(f.data.pool, m, m, norms)
	}
}
