package tucker_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

func TestFloat32PassesGiveTheFloat64Answer(t *testing.T) {
	ranks := []int{25, 26, 25}
	for name, c := range map[string]struct {
		noise, scale        float64
		single, columnMajor bool
		sparse              bool
	}{
		"tiny":             {noise: 0.5, scale: 1e-150},
		"huge":             {noise: 0.5, scale: 1e150, columnMajor: true},
		"exact":            {noise: synth.NoNoise, scale: 1},
		"float32 data":     {noise: 0.5, scale: 1, single: true},
		"sparse":           {noise: 0.5, scale: 1e6, sparse: true},
		"exact and sparse": {noise: synth.NoNoise, scale: 1, sparse: true},
	} {
		if !c.single && kernel.Active.SingleFrom >= 25 {
			continue
		}
		problem := synth.Options{Kind: model.Tucker, Shape: []int{75, 70, 72}, Ranks: ranks, Noise: c.noise}
		x := testkit.Must(synth.Create(problem)).Data.(*tensor.Dense)
		floats.Scale(c.scale, x.Values())
		x = planted.Stored(x, c.single, c.columnMajor)
		var data tensor.Tensor = x
		if c.sparse {
			data = testkit.Must(tensor.ToSparse(x))
		}
		fit := func(p option.Precision, sweeps int) *tucker.Result {
			o := tucker.Options{Precision: p, MaxIter: sweeps, Starts: 1, Init: tucker.Random}
			return testkit.Must(tucker.Fit(t.Context(), data, ranks, o))
		}
		mixed, double := fit(option.AutoPrecision, 0), fit(option.Float64, 0)
		rounding := 1e-13
		if c.sparse {
			rounding = 1e-7 // its error is the root of a difference
		}
		if math.Abs(mixed.Error-double.Error) > 1e-6*double.Error+rounding || mixed.Stop != model.Converged {
			t.Errorf("%s: the error is %v (%s), but %v in float64", name, mixed.Error, mixed.Stop, double.Error)
		}
		if c.noise == synth.NoNoise {
			continue
		}
		if mixed.History[0] == double.History[0] {
			t.Errorf("%s: the first sweep was not in float32", name)
		}
		short := fit(option.Float32, 2)
		if want := planted.Error(x.View(), short.Model); math.Abs(short.Error-want) > 1e-12 {
			t.Errorf("%s: the error is given as %v, but is %v", name, short.Error, want)
		}
	}
}
