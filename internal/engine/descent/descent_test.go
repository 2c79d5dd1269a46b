package descent

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// valley is Rosenbrock's function of the first two elements, plus (x₃+1)². It is
// not a number beyond a wall, as a loss that overflows.
type valley struct{}

func (valley) Gradient(grads, factors []linalg.Matrix) driver.Report {
	x, bend := factors[0].Data, factors[0].Data[1]-factors[0].Data[0]*factors[0].Data[0]
	copy(grads[0].Data, []float64{-400*x[0]*bend - 2*(1-x[0]), 200 * bend, 2 * (x[2] + 1)})
	if x[0] < 0.5 {
		return driver.Report{Objective: math.NaN()}
	}
	return driver.Report{Objective: 100*bend*bend + (1-x[0])*(1-x[0]) + (x[2]+1)*(x[2]+1), Noise: 1e-15}
}

func (valley) Metrics([]linalg.Matrix) []Metric {
	return []Metric{{G: linalg.Wrap(1, 1, []float64{1})}}
}

func TestRulesFindTheMinimumWithinTheBounds(t *testing.T) {
	for bound, want := range map[Bound][]float64{Unbounded: {1, 1, -1}, Projected: {1, 1, 0}, Squared: {1, 1, 0}} {
		for _, rule := range []Rule{&LBFGS{}, &NCG{}} {
			m := New(nil, valley{}, []Variable{{Bound: bound}}, rule,
				[]linalg.Matrix{linalg.Wrap(3, 1, []float64{2, 1.5, 2})})
			last := math.Inf(1)
			for range 200 {
				objective := m.Step().Objective
				if !(objective <= last+1e-15) {
					t.Fatalf("%T, bound %d: the objective rose from %v to %v", rule, bound, last, objective)
				}
				last = objective
			}
			if got := m.Model()[0].Data; !floats.EqualApprox(got, want, 1e-6) {
				t.Errorf("%T, bound %d: got %v, want %v", rule, bound, got, want)
			}
		}
	}
}
