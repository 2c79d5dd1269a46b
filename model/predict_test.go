package model_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestPredictionsFollowTheFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := units.Draw(t, "unit")
		m := drawModel(t, kinds.Draw(t, "kind"), unit)
		x := testkit.Must(m.Dense())
		var want []float64
		for index := range x.All() {
			want = append(want, multilinear(m, index))
		}
		checkNear(t, "dense", x.Values(), want, 1e-11*unit)
		checkNear(t, "norm", []float64{m.Norm()}, []float64{x.Norm()}, 1e-10*unit)
		cells := testkit.Must(tensor.NewCells(len(m.Factors), 0))
		for _, k := range drawRand(t).Perm(len(want)) {
			cells.Append(tensor.Unravel(make([]int, len(m.Factors)), m.Shape(), k), want[k])
		}
		checkNear(t, "cells", testkit.Must(m.Predict(cells)), cells.Values, 1e-11*unit)
	})
}

func TestLargePredictionsAgree(t *testing.T) {
	m := planted.Model()
	for mode, f := range m.Factors {
		m.Factors[mode] = testkit.Must(
			tensor.Kronecker(mat.NewDense(11, 1, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}), f),
		)
	}
	m.Offsets = [][]float64{nil, mat.Col(nil, 0, m.Factors[1]), nil}
	cells := testkit.Must(tensor.ToObserved(testkit.Must(m.Dense()))).Cells()
	if s := testkit.Must(m.Score(cells)); s.RMSE != 0 || s.Count != 44*33*55 {
		t.Errorf("Predict and Dense differ: %+v", s)
	}
}

func TestMeanOffsetsLinkAndPreprocessing(t *testing.T) {
	cells := tensor.Cells{Index: [][]int32{{1, tensor.Unseen, 1}, {0, 0, tensor.Unseen}, {1, 1, 1}}}
	for link, f := range map[model.Link]func(float64) float64{
		model.Identity: func(m float64) float64 { return m },
		model.Log:      math.Exp,
		model.Logit:    func(m float64) float64 { return math.Exp(m) / (1 + math.Exp(m)) },
		model.Odds:     func(m float64) float64 { return 1 - 1/(1+m) },
	} {
		m := planted.Model()
		m.Mean, m.Offsets, m.Link = 0.5, [][]float64{{0, 0.25, 0, 0}, {2, 0, 0}, nil}, link
		m.Preprocessing = &model.Preprocessing{
			Steps:  model.Steps{Scale: []int{1}},
			Shape:  m.Shape(),
			Scales: [][]float64{{10, 20, 60}},
		}
		checkNear(
			t, string(link), testkit.Must(m.Predict(cells)), []float64{10 * f(6.75), 10 * f(2.5), 30 * f(0.75)}, 1e-9,
		)
	}
}

func TestWithNoOffsetsAnUnseenLabelIsTheAverageOne(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, mat.NewDense(2, 1, []float64{1, 3}), mat.NewDense(2, 1, []float64{10, 20})))
	cells := tensor.Cells{Index: [][]int32{{tensor.Unseen, 1, tensor.Unseen, 0}, {0, tensor.Unseen, tensor.Unseen, 1}}}
	checkNear(t, "predictions", testkit.Must(m.Predict(cells)), []float64{20, 45, 30, 20}, 1e-12)
}

func TestScore(t *testing.T) {
	for _, u := range []float64{1, 1e-170, 1e170} {
		cells := tensor.Cells{
			Index:  [][]int32{{0, tensor.Unseen, 1, 2}},
			Values: []float64{2 * u, 0, math.NaN(), -4 * u},
		}
		s := testkit.Must(model.NewScore(cells, []float64{3 * u, 2 * u, 9 * u, -8 * u}))
		got := []float64{float64(s.Count), float64(s.Unseen), s.RMSE / u, s.MAE / u, s.MAPE}
		checkNear(t, "score", got, []float64{3, 1, math.Sqrt(7), 7.0 / 3, 0.75}, 1e-12)
	}
}

func TestBadModelsAndCellsAreErrors(t *testing.T) {
	spoiled := func(spoil func(*model.Model)) error {
		m := planted.Model()
		spoil(m)
		return m.Validate()
	}
	overflowing := planted.Model()
	overflowing.Link, overflowing.Mean = model.Log, 1000
	tall := mat.NewDense(100_000, 1, nil)
	core := testkit.Must(tensor.NewDense([]int{2, 2}, nil))
	for want, err := range map[string]error{
		"modes, not 1":         testkit.ErrorOf(model.NewCP(nil, tall)),
		"mode 2 has no factor": testkit.ErrorOf(model.NewCP(nil, tall, nil)),
		"no core":              testkit.ErrorOf(model.NewTucker(nil, tall, tall)),
		"the core is 2×2":      testkit.ErrorOf(model.NewTucker(core, tall, tall)),
		"of memory":            testkit.ErrorOf(testkit.Must(model.NewCP(nil, tall, tall, tall)).Dense()),
		"there are 1 weights":  spoiled(func(m *model.Model) { m.Weights = m.Weights[:1] }),
		"row 3 of the factor":  spoiled(func(m *model.Model) { m.Factors[0].Set(2, 0, math.NaN()) }),
		"NMF model has 2":      spoiled(func(m *model.Model) { m.Kind = model.NMF }),
		"unknown kind":         spoiled(func(m *model.Model) { m.Kind = "train" }),
		"unknown link":         spoiled(func(m *model.Model) { m.Link = "probit" }),
		"4 finite offsets":     spoiled(func(m *model.Model) { m.Offsets = [][]float64{{1}, nil, nil} }),
		"axis has 1 entries":   planted.Model().SetAxis(0, tensor.Axis{Labels: []string{"a"}}),
		"lacks its means": spoiled(func(m *model.Model) {
			m.Preprocessing = &model.Preprocessing{Steps: model.Steps{Center: []int{0}}, Shape: m.Shape()}
		}),
		"index 5 in mode 1": testkit.ErrorOf(planted.Model().Predict(tensor.Cells{Index: [][]int32{{4}, {0}, {0}}})),
		"0 values for 1":    testkit.ErrorOf(planted.Model().Score(tensor.Cells{Index: [][]int32{{0}, {0}, {0}}})),
		"beyond":            testkit.ErrorOf(overflowing.Dense()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	const size, rank, n = 300, 16, 2_000_000
	rng := rand.New(rand.NewPCG(1, 0))
	f := mat.NewDense(size, rank, normals(rng, size*rank, 1))
	m, cells := testkit.Must(model.NewCP(nil, f, f, f)), testkit.Must(tensor.NewCells(3, n))
	for range n {
		cells.Append([]int{rng.IntN(size), rng.IntN(size), rng.IntN(size)}, 0)
	}
	b.Run("cells", func(b *testing.B) {
		for b.Loop() {
			testkit.Must(m.Predict(cells))
		}
	})
	b.Run("dense", func(b *testing.B) {
		for b.Loop() {
			testkit.Must(m.Dense())
		}
	})
}
