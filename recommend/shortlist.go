package recommend

import (
	"cmp"
	"math"
	"slices"
)

// A shortlist keeps the best of the items that it is offered. Ties go to the lower index.
type shortlist struct {
	top     int
	leftOut []int32 // ascending
	// kept is a heap with the worst item first, once it is full.
	kept []scored
	// floor is the score that an item must reach.
	floor float64
}

type scored struct {
	item  int32
	score float64
}

// byScore puts the better item first.
func byScore(a, b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.item, b.item)
}

func newShortlist(top int, leftOut []int32) shortlist {
	return shortlist{top: top, leftOut: leftOut, floor: math.Inf(-1)}
}

// offerEach offers some items, with their scores.
func (l *shortlist) offerEach(items []int32, scores []float64) {
	floor := l.floor
	for k, score := range scores {
		if score >= floor {
			l.admit(scored{items[k], score})
			floor = l.floor
		}
	}
}

func (l *shortlist) admit(candidate scored) {
	if _, out := slices.BinarySearch(l.leftOut, candidate.item); out {
		return
	}
	switch {
	case len(l.kept) < l.top:
		l.kept = append(l.kept, candidate)
		if len(l.kept) < l.top {
			return
		}
		for k := l.top/2 - 1; k >= 0; k-- {
			l.siftDown(k)
		}
	case byScore(candidate, l.kept[0]) < 0:
		l.kept[0] = candidate
		l.siftDown(0)
	}
	l.floor = l.kept[0].score
}

// siftDown moves an item down the heap, until none below it is worse.
func (l *shortlist) siftDown(k int) {
	heap := l.kept
	for child := 2*k + 1; child < len(heap); child = 2*k + 1 {
		if child+1 < len(heap) && byScore(heap[child+1], heap[child]) > 0 {
			child++
		}
		if byScore(heap[child], heap[k]) < 0 {
			return
		}
		heap[k], heap[child] = heap[child], heap[k]
		k = child
	}
}

// sort ends the offers, and puts the best item first.
func (l *shortlist) sort() { slices.SortFunc(l.kept, byScore) }
