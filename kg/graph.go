package kg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// The modes of a graph's tensor and of its model. Only a graph with times has the last.
const (
	headMode = iota
	relationMode
	tailMode
	timeMode
)

// A prompt is a fact without its tail.
type prompt struct {
	head, relation int32
	time           float64
}

func comparePrompts(a, b prompt) int {
	return cmp.Or(cmp.Compare(a.head, b.head), cmp.Compare(a.relation, b.relation), cmp.Compare(a.time, b.time))
}

// A fact is a triple of indices, any of which may be [tensor.Unseen], at a time.
type fact struct {
	prompt
	tail int32
}

func newFact(head, relation, tail int32, time float64) fact {
	return fact{prompt{head, relation, time}, tail}
}

func (f fact) seen() bool { return min(f.head, f.relation, f.tail) != tensor.Unseen }

// reciprocal returns the same fact from the tail's side.
func (f fact) reciprocal(relations int) fact {
	return newFact(f.tail, f.relation+int32(relations), f.head, f.time)
}

func compareFacts(a, b fact) int {
	return cmp.Or(comparePrompts(a.prompt, b.prompt), cmp.Compare(a.tail, b.tail))
}

// A graph is a set of facts, in order, with the names and times that they refer to.
type graph struct {
	entities, relations []string
	times               timeline
	facts               []fact
}

func newGraph(x tensor.Tensor) (*graph, error) {
	labels, err := labelsOf(x)
	if err != nil {
		return nil, err
	}
	g := new(graph)
	g.entities, _ = table.Unite(labels[headMode], labels[tailMode])
	g.relations, _ = table.Unite(labels[relationMode])
	if len(labels) > timeMode {
		times, err := newTimeline(labels[timeMode], x.Axes()[timeMode].Bin)
		if err != nil {
			return nil, err
		}
		g.times = times.coarsened(len(x.Values()))
	}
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

func labelsOf(x tensor.Tensor) ([][]string, error) {
	_, sparse := x.(*tensor.Sparse)
	if !sparse || tensor.Check(x) != nil || len(x.Values()) == 0 || !isGraphOrder(len(x.Shape())) {
		return nil, errors.New("a knowledge graph is a sparse head × relation × tail tensor, " +
			"perhaps with time as a fourth mode, that has at least one fact")
	}
	labels := make([][]string, len(x.Shape()))
	for mode, size := range x.Shape() {
		for i := range size {
			labels[mode] = append(labels[mode], x.Axes()[mode].Label(i))
		}
	}
	return labels, nil
}

func isGraphOrder(order int) bool { return order == timeMode || order == timeMode+1 }

// mostRepeats bounds a cell's value, which counts how often a fact was listed.
const mostRepeats = 1 << 20

// translate returns the facts of x in g's indices, each as often as x lists it.
func (g *graph) translate(x tensor.Tensor) ([]fact, error) {
	labels, err := labelsOf(x)
	if err != nil {
		return nil, err
	}
	heads := places(labels[headMode], g.entities)
	relations := places(labels[relationMode], g.relations)
	tails := places(labels[tailMode], g.entities)
	var times []float64
	if len(labels) > timeMode {
		times, err = g.times.read(labels[timeMode], "")
		if err != nil {
			return nil, err
		}
	}
	facts := make([]fact, 0, len(x.Values()))
	for index, count := range x.(*tensor.Sparse).All() {
		if count < 1 || count > mostRepeats || count != math.Trunc(count) {
			return nil, fmt.Errorf("a knowledge graph's cells count facts, but one holds %g", count)
		}
		f := newFact(heads[index[headMode]], relations[index[relationMode]], tails[index[tailMode]], anyTime)
		if times != nil {
			f.time = times[index[timeMode]]
		}
		for range int(count) {
			facts = append(facts, f)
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

// small reports whether an epoch takes no more than about half a second.
func (g *graph) small(rank int) bool {
	const fixedCost = 200 // of one answer, in entities scored
	return float64(len(g.facts))*float64(len(g.entities)+fixedCost)*float64(rank) <= 2e9
}

// byFrequency lists the entities, from the one that most facts name.
func (g *graph) byFrequency() []int32 {
	uses := make([]int, len(g.entities))
	for _, f := range g.facts {
		uses[f.head]++
		uses[f.tail]++
	}
	order := make([]int32, len(uses))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(uses[b], uses[a]) })
	return order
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
