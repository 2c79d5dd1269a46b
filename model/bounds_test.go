package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestOnlyScalesAndCountsAreBounded(t *testing.T) {
	const far = 1000
	often := func(values ...float64) []float64 { return slices.Repeat(values, 100) }
	for name, c := range map[string]struct {
		values    []float64
		low, high float64
	}{
		"stars":               {often(1, 2, 3, 4, 5, math.NaN()), 1, 5},
		"tenths":              {often(0.1, 0.2, 0.3), 0.1, 0.3},
		"agreement":           {often(-1, 0, 1), -1, 1},
		"counts":              {often(0, 1, 2, 7, 40), 0, far},
		"small counts":        {append(often(0, 1, 2), 3), 0, far},
		"too few to tell":     {[]float64{1, 2, 3, 4}, 0, far},
		"measurements":        {often(0.31, 1.7, 2.2), -far, far},
		"signed whole values": {often(-3, 1, 2), -far, far},
	} {
		b := model.BoundsOf(testkit.Must(tensor.NewDense([]int{1, len(c.values)}, c.values)))
		if b.Clip(-far) != c.low || b.Clip(far) != c.high {
			t.Errorf("%s: the bounds are %v and %v, want %v and %v", name, b.Clip(-far), b.Clip(far), c.low, c.high)
		}
	}
}
