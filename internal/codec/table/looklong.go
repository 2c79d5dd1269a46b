package table

import (
	"math"
	"slices"
)

// looksLong reports whether the leading columns seem to say which cell each row is
// about, as those of a long table do.
func (m *Matrix) looksLong() bool {
	if m.RowLabels != nil {
		return 4*countDistinct(m.RowLabels) <= 3*m.Rows
	}
	if m.Columns > mostKeyColumns && m.ColumnLabels == nil {
		return false
	}
	// The first rows of a tall matrix usually settle it.
	const sample = 1 << 13
	if m.Rows > sample {
		if isLong, isMatrix := m.compareRows(sample); !isLong && isMatrix {
			return false
		}
	}
	isLong, _ := m.compareRows(m.Rows)
	return isLong
}

const mostKeyColumns = 8

// compareRows looks at the first rows. In a long table the values of the leading columns
// repeat, but their combinations do so far less than by chance. In a matrix, even whole
// rows repeat about as often as by chance.
func (m *Matrix) compareRows(rows int) (isLong, isMatrix bool) {
	n := float64(rows)
	// Of the pairs of rows, so many agree in the columns so far, and so many would by chance.
	agreeing, byChance := 0.0, n*(n-1)/2
	groups := make([]int, rows) // rows that agree so far are in one group
	for j := range min(m.Columns, mostKeyColumns) {
		same, mayBeKeys := m.pairsAlike(j, rows)
		if !mayBeKeys {
			return false, false
		}
		if m.ColumnLabels != nil && (NamesKey(m.ColumnLabels[j]) || namesValue(m.ColumnLabels[m.Columns-1])) {
			return true, false
		}
		agreeing = m.splitGroups(groups, j)
		byChance *= (2*same + n) / (n * n) // Σp², the chance that two rows agree in this column
		if j > 0 && rows >= 2*m.Columns && byChance >= 3 && agreeing < byChance/20 {
			return true, false
		}
	}
	return false, m.Columns == 1 || agreeing >= 20
}

// pairsAlike counts the pairs of rows that agree in a column. It is no column of keys if
// none do, if a cell is missing, or if it is the first and holds measurements.
func (m *Matrix) pairsAlike(column, rows int) (pairs float64, mayBeKeys bool) {
	counts := map[float64]float64{}
	for i := range rows {
		x := m.Values[i*m.Columns+column]
		if math.IsNaN(x) || column == 0 && i >= 1000 && 2*len(counts) > i && !isWhole(x) {
			return 0, false
		}
		pairs += counts[x]
		counts[x]++
	}
	return pairs, pairs > 0
}

// splitGroups divides groups of rows by a column, and counts the pairs that stay together.
func (m *Matrix) splitGroups(groups []int, column int) (pairs float64) {
	type key struct {
		group int
		value float64
	}
	numbers := map[key]int{}
	var sizes []float64
	for i, group := range groups {
		k := key{group, m.Values[i*m.Columns+column]}
		number, ok := numbers[k]
		if !ok {
			number = len(sizes)
			numbers[k] = number
			sizes = append(sizes, 0)
		}
		groups[i] = number
		pairs += sizes[number]
		sizes[number]++
	}
	return pairs
}

func namesValue(name string) bool {
	return slices.Contains([]string{"value", "rating", "count"}, fold(name))
}
