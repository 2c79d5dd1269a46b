package polyad_test

import (
	"reflect"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// A callersValues holds what a program keeps in memory. Each has its labels in its own order.
type callersValues struct{ data, weights, features, test, start polyad.Source }

func labelled(rows, columns []string, values ...float64) polyad.Source {
	x := testkit.Must(tensor.NewDense([]int{len(rows), len(columns)}, values))
	x.Axes()[0].Labels = slices.Clone(rows)
	x.Axes()[1].Labels = slices.Clone(columns)
	return polyad.Source{Tensor: x}
}

func newCallersValues(t *testing.T) callersValues {
	t.Helper()
	genes, reversed := []string{"a", "b", "c", "d"}, []string{"d", "c", "b", "a"}
	days := []string{"mon", "tue", "wed"}
	earlier := labelled(reversed[1:], days, 3, 6, 9, 2, 4, 6, 1, 2, 3)
	start := testkit.Must(polyad.Run(t.Context(), &polyad.CP{Data: earlier, Rank: 1})).Model
	return callersValues{
		data:     labelled(genes, days, 1, 2, 3, 2, 4, 6, 3, 6, 9, 4, 8, 12),
		weights:  labelled(reversed, days, 1, 2, 1, 1, 1, 2, 2, 1, 1, 1, 1, 1),
		features: labelled(reversed, []string{"length"}, 40, 30, 20, 10),
		test:     labelled([]string{"c"}, []string{"tue"}, 6),
		start:    polyad.Source{Model: start},
	}
}

func (v callersValues) requests() []polyad.Request {
	weighted := polyad.Fitting{Weights: v.weights, Init: polyad.Start{Model: v.start}}
	coupled := polyad.Fitting{Side: []polyad.Side{{Modes: []polyad.Mode{"1"}, Matrix: v.features}}}
	prepared := polyad.Fitting{Transform: "sqrt", Scale: []polyad.Mode{"1"}}
	tested := polyad.Saving{Test: v.test}
	return []polyad.Request{
		&polyad.CP{Data: v.data, Fitting: weighted, Saving: tested},
		&polyad.CP{Data: v.data, Rank: 1, Fitting: coupled, Saving: tested},
		&polyad.CP{Data: v.data, Rank: 1, Fitting: prepared},
		&polyad.NMF{Data: v.data, Fitting: weighted, Saving: tested},
		&polyad.Tucker{Data: v.data, Rank: polyad.Sizes{1}, Fitting: weighted, Saving: tested},
		&polyad.Tucker{Data: v.data, Rank: polyad.Sizes{1}, Fitting: coupled},
		&polyad.Complete{Data: v.data, Rank: 1, Fitting: coupled, Saving: tested},
		&polyad.Project{Model: v.start, Data: v.data, Mode: "1", Weights: v.weights},
	}
}

func TestGoroutinesShareRequestsAndChangeNothing(t *testing.T) {
	values := newCallersValues(t)
	requests := values.requests()
	var running sync.WaitGroup
	for k, request := range newCallersValues(t).requests() {
		alone := testkit.Must(polyad.Run(t.Context(), request)).Model
		for range 3 {
			running.Go(func() {
				result, err := polyad.Run(t.Context(), requests[k])
				if err != nil || !mat.Equal(result.Model.Factors[0], alone.Factors[0]) {
					t.Errorf("request %d gave another model than it does alone, or the error %v", k, err)
				}
			})
		}
	}
	running.Wait()
	if !reflect.DeepEqual(requests, newCallersValues(t).requests()) {
		t.Error("the runs changed their requests, or the values in them")
	}
}
