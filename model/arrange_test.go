package model_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
)

func TestStandardFormKeepsTheValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := units.Draw(t, "unit")
		old := drawModel(t, kinds.Draw(t, "kind"), unit)
		fixed := rapid.SliceOfDistinct(rapid.IntRange(0, len(old.Factors)-1), rapid.ID).Draw(t, "fixed")
		m := old.Clone()
		m.Arrange(fixed)
		m.FixSigns(fixed)
		checkNear(t, "values", testkit.Must(m.Dense()).Values(), testkit.Must(old.Dense()).Values(), 1e-11*unit)
		for mode, f := range m.Factors {
			if slices.Contains(fixed, mode) {
				checkNear(t, "fixed factor", f.RawMatrix().Data, old.Factors[mode].RawMatrix().Data, 0)
			} else {
				checkNear(t, "norm", []float64{mat.Norm(f.ColView(0), 2)}, []float64{1}, 1e-14)
			}
		}
		for r, w := range m.Weights {
			if len(fixed) == 0 && (w < 0 || r > 0 && w > m.Weights[r-1]) {
				t.Fatalf("weights %v", m.Weights)
			}
		}
	})
}

func TestArrangeAtExtremeScales(t *testing.T) {
	m := planted.Model()
	for mode, scale := range []float64{1e200, -1e200, 1e-300} {
		m.Factors[mode].Scale(scale, m.Factors[mode])
	}
	m.Arrange(nil)
	checkNear(t, "weights", m.Weights, []float64{36.331804e100, 31.464265e100}, 1e94)
}

func TestDeadComponentsGoLast(t *testing.T) {
	m := planted.Model()
	m.Factors[1].SetCol(0, []float64{0, 0, 0})
	m.Arrange(nil)
	m.FixSigns(nil)
	checkNear(t, "weights", m.Weights, []float64{31.464265, 0}, 1e-6)
	if err := m.Validate(); err != nil {
		t.Error(err)
	}
}

func TestSignsDoNotDependOnChance(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		rapid.Check(t, func(t *rapid.T) {
			flips := rapid.SliceOfN(rapid.SampledFrom([]float64{1, -1}), 3, 3).Draw(t, "flips")
			a, b, c := flips[0], flips[1], flips[2]
			tie := 1 + rapid.Float64Range(-1e-7, 1e-7).Draw(t, "rounding")
			m := testkit.Must(model.NewCP(
				[]float64{sign * floats.Prod(flips)},
				mat.NewDense(2, 1, []float64{a, 2 * a}),
				mat.NewDense(2, 1, []float64{b, -b * tie}),
				mat.NewDense(2, 1, []float64{3 * c, 4 * c}),
			))
			m.Arrange(nil)
			m.FixSigns(nil)
			got := []float64{m.Weights[0], m.Factors[0].At(0, 0), m.Factors[1].At(0, 0), m.Factors[2].At(0, 0)}
			checkNear(t, "model", got, []float64{15.811388, sign / math.Sqrt(5), math.Sqrt(0.5), 0.6}, 1e-5)
		})
	}
}
