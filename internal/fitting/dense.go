package fitting

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// streamSinglesFrom is the number of float32 cells from which they are not copied to float64.
const streamSinglesFrom = 1 << 23

// avoidCopies turns dense data into a stream, if its holes or the steps would otherwise need
// float64 copies that crowd the memory or undo the saving of float32. They then apply to each
// block as it is read.
func (d *Data) avoidCopies(steps model.Steps, precision option.Precision) {
	x, dense := d.Tensor.(*tensor.Dense)
	if !dense || d.Streamed() || d.Weights != nil || d.Split != nil || d.Holes == 0 && steps.IsZero() {
		return
	}
	const copies = 2
	allowsSingles := steps.IsZero() || precision != option.Float64 // since the steps' results would be rounded
	d.keepsSingles = allowsSingles && d.Stored().Single() && d.Len() >= streamSinglesFrom
	if d.keepsSingles || !memory.Spares(copies*8*float64(d.Len())) {
		d.Tensor = x.Changed(func([]float64, int) {})
	}
}

// roundToSingles rounds preprocessed cells that are to be kept in float32, so that they are
// measured as they will be fitted.
func (d *Data) roundToSingles() {
	if !d.keepsSingles || !d.Streamed() {
		return
	}
	d.Tensor = d.Tensor.(*tensor.Dense).Changed(func(block []float64, _ int) {
		singles := linalg.Borrow[float32](1, len(block))
		defer linalg.Return(singles)
		kernel.Active.Narrow(singles.Data, block, 1)
		kernel.Active.Widen(block, singles.Data)
	})
}

// inSingles returns a float32 copy of a stream whose cells are all float32s, if the data keeps
// those and there is room. Passes over that are faster. Otherwise it returns the stream.
func (d *Data) inSingles(a layout.Array) layout.Array {
	if !d.keepsSingles || !memory.Spares(4*float64(a.Len())) {
		return a
	}
	singles := memory.Make[float32](a.Len())
	pool.For(len(singles), 1, func(place, hi int) {
		a.Stored().Slice(place, hi).EachBlock(func(block []float64) {
			kernel.Active.Narrow(singles[place:], block, 1)
			place += len(block)
		})
	})
	return layout.Array{Modes: a.Modes, Sizes: a.Sizes, Singles: singles}
}

// Streamed reports whether the data is read a block at a time, rather than held.
func (d *Data) Streamed() bool { return tensor.IsStreamed(d.Tensor) }

// WithHoles returns dense data with NaN for its missing cells. Unless it is streamed, it is row-major float64.
func (d *Data) WithHoles() layout.Array {
	if d.Streamed() {
		return arrayOf(d.Tensor.(*tensor.Dense))
	}
	return layout.NewArray(d.Shape(), d.Values())
}

// Array returns dense data with 0 for NaN: where it lies, if it has none.
func (d *Data) Array() layout.Array {
	a := arrayOf(d.Tensor.(*tensor.Dense))
	switch {
	case d.singles.Singles != nil:
		return d.singles
	case d.Holes > 0:
		a = d.mapped(func(to, from []float64) {
			for k, v := range from {
				to[k] = numbers.ZeroIfNaN(v)
			}
		})
	case d.Streamed():
		a = d.inSingles(a)
	}
	if d.keepsSingles {
		d.singles = a
	}
	return a
}

// Mask returns dense data with 1 for each known cell, and 0 for each missing one.
func (d *Data) Mask() layout.Array {
	return d.mapped(func(to, from []float64) {
		for k, v := range from {
			to[k] = 1 - numbers.OneIfNaN(v)
		}
	})
}

// mapped returns what set makes of dense data: a stream if that is one, and otherwise a copy.
func (d *Data) mapped(set func(to, from []float64)) layout.Array {
	a := d.WithHoles()
	if d.Streamed() {
		return d.inSingles(a.Changed(func(block []float64, _ int) { set(block, block) }))
	}
	values := memory.Make[float64](a.Len())
	pool.For(len(values), 1, func(lo, hi int) { set(values[lo:hi], a.Values[lo:hi]) })
	return layout.NewArray(d.Shape(), values)
}

// Less returns the data with a constant taken from each listed cell. Its measures stay as they were.
func (d *Data) Less(constant float64) *Data {
	less := *d
	less.keepsSingles, less.singles = false, layout.Array{}
	if d.Streamed() {
		subtract := func(block []float64, _ int) { floats.AddConst(-constant, block) }
		less.Tensor = d.Tensor.(*tensor.Dense).Changed(subtract)
		return &less
	}
	values := memory.Make[float64](d.Len())
	copy(values, d.Values())
	floats.AddConst(-constant, values)
	less.Tensor, _ = tensor.WithValues(d.Tensor, values) // they are as many
	return &less
}

// holeCounts returns the number of missing cells in each slice of dense data, by mode.
func (d *Data) holeCounts(p *pool.Pool) [][]float64 {
	a := d.WithHoles()
	counts := make([][]float64, len(a.Modes))
	for mode, size := range a.Shape() {
		counts[mode] = make([]float64, size)
	}
	for slab := range a.Slabs(p) {
		for at, part := range countHoles(p, slab.Sizes, slab.Values) {
			floats.Add(counts[a.Modes[at]][slab.Corner[at]:][:len(part)], part)
		}
	}
	return counts
}

// listBytes returns about how much memory it takes to list so many cells and lay them out.
func (d *Data) listBytes(cells float64) float64 { return cells * float64(40+12*len(d.Shape())) }

// AvoidsListing reports whether the data is a stream, and a list of so many of its cells would
// crowd the memory. Products with its [Data.Mask] need no list.
func (d *Data) AvoidsListing(cells float64) bool {
	return d.Streamed() && !memory.Spares(d.listBytes(cells))
}

// streamedHoles lists the missing cells of a stream in row-major order, with values of 0.
func (d *Data) streamedHoles() tensor.Cells {
	x := d.Tensor.(*tensor.Dense)
	index := make([]int, len(d.Shape()))
	memory.Require("the list of the missing cells", d.listBytes(float64(d.Holes)))
	holes, err := tensor.NewCells(len(index), float64(d.Holes))
	if err != nil {
		pool.Abort(err)
	}
	place := 0
	d.Stored().EachBlock(func(block []float64) {
		for k, v := range block {
			if math.IsNaN(v) {
				holes.Append(x.StoredIndex(index, place+k), 0)
			}
		}
		place += len(block)
	})
	if _, err := holes.Merge(d.Shape(), tensor.Sum); err != nil {
		pool.Abort(err)
	}
	return holes
}
