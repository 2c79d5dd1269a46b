package kg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A fact is a triple of indices, any of which may be [tensor.Unseen].
type fact struct{ head, relation, tail int32 }

func (f fact) seen() bool { return min(f.head, f.relation, f.tail) != tensor.Unseen }

// reciprocal returns the same fact from the tail's side.
func (f fact) reciprocal(relations int) fact {
	return fact{f.tail, f.relation + int32(relations), f.head}
}

func compareFacts(a, b fact) int {
	return cmp.Or(cmp.Compare(a.head, b.head), cmp.Compare(a.relation, b.relation), cmp.Compare(a.tail, b.tail))
}

// A graph is a set of facts, in order, with the names that they refer to.
type graph struct {
	entities, relations []string
	facts               []fact
}

func newGraph(x tensor.Tensor) (*graph, error) {
	labels, err := labelsOf(x)
	if err != nil {
		return nil, err
	}
	g := new(graph)
	g.entities, _ = table.Unite(labels[0], labels[2])
	g.relations, _ = table.Unite(labels[1])
	g.facts, err = g.translate(x)
	if err != nil {
		return nil, err
	}
	g.facts = distinct(g.facts)
	return g, nil
}

func distinct(facts []fact) []fact {
	slices.SortFunc(facts, compareFacts)
	return slices.Compact(facts)
}

func labelsOf(x tensor.Tensor) (labels [3][]string, err error) {
	if _, ok := x.(*tensor.Sparse); !ok || tensor.Check(x) != nil || len(x.Shape()) != len(labels) ||
		len(x.Values()) == 0 {
		return labels, errors.New("a knowledge graph is a sparse head × relation × tail tensor with at least one fact")
	}
	for mode, size := range x.Shape() {
		for i := range size {
			labels[mode] = append(labels[mode], x.Axes()[mode].Label(i))
		}
	}
	return labels, nil
}

// mostRepeats bounds a cell's value, which counts how often a fact was listed.
const mostRepeats = 1 << 20

// translate returns the facts of x in g's indices, each as often as x lists it.
func (g *graph) translate(x tensor.Tensor) ([]fact, error) {
	labels, err := labelsOf(x)
	if err != nil {
		return nil, err
	}
	heads := places(labels[0], g.entities)
	relations := places(labels[1], g.relations)
	tails := places(labels[2], g.entities)
	facts := make([]fact, 0, len(x.Values()))
	for index, count := range x.(*tensor.Sparse).All() {
		if count < 1 || count > mostRepeats || count != math.Trunc(count) {
			return nil, fmt.Errorf("a knowledge graph's cells count facts, but one holds %g", count)
		}
		for range int(count) {
			facts = append(facts, fact{heads[index[0]], relations[index[1]], tails[index[2]]})
		}
	}
	return facts, nil
}

// places returns where each label is among names, or [tensor.Unseen].
func places(labels, names []string) []int32 {
	find := tensor.Axis{Labels: names}.Indexer(len(names))
	found := make([]int32, len(labels))
	for i, label := range labels {
		found[i] = int32(find(table.Canonical(label)))
	}
	return found
}

func (g *graph) has(f fact) bool {
	_, found := slices.BinarySearchFunc(g.facts, f, compareFacts)
	return found
}

// small reports whether an epoch takes no more than about half a second.
func (g *graph) small(rank int) bool {
	const fixedCost = 200 // of one answer, in entities scored
	return float64(len(g.facts))*float64(len(g.entities)+fixedCost)*float64(rank) <= 2e9
}

// holdOut sets about a twentieth of the facts aside, but never the last that
// names an entity or a relation.
func (g *graph) holdOut(rng *rand.Rand) (kept, held []fact) {
	const share, most = 20, 5000
	entityUses := make([]int, len(g.entities))
	relationUses := make([]int, len(g.relations))
	use := func(f fact, times int) (least int) {
		entityUses[f.head] += times
		entityUses[f.tail] += times
		relationUses[f.relation] += times
		return min(entityUses[f.head], entityUses[f.tail], relationUses[f.relation])
	}
	for _, f := range g.facts {
		use(f, 1)
	}
	for _, i := range rng.Perm(len(g.facts)) {
		if f := g.facts[i]; use(f, -1) > 0 && len(held) < min(len(g.facts)/share, most) {
			held = append(held, f)
		} else {
			use(f, 1)
			kept = append(kept, f)
		}
	}
	return kept, held
}

// A question asks for the tails that go with a head and a relation.
type question struct {
	head, relation int32
	answers        []int32
}

// A questions list is in order of head and relation.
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
	tails, first := make([]int32, len(both)), 0
	for i, f := range both {
		tails[i] = f.tail
		if next := i + 1; next == len(both) || both[next].head != f.head || both[next].relation != f.relation {
			all = append(all, question{f.head, f.relation, tails[first:next]})
			first = next
		}
	}
	return all
}

func (all questions) answers(head, relation int32) []int32 {
	i, found := sort.Find(len(all), func(i int) int {
		return cmp.Or(cmp.Compare(head, all[i].head), cmp.Compare(relation, all[i].relation))
	})
	if !found {
		return nil
	}
	return all[i].answers
}

// split deals the answers of each question at random into groups of at most size.
func (all questions) split(size int, rng *rand.Rand) (groups []question) {
	for _, q := range all {
		rng.Shuffle(len(q.answers), func(i, j int) { q.answers[i], q.answers[j] = q.answers[j], q.answers[i] })
		for answers := range slices.Chunk(q.answers, size) {
			groups = append(groups, question{q.head, q.relation, answers})
		}
	}
	return groups
}
