package kg

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/memory"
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
		Kind: kind, Weights: slices.Repeat([]float64{1}, e.width/e.parts), Facts: mat.NewDense(len(g.facts), 3, nil),
		Axes: []tensor.Axis{{Name: "head", Labels: g.entities}, {Name: "relation", Labels: relations}, {Name: "tail", Labels: g.entities}},
	}
	for _, rows := range e.factors(e.table) {
		factor := mat.NewDense(rows.Rows, rows.Cols, nil)
		convert(factor.RawMatrix().Data, rows.Data)
		m.Factors = append(m.Factors, factor)
	}
	for i, f := range g.facts {
		m.Facts.SetRow(i, []float64{float64(f.head), float64(f.relation), float64(f.tail)})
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

func graphOf(m *model.Model) (*graph, error) {
	if m == nil || m.Facts == nil || algebras[m.Kind] == nil || len(m.Factors) != 3 {
		return nil, errNotAGraph
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	g := &graph{entities: m.Axes[0].Labels, relations: m.Axes[1].Labels[:len(m.Axes[1].Labels)/2]}
	sizes := []int{len(g.entities), len(g.relations), len(g.entities)}
	count, columns := m.Facts.Dims()
	if columns != 3 || !slices.Equal(m.Shape(), []int{sizes[0], 2 * sizes[1], sizes[2]}) ||
		algebras[m.Kind].oneTable && !mat.Equal(m.Factors[0], m.Factors[2]) {
		return nil, errNotAGraph
	}
	for i := range count {
		row := m.Facts.RawRowView(i)
		for mode, index := range row {
			if !(index >= 0 && index < float64(sizes[mode])) {
				return nil, errors.New("the model's facts are damaged: an index is out of range")
			}
		}
		g.facts = append(g.facts, fact{int32(row[0]), int32(row[1]), int32(row[2])})
	}
	g.facts = distinct(g.facts)
	return g, nil
}
