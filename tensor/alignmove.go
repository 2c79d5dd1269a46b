package tensor

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// Rows returns a matrix with a row for each of the target's indices, from one with
// a row for each of the source's. Rows that are lacking are zero.
func (a Alignment) Rows(source *mat.Dense) *mat.Dense {
	_, cols := source.Dims()
	target := mat.NewDense(len(a.Sources), cols, nil)
	for place := range a.Sources {
		a.fill(target.RawRowView(place), place, source.RawRowView)
	}
	return target
}

// fill sets the values of one of the target's indices, and reports whether it has any.
func (a Alignment) fill(values []float64, place int, source func(i int) []float64) bool {
	if i := a.Sources[place]; i != Unseen {
		copy(values, source(i))
		return true
	}
	b, interpolated := a.between[place]
	if interpolated {
		below, above := source(b.below), source(b.above)
		for k := range values {
			values[k] = b.of(below[k], above[k])
		}
	}
	return interpolated
}

// Move returns x, of which a mode is the source, with the target and its axis in
// that mode's place. Slices that are lacking are missing or, if x is sparse, zero.
// Only a dense tensor can be interpolated. The result may share x's values.
func (a Alignment) Move(x Tensor, mode int, target Axis) (Tensor, error) {
	if err := checkWithMode(x, mode); err != nil {
		return nil, err
	}
	f := frameOf(x)
	if f.shape[mode] != len(a.Places) {
		return nil, fmt.Errorf("mode %d has size %d, not %d", mode+1, f.shape[mode], len(a.Places))
	}
	f.shape[mode] = len(a.Sources)
	if err := f.SetAxis(mode, target); err != nil {
		return nil, err
	}
	if a.Same() {
		y, err := WithValues(x, x.Values())
		if err != nil {
			return nil, err
		}
		return y, y.SetAxis(mode, target)
	}
	if cells, listed := cellsOf(x); listed {
		return a.moveListed(x, cells, f, mode)
	}
	return a.moveDense(x.Values(), f, mode)
}

func (a Alignment) moveListed(x Tensor, cells Cells, f frame, mode int) (Tensor, error) {
	if a.Interpolated() > 0 {
		return nil, fmt.Errorf("the coordinates of mode %d are on another grid, and only dense data is interpolated",
			mode+1)
	}
	moved, err := NewCells(len(f.shape), float64(cells.Len()))
	if err != nil {
		return nil, err
	}
	for index, value := range cells.All() {
		index[mode] = a.Places[index[mode]]
		if index[mode] != Unseen {
			moved.Append(index, value)
		}
	}
	return listedLike(x, f, moved)
}

func (a Alignment) moveDense(values []float64, f frame, mode int) (Tensor, error) {
	y, err := zeros(f)
	if err != nil {
		return nil, err
	}
	run := numbers.Product(f.shape[mode+1:])
	missing := slices.Repeat([]float64{math.NaN()}, run)
	rest := y.values
	for block := range slices.Chunk(values, len(a.Places)*run) {
		source := func(i int) []float64 { return block[i*run:][:run] }
		for place := range a.Sources {
			if !a.fill(rest[:run], place, source) {
				copy(rest, missing)
			}
			rest = rest[run:]
		}
	}
	return y, nil
}
