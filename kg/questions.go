package kg

import (
	"math/rand/v2"
	"slices"
)

// A question asks for the tails that go with a prompt.
type question struct {
	prompt
	answers []int32
}

// A questions list is in the order of its prompts.
type questions []question

// questionsOf returns what the facts and their reciprocals answer.
func questionsOf(relations int, lists ...[]fact) (all questions) {
	var both []fact
	for _, f := range slices.Concat(lists...) {
		if f.seen() {
			both = append(both, f, f.reciprocal(relations))
		}
	}
	both = distinct(both)
	tails := make([]int32, len(both))
	first := 0
	for i, f := range both {
		tails[i] = f.tail
		if next := i + 1; next == len(both) || both[next].prompt != f.prompt {
			all = append(all, question{f.prompt, tails[first:next]})
			first = next
		}
	}
	return all
}

// known returns the answers that some facts give. Each also answers at anyTime.
func (g *graph) known(lists ...[]fact) questions {
	if g.times.dated() {
		undated := slices.Concat(lists...)
		for i := range undated {
			undated[i].time = anyTime
		}
		lists = append(slices.Clip(lists), undated)
	}
	return questionsOf(len(g.relations), lists...)
}

func (all questions) answers(p prompt) []int32 {
	i, found := slices.BinarySearchFunc(all, p, func(q question, p prompt) int { return comparePrompts(q.prompt, p) })
	if !found {
		return nil
	}
	return all[i].answers
}

// has must precede split, which leaves the answers out of order.
func (all questions) has(f fact) bool {
	_, found := slices.BinarySearch(all.answers(f.prompt), f.tail)
	return found
}

// split deals the answers of each question at random into groups of at most size.
func (all questions) split(size int, rng *rand.Rand) (groups []question) {
	for _, q := range all {
		rng.Shuffle(len(q.answers), func(i, j int) { q.answers[i], q.answers[j] = q.answers[j], q.answers[i] })
		for answers := range slices.Chunk(q.answers, size) {
			groups = append(groups, question{q.prompt, answers})
		}
	}
	return groups
}
