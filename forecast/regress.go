package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/tensor"
)

// regressSlices finds each slice's row of the time factor by least squares.
//
// The rows are drawn toward the mean row, where a projection would draw them toward
// zero. So a component whose cells are missing from a slice keeps its usual size there,
// and the hole is not forecast to come back.
func (d *decomposition) regressSlices() {
	const pull = 1e-3 // the components have length 1
	end, rank := d.series.Dims()
	sides := mat.NewDense(end, rank, nil)
	total := normal.NewRow(rank)
	known := 0.0
	for t := range end {
		sides.SetRow(t, d.sliceProducts(t))
		d.addSliceGram(total.G(), t)
		known += d.knownCells(t) / d.sliceSize
	}
	copy(total.B().Data, columnSums(sides))
	mean := total.SolveRidge(slices.Repeat([]float64{1e-8 * known}, rank))
	ridge := pull * known / float64(end)
	for t := range end {
		row := d.series.RawRowView(t)
		if d.knownCells(t) == 0 {
			floats.AddConst(math.NaN(), row)
			continue
		}
		floats.AddScaledTo(row, sides.RawRowView(t), ridge, mean)
		copy(row, d.bestRow(t, row, ridge))
	}
}

// projectionError returns the squared error that the best rows of the time factor leave in
// some slices, raised for their freedom as in generalised cross-validation (Craven and Wahba 1979).
func (d *decomposition) projectionError(from, to int) float64 {
	const mostFreedom = 0.75
	var left, cells, freedom float64
	for t := from; t < to; t++ {
		products := d.sliceProducts(t)
		row := d.bestRow(t, products, 1e-9)
		values := d.slices[t].known.Values
		left += floats.Dot(values, values) - floats.Dot(row, products)
		cells += d.knownCells(t)
		freedom += min(d.knownCells(t), float64(len(row)))
	}
	if freedom > mostFreedom*cells {
		return math.Inf(1)
	}
	unspent := 1 - freedom/cells
	return max(0, left) / (unspent * unspent)
}

// sliceProducts returns the inner product of slice t with each component.
func (d *decomposition) sliceProducts(t int) []float64 {
	rank, _ := d.gram.Dims()
	products := make([]float64, rank)
	z := make([]float64, rank)
	for e, v := range d.slices[t].known.Values {
		floats.AddScaled(products, v, d.loadings(z, d.slices[t].known, e))
	}
	return products
}

// bestRow returns (G + ridge·I)⁻¹b, for the Gram matrix G of slice t.
func (d *decomposition) bestRow(t int, b []float64, ridge float64) []float64 {
	problem := normal.NewRow(len(b))
	d.addSliceGram(problem.G(), t)
	copy(problem.B().Data, b)
	return problem.SolveRidge(slices.Repeat([]float64{ridge}, len(b)))
}

// addSliceGram adds the inner products of the components over the known cells of slice t.
func (d *decomposition) addSliceGram(gram linalg.Matrix, t int) {
	s := d.slices[t]
	switch {
	case d.knownCells(t) < d.sliceSize/2 && !d.sparse || d.observed:
		d.addProducts(gram, 1, s.known)
	default:
		linalg.AddScaled(gram, 1, linalg.View(d.gram))
		d.addProducts(gram, -1, s.holes)
	}
}

func (d *decomposition) addProducts(gram linalg.Matrix, sign float64, cells tensor.Cells) {
	const blockCells = 512
	block := linalg.New(min(blockCells, cells.Len()), gram.Cols)
	product := linalg.New(gram.Rows, gram.Cols)
	for first := 0; first < cells.Len(); first += blockCells {
		part := block.RowRange(0, min(blockCells, cells.Len()-first))
		for k := range part.Rows {
			d.loadings(part.Row(k), cells, first+k)
		}
		linalg.Gram(nil, product, part)
		linalg.AddScaled(gram, sign, product)
	}
}

func columnSums(a *mat.Dense) []float64 { return linalg.ColumnSums(nil, linalg.View(a)) }
