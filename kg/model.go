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
		Seen:    make([][]int32, 3),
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
	for _, f := range g.facts {
		for mode, i := range [...]int32{f.head, f.relation, f.tail} {
			m.Seen[mode] = append(m.Seen[mode], i)
		}
	}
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
	return m != nil && m.Seen != nil && algebras[m.Kind] != nil && len(m.Axes) == 3 &&
		slices.ContainsFunc(
			m.Axes[1].Labels, func(label string) bool { return strings.HasPrefix(label, reciprocalPrefix) },
		)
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
	for e, relation := range m.Seen[1] {
		if int(relation) >= sizes[1] {
			return nil, errors.New("the model's facts are damaged: an index is out of range")
		}
		g.facts = append(g.facts, fact{m.Seen[0][e], relation, m.Seen[2][e]})
	}
	g.facts = distinct(g.facts)
	return g, nil
}
