package kg

import (
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// reciprocalPrefix begins the label of a reciprocal relation.
const reciprocalPrefix = "inverse of "

// newModel returns a copy of an embedding of g, as a model with weights of 1.
func newModel(g *graph, kind model.Kind, e embedding) *model.Model {
	relations := slices.Clone(g.relations)
	for _, name := range g.relations {
		relations = append(relations, reciprocalPrefix+name)
	}
	m := &model.Model{
		Kind:    kind,
		Weights: slices.Repeat([]float64{1}, e.width/e.parts),
		Axes: []tensor.Axis{
			{Name: "head", Labels: g.entities},
			{Name: "relation", Labels: relations},
			{Name: "tail", Labels: g.entities},
		},
	}
	if g.times.dated() {
		m.Axes = append(m.Axes, g.times.axis())
	}
	for _, parts := range e.factors() {
		factor := mat.NewDense(parts[0].Rows, len(parts)*e.width, nil)
		for k, rows := range parts {
			for i := range rows.Rows {
				convert(factor.RawRowView(i)[k*e.width:][:e.width], rows.Row(i))
			}
		}
		m.Factors = append(m.Factors, factor)
	}
	g.store(m, g.facts)
	return m
}

// convert fills dst from the start of src.
func convert[To, From float32 | float64](dst []To, src []From) {
	for i := range dst {
		dst[i] = To(src[i])
	}
}

var errNotAGraph = errors.New("the model is not one of a knowledge graph, as the command kg saves it in .npz")

// open is the inverse of newModel. It moves the weights into the relations.
func open(m *model.Model) (*graph, embedding, error) {
	g, err := graphOf(m)
	if err != nil {
		return nil, embedding{}, err
	}
	l := newLayout(g, m.Kind, m.Rank())
	e := embedding{l, linalg.Wrap(l.rows(), l.width, memory.Make[float32](l.rows()*l.width))}
	for mode, parts := range e.factors() {
		for k, rows := range parts {
			for i := range rows.Rows {
				row := rows.Row(i)
				convert(row, m.Factors[mode].RawRowView(i)[k*e.width:])
				for c := 0; mode == relationMode && c < len(row); c++ {
					row[c] *= float32(m.Weights[c/e.parts])
				}
			}
		}
	}
	return g, e, nil
}

// IsGraph reports whether m is the model of a knowledge graph.
func IsGraph(m *model.Model) bool {
	if m == nil || m.Seen == nil && m.Detached == nil || algebras[m.Kind] == nil {
		return false
	}
	if m.Kind == model.TNTComplEx {
		return len(m.Axes) == timeMode+1
	}
	isReciprocal := func(label string) bool { return strings.HasPrefix(label, reciprocalPrefix) }
	return len(m.Axes) == timeMode && slices.ContainsFunc(m.Axes[relationMode].Labels, isReciprocal)
}

// Remember gives a model the triples that it was trained on, as one that was read
// without its records needs for [Evaluate] and for [Query.New].
func Remember(m *model.Model, triples tensor.Tensor) error {
	g, err := graphOf(m)
	if err != nil {
		return err
	}
	facts, err := g.translate(triples)
	if err != nil {
		return err
	}
	isForeign := func(f fact) bool {
		_, hasRow := g.times.row(f.time)
		return !f.seen() || !hasRow
	}
	if slices.ContainsFunc(facts, isForeign) {
		return errors.New("the model was not trained on these triples: " +
			"it lacks some of their entities, relations or times")
	}
	if len(triples.Shape()) < len(m.Factors) {
		return errors.New("the model was not trained on these triples: they have no times")
	}
	g.store(m, distinct(facts))
	return nil
}

// store makes some facts the model's seen cells.
func (g *graph) store(m *model.Model, facts []fact) {
	m.Forget()
	m.Seen = make([][]int32, len(m.Factors))
	for _, f := range facts {
		time, _ := g.times.row(f.time)
		index := [...]int32{f.head, f.relation, f.tail, int32(time)}
		for mode := range m.Seen {
			m.Seen[mode] = append(m.Seen[mode], index[mode])
		}
	}
}

func graphOf(m *model.Model) (*graph, error) {
	if !IsGraph(m) {
		return nil, errNotAGraph
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	relations := m.Axes[relationMode].Labels
	g := &graph{entities: m.Axes[headMode].Labels, relations: relations[:len(relations)/2]}
	shape := []int{len(g.entities), 2 * len(g.relations), len(g.entities)}
	if m.Kind == model.TNTComplEx {
		var err error
		g.times, err = timelineOf(m.Axes[timeMode])
		if err != nil {
			return nil, err
		}
		shape = append(shape, len(g.times.Places)+1)
	}
	tied := !algebras[m.Kind].oneTable || mat.Equal(m.Factors[headMode], m.Factors[tailMode])
	if !tied || !slices.Equal(m.Shape(), shape) {
		return nil, errNotAGraph
	}
	for e := range (tensor.Cells{Index: m.Seen}).Len() {
		f := newFact(m.Seen[headMode][e], m.Seen[relationMode][e], m.Seen[tailMode][e], anyTime)
		if int(f.relation) >= len(g.relations) {
			return nil, errors.New("the model's facts are damaged: an index is out of range")
		}
		if g.times.dated() {
			f.time = g.times.timeOf(int(m.Seen[timeMode][e]))
		}
		g.facts = append(g.facts, f)
	}
	g.facts = distinct(g.facts)
	return g, nil
}
