package anomaly

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
)

// ordinaryPart returns a CP model without the components that outliers have taken: those
// that lie mostly in one slice of each of two modes. A lasting tie between two nodes of
// a network is no outlier. A slice of measurements is one if it alone in its mode owns a component.
func ordinaryPart(m *model.Model, counts bool) *model.Model {
	m = m.Clone()
	owners := make([][]int, m.Rank()) // the modes in which one slice has most of a component
	owned := make([]int, len(m.Factors))
	for r := range owners {
		for mode, f := range m.Factors {
			if hasOwner(mat.Col(nil, r, f), counts) {
				owners[r] = append(owners[r], mode)
				owned[mode]++
			}
		}
	}
	time := timeMode(m)
	for r, modes := range owners {
		lastingTie := counts && time >= 0 && !slices.Contains(modes, time)
		loneSlice := !counts && len(modes) == 1 && owned[modes[0]] == 1
		if len(modes) > 1 && !lastingTie || loneSlice {
			m.Weights[r] = 0
		}
	}
	return m
}

// hasOwner reports whether one of many elements has most of a column's events, or of its squares.
func hasOwner(column []float64, counts bool) bool {
	const fewest = 6
	share := 0.5
	if !counts {
		floats.Mul(column, column)
		share = 0.7
	}
	return len(column) >= fewest && floats.Max(column) > share*floats.Sum(column)
}

// timeMode returns the mode that is binned in time or labelled by dates. Failing that it returns, of
// those whose size no other has, the one in which neighbouring rows of the factor are most alike.
// It may be −1.
func timeMode(m *model.Model) int {
	const fewest, leastCorrelation = 8, 0.1
	shape := m.Shape()
	time, most := -1, leastCorrelation
	for mode, size := range shape {
		if size < fewest {
			continue
		}
		if m.Axes[mode].Bin != "" || areDates(m.Axes[mode].Labels) {
			return mode
		}
		if slices.Contains(slices.Delete(slices.Clone(shape), mode, mode+1), size) {
			continue
		}
		mean := 0.0
		_, columns := m.Factors[mode].Dims() // which differ by mode in a Tucker model
		for r := range columns {
			column := mat.Col(nil, r, m.Factors[mode])
			mean += numbers.ZeroIfNaN(stat.Correlation(column[1:], column[:size-1], nil)) / float64(columns)
		}
		if mean > most {
			time, most = mode, mean
		}
	}
	return time
}

// areDates reports whether all labels are dates, or missing. One is no evidence, since an id may look like 20200423.
func areDates(labels []string) bool {
	isOther := func(label string) bool { return !table.IsDate(label) && !table.IsMissing(label) }
	return !slices.ContainsFunc(labels, isOther) && slices.ContainsFunc(labels, table.IsDate)
}
