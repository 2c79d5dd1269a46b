package gcp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
)

// A Population is the cells from which batches are drawn. Sparse data has two
// strata (Kolda and Hong, SIAM J. Math. Data Sci. 2, 2020): all cells taken for
// zeros, and the listed ones to amend that, so that no draw needs a search.
// A model is large where the entries are, so each index of a zero is that of a
// random entry half of the time, and uniform otherwise.
type Population struct {
	// Entries lists the cells, or has no Index if it holds all in row-major order.
	layout.Entries
	Weights []float64
	// F is the Func of the entries, and Zeros that of all cells, or nil.
	F, Zeros Func
}

// shares returns the share of the entries that each index of a mode has.
func (pop *Population) shares(mode int) []float64 {
	if pop.Index == nil {
		return slices.Repeat([]float64{1 / float64(pop.Shape[mode])}, pop.Shape[mode])
	}
	shares, each := make([]float64, pop.Shape[mode]), 1/float64(len(pop.Values))
	for e := range pop.Values {
		shares[pop.At(mode, e)] += each
	}
	return shares
}

// A batch is some cells, the entries first, in the form that the kernels read.
type batch struct {
	*Population
	size    int // of each stratum
	records kernel.Records
	index   []uint32       // within the records
	runs    [][]kernel.Run // each mode's indices
	drawn   []int
	shares  [][]float64

	x, w, slopes []float64
}

func newBatch(pop *Population, size int) *batch {
	order, cells := len(pop.Shape), size
	if pop.Zeros != nil {
		cells *= 2
	}
	const padding = kernel.RecordPadding / 4
	words := memory.Make[uint32](cells*order + 2*padding)
	b := &batch{
		Population: pop, size: size, records: kernel.Records{Data: memory.Bytes(words), Size: 4 * order}, index: words[padding:],
		drawn: make([]int, size), x: make([]float64, size), w: make([]float64, cells), slopes: make([]float64, cells),
	}
	for mode := range order {
		b.shares = append(b.shares, pop.shares(mode))
		b.runs = append(b.runs, slices.Repeat([]kernel.Run{{Count: 1}}, cells))
	}
	return b
}

// zeroShare returns the chance that a zero has index i in a mode.
func (b *batch) zeroShare(mode, i int) float64 {
	return (b.shares[mode][i] + 1/float64(b.Shape[mode])) / 2
}

// expected returns how often a batch is expected to hold index i of a mode.
func (b *batch) expected(mode, i int) float64 {
	return float64(b.size)*b.shares[mode][i] + float64(len(b.w)-b.size)*b.zeroShare(mode, i)
}

func (b *batch) place(k, mode, i int) {
	b.index[k*len(b.Shape)+mode], b.runs[mode][k].Row = uint32(i), uint32(i)
}

// draw picks new cells, and weighs them so that their sum estimates the whole.
func (b *batch) draw(p *pool.Pool, rng *rand.Rand) {
	for k := range b.drawn {
		b.drawn[k] = rng.IntN(len(b.Values))
	}
	for k := b.size; k < len(b.w); k++ {
		draws := float64(b.size)
		for mode, size := range b.Shape {
			i := rng.IntN(2 * size)
			if i >= size {
				i = int(b.At(mode, rng.IntN(len(b.Values))))
			}
			b.place(k, mode, i)
			draws *= b.zeroShare(mode, i)
		}
		b.w[k] = 1 / draws
	}
	p.Split(b.size, 10*float64(len(b.Shape)), func(_, lo, hi int) { b.fetch(lo, hi) })
}

// fetch looks up some of the entries that were drawn.
func (b *batch) fetch(lo, hi int) {
	for k := lo; k < hi; k++ {
		if b.x[k], b.w[k] = b.Values[b.drawn[k]], float64(len(b.Values))/float64(b.size); b.Weights != nil {
			b.w[k] *= b.Weights[b.drawn[k]]
		}
	}
	for mode, size := range slices.Backward(b.Shape) {
		for k := lo; k < hi; k++ {
			if b.Index != nil {
				b.place(k, mode, int(b.At(mode, b.drawn[k])))
			} else {
				b.place(k, mode, b.drawn[k]%size)
				b.drawn[k] /= size
			}
		}
	}
}

// eachChunk calls use with the z of a mode for the cells lo to hi−1, some at a time.
func (b *batch) eachChunk(factors []linalg.Matrix, mode, lo, hi int, use func(z []float64, lo, hi int)) {
	var operands []kernel.Operand
	for other, f := range factors {
		if other != mode {
			operands = append(operands, kernel.NewOperand(32*other, 32))
			operands[len(operands)-1].Rows = &f.Data[0]
		}
	}
	rank := factors[0].Cols
	z := linalg.Borrow[float64](chunkRows(rank), rank)
	defer linalg.Return(z)
	for ; lo < hi; lo += z.Rows {
		n := min(z.Rows, hi-lo)
		kernel.Active.Gather(z.Data, rank, &b.records, lo, n, operands, rank)
		use(z.Data, lo, lo+n)
	}
}

// differentiate sets the slopes, given each mode's factor.
func (b *batch) differentiate(p *pool.Pool, factors []linalg.Matrix) {
	a := factors[0]
	p.Split(len(b.w), 2*EntryCost(a.Cols), func(_, lo, hi int) {
		b.eachChunk(factors, 0, lo, hi, func(z []float64, lo, hi int) {
			kernel.Active.Dots(b.slopes[lo:hi], z, a.Data, b.runs[0][lo:hi], a.Cols)
		})
		if end := min(hi, b.size); lo < end {
			b.F(b.x[lo:end], b.w[lo:end], b.slopes[lo:end], Want{Slope: true})
		}
		if lo = max(lo, b.size); lo < hi {
			b.Zeros(nil, b.w[lo:hi], b.slopes[lo:hi], Want{Slope: true})
		}
	})
}

// addGradient adds the estimate of the gradient by a mode's factor.
func (b *batch) addGradient(g linalg.Matrix, factors []linalg.Matrix, mode int) {
	b.eachChunk(factors, mode, 0, len(b.w), func(z []float64, lo, hi int) {
		kernel.Active.Combine(g.Data, z, b.slopes[lo:hi], b.runs[mode][lo:hi], g.Cols)
	})
}

func rms(values []float64) float64 { return linalg.Norm(nil, values) / math.Sqrt(float64(len(values))) }
