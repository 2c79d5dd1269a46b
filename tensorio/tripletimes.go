package tensorio

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// timeRole is the place of the time among a dated triple's columns.
const timeRole = 3

// timeNames lists the usual names of the column of times.
var timeNames = []string{
	"time", "date", "timestamp", "datetime", "year", "month", "week", "day", "when", "period", "step",
	"time id", "event date", "ts", "tau",
}

// timeColumn returns the first column outside those places that seems to hold the
// triples' times, or -1.
func timeColumn(t *table.Table, places []int) (int, error) {
	if t.Width == len(places) {
		return -1, nil
	}
	if err := t.GuessHeader(); err != nil {
		return -1, err
	}
	rows, err := t.FirstRows()
	for column := range t.Width {
		var cells []string
		for _, row := range rows {
			if column < len(row.Cells) && !table.IsMissing(row.Cells[column]) {
				cells = append(cells, row.Cells[column])
			}
		}
		if !slices.Contains(places, column) && holdsTimes(t.Name(column), cells) {
			return column, err
		}
	}
	return -1, err
}

// holdsTimes reports whether a column has a time's name or begins with a date. Without a
// name, whole numbers count too, unless they could be marks of true and false.
func holdsTimes(name string, cells []string) bool {
	if slices.ContainsFunc(timeNames, func(usual string) bool { return table.SameName(name, usual) }) {
		return true
	}
	if len(cells) == 0 {
		return false
	}
	if table.IsDate(cells[0]) {
		return true
	}
	isCount := false
	for _, cell := range cells {
		number, ok := table.Number(cell)
		if !ok || number != math.Trunc(number) {
			return false
		}
		isCount = isCount || math.Abs(number) > 1
	}
	return name == "" && isCount
}

// orderTimes gives each time one label, and puts the labels in the order of time. Those
// of a bin are so already.
func (m *tableMode) orderTimes(dateOrder string) error {
	if m.bin.Name != "" {
		return nil
	}
	moments, err := table.ReadMoments(m.axis.Labels, dateOrder)
	if err != nil {
		return fmt.Errorf("the times in %s: %w", m.source, err)
	}
	labels := slices.Repeat([]string{noLabel}, len(moments.Places))
	for i, place := range moments.Places {
		if !math.IsNaN(place) {
			labels[i] = moments.Label(place)
		}
	}
	united, places := table.Unite(labels) // dates that are written year first sort as text
	table.Recode(m.index, places[0])
	m.axis.Labels = united
	return nil
}
