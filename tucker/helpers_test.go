package tucker_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// fit checks what holds for every fit of a small tensor: that the error is the
// model's, and that free factors are orthonormal.
func fit(t *testing.T, x tensor.Tensor, ranks []int, o tucker.Options) *tucker.Result {
	t.Helper()
	r, err := tucker.Fit(t.Context(), x, ranks, o)
	if err != nil {
		t.Fatal(err)
	}
	if o.Weights == nil && o.Preprocess.IsZero() && tensor.Size(x.Shape()) < 1e6 {
		tol := 1e-12
		if _, sparse := x.(*tensor.Sparse); sparse {
			tol = 1e-7
		}
		testkit.Near(t, "reported error", r.Error, planted.Error(x, r.Model), tol)
	}
	for mode, f := range r.Model.Factors {
		if o.NonNegative || slices.Contains(o.NonNegativeModes, mode) || slices.Contains(o.Fix, mode) {
			continue
		}
		var gram mat.Dense
		gram.Mul(f.T(), f)
		rank, _ := gram.Dims()
		if !mat.EqualApprox(&gram, mat.NewDiagDense(rank, slices.Repeat([]float64{1}, rank)), 1e-13) {
			t.Errorf("the factor of mode %d is not orthonormal", mode+1)
		}
	}
	return r
}

func refused(t *testing.T, option string, x tensor.Tensor, ranks []int, o tucker.Options) {
	t.Helper()
	_, err := tucker.Fit(t.Context(), x, ranks, o)
	if e := new(tucker.OptionError); !errors.As(err, &e) || e.Option != option {
		t.Errorf("got %v, want a refusal of %s", err, option)
	}
}

func randomMatrix(rows, cols int, draw func() float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return draw() }, m)
	return m
}

func normal(seed uint64) func() float64 { return rand.New(rand.NewPCG(seed, 1)).NormFloat64 }

func randomModel(shape, ranks []int, draw func() float64) *model.Model {
	core := testkit.Must(tensor.NewDense(ranks, nil))
	for k := range core.Values() {
		core.Values()[k] = draw()
	}
	var factors []*mat.Dense
	for mode, size := range shape {
		factors = append(factors, randomMatrix(size, ranks[mode], draw))
	}
	return testkit.Must(model.NewTucker(core, factors...))
}
