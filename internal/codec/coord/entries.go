package coord

import (
	"errors"
	"fmt"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// entries is the body of a file: a line for each cell.
type entries struct {
	// Cells holds the indices as written less one, until they are settled.
	tensor.Cells
	extent
	count int
}

// expect returns an error unless there are as many entries as a header says.
func (e *entries) expect(n float64) error {
	if float64(e.count) != n {
		return fmt.Errorf("the header declares %.0f entries, but the file has %d", n, e.count)
	}
	return nil
}

// settle makes the indices count from 0 and checks them against shape. It
// finds the base and the shape from the indices where they are not given.
func (e *entries) settle(base model.IndexBase, shape []int) (model.IndexBase, []int, error) {
	first := 1
	switch {
	case base == model.FromOne && e.zeroLine > 0:
		return "", nil, atLine(e.zeroLine, errors.New("an index is 0, but indices count from 1 (see `index-base`)"))
	case base == model.FromZero || e.zeroLine > 0:
		base, first = model.FromZero, 0
		for _, column := range e.Index {
			for i := range column {
				column[i]++
			}
		}
	default:
		base = model.FromOne
	}
	if shape == nil {
		for mode := range e.Index {
			shape = append(shape, e.largest[mode].index+1-first)
		}
	}
	if len(shape) != len(e.Index) {
		return "", nil, fmt.Errorf("the file has %d modes, but the shape %s has %d",
			len(e.Index), tensor.FormatShape(shape), len(shape))
	}
	for mode, size := range shape {
		if largest := e.largest[mode]; largest.index-first >= size {
			return "", nil, atLine(largest.line,
				fmt.Errorf("mode %d has the index %d, outside %d to %d", mode+1, largest.index, first, size-1+first))
		}
	}
	return base, shape, tensor.CheckShape(shape)
}
