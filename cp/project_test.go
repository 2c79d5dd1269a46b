package cp_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func on(mode int, c cp.Constraint) map[int]cp.Constraint { return map[int]cp.Constraint{mode: c} }

func sameRows(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	testkit.Near(t, what, mat.Norm(&difference, 2)/mat.Norm(want, 2), 0, 2e-3)
}

func TestProjectionGivesTheFittedRows(t *testing.T) {
	const samples, few = 12, 3
	chain := testkit.Must(tensor.NewDense([]int{9, 9}, make([]float64, 81)))
	for i := range 8 {
		chain.Values()[10*i+1] = 1
	}
	for name, c := range map[string]struct {
		cp.Options
		// tied says that the rows depend on each other.
		tied bool
	}{
		"plain":                     {},
		"simplex":                   {Options: cp.Options{Constraint: cp.NonNegative, Constraints: on(0, cp.Simplex)}},
		"simplex elsewhere":         {Options: cp.Options{Constraints: on(1, cp.Simplex), L2: 0.01}},
		"simplex and l1":            {Options: cp.Options{Constraints: on(0, cp.Simplex), L1: 0.05}},
		"l1":                        {Options: cp.Options{L1: 0.05}},
		"nonneg and l1":             {Options: cp.Options{Constraint: cp.NonNegative, L1: 0.1}},
		"l1 elsewhere":              {Options: cp.Options{Constraints: on(2, cp.L1)}},
		"l2":                        {Options: cp.Options{L2: 0.05}},
		"smooth elsewhere":          {Options: cp.Options{Constraints: on(1, cp.Smooth), Smoothness: 0.1}},
		"similar elsewhere":         {Options: cp.Options{Similar: []tensor.Side{{Modes: []int{1}, Data: chain}}}},
		"poisson and l2":            {Options: cp.Options{Loss: cp.Poisson, L2: 0.05}},
		"gamma and l2":              {Options: cp.Options{Loss: cp.Gamma, L2: 0.05}},
		"huber and l2":              {Options: cp.Options{Loss: cp.Huber(0.02), L2: 0.05}},
		"poisson-log and l2":        {Options: cp.Options{Loss: cp.PoissonLog, L2: 0.05}},
		"poisson and l1":            {Options: cp.Options{Loss: cp.Poisson, L1: 0.3}},
		"poisson, l1 and l2":        {Options: cp.Options{Loss: cp.Poisson, L1: 0.1, L2: 0.05}},
		"poisson, l1 elsewhere":     {Options: cp.Options{Loss: cp.Poisson, Constraints: on(2, cp.L1), L1: 0.3}},
		"poisson, smooth elsewhere": {Options: cp.Options{Loss: cp.Poisson, Constraints: on(1, cp.Smooth)}},
		"gamma and l1":              {Options: cp.Options{Loss: cp.Gamma, L1: 0.1}},
		"poisson, smooth and l1":    {cp.Options{Loss: cp.Poisson, Constraints: on(0, cp.Smooth), L1: 0.2}, true},
		"offsets and l2":            {cp.Options{Offsets: true, L2: 0.01}, true},
		"smooth":                    {cp.Options{Constraints: on(0, cp.Smooth), Smoothness: 0.1}, true},
		"orthogonal":                {cp.Options{Constraints: on(0, cp.Orthogonal)}, true},
		"unimodal":                  {cp.Options{Constraints: on(0, cp.Unimodal)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, missing := range []float64{0, 0.2} {
				x := planted.Noisy(randomModel(2, 2, samples, 9, 7), 0.05, missing)
				for k, v := range x.Values() {
					x.Values()[k] = 10 * max(v, 0.01)
				}
				c.Tol, c.Starts = 1e-10, 1
				m := fit(t, x, 2, c.Options).Model
				projected := testkit.Must(cp.Project(t.Context(), m, x, 0, cp.Options{}))
				if m.Run.Stop != model.Converged { // so its rows are not quite the best
					testkit.Near(t, "error", projected.Error/m.Run.Error, 1, 1e-3)
					continue
				}
				sameRows(t, "all samples", projected.Model.Factors[0], m.Factors[0])
				if c.tied {
					continue
				}
				some := testkit.Must(tensor.NewDense([]int{few, 9, 7}, x.Values()[:few*9*7]))
				projected = testkit.Must(cp.Project(t.Context(), m, some, 0, cp.Options{}))
				sameRows(t, "a few samples", projected.Model.Factors[0], m.Factors[0].Slice(0, few, 0, 2))
			}
		})
	}
}

func TestProjectionKeepsThePenaltyThatAFitAdded(t *testing.T) {
	x := withMissedVisits(1)
	r := fit(t, x, 3, cp.Options{Tol: 1e-10})
	if r.AddedL2() == 0 {
		t.Fatal("the fit added no penalty")
	}
	projected := testkit.Must(cp.Project(t.Context(), r.Model, x, 0, cp.Options{}))
	sameRows(t, "scores", projected.Model.Factors[0], r.Model.Factors[0])
}
