package fitting_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// These tests hold every family to the pipeline's promises.

type fitted struct {
	*model.Model
	warnings []string
}

type family struct {
	shape   []int
	fit     func(context.Context, tensor.Tensor, option.Set) (fitted, error)
	project func(context.Context, *model.Model, tensor.Tensor, option.Set) (fitted, error)
}

const testRank = 2

var families = map[string]family{
	"cp": {
		[]int{9, 8, 7},
		func(ctx context.Context, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromCP(cp.Fit(ctx, x, testRank, o))
		},
		func(ctx context.Context, m *model.Model, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromCP(cp.Project(ctx, m, x, 0, o))
		},
	},
	"nmf": {
		[]int{12, 10},
		func(ctx context.Context, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromNMF(nmf.Fit(ctx, x, testRank, nmf.Options{Options: o}))
		},
		func(ctx context.Context, m *model.Model, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromNMF(nmf.Project(ctx, m, x, o))
		},
	},
	"tucker": {
		[]int{9, 8, 7},
		func(ctx context.Context, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromTucker(tucker.Fit(ctx, x, []int{testRank}, o))
		},
		func(ctx context.Context, m *model.Model, x tensor.Tensor, o option.Set) (fitted, error) {
			return fromTucker(tucker.Project(ctx, m, x, 0, o))
		},
	},
}

func fromCP(r *cp.Result, err error) (fitted, error) {
	if r == nil {
		return fitted{}, err
	}
	return fitted{r.Model, r.Warnings}, err
}

func fromNMF(r *nmf.Result, err error) (fitted, error) {
	if r == nil {
		return fitted{}, err
	}
	return fromCP(r.Result, err)
}

func fromTucker(r *tucker.Result, err error) (fitted, error) {
	if r == nil {
		return fitted{}, err
	}
	return fitted{r.Model, r.Warnings}, err
}

func eachFamily(t *testing.T, test func(t *testing.T, f family)) {
	for name, f := range families {
		t.Run(name, func(t *testing.T) { test(t, f) })
	}
}

func (f family) mustFit(t *testing.T, x tensor.Tensor, o option.Set) fitted {
	t.Helper()
	r, err := f.fit(t.Context(), x, o)
	testkit.NoError(t, err)
	return r
}

// labelled returns positive data of testRank with uniform noise of some size. Its
// labels are a0, a1… in the first mode, b0, b1… in the second, and so on.
func labelled(noise float64, shape ...int) *tensor.Dense {
	rng := rand.New(rand.NewPCG(1, 2))
	factors := make([]*mat.Dense, len(shape))
	for mode, size := range shape {
		factors[mode] = mat.NewDense(size, testRank, nil)
		factors[mode].Apply(func(int, int, float64) float64 { return rng.ExpFloat64() }, factors[mode])
	}
	x := testkit.Must(testkit.Must(model.NewCP(nil, factors...)).Dense())
	for k := range x.Values() {
		x.Values()[k] += noise * rng.Float64()
	}
	for mode, size := range shape {
		for i := range size {
			x.Axes()[mode].Labels = append(x.Axes()[mode].Labels, fmt.Sprintf("%c%d", 'a'+mode, i))
		}
	}
	return x
}

func wantRefusal(t *testing.T, err error, name string) {
	t.Helper()
	if refusal, ok := errors.AsType[*cp.OptionError](err); !ok || refusal.Option != name {
		t.Errorf("got %v, want a refusal of %s", err, name)
	}
}
