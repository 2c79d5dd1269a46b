package eeg

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestAnArraysOrderIsGivenOrNamed(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 3, 4}, floats.Span(make([]float64, 24), 0, 23)))
	check := func(y *tensor.Dense) {
		t.Helper()
		r := testkit.Must(FromTensor(y, 100, 0))
		if !slices.Equal(r.Data.Shape(), []int{3, 4, 2}) || r.Data.At(2, 1, 0) != x.At(0, 2, 1) {
			t.Errorf("it is %v", r)
		}
	}
	check(testkit.Must(Arrange(x, []string{"trial", "channel", "time"})))
	for _, order := range []string{"channel time", "trial trial time", "trial channel day", "trial subject time"} {
		_, err := Arrange(x, strings.Fields(order))
		testkit.WantError(t, err, "`array-order`")
	}
	testkit.NoError(t, x.SetAxis(1, tensor.Axis{Name: "Channels"}))
	_, err := FromTensor(x, 100, 0)
	testkit.WantError(t, err, "`array-order=")
	testkit.NoError(t, x.SetAxis(0, tensor.Axis{Name: "epoch"}))
	check(x)
}
