package report

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// zigzagMode has one component, whose loadings 1, −2, 3, … do not change gradually.
func zigzagMode(axis tensor.Axis, size int) mode {
	factor := mat.NewDense(size, 1, nil)
	for i := range size {
		factor.Set(i, 0, float64((i+1)*(1-i%2*2)))
	}
	m := &model.Model{Kind: model.CP, Weights: []float64{1}, Factors: []*mat.Dense{factor}, Axes: []tensor.Axis{axis}}
	return newMode(m, 0, "")
}

func TestVisitsAreDrawnInTheOrderOfTheirNumbers(t *testing.T) {
	m := zigzagMode(tensor.Axis{Labels: []string{"visit-1", "visit-10", "visit-2"}}, 3)
	panel := m.component(0, "").(Lines)
	if want := []string{"visit-1", "visit-2", "visit-10"}; !slices.Equal(panel.X.Labels, want) {
		t.Errorf("the labels are %q", panel.X.Labels)
	}
	if got := panel.Series[0].Y; !slices.Equal(got, []float64{1, 3, -2}) {
		t.Errorf("the loadings are %v", got)
	}
	marked := m.bySlice("", []float64{1, 9, 1}, []model.Outlier{{Index: 1}}).(Lines).Series[1]
	if marked.X[0] != 3 || marked.Y[0] != 9 {
		t.Errorf("visit 10 is marked at %v, %v", marked.X, marked.Y)
	}
}

func TestOnlyNumberedTrialsAndTheLikeAreSequences(t *testing.T) {
	for _, c := range []struct {
		axis tensor.Axis
		want bool
	}{
		{tensor.Axis{Name: "Trials"}, true},
		{tensor.Axis{Name: "age_days", Labels: []string{"21", "4", "7"}}, true},
		{tensor.Axis{Name: "day", Labels: []string{"Fri", "Mon", "Sat"}}, false},
		{tensor.Axis{Name: "age", Labels: []string{"1y", "3m", "6m"}}, false},
		{tensor.Axis{Name: "image", Labels: []string{"1", "2", "3"}}, false},
	} {
		if got := zigzagMode(c.axis, 3).ordered; got != c.want {
			t.Errorf("%+v: ordered is %v", c.axis, got)
		}
	}
}

func TestShortModesAreDrawnWhole(t *testing.T) {
	for size, want := range map[int]int{30: 30, 300: leaders} {
		var axis tensor.Axis
		for i := range size {
			axis.Labels = append(axis.Labels, fmt.Sprint("neuron ", i))
		}
		if got := len(zigzagMode(axis, size).component(0, "").(Bars).Values); got != want {
			t.Errorf("of %d labels, %d are drawn", size, got)
		}
	}
	if got := len(zigzagMode(tensor.Axis{}, 90).component(0, "").(Lines).Series[0].Y); got != 90 {
		t.Errorf("of 90 numbered slices, %d are drawn", got)
	}
}
