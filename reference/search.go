package reference

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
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

// A neighbourhood lists sets that are one step from a choice, near which the loss is about q.
type neighbourhood func(c criterion, current choice, q quadratic) [][]int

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
	for _, set := range neighbours(s.whole.criterion, current, q) {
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
func drops(_ criterion, current choice, _ quadratic) [][]int { return lessOne(current.set) }

func lessOne(set []int) (sets [][]int) {
	for k := range set {
		sets = append(sets, slices.Delete(slices.Clone(set), k, k+1))
	}
	return sets
}

// exchanges lists sets that have a new reference: beside the others, in the place of one or,
// unless the pairs are too many, in the place of two that imitate it together.
func exchanges(c criterion, current choice, q quadratic) (sets [][]int) {
	const mostForPairs = 10
	set := current.set
	bases := append(lessOne(set), set)
	for k := 0; k < len(set) && len(set) <= mostForPairs; k++ {
		bases = append(bases, lessOne(bases[k])[k:]...)
	}
	outsiders := numbers.BelowExcept(len(q.b), set...)
	for _, base := range bases {
		amounts, _ := c.minimum(q.restrict(base), numbers.Pick(current.amounts, base))
		for _, r := range c.bestAdditions(q, base, amounts, outsiders) {
			place, _ := slices.BinarySearch(base, r)
			sets = append(sets, slices.Insert(slices.Clone(base), place, r))
		}
	}
	return sets
}

// bestAdditions returns the few candidates that would lower q most beside a base with its best
// amounts. The gain is slope²/2, over the curvature that the base does not account for.
func (c criterion) bestAdditions(q quadratic, base []int, amounts []float64, candidates []int) (best []int) {
	const few = 4
	factor := q.restrict(base).gram
	if len(base) == 0 || !linalg.Cholesky(factor) {
		return candidates
	}
	gains := make([]float64, len(q.b))
	for _, r := range candidates {
		cross := numbers.Pick(q.gram.Row(r), base)
		slope := floats.Dot(cross, amounts) - q.b[r]
		linalg.SolveLower(factor, cross)
		curvature := q.gram.At(r, r) - floats.Dot(cross, cross)
		if curvature > 0 && (slope < 0 || !c.nonnegative) {
			gains[r] = slope * slope / 2 / curvature
			best = append(best, r)
		}
	}
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	return best[:min(len(best), few)]
}
