package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The answers to Options.Totals.
const (
	dropTotals = "drop"
	keepTotals = "keep"
)

// isTotalLabel reports whether a label is a usual word for a row of totals.
func isTotalLabel(label string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, fold(label))
}

// dropsTotals is called for a row or column of totals. It returns an error unless the
// user has said what to do with them.
func (t *Table) dropsTotals(place string) (bool, error) {
	switch t.options.Totals {
	case keepTotals:
		return false, nil
	case dropTotals:
		t.Notes = append(t.Notes, "without the totals in "+place)
		return true, nil
	}
	return false, fmt.Errorf("%s holds totals, which would be counted as data: "+
		"pass `totals=drop`, or `totals=keep` if it is data", place)
}

// WithoutTotals refuses or drops a last row whose cell in that column is called a total.
func (t *Table) WithoutTotals(rows []Row, column int) ([]Row, error) {
	last := len(rows) - 1
	if last < 0 || !isTotalLabel(rows[last].Cells[column]) {
		return rows, nil
	}
	drop, err := t.dropsTotals(fmt.Sprint("line ", rows[last].Line))
	if drop {
		rows = rows[:last]
	}
	return rows, err
}

// settleMargins refuses the margins among some lines, or drops them from the last to the first.
func (t *Table) settleMargins(m labelledLines, describe func(line int) string, drop func(line int)) error {
	margins := m.margins()
	for _, line := range margins {
		if drops, err := t.dropsTotals(describe(line)); !drops {
			return err
		}
	}
	for _, line := range slices.Backward(margins) {
		drop(line)
	}
	return nil
}

// settleTotals refuses or drops a matrix's rows and columns of totals.
func (t *Table) settleTotals(m *Matrix) error {
	describeRow := func(row int) string {
		if row == m.Rows-1 {
			return fmt.Sprint("line ", m.lastLine)
		}
		return describeLine("row", row, m.RowLabels)
	}
	if err := t.settleMargins(m.rowLines().labelled(m.RowLabels), describeRow, m.dropRow); err != nil {
		return err
	}
	describeColumn := func(column int) string { return describeLine("column", column, m.ColumnLabels) }
	return t.settleMargins(m.columnLines().labelled(m.ColumnLabels), describeColumn, m.dropColumn)
}

func describeLine(noun string, line int, labels []string) string {
	if labels == nil {
		return fmt.Sprint(noun, " ", line+1)
	}
	return fmt.Sprintf("%s %.40q", noun, labels[line])
}

// endsInTotals reports whether the last row of a long table is one of totals. Such a row
// leaves a label out or is called a total; if it does only one of these, it must add up.
func endsInTotals(columns []Column) bool {
	g, last := columns[0].group, columns[0].lastRowHere()
	var lacksLabel, isCalledTotal bool
	var values []Column
	for _, c := range columns {
		if c.Numbers != nil {
			values = append(values, c)
		} else if last >= 0 {
			lacksLabel = lacksLabel || c.isMissing(last)
			isCalledTotal = isCalledTotal || isTotalLabel(c.label(last))
		}
	}
	lacksLabel, isCalledTotal = g.Any(lacksLabel), g.Any(isCalledTotal)
	if lacksLabel && isCalledTotal || len(values) == 0 {
		return lacksLabel && isCalledTotal
	}
	if !isCalledTotal && (!lacksLabel || columns[0].wholeLen() < 4) {
		return false
	}
	at := func(row, i int) float64 { return values[i].Numbers[row] }
	rows := labelledLines{count: columns[0].len(), length: len(values), at: at}
	for i := range values {
		total := 0.0
		if last >= 0 {
			total = rows.at(last, i)
		}
		if agrees, telling := rows.others(last, i).overAll(g).isSum(g.Total(total)); agrees && telling {
			return true
		}
	}
	return false
}

// settleSubtotals refuses or drops the rows of a long table that are called totals and
// add up to the rest, as a level "Total" or a pivot table's subtotals do.
func (t *Table) settleSubtotals(fields []Field, columns []Column) error {
	values := columns[len(columns)-1].Numbers
	for k := 0; k < len(columns) && values != nil; k++ {
		rows, label := columns[k].subtotals(values)
		if label == "" {
			continue
		}
		drop, err := t.dropsTotals(fmt.Sprintf("the label %.40q of %s", label, t.describeColumn(fields[k].Column)))
		if err != nil {
			return err
		}
		if drop {
			dropRows(columns, rows)
			values = columns[len(columns)-1].Numbers
		}
	}
	return nil
}

// subtotals returns the rows that the column calls totals, and the first one's label, if
// they add up to the others.
func (c *Column) subtotals(values []float64) (rows []int, label string) {
	if !slices.ContainsFunc(c.Levels, callsSubtotal) || len(c.Levels) < 3 {
		return nil, ""
	}
	isCalled := mapped(c.Levels, callsSubtotal)
	var called, others summary
	for row, code := range c.Codes {
		if isCalled[code] {
			rows = append(rows, row)
			label = cmp.Or(label, c.Levels[code])
			called.add(values[row])
		} else {
			others.add(values[row])
		}
	}
	if agrees, telling := others.overAll(c.group).isSum(c.group.Total(called.sum)); !agrees || !telling {
		return nil, ""
	}
	return rows, firstText(c.group, label)
}

// callsSubtotal reports whether a label is a word such as "Total", "North Total" or "Subtotal".
func callsSubtotal(label string) bool {
	const word = "total"
	if len(label) < len(word) {
		return label == pandasMargin || strings.EqualFold(label, "sum")
	}
	return strings.EqualFold(label[:len(word)], word) || strings.EqualFold(label[len(label)-len(word):], word)
}
