package gcp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
)

// A batch is some cells, the entries first, in the form that the kernels read.
type batch struct {
	*Population
	size    int // of each stratum
	records kernel.Records
	index   []uint32       // within the records
	runs    [][]kernel.Run // each mode's indices
	drawn   []int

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
	for range order {
		b.runs = append(b.runs, slices.Repeat([]kernel.Run{{Count: 1}}, cells))
	}
	return b
}

// expected returns how often a batch is expected to hold index i of a mode.
func (b *batch) expected(mode, i int) float64 {
	return float64(b.size)*b.shares[mode][i] + float64(len(b.w)-b.size)*b.anyShare(mode, i)
}

func (b *batch) place(k, mode, i int) {
	b.index[k*len(b.Shape)+mode], b.runs[mode][k].Row = uint32(i), uint32(i)
}

// draw picks new cells, and weighs them so that their sum estimates the whole.
func (b *batch) draw(p *pool.Pool, rng *rand.Rand) {
	e := rng.IntN(len(b.Values))
	for k := range b.drawn {
		if e++; b.Index == nil {
			e = rng.IntN(len(b.Values))
		} else if e == len(b.Values) {
			e = 0
		}
		b.drawn[k] = e
	}
	if b.Zeros != nil {
		b.DrawAny(rng, b.w[b.size:], func(k, mode, i int) { b.place(b.size+k, mode, i) })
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
				b.place(k, mode, int(b.Index[mode][b.drawn[k]]))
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
