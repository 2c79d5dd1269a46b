package table

import (
	"fmt"
	"math"
	"slices"
)

// edges decides whether the first row is a header and the first column labels.
func (g *grid) edges(header, labels Answer) (hasHeader, hasLabels bool, err error) {
	corner, top := g.top[0], g.top[1:]
	if len(top) == 0 {
		return header == Yes || header == "" && IsText(corner), labels == Yes, nil
	}
	hasHeader = header == Yes || header == "" && mostlyText(top)
	hasLabels = labels == Yes || labels == "" && mostlyText(g.side)
	// A corner that is no number, where the other edge cannot explain it, heads
	// two edges of numbers, such as wavelengths.
	if !isNumber(corner) && header != No && labels != No && len(g.side) > 0 {
		across, down := hasHeader || Scale(top) != nil, hasLabels || Scale(g.side) != nil
		switch {
		case corner == "" && (hasHeader && distinct(g.side) || hasLabels && distinct(top)),
			!hasHeader && !hasLabels && across && down && (IsText(corner) || corner == "" && min(len(top), len(g.side)) > 2),
			corner == "" && !hasHeader && counts(Scale(top), 0) && counts(Scale(g.side), 0):
			return true, true, nil
		case IsText(corner) && !hasHeader && !hasLabels:
			return false, false, fmt.Errorf(
				"%.40q stands before a row and a column of numbers: pass `header=yes|no` and `row-labels=yes|no`",
				corner,
			)
		}
	}
	if !hasHeader && header == "" && g.looksLikeKeys(top, corner, false) {
		return false, false, fmt.Errorf(
			"the first row (%s) may be ids or years rather than data: pass `header=yes` or `header=no`",
			List(top[:min(3, len(top))]),
		)
	}
	if !hasLabels && labels == "" && g.looksLikeKeys(g.side, corner, hasHeader) {
		return false, false, fmt.Errorf(
			"the first column (%s) may be ids or years rather than data: pass `row-labels=yes` or `row-labels=no`",
			List(g.side[:min(3, len(g.side))]),
		)
	}
	return hasHeader, hasLabels, nil
}

// mostlyText reports whether text makes up half the cells that are not missing.
func mostlyText(cells []string) bool {
	text, numbers := 0, 0
	for _, cell := range cells {
		if 2*max(text, numbers) > len(cells) {
			break
		}
		if isNumber(cell) {
			numbers++
		} else if !IsMissing(cell) {
			text++
		}
	}
	return text > 0 && text >= numbers
}

func distinct(cells []string) bool {
	return !slices.Contains(cells, "") && AllDistinct(cells)
}

// counts reports whether numbers go up in ones from first.
func counts(numbers []float64, first float64) bool {
	for i, number := range numbers {
		if number != first+float64(i) {
			return false
		}
	}
	return len(numbers) > 0
}

// looksLikeKeys reports whether an edge holds distinct whole numbers that are
// far from the other cells, or are years, or number the rows. If named, the
// corner is the edge's name.
func (g *grid) looksLikeKeys(edge []string, corner string, named bool) bool {
	if isNumber(corner) && !named && len(edge) < 3 {
		edge = append([]string{corner}, edge...)
	}
	keys := make([]float64, len(edge))
	for i, cell := range edge {
		var ok bool
		keys[i], ok = Number(cell)
		if !ok || keys[i] != math.Trunc(keys[i]) {
			return false
		}
	}
	if len(keys) < 2 || len(keys) < 3 && isNumber(corner) || !distinct(edge) {
		return false
	}
	low, high := math.Inf(1), math.Inf(-1)
	for i := range g.side {
		for _, value := range g.inner(i) {
			if !math.IsNaN(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	least, most := slices.Min(keys), slices.Max(keys)
	far := low <= high && max(least-high, low-most) > max(2*(high-low), 10)
	years := least >= 1800 && most <= 2200 && Scale(edge) != nil &&
		(most-least < float64(2*len(keys)) || least > high || most < low)
	numbered := counts(keys, keys[0]) && (len(keys) >= 10 || named && len(keys) >= 5)
	return far || years || numbered || named && NamesKey(corner)
}

// looksLong reports whether the leading columns seem to say which cell each
// row is about: their values repeat, but their combinations do so far less
// than by chance.
func (m *Matrix) looksLong() bool {
	if m.RowLabels != nil {
		return 4*countDistinct(m.RowLabels) <= 3*m.Rows
	}
	const widest = 8
	if m.Columns > widest && m.ColumnLabels == nil {
		return false
	}
	pairs := float64(m.Rows) * float64(m.Rows-1) / 2
	byChance := pairs
	groups := make([]int, m.Rows) // rows that agree so far are in one group
	for j := range min(m.Columns, widest) {
		type key struct {
			group int
			value float64
		}
		alike, sizes := map[float64]float64{}, map[key]float64{}
		numbers := map[key]int{}
		same, agreeing := 0.0, 0.0
		for i := range groups {
			k := key{groups[i], m.Values[i*m.Columns+j]}
			if math.IsNaN(k.value) || j == 0 && i >= 1000 && 2*len(alike) > i && k.value != math.Trunc(k.value) {
				return false
			}
			if sizes[k] == 0 {
				numbers[k] = len(numbers)
			}
			same, agreeing, groups[i] = same+alike[k.value], agreeing+sizes[k], numbers[k]
			alike[k.value]++
			sizes[k]++
		}
		if same == 0 {
			return false
		}
		if m.ColumnLabels != nil && (NamesKey(m.ColumnLabels[j]) || namesValue(m.ColumnLabels[m.Columns-1])) {
			return true
		}
		// Σp² is the chance that two rows agree in this column.
		byChance *= (2*same + float64(m.Rows)) / float64(m.Rows) / float64(m.Rows)
		if j > 0 && m.Rows >= 2*m.Columns && byChance >= 3 && agreeing < byChance/20 {
			return true
		}
	}
	return false
}

func namesValue(name string) bool {
	return slices.Contains([]string{"value", "rating", "count"}, fold(name))
}
