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
	for _, rows := range e.factors(e.table) {
		factor := mat.NewDense(rows.Rows, rows.Cols, nil)
		convert(factor.RawMatrix().Data, rows.Data)
		m.Factors = append(m.Factors, factor)
	}
	storeFacts(m, g.facts)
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
	for mode, rows := range e.factors(e.table) {
		for i := range rows.Rows {
			row := rows.Row(i)
			convert(row, m.Factors[mode].RawRowView(i))
			for k := 0; mode == 1 && k < len(row); k++ {
				row[k] *= float32(m.Weights[k/e.parts])
			}
		}
	}
	return g, e, nil
}

// IsGraph reports whether m is the model of a knowledge graph.
func IsGraph(m *model.Model) bool {
	if m == nil || m.Seen == nil && m.Detached == nil || algebras[m.Kind] == nil || len(m.Axes) != 3 {
		return false
	}
	isReciprocal := func(label string) bool { return strings.HasPrefix(label, reciprocalPrefix) }
	return slices.ContainsFunc(m.Axes[1].Labels, isReciprocal)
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
	if slices.ContainsFunc(facts, func(f fact) bool { return !f.seen() }) {
		return errors.New("the model was not trained on these triples: it lacks some of their entities or relations")
	}
	storeFacts(m, distinct(facts))
	return nil
}

// storeFacts makes some facts the model's seen cells.
func storeFacts(m *model.Model, facts []fact) {
	m.Forget()
	m.Seen = make([][]int32, 3)
	for _, f := range facts {
		for mode, i := range [...]int32{f.head, f.relation, f.tail} {
			m.Seen[mode] = append(m.Seen[mode], i)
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
	g := &graph{entities: m.Axes[0].Labels, relations: m.Axes[1].Labels[:len(m.Axes[1].Labels)/2]}
	sizes := []int{len(g.entities), len(g.relations), len(g.entities)}
	if !slices.Equal(m.Shape(), []int{sizes[0], 2 * sizes[1], sizes[2]}) ||
		algebras[m.Kind].oneTable && !mat.Equal(m.Factors[0], m.Factors[2]) {
		return nil, errNotAGraph
	}
	for e := range (tensor.Cells{Index: m.Seen}).Len() {
		relation := m.Seen[1][e]
		if int(relation) >= sizes[1] {
			return nil, errors.New("the model's facts are damaged: an index is out of range")
		}
		g.facts = append(g.facts, fact{m.Seen[0][e], relation, m.Seen[2][e]})
	}
	g.facts = distinct(g.facts)
	return g, nil
}
