package kg

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

type matrix = linalg.Mat[float32]

// An algebra is how a kind of model multiplies its rows. A triple's score is the
// inner product of product(head, relation) with the tail.
type algebra struct {
	// parts is the number of columns that one component takes.
	parts int
	// oneTable says that an entity has the same row as a head and as a tail.
	oneTable bool
	// product sets dst, which may be a or b, to a∘b.
	product func(dst, a, b []float32)
	// addAdjoint adds g∘conj(b) to dst: the gradient of ⟨g, a∘b⟩ in a.
	addAdjoint func(dst, g, b []float32)
	// addN3 adds the gradient of weight·Σ|x|³ to dst, and returns that sum.
	addN3 func(dst, x []float32, weight float32) float32
}

var algebras = map[model.Kind]*algebra{
	model.CP:         {1, false, realProduct, addRealAdjoint, addRealN3},
	model.ComplEx:    complexAlgebra,
	model.TNTComplEx: complexAlgebra,
}

var complexAlgebra = &algebra{2, true, complexProduct, addComplexAdjoint, addComplexN3}

func realProduct(dst, a, b []float32) {
	for k := range dst {
		dst[k] = a[k] * b[k]
	}
}

func addRealAdjoint(dst, g, b []float32) {
	for k := range dst {
		dst[k] += g[k] * b[k]
	}
}

func addRealN3(dst, x []float32, weight float32) (sum float32) {
	for k, v := range x {
		slope := weight * v * float32(math.Abs(float64(v)))
		dst[k] += 3 * slope
		sum += slope * v
	}
	return sum
}

func complexProduct(dst, a, b []float32) {
	for k := 1; k < len(dst); k += 2 {
		dst[k-1], dst[k] = a[k-1]*b[k-1]-a[k]*b[k], a[k-1]*b[k]+a[k]*b[k-1]
	}
}

func addComplexAdjoint(dst, g, b []float32) {
	for k := 1; k < len(dst); k += 2 {
		re, im := g[k-1]*b[k-1]+g[k]*b[k], g[k]*b[k-1]-g[k-1]*b[k]
		dst[k-1] += re
		dst[k] += im
	}
}

func addComplexN3(dst, x []float32, weight float32) (sum float32) {
	for k := 1; k < len(x); k += 2 {
		square := x[k-1]*x[k-1] + x[k]*x[k]
		modulus := weight * float32(math.Sqrt(float64(square)))
		dst[k-1] += 3 * modulus * x[k-1]
		dst[k] += 3 * modulus * x[k]
		sum += modulus * square
	}
	return sum
}

// A layout says where a model's rows are in one table: the tails, the relations and
// their reciprocals, and any heads that are not the tails. A graph with times then has
// the relations' timed rows, and the times.
type layout struct {
	*algebra
	entities, relations, width int
	times                      timeline
}

func newLayout(g *graph, kind model.Kind, rank int) layout {
	a := algebras[kind]
	return layout{a, len(g.entities), len(g.relations), rank * a.parts, g.times}
}

func (l layout) relationRow(relation int32) int { return l.entities + int(relation) }

func (l layout) headRow(entity int32) int {
	if l.oneTable {
		return int(entity)
	}
	return l.entities + 2*l.relations + int(entity)
}

func (l layout) timedRow(relation int32) int {
	return max(l.headRow(0)+l.entities, l.entities+2*l.relations) + int(relation)
}

func (l layout) firstTimeRow() int { return l.timedRow(0) + 2*l.relations }

func (l layout) rows() int {
	if !l.times.dated() {
		return l.timedRow(0)
	}
	return l.firstTimeRow() + len(l.times.Places) + 1
}

// An embedding is a model in float32.
type embedding struct {
	layout
	table matrix
}

// factors returns, for each mode, the parts of the table that stand side by side in its factor.
func (e embedding) factors() [][]matrix {
	rows := func(first, count int) matrix { return e.table.RowRange(first, first+count) }
	factors := [][]matrix{{rows(e.headRow(0), e.entities)}, {rows(e.relationRow(0), 2*e.relations)}, {e.tails()}}
	if e.times.dated() {
		factors[relationMode] = append(factors[relationMode], rows(e.timedRow(0), 2*e.relations))
		factors = append(factors, []matrix{e.timeRows()})
	}
	return factors
}

func (e embedding) tails() matrix { return e.table.RowRange(0, e.entities) }

// ask sets dst to the vector whose product with a tail's row is its score.
func (e embedding) ask(dst []float32, p prompt) {
	e.product(dst, e.table.Row(e.headRow(p.head)), e.relationAt(dst, p.relation, p.time))
}
