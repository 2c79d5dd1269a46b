package rowsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Roughness returns ‖D·column‖² for each column, where D takes second
// differences down the rows.
func Roughness(a linalg.Matrix) []float64 {
	sums := make([]float64, a.Cols)
	eachSecondDifference(a, func(_, r int, difference float64) { sums[r] += difference * difference })
	return sums
}

// RoughnessSlopes returns DᵀDa for the second differences D: half the gradient of Roughness.
func RoughnessSlopes(a linalg.Matrix) linalg.Matrix {
	slopes := linalg.New(a.Rows, a.Cols)
	eachSecondDifference(a, func(i, r int, difference float64) {
		slopes.Row(i)[r] += difference
		slopes.Row(i + 1)[r] -= 2 * difference
		slopes.Row(i + 2)[r] += difference
	})
	return slopes
}

// eachSecondDifference visits the second difference of rows i to i+2 in each column r.
func eachSecondDifference(a linalg.Matrix, visit func(i, r int, difference float64)) {
	for i := range a.Rows - 2 {
		for r, v := range a.Row(i) {
			visit(i, r, v-2*a.At(i+1, r)+a.At(i+2, r))
		}
	}
}

// smoothFit solves a column's problem with the penalty ½·rough·‖Dx‖², whose
// matrix has five bands. Under bounds it alternates coordinate descent, which
// finds the zeros, with Newton steps on the rest (Moré and Toraldo 1991).
type smoothFit struct {
	column
	bounds kernel.Coordinate
	rough  float64
	// Elements (i, i), (i, i−1) and (i, i−2) of the matrix, and of its LDLᵀ.
	bands, factor [][3]float64
	newton, trial []float64
}

func (f *smoothFit) solve(c column, bounds kernel.Coordinate, rough float64) {
	f.column, f.bounds, f.rough = c, bounds, rough
	f.assemble()
	if bounds.Low == bounds.High {
		f.solveFace()
		copy(f.x, f.newton)
		return
	}
	for k := range mostRounds {
		if !f.relax() && k > 0 {
			return
		}
		f.solveFace()
		f.search()
	}
}

func (f *smoothFit) assemble() {
	n := len(f.x)
	resize(&f.bands, n)
	resize(&f.factor, n)
	resize(&f.newton, n)
	resize(&f.trial, n)
	for i, w := range f.weight {
		f.bands[i] = [3]float64{w}
	}
	stencil := [3]float64{1, -2, 1}
	for i := range n - 2 {
		for j, u := range stencil {
			for k, v := range stencil[:j+1] {
				f.bands[i+j][j-k] += f.rough * u * v
			}
		}
	}
}

// relax makes a round of coordinate descent and reports whether any value
// moved by more than rounding.
func (f *smoothFit) relax() bool {
	moved, size := 0.0, 0.0
	for i, old := range f.x {
		pull := f.side[i]
		for k := 1; k <= 2; k++ {
			if i >= k {
				pull -= f.bands[i][k] * f.x[i-k]
			}
			if i+k < len(f.x) {
				pull -= f.bands[i+k][k] * f.x[i+k]
			}
		}
		f.x[i] = kernel.Shrink(&f.bounds, pull) / f.bands[i][0]
		moved, size = max(moved, math.Abs(f.x[i]-old)), max(size, math.Abs(old))
	}
	return moved > 1e-12*size
}

// solveFace sets newton to the optimum over the values that no bound holds at
// zero, were they to keep their signs.
func (f *smoothFit) solveFace() {
	held := func(i int) bool { return i < 0 || f.x[i] == 0 && f.bounds.Low != f.bounds.High }
	y, l := f.newton, f.factor
	for i, band := range f.bands {
		if held(i) {
			l[i], y[i] = [3]float64{1}, 0
			continue
		}
		l[i] = [3]float64{band[0]}
		y[i] = f.side[i] - float64(sign(f.x[i]))*f.bounds.High
		for k := 2; k >= 1; k-- {
			if held(i - k) {
				continue
			}
			if k == 1 && i >= 2 {
				band[1] -= l[i][2] * l[i-1][1] * l[i-2][0]
			}
			l[i][k] = band[k] / l[i-k][0]
			l[i][0] -= l[i][k] * band[k]
			y[i] -= l[i][k] * y[i-k]
		}
	}
	for i := len(y) - 1; i >= 0; i-- {
		y[i] /= l[i][0]
		for k := 1; k <= 2 && i+k < len(y); k++ {
			y[i] -= l[i+k][k] * y[i+k]
		}
	}
}

// search moves toward newton, stopping each value at zero, as far as descends.
func (f *smoothFit) search() {
	before := f.value(f.x)
	for step := 1.0; step > 1e-6; step /= 4 {
		crossed := false
		for i, x := range f.x {
			f.trial[i] = x + step*(f.newton[i]-x)
			if sign(f.trial[i]) != sign(x) {
				f.trial[i], crossed = 0, true
			}
		}
		if !crossed || f.value(f.trial) < before {
			copy(f.x, f.trial)
			return
		}
	}
}

func (f *smoothFit) value(x []float64) float64 {
	sum := f.rough * Roughness(linalg.Wrap(len(x), 1, x))[0] / 2
	for i, v := range x {
		sum += v*(f.weight[i]*v/2-f.side[i]) + f.bounds.High*math.Abs(v)
	}
	return sum
}

// smoothed adds Rough to a solver of another shape. It replaces the penalty by a
// bound that touches it at the present factor and treats each value by itself.
type smoothed struct{ inner Solver }

// stiffness bounds the eigenvalues of DᵀD.
const stiffness = 16

// NeedsWholeFactor implements WholeSolver.
func (smoothed) NeedsWholeFactor() {}

// Solve implements Solver.
func (s smoothed) Solve(p *pool.Pool, b Block) {
	bounded := Block{A: b.A, B: b.B.Clone(), G: b.G.Clone(), L1: b.L1}
	for i := range b.G.Rows {
		r := i % b.G.Cols
		bounded.G.Row(i)[r] += stiffness * strength(b.Rough, r)
	}
	old := b.A.Clone()
	repeat(mostRounds/5, func() float64 {
		old.CopyFrom(b.A)
		for i := range old.Rows {
			for r, v := range old.Row(i) {
				bounded.B.Row(i)[r] = b.B.At(i, r) + stiffness*strength(b.Rough, r)*v
			}
		}
		eachSecondDifference(old, func(i, r int, difference float64) {
			difference *= strength(b.Rough, r)
			bounded.B.Row(i)[r] -= difference
			bounded.B.Row(i + 1)[r] += 2 * difference
			bounded.B.Row(i + 2)[r] -= difference
		})
		s.inner.Solve(p, bounded)
		return distance(old, b.A)
	})
}
