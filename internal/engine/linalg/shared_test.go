package linalg_test

import (
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestOnlyTheCutModesRowsAreGathered(t *testing.T) {
	whole, cuts := []float64{1, 2, 3, 4, 5, 6}, []int{0, 2, 3}
	group.Simulate(2, func(g *group.Group) {
		first, end := cuts[g.Rank()], cuts[g.Rank()+1]
		split := &group.Split{Group: g, Shape: []int{5, 3}, Mode: 1, First: first}
		part := linalg.Wrap(2*(end-first), 1, whole[2*first:2*end])
		if got := linalg.Whole(split, 1, part, 2).Data; !slices.Equal(got, whole) {
			t.Errorf("the cut mode has %v, want %v", got, whole)
		}
		if got := linalg.Whole(split, 0, part, 2).Data; !slices.Equal(got, part.Data) {
			t.Errorf("another mode has %v, want %v", got, part.Data)
		}
	})
}
