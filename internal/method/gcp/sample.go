package gcp

import (
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A batch is some entries of a population and then, if it has Zeros, as many of all its cells.
type batch struct {
	*Population
	cells
	drawn []int // the entries' places
}

func newBatch(pop *Population, size int) *batch {
	n := size
	if pop.Zeros != nil {
		n *= 2
	}
	b := &batch{
		Population: pop,
		drawn:      make([]int, size),
		cells:      cells{x: make([]float64, n), w: make([]float64, n), slopes: make([]float64, n)},
	}
	for range pop.Shape {
		b.index = append(b.index, make([]int32, n))
	}
	return b
}

// expected returns how often a batch is expected to hold index i of a mode.
func (b *batch) expected(mode, i int) float64 {
	return float64(len(b.drawn))*b.shares[mode][i] + float64(len(b.w)-len(b.drawn))*b.anyShare(mode, i)
}

// draw picks new cells, and weighs them so that their sum estimates the whole.
func (b *batch) draw(rng *rand.Rand) {
	e := rng.IntN(len(b.Values))
	for k := range b.drawn {
		e++
		if b.Index == nil {
			e = rng.IntN(len(b.Values))
		} else if e == len(b.Values) {
			e = 0
		}
		b.drawn[k] = e
	}
	if b.Zeros != nil {
		b.DrawAny(rng, b.index, b.w, len(b.drawn))
	}
}

// fetch looks up some of the entries that were drawn.
func (b *batch) fetch(lo, hi int) {
	weight := float64(len(b.Values)) / float64(len(b.drawn))
	for k := lo; k < hi; k++ {
		b.x[k], b.w[k] = b.Values[b.drawn[k]], weight
		if b.Weights != nil {
			b.w[k] *= b.Weights[b.drawn[k]]
		}
	}
	for mode, size := range slices.Backward(b.Shape) {
		index := b.index[mode][lo:hi]
		for k, e := range b.drawn[lo:hi] {
			if b.Index != nil {
				index[k] = b.Index[mode][e]
			} else {
				index[k], b.drawn[lo+k] = int32(e%size), e/size
			}
		}
	}
}

// measure completes a draw: it sets the cells' slopes, given each mode's factor.
func (b *batch) measure(p *pool.Pool, factors []linalg.Matrix) {
	size := len(b.drawn)
	p.Split(size, float64(len(factors))*EntryCost(factors[0].Cols), func(_, lo, hi int) {
		b.fetch(lo, hi)
		b.differentiate(b.F, factors, lo, hi, Want{Slope: true})
		if b.Zeros != nil {
			b.differentiate(b.Zeros, factors, size+lo, size+hi, Want{Slope: true})
		}
	})
}
