package gcp

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestRunsAlongAnyModesGiveThePlainGradient(t *testing.T) {
	for _, rank := range []int{3, 37} {
		f := newFixture(t, rank, 9, 6, 11, 7)
		weights := f.weights[:len(f.entries.Values)]
		gradient := func(inner []int) (all []float64) {
			term := NewListed(f.pool, f.entries, weights, Custom(cubic{}, 1, 1, false))
			term.grouped = func() *grouped { return newGrouped(f.pool, term.cells, f.shape, inner) }
			grads := linalg.CloneAll(f.factors)
			if inner == nil {
				all = append(all, term.byModes(grads, term.aligned(f.factors), true))
			} else {
				all = append(all, term.byRuns(term.aligned(f.factors), true))
			}
			for mode, g := range grads {
				addStacked(nil, g, term.copies[mode])
				all = append(all, g.Data...)
			}
			return all
		}
		want := gradient(nil)
		for _, inner := range [][]int{{0}, {1}, {3}, {0, 2}, {2, 3}} {
			testkit.Near(t, "the distance", floats.Distance(gradient(inner), want, 2), 0, 1e-13*floats.Norm(want, 2))
		}
	}
}

// Each of some routes is flown at one hour of every day.
func TestRunsLieAlongTheModeThatRepeats(t *testing.T) {
	index := make([][]int32, 4)
	for route := range int32(400) {
		for day := range int32(100) {
			for mode, i := range []int32{route / 20, route % 20, day, route * 7 % 24} {
				index[mode] = append(index[mode], i)
			}
		}
	}
	if inner := chooseInner(nil, index); !slices.Equal(inner, []int{2}) {
		t.Errorf("the inner modes are %v", inner)
	}
	testkit.Near(t, "the runs", countRuns(nil, index, [][]int{{3}})[0], 40000, 4000)
}
