package recommend

import (
	"cmp"
	"math"
	"slices"
)

// A shortlist keeps the best of the items that it is offered in rising order, so that
// ties go to the lower index.
type shortlist struct {
	top     int
	leftOut []int32 // ascending
	kept    []scored
	// floor is what an item must pass once the list is full, and NaN until then.
	floor float64
}

type scored struct {
	item  int32
	score float64
}

func newShortlist(top int, leftOut []int32) shortlist {
	return shortlist{top: top, leftOut: slices.Sorted(slices.Values(leftOut)), floor: math.NaN()}
}

func (l *shortlist) offer(item int, score float64) {
	if !(score <= l.floor) {
		l.admit(int32(item), score)
	}
}

func (l *shortlist) admit(item int32, score float64) {
	if _, out := slices.BinarySearch(l.leftOut, item); out {
		return
	}
	l.kept = append(l.kept, scored{item, score})
	if len(l.kept)/2 >= l.top {
		l.floor = l.best()[l.top-1].score
	}
}

// best returns the list, the best first.
func (l *shortlist) best() []scored {
	slices.SortStableFunc(l.kept, byScore)
	l.kept = l.kept[:min(l.top, len(l.kept))]
	return l.kept
}

func byScore(a, b scored) int { return cmp.Compare(b.score, a.score) }
