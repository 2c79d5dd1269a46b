package history

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// ContextModes lists the modes, besides those given, on which a model's values depend.
func ContextModes(m *model.Model, besides ...int) []int {
	return slices.DeleteFunc(numbers.Below(len(m.Factors)), func(mode int) bool {
		return slices.Contains(besides, mode) || isIdle(m, mode)
	})
}

// isIdle reports whether a model has the same values at every index of a mode.
func isIdle(m *model.Model, mode int) bool {
	if p := m.Preprocessing; p != nil && p.NamesModes() || m.HasOverrides() {
		return false
	}
	if mode < len(m.Offsets) && len(slices.Compact(slices.Clone(m.Offsets[mode]))) > 1 {
		return false
	}
	factor := m.Factors[mode]
	if m.Draws != nil {
		factor = m.Draws.Factors[mode]
	}
	for i := range m.Shape()[mode] {
		if !slices.Equal(factor.RawRowView(i), factor.RawRowView(0)) {
			return false
		}
	}
	return true
}

// FewCombinations is the most combinations of labels that are found by marking each
// possible one, and the most that a file of records lists.
const FewCombinations = 1 << 20

// Distinct returns the distinct rows, in order, of columns of indices below some sizes.
func Distinct(columns [][]int32, sizes []int) ([][]int32, error) {
	if tensor.Size(sizes) <= FewCombinations {
		return distinctByMarks(columns, sizes), nil
	}
	if len(columns) == 1 {
		return [][]int32{slices.Compact(slices.Sorted(slices.Values(columns[0])))}, nil
	}
	cells := tensor.Cells{Values: make([]float64, len(columns[0]))}
	for _, column := range columns {
		cells.Index = append(cells.Index, slices.Clone(column))
	}
	_, err := cells.Merge(sizes, tensor.First)
	return cells.Index, err
}

func distinctByMarks(columns [][]int32, sizes []int) [][]int32 {
	occurs := make([]bool, int(tensor.Size(sizes)))
	for e := range (tensor.Cells{Index: columns}).Len() {
		place := 0
		for k, column := range columns {
			place = place*sizes[k] + int(column[e])
		}
		occurs[place] = true
	}
	distinct := tensor.Cells{Index: make([][]int32, len(columns))}
	index := make([]int, len(columns))
	for place, marked := range occurs {
		if marked {
			distinct.Append(tensor.Unravel(index, sizes, place), 0)
		}
	}
	return distinct.Index
}
