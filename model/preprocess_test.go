package model_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var nan = math.NaN()

func preprocessed(x tensor.Tensor, steps model.Steps) []float64 {
	y, _, err := model.Preprocess(x, steps)
	return testkit.Must(tensor.ToDense(testkit.Must(y, err))).Values()
}

func TestPreprocessByHand(t *testing.T) {
	for _, u := range []float64{1, 1e-170, 1e170} {
		x := testkit.Must(
			tensor.NewDense([]int{3, 3}, []float64{u, 0, 0.1 * u, 3 * u, 0, 0.1 * u, nan, 6 * u, 0.1 * u}),
		)
		h := math.Sqrt(0.5)
		for _, y := range []tensor.Tensor{x, testkit.Must(tensor.ToObserved(x))} {
			checkNear(
				t,
				"centred",
				preprocessed(y, model.Steps{Center: []int{0}}),
				[]float64{-u, -2 * u, 0, u, -2 * u, 0, nan, 4 * u, 0},
				1e-14*u,
			)
			checkNear(
				t,
				"both",
				preprocessed(y, model.Steps{Center: []int{0}, Scale: []int{1}}),
				[]float64{-1, -h, 0, 1, -h, 0, nan, 2 * h, 0},
				1e-14,
			)
		}
		for _, y := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x))} {
			want := []float64{1 / math.Sqrt(5), 0, 0.1 * u, 3 / math.Sqrt(5), 0, 0.1 * u, nan, math.Sqrt(3), 0.1 * u}
			checkNear(t, "scaled", preprocessed(y, model.Steps{Scale: []int{1}}), want, 1e-14)
		}
	}
}

func TestRoundingErrorIsNotScaledUp(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 3}, []float64{0.1, 0.2, 0.7, 0.4, 0.5, 1})) // rows plus columns
	checkNear(
		t, "residue", preprocessed(x, model.Steps{Center: []int{0, 1}, Scale: []int{0}}), make([]float64, 6), 1e-15,
	)
}

func drawPreprocessing(t *rapid.T) (*tensor.Dense, model.Steps) {
	rng, shape := drawRand(t), rapid.SliceOfN(rapid.IntRange(3, 5), 2, 3).Draw(t, "shape")
	x := testkit.Must(tensor.NewDense(shape, nil))
	for k := range x.Values() {
		x.Values()[k] = 10 * rng.Float64()
	}
	x.Values()[rng.IntN(len(x.Values()))] = nan
	modes := rapid.SliceOfDistinct(rapid.IntRange(0, len(shape)-1), rapid.ID)
	return x, model.Steps{
		Transform: rapid.SampledFrom([]string{"", "log1p", "sqrt"}).Draw(t, "transform"),
		Center:    modes.Draw(t, "center"),
		Scale:     modes.Draw(t, "scale"),
	}
}

func checkUndoes(t *rapid.T, p *model.Preprocessing, y, x tensor.Tensor) {
	var got []float64
	undo := p.Inverse()
	for index, v := range y.All() {
		got = append(got, undo(index, v))
	}
	checkNear(t, "undone", got, x.Values(), 1e-11)
}

func TestPreprocessingIsUndoneAndRepeated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, steps := drawPreprocessing(t)
		before := slices.Clone(x.Values())
		y, p, err := model.Preprocess(x, steps)
		checkUndoes(t, p, testkit.Must(y, err), x)
		checkNear(t, "input", x.Values(), before, 0)

		again, _, err := p.Apply(x, model.SameSamples)
		checkNear(t, "same samples", testkit.Must(again, err).Values(), y.Values(), 0)

		// A sample that was fitted comes out the same when it is given as new.
		mode := rapid.IntRange(0, len(x.Shape())-1).Draw(t, "mode")
		sample := testkit.Must(tensor.Select(x, mode, []int{1}))
		z, q, err := p.Apply(sample, mode)
		checkNear(
			t,
			"new sample",
			testkit.Must(z, err).Values(),
			testkit.Must(tensor.Select(y, mode, []int{1})).Values(),
			1e-11,
		)
		checkUndoes(t, q, z, sample)
	})
}

func TestNoStepsCopyNothing(t *testing.T) {
	x := testkit.Must(planted.Model().Dense())
	if y, p, err := model.Preprocess(x, model.Steps{}); y != x || p != nil || err != nil {
		t.Errorf("got %p, %v, %v", y, p, err)
	}
}

func TestPreprocessingRefusals(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{1, 2}, []float64{0, -1}))
	try := func(x tensor.Tensor, steps model.Steps) error {
		_, _, err := model.Preprocess(x, steps)
		return err
	}
	_, p, _ := model.Preprocess(x, model.Steps{Center: []int{0}})
	_, _, wrongShape := p.Apply(testkit.Must(tensor.NewDense([]int{5, 3}, nil)), 0)
	infinite := testkit.Must(tensor.NewDense([]int{1, 1}, []float64{math.Inf(1)}))
	for want, err := range map[string]error{
		"sparse data dense":                try(testkit.Must(tensor.ToSparse(x)), model.Steps{Center: []int{0}}),
		"above -1, but cell (1, 2) is -1":  try(x, model.Steps{Transform: "log1p"}),
		"0 or more, but cell (1, 2) is -1": try(x, model.Steps{Transform: "sqrt"}),
		`no transform "exp"`:               try(x, model.Steps{Transform: "exp"}),
		"scaling: there is no mode 3":      try(x, model.Steps{Scale: []int{2}}),
		"(1, 1) is infinite":               try(infinite, model.Steps{Scale: []int{0}}),
		"needs 5×2":                        wrongShape,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
