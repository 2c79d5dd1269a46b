package hooi

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// Shrink returns the model of the fewest numbers that it finds within d, with an error of
// at most maxError. The slices of d's core must fall in size. If d does not meet the error
// itself, it is returned as it is.
//
// The factors are orthonormal, so the model of the core's leading block has the squared
// error 1 − ‖block‖², and no pass over the data is needed. Turning each factor to suit the
// best block is a sweep of HOOI on the core, after which a smaller one may do.
func (d Direct) Shrink(p *pool.Pool, maxError float64) Direct {
	const mostSweeps, smallCore, cheapShare = 4, 1 << 20, 0.125
	needed := neededEnergy(maxError)
	ranks := d.smallestBlock(needed)
	if ranks == nil {
		return d
	}
	withRoom := make([]int, len(ranks))
	dataCells := 1.0
	for mode, u := range d.Factors {
		withRoom[mode] = min(ranks[mode]+ranks[mode]/2+4, u.Cols)
		dataCells *= float64(u.Rows)
	}
	if float64(numbers.Product(withRoom)) > max(smallCore, cheapShare*dataCells) {
		return d.cut(ranks) // a sweep would cost as much as all so far, and gain little
	}
	d = d.cut(withRoom)
	best := d.cut(ranks)
	for range mostSweeps {
		for mode := range ranks {
			d.turn(p, mode, ranks)
		}
		smaller := d.smallestBlock(needed)
		if smaller == nil {
			break // by rounding
		}
		best = d.cut(smaller)
		if slices.Equal(smaller, ranks) {
			break
		}
		ranks = smaller
	}
	return best
}

// neededEnergy returns the squared norm of a core that is sure to meet an error.
func neededEnergy(maxError float64) float64 { return 1 - maxError*maxError + 10*roundingNoise }

func energy(core layout.Array) float64 { return math.Pow(linalg.Norm(nil, core.Values), 2) }

// smallestBlock returns the ranks of the core's leading block that has the needed squared
// norm in the model of the fewest numbers, or nil if none has it.
func (d Direct) smallestBlock(needed float64) (best []int) {
	sizes, modes := d.Core.Sizes, d.Core.Modes
	last := len(sizes) - 1
	slab := len(d.Core.Values) / sizes[0]
	// sums holds the squared norm of each block that ends in the present slab.
	sums, squares := make([]float64, slab), make([]float64, slab)
	ranks, fewest := make([]int, len(sizes)), math.Inf(1)
	for i := range sizes[0] {
		values := d.Core.Values[i*slab:][:slab]
		accumulate(floats.MulTo(squares, values, values), sizes[1:])
		floats.Add(sums, squares)
		ranks[modes[0]] = i + 1
		for fibre := range slab / sizes[last] {
			end, _ := slices.BinarySearch(sums[fibre*sizes[last]:][:sizes[last]], needed)
			if end == sizes[last] {
				continue
			}
			ranks[modes[last]] = end + 1
			for at, rest := last-1, fibre; at > 0; at-- {
				ranks[modes[at]] = rest%sizes[at] + 1
				rest /= sizes[at]
			}
			if count := d.numbers(ranks); count < fewest {
				best, fewest = slices.Clone(ranks), count
			}
		}
	}
	return best
}

// accumulate turns a row-major array into its cumulative sums along every mode.
func accumulate(values []float64, sizes []int) {
	if len(sizes) == 1 {
		floats.CumSum(values, values)
		return
	}
	slab := len(values) / sizes[0]
	for first := 0; first < len(values); first += slab {
		accumulate(values[first:][:slab], sizes[1:])
		if first > 0 {
			floats.Add(values[first:][:slab], values[first-slab:][:slab])
		}
	}
}

// numbers counts those in the core and factors of a model of some ranks.
func (d Direct) numbers(ranks []int) float64 {
	count := float64(numbers.Product(ranks))
	for mode, rank := range ranks {
		count += float64(rank) * float64(d.Factors[mode].Rows)
	}
	return count
}

// cut returns a copy of the model with only its leading columns.
func (d Direct) cut(ranks []int) Direct {
	factors := make([]linalg.Matrix, len(ranks))
	for mode, rank := range ranks {
		factors[mode] = d.Factors[mode].ColRange(0, rank).Clone()
	}
	return Direct{Factors: factors, Core: leadingBlock(d.Core, ranks)}
}

// leadingBlock returns a copy of the first indices of each mode.
func leadingBlock(a layout.Array, ranks []int) layout.Array {
	block := layout.Array{Modes: a.Modes}
	for _, mode := range a.Modes {
		block.Sizes = append(block.Sizes, ranks[mode])
	}
	block.Values = appendBlock(make([]float64, 0, numbers.Product(ranks)), a.Values, a.Sizes, block.Sizes)
	return block
}

func appendBlock(block, values []float64, sizes, kept []int) []float64 {
	if len(sizes) == 1 {
		return append(block, values[:kept[0]]...)
	}
	slab := len(values) / sizes[0]
	for i := range kept[0] {
		block = appendBlock(block, values[i*slab:][:slab], sizes[1:], kept[1:])
	}
	return block
}

// turn rotates a factor so that its columns hold, in falling order, as much as they can of
// the block that has those ranks in the other modes.
func (d *Direct) turn(p *pool.Pool, mode int, ranks []int) {
	u := d.Factors[mode]
	widened := slices.Clone(ranks)
	widened[mode] = u.Cols
	block := leadingBlock(d.Core, widened)
	vectors, _ := spectral.Unfold(p, block, 1, mode).Leading(u.Cols, spectral.Effort{})
	rotation := spectral.Basis(p, vectors, u.Cols)
	d.Factors[mode] = linalg.NewProduct(linalg.Form{}, u, rotation)
	d.Core = d.Core.Times(p, mode, 1, rotation, nil)
}
