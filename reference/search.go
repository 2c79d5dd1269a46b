package reference

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A search improves a choice by one measure.
type search struct {
	whole  *regression
	loss   func(amounts []float64) float64
	margin float64
	// tried holds the sets that have been scored.
	tried map[string]bool
}

// A choice is a set of references with its amounts, and with its loss plus their margins.
type choice struct {
	set     []int
	amounts []float64
	score   float64
}

// A neighbourhood lists the sets that are one step from a set of a library's references.
type neighbourhood func(set []int, references int) [][]int

// run steps on until no neighbour is better. It tries the first neighbourhood first.
func (s *search) run(amounts []float64, neighbourhoods ...neighbourhood) []float64 {
	s.tried = map[string]bool{}
	best := s.scored(amounts)
	for k := 0; k < len(neighbourhoods); {
		next, improved := s.step(best, neighbourhoods[k])
		k++
		if improved {
			best = next
			k = 0
		}
	}
	return best.amounts
}

func (s *search) scored(amounts []float64) choice {
	set := support(amounts)
	return choice{set, amounts, s.loss(amounts) + s.margin*float64(len(set))}
}

// step ranks some sets by the quadratic approximation of the loss, and returns the first of
// the most promising that does score better.
func (s *search) step(current choice, neighbours neighbourhood) (next choice, improved bool) {
	const promising = 5
	q, _ := s.whole.expand(current.amounts, numbers.Below(len(current.amounts)))
	var guesses []choice
	for _, set := range neighbours(current.set, len(current.amounts)) {
		part, value := s.whole.minimum(q.restrict(set), numbers.Pick(current.amounts, set))
		kept := numbers.Pick(set, support(part))
		if len(kept) > 0 && !slices.Equal(kept, current.set) {
			guesses = append(guesses, choice{kept, part, value + s.margin*float64(len(kept))})
		}
	}
	slices.SortStableFunc(guesses, func(a, b choice) int { return cmp.Compare(a.score, b.score) })
	trials := 0
	for _, guess := range guesses {
		key := fmt.Sprint(guess.set)
		if s.tried[key] {
			continue
		}
		s.tried[key] = true
		next = s.scored(s.whole.solve(guess.set, s.inPlace(guess)))
		if next.score < current.score {
			return next, true
		}
		trials++
		if trials == promising {
			break
		}
	}
	return current, false
}

// inPlace returns a guess's amounts at their places in the library.
func (s *search) inPlace(guess choice) []float64 {
	amounts := make([]float64, s.whole.design.Rows)
	for k, place := range support(guess.amounts) {
		amounts[guess.set[k]] = guess.amounts[place]
	}
	return amounts
}

// drops lists the sets that lack one reference.
func drops(set []int, _ int) (sets [][]int) {
	for k := range set {
		sets = append(sets, slices.Delete(slices.Clone(set), k, k+1))
	}
	return sets
}

// exchanges lists the sets that have a new reference: beside the others, in the place of one or,
// unless the pairs are too many, in the place of two that imitate it together.
func exchanges(set []int, references int) (sets [][]int) {
	const mostForPairs = 10
	bases := append(drops(set, references), set)
	for k := 0; k < len(set) && len(set) <= mostForPairs; k++ {
		bases = append(bases, drops(bases[k], references)[k:]...)
	}
	for _, r := range numbers.BelowExcept(references, set...) {
		for _, base := range bases {
			place, _ := slices.BinarySearch(base, r)
			sets = append(sets, slices.Insert(slices.Clone(base), place, r))
		}
	}
	return sets
}
