package tensorio

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// takesUnequalLengths reports whether the samples may differ in their second mode.
func (o Options) takesUnequalLengths() bool {
	return o.UnequalLengths || o.Like != nil && o.Like.Kind == model.PARAFAC2
}

// stackRuns stacks matrices whose rows may differ. If each has the first rows of the longest, they
// keep its labels. Otherwise they are only numbered, which the note says.
func stackRuns(matrices []*tensor.Dense) (x *tensor.Dense, notes []string, err error) {
	x, err = tensor.Stack(matrices...)
	if err != nil {
		return nil, nil, err
	}
	rows, length := &x.Axes()[model.VaryingMode], x.Shape()[model.VaryingMode]
	shortest, shared := length, true
	for _, matrix := range matrices {
		shortest = min(shortest, matrix.Shape()[0])
		shared = shared && labelDifference(matrix.Axes()[0], *rows, matrix.Shape()[0]) == ""
	}
	if shortest < length {
		notes = append(notes, fmt.Sprintf("%d to %d rows", shortest, length))
	}
	if !shared {
		*rows = tensor.Axis{Name: rows.Name}
		notes = append(notes, "rows numbered, since their labels differ")
	}
	return x, notes, nil
}

// listsWholeRows reports whether each row of three-way data is listed whole or not at all, as
// in runs of unequal length. The cells are merged, and so in order.
func (l *cellList) listsWholeRows() bool {
	if len(l.shape) != 3 || l.Len()%l.shape[model.ChannelMode] != 0 {
		return false
	}
	for _, index := range l.Index[:model.ChannelMode] {
		for row := range slices.Chunk(index, l.shape[model.ChannelMode]) {
			if slices.Min(row) != slices.Max(row) {
				return false
			}
		}
	}
	return true
}
