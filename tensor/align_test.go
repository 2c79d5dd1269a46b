package tensor_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func labelsAxis(labels string) tensor.Axis   { return tensor.Axis{Labels: strings.Fields(labels)} }
func gridAxis(coords ...float64) tensor.Axis { return tensor.Axis{Coords: coords} }

func alignAxes(source, target tensor.Axis) (tensor.Alignment, error) {
	size := func(a tensor.Axis) int {
		if !a.Keyed() {
			return 3
		}
		return max(len(a.Labels), len(a.Coords))
	}
	return tensor.Align(source, size(source), target, size(target))
}

func TestAxesAreMatchedByWhatBothHave(t *testing.T) {
	const none = tensor.Unseen
	for name, c := range map[string]struct {
		source, target tensor.Axis
		by             tensor.Basis
		places         []int
	}{
		"labels":          {labelsAxis("c x a"), labelsAxis("a b c"), tensor.ByLabel, []int{2, none, 0}},
		"equal repeats":   {labelsAxis("a a b"), labelsAxis("a a b"), tensor.ByLabel, []int{0, 1, 2}},
		"ids":             {labelsAxis("7.0 9"), labelsAxis("9 8 7"), tensor.ByLabel, []int{2, 0}},
		"coordinates":     {gridAxis(3, 2, 1), gridAxis(1, 2, 3), tensor.ByCoordinate, []int{2, 1, 0}},
		"float32":         {gridAxis(float64(float32(0.1)), 1), gridAxis(1, 0.1), tensor.ByCoordinate, []int{1, 0}},
		"close times":     {gridAxis(1.7e9+1, 1.7e9+2), gridAxis(1.7e9+2, 1.7e9+1), tensor.ByCoordinate, []int{1, 0}},
		"numbers as text": {labelsAxis("260 250"), gridAxis(250, 260), tensor.ByCoordinate, []int{1, 0}},
		"mere numbering":  {labelsAxis("1 2 3"), gridAxis(0, 1, 2), tensor.ByPosition, []int{0, 1, 2}},
		"one bare":        {labelsAxis("c b a"), tensor.Axis{}, tensor.ByPosition, []int{0, 1, 2}},
	} {
		a := testkit.Must(alignAxes(c.source, c.target))
		if a.By != c.by || !slices.Equal(a.Places, c.places) || a.Interpolated() > 0 {
			t.Errorf("%s: got %+v", name, a)
		}
	}
}

func TestAmbiguousAxesAreRefused(t *testing.T) {
	nm, um := tensor.Axis{Coords: []float64{1}, Unit: "nm"}, tensor.Axis{Coords: []float64{1}, Unit: "µm"}
	testkit.WantError(t, testkit.ErrorOf(alignAxes(labelsAxis("a a"), labelsAxis("b a"))), `"a" is there twice`)
	testkit.WantError(t, testkit.ErrorOf(alignAxes(gridAxis(1, 1), gridAxis(1, 2))), "1 is there twice")
	testkit.WantError(t, testkit.ErrorOf(alignAxes(nm, um)), "in nm")
}

func TestAnotherGridIsInterpolatedWithinItsRange(t *testing.T) {
	target := gridAxis(5, 10, 12.5, 30)
	a := testkit.Must(alignAxes(gridAxis(40, 20, 10, 50), target))
	if !slices.Equal(a.Lacking(), []int{0}) || !slices.Equal(a.Unused(), []int{3}) || a.Interpolated() != 2 {
		t.Errorf("it lacks %v and does not use %v", a.Lacking(), a.Unused())
	}
	line := []float64{81, 41, 21, 101} // 2x + 1
	if got := a.Rows(mat.NewDense(4, 1, line)).RawMatrix().Data; !floats.Same(got, []float64{0, 21, 26, 61}) {
		t.Errorf("the rows are %v", got)
	}
	x := testkit.Must(tensor.NewDense([]int{1, 4}, line))
	if got := testkit.Must(a.Move(x, 1, target)).Values(); !floats.Same(got, []float64{math.NaN(), 21, 26, 61}) {
		t.Errorf("the slices are %v", got)
	}
	testkit.WantError(t, testkit.ErrorOf(a.Move(testkit.Must(tensor.ToSparse(x)), 1, target)), "another grid")
}

func TestMovedSlicesThatAreLackingFollowTheKind(t *testing.T) {
	target, nan := labelsAxis("a b c"), math.NaN()
	a := testkit.Must(alignAxes(labelsAxis("c x a"), target))
	dense := testkit.Must(tensor.NewDense([]int{2, 3}, []float64{1, 2, 3, 4, 5, 6}))
	for x, want := range map[tensor.Tensor][]float64{
		dense:                                  {3, nan, 1, 6, nan, 4},
		testkit.Must(tensor.ToObserved(dense)): {3, nan, 1, 6, nan, 4},
		testkit.Must(tensor.ToSparse(dense)):   {3, 0, 1, 6, 0, 4},
	} {
		if got := testkit.Must(tensor.ToDense(testkit.Must(a.Move(x, 1, target)))); !floats.Same(got.Values(), want) {
			t.Errorf("%T: got %v", x, got.Values())
		}
	}
}
