package fitting_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

func backward(x tensor.Tensor, mode int) tensor.Tensor {
	indices := numbers.Below(x.Shape()[mode])
	slices.Reverse(indices)
	return testkit.Must(tensor.Select(x, mode, indices))
}

// withoutFirst returns x without a mode's first slices.
func withoutFirst(x tensor.Tensor, mode, count int) tensor.Tensor {
	return testkit.Must(tensor.Select(x, mode, numbers.Below(x.Shape()[mode])[count:]))
}

func TestAFixedFactorFollowsItsLabels(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(0.05, f.shape...)
		first := f.mustFit(t, x, option.Set{})
		again := f.mustFit(t, backward(x, 1), option.Set{Start: first.Model, Fix: []int{1}})
		testkit.Near(t, "error", again.Run.Error, first.Run.Error, 1e-5)
		if !slices.Equal(again.Factors[1].RawRowView(0), first.Factors[1].RawRowView(f.shape[1]-1)) {
			t.Error("the fixed rows did not move with their labels")
		}
		match := testkit.Must(model.Compare(first.Model, again.Model, model.CompareOptions{}))
		testkit.Near(t, "match", match.Score, 1, 1e-3)
	})
}

func TestNewLabelsAreFoldedIntoAStart(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(0, f.shape...)
		before := f.mustFit(t, withoutFirst(x, 1, 2), option.Set{Tol: 1e-12})
		after := f.mustFit(t, x, option.Set{Start: before.Model, MaxIter: 1, Method: "als"})
		if after.Run.Error > 1e-4 || !testkit.Mentions(after.warnings, `2 labels of mode 2`) {
			t.Errorf("one sweep left an error of %g, with the warnings %q", after.Run.Error, after.warnings)
		}
		_, err := f.fit(t.Context(), x, option.Set{Start: before.Model, Fix: []int{1}})
		wantRefusal(t, err, "fix")
	})
}

func TestAStartMayHaveOtherSamplesButNotOtherLabelsThroughout(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(0, f.shape...)
		start := f.mustFit(t, testkit.Must(tensor.Select(x, 0, []int{0, 1, 2, 3})), option.Set{Tol: 1e-12})
		others := f.mustFit(t, withoutFirst(x, 0, 4), option.Set{Start: start.Model, Fix: []int{1}})
		testkit.Near(t, "error", others.Run.Error, 0, 0.05)
		for mode := range start.Axes {
			start.Axes[mode].Labels = strings.Split("stuvwxyzAB", "")[:start.Shape()[mode]]
		}
		_, err := f.fit(t.Context(), x, option.Set{Start: start.Model})
		wantRefusal(t, err, "init")
	})
}

func TestListedDataMayOutgrowAStartThatHasNoLabels(t *testing.T) {
	f := families["cp"]
	x := labelled(0, f.shape...)
	clear(x.Axes())
	start := f.mustFit(t, testkit.Must(tensor.Select(x, 2, numbers.Below(5))), option.Set{})
	grown := f.mustFit(t, testkit.Must(tensor.ToSparse(x)), option.Set{Start: start.Model, MaxIter: 1})
	testkit.Near(t, "error", grown.Run.Error, 0, 1e-6)
	_, err := f.fit(t.Context(), x, option.Set{Start: start.Model})
	wantRefusal(t, err, "init")
}

func TestProjectionMatchesLabelsAndLeavesOutUnknownOnes(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(0.05, f.shape...)
		known, weights := withoutFirst(x, 1, 2), labelled(1, f.shape...)
		m := f.mustFit(t, known, option.Set{Preprocess: model.Steps{Scale: []int{1}}})
		want := testkit.Must(f.project(t.Context(), m.Model, known, option.Set{Weights: withoutFirst(weights, 1, 2)}))
		got := testkit.Must(f.project(t.Context(), m.Model, backward(x, 1), option.Set{Weights: backward(weights, 0)}))
		if !planted.Identical(got.Model, want.Model) || !testkit.Mentions(got.warnings, "left out 2 labels of mode 2") {
			t.Errorf("the scores differ, or the warnings %q do not count the labels", got.warnings)
		}
	})
}

func TestWeightsFollowTheirLabels(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x, weights := labelled(0.5, f.shape...), labelled(1, f.shape...)
		want := f.mustFit(t, x, option.Set{Weights: weights, MaxIter: 5})
		reversed := option.Set{Weights: backward(weights, 1), MaxIter: 5}
		if !planted.Identical(f.mustFit(t, x, reversed).Model, want.Model) {
			t.Error("the order of the weights changed the fit")
		}
	})
}

// spectra returns samples of two linear spectra, which interpolation keeps exact.
func spectra(wavelengths ...float64) *tensor.Dense {
	x := testkit.Must(tensor.NewDense([]int{4, len(wavelengths)}, nil))
	for sample := range 4 {
		for i, w := range wavelengths {
			x.Set(float64(sample)*w+float64(3-sample)*(10-w), sample, i)
		}
	}
	x.Axes()[1].Coords = wavelengths
	return x
}

func TestAnotherGridIsInterpolated(t *testing.T) {
	f := families["nmf"]
	m := f.mustFit(t, spectra(0, 2, 4, 6, 8, 10), option.Set{Tol: 1e-12})
	fixed := f.mustFit(t, spectra(9, 5, 3, 1), option.Set{Start: m.Model, Fix: []int{1}})
	testkit.Near(t, "error with the factor fixed", fixed.Run.Error, 0, 1e-5)
	projected := testkit.Must(f.project(t.Context(), m.Model, spectra(1, 3, 5, 7, 9), option.Set{}))
	if !mat.EqualApprox(projected.Factors[0], m.Factors[0], 1e-5) ||
		!testkit.Mentions(projected.warnings, "interpolated") {
		t.Errorf("the scores are %v, with the warnings %q", projected.Factors[0], projected.warnings)
	}
	_, err := f.fit(t.Context(), spectra(1, 5, 11), option.Set{Start: m.Model, Fix: []int{1}})
	wantRefusal(t, err, "fix")
}

func TestAModelMeetsItsDataInAnyOrder(t *testing.T) {
	f := families["cp"]
	x := labelled(0.5, f.shape...)
	m := f.mustFit(t, x, option.Set{})
	want, got := testkit.Must(m.SliceFits(t.Context(), x)), testkit.Must(m.SliceFits(t.Context(), backward(x, 2)))
	if !reflect.DeepEqual(got, want) {
		t.Error("the residuals depend on the order of the data")
	}
	_, err := f.fit(t.Context(), backward(x, 2), option.Set{Resume: m.Model})
	wantRefusal(t, err, "resume")
}
