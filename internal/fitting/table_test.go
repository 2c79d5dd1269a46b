package fitting_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// variations returns options that each ask for one thing.
func variations(shape []int, start *model.Model, weights, side, similar tensor.Tensor) []option.Set {
	byMode := func(c option.Constraint) option.Set { return option.Set{Constraints: map[int]option.Constraint{1: c}} }
	return []option.Set{
		{}, {NonNegative: true}, {NonNegativeModes: []int{0}}, {L2: 0.01}, {L2: option.Zero}, {L1: 0.01},
		byMode(cp.Smooth), byMode(cp.Unimodal), byMode(cp.Simplex), {Offsets: true}, {ZeroWeight: 0.5},
		{Loss: cp.Poisson}, {Loss: cp.Huber(1)}, {Init: "svd"}, {Weights: weights},
		{Start: start}, {Start: start, Fix: []int{len(shape) - 1}}, {Resume: start},
		{Sides: []tensor.Side{{Modes: []int{0}, Data: side}}},
		{Similar: []tensor.Side{{Modes: []int{0}, Data: similar}}},
		{Preprocess: model.Steps{Scale: []int{0}}}, {Preprocess: model.Steps{Center: []int{0}}},
	}
}

func TestEveryOptionIsHonouredOrRefusedByName(t *testing.T) {
	for name, table := range map[string]*fitting.Table{"cp": fitting.CP, "tucker": fitting.Tucker} {
		f := families[name]
		x, side, similar := labelled(0.1, f.shape...), labelled(1, f.shape[0], 3), labelled(1, f.shape[0], f.shape[0])
		similar.Axes()[1] = similar.Axes()[0]
		start := f.mustFit(t, x, option.Set{NonNegative: true, MaxIter: 2, Starts: 1}).Model
		for _, method := range table.Methods() {
			for k, o := range variations(f.shape, start, x, side, similar) {
				o.Method, o.Starts = method, 1
				if !strings.Contains(string(method), "hosvd") {
					o.MaxIter = 2
				}
				_, err := f.fit(t.Context(), x, o)
				if refusal := table.Check(&o, 0); fmt.Sprint(err) != fmt.Sprint(refusal) {
					t.Errorf("%s %s, case %d: the table says %v, and the fit %v", name, method, k, refusal, err)
				}
			}
		}
	}
}

func TestAnotherFamilysOptionIsRefused(t *testing.T) {
	x := labelled(0.1, 5, 4, 3)
	wantRefusal(t, testkit.ErrorOf(cp.Fit(t.Context(), x, 2, cp.Options{Error: 0.1})), "error")
	for name, o := range map[string]tucker.Options{
		"loss": {Loss: cp.Poisson}, "l1": {L1: 1}, "constraint": {Constraint: cp.Smooth}, "offsets": {Offsets: true},
		"batch": {Batch: 9}, "draws": {Draws: 9}, "symmetric": {Symmetric: []int{0, 1}}, "method": {Method: cp.HALS},
	} {
		wantRefusal(t, testkit.ErrorOf(tucker.Fit(t.Context(), x, []int{2}, o)), name)
	}
}

func TestBothSpellingsOfNonNegativityAgree(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(3, f.shape...)
		short := f.mustFit(t, x, option.Set{NonNegativeModes: []int{1}, MaxIter: 5})
		long := f.mustFit(t, x, option.Set{Constraints: map[int]option.Constraint{1: cp.NonNegative}, MaxIter: 5})
		if !planted.Identical(short.Model, long.Model) || !slices.Equal(short.Run.Options, long.Run.Options) {
			t.Errorf("%s and %s give different fits", short.Run.Options, long.Run.Options)
		}
	})
}

func TestATrueZeroIsNoPenalty(t *testing.T) {
	f := families["nmf"]
	x := labelled(0.5, f.shape...)
	want := f.mustFit(t, x, option.Set{L2: option.Zero})
	for _, o := range []option.Set{
		{Constraint: cp.L1, L1: option.Zero},
		{Constraint: cp.Smooth, Smoothness: option.Zero},
		{Sides: []tensor.Side{{Modes: []int{0}, Data: x, Weight: option.Zero}}},
	} {
		o.L2 = option.Zero
		if got := f.mustFit(t, x, o); !planted.Identical(got.Model, want.Model) {
			t.Errorf("%s has an error of %g, not %g", got.Run.Options, got.Run.Error, want.Run.Error)
		}
	}
}
