package tucker_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// An even share of the error for each mode would keep most of the first mode's noise.
func TestErrorJustAboveTheNoiseNeedsNoMoreThanTheTrueRanks(t *testing.T) {
	for _, c := range []struct{ shape, ranks []int }{
		{[]int{30, 20, 25}, []int{4, 3, 5}},
		{[]int{12, 9, 10, 11}, []int{2, 4, 3, 2}},
		{[]int{110, 100, 96}, []int{6, 9, 4}},  // by a sketch
		{[]int{1100, 1000}, []int{30, 30}},     // by a second, larger one
		{[]int{110, 100, 96}, []int{40, 8, 8}}, // which is too narrow here
	} {
		truth := randomModel(c.shape, c.ranks, normal(4))
		x := planted.Noisy(truth, 0.05, 0)
		r := fit(t, x, nil, tucker.Options{Error: 0.052})
		if tucker.Compression(r.Model) < tucker.Compression(truth) || planted.Error(x, r.Model) > 0.052 {
			t.Errorf("%v: ranks %v, want %v; error %v", c.shape, r.Model.Ranks(), c.ranks, r.Error)
		}
	}
}

func TestErrorIsMetByNoMoreNumbersThanTheHOSVDTakes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for trial := range 30 {
		shape := make([]int, 2+trial%3)
		for mode := range shape {
			shape[mode] = 1 + random.IntN(12)
		}
		x := testkit.Must(tensor.NewDense(shape, nil))
		noise := math.Pow(10, -6*random.Float64())
		for index := range x.All() {
			x.Set(1/float64(1+index[0]+index[1]*index[len(index)-1])+noise*random.NormFloat64(), index...)
		}
		o := tucker.Options{Error: 0.9 * math.Pow(10, -5*random.Float64())}
		smallest := fit(t, x, nil, o).Model
		o.Method = tucker.STHOSVD
		textbook := fit(t, x, nil, o).Model
		if planted.Error(x, smallest) > o.Error || tucker.Compression(smallest) < tucker.Compression(textbook) {
			t.Errorf("%v at %g: ranks %v against %v, error %g",
				shape, o.Error, smallest.Ranks(), textbook.Ranks(), planted.Error(x, smallest))
		}
	}
}
