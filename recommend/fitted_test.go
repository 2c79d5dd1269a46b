package recommend_test

import (
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// ring links each of five nodes to the next, in one direction.
func ring() tensor.Tensor {
	links := tensor.Cells{Index: [][]int32{{0, 1, 2, 3, 4}, {1, 2, 3, 4, 0}}, Values: []float64{1, 2, 3, 4, 5}}
	return testkit.Must(tensor.NewSparse([]int{5, 5}, links))
}

func TestAFitKnowsWhatToLeaveOut(t *testing.T) {
	ctx := t.Context()
	for name, c := range map[string]struct {
		model *model.Model
		want  []int
	}{
		"symmetric": {testkit.Must(cp.Fit(ctx, ring(), 2, cp.Options{Symmetric: []int{0, 1}})).Model, []int{2, 3}},
		"cp":        {testkit.Must(cp.Fit(ctx, ring(), 2, cp.Options{})).Model, []int{0, 2, 3, 4}},
		"nmf":       {testkit.Must(nmf.Fit(ctx, ring(), 2, nmf.Options{})).Model, []int{0, 2, 3, 4}},
		"tucker":    {testkit.Must(tucker.Fit(ctx, ring(), []int{2}, tucker.Options{})).Model, []int{0, 2, 3, 4}},
	} {
		var got []int
		list := testkit.Must(recommend.Top(c.model, recommend.Query{Mode: 1, For: map[int]int{0: 0}}))
		for _, s := range list.Suggestions {
			got = append(got, s.Index)
		}
		slices.Sort(got)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: node 0 is offered %v, want %v", name, got, c.want)
		}
	}
}
