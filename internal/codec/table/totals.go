package table

import (
	"fmt"
	"math"
	"slices"
)

// The answers to Options.Totals.
const (
	dropTotals = "drop"
	keepTotals = "keep"
)

// IsTotal reports whether a label is a usual word for a row of totals.
func IsTotal(label string) bool {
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
	if last < 0 || !IsTotal(rows[last].Cells[column]) {
		return rows, nil
	}
	drop, err := t.dropsTotals(fmt.Sprint("line ", rows[last].Line))
	if drop {
		rows = rows[:last]
	}
	return rows, err
}

// A margins looks for a row or column that is made from the others, in whatever language
// it is labelled. Below, a line is a row or a column as the case may be.
type margins struct {
	count, length int
	at            func(line, i int) float64
	// label is nil if the lines have none.
	label func(line int) string
}

// find returns the line that is the sum of the rest, or the last if it is their mean, or -1.
func (m margins) find() int {
	if m.count < 2 || m.length == 0 {
		return -1
	}
	last := m.count - 1
	if m.label != nil && IsTotal(m.label(last)) && m.sumsAnywhere(last) {
		return last
	}
	if m.count < 3 || m.label == nil && (m.count < 5 || m.length < 3) {
		return -1
	}
	for _, line := range m.candidates() {
		if m.isEvident(line, summary.isSum) {
			return line
		}
	}
	if m.count > 3 && m.length > 2 && m.label != nil && IsText(m.label(last)) && m.isEvident(last, summary.isMean) {
		return last
	}
	return -1
}

// candidates returns the lines that may be a sum, going by the first place that is not
// all zero. There a sum is half of the total, and it comes first, last, or is the largest.
func (m margins) candidates() []int {
	for i := range m.length {
		var total, most float64
		largest := 0
		for line := range m.count {
			x := m.at(line, i)
			if math.Abs(x) > most {
				largest, most = line, math.Abs(x)
			}
			if !math.IsNaN(x) {
				total += x
			}
		}
		if most > 0 {
			isNotHalf := func(line int) bool { return math.Abs(2*m.at(line, i)-total) > 0.01*most }
			return slices.DeleteFunc([]int{m.count - 1, 0, largest}, isNotHalf)
		}
	}
	return nil
}

// A summary describes the known cells at one place of all lines but one.
type summary struct {
	sum, low, high float64
	known, nonzero int
	fractions      bool
}

func (m margins) others(line, i int) summary {
	s := summary{low: math.Inf(1), high: math.Inf(-1)}
	for k := range m.count {
		x := m.at(k, i)
		if k == line || math.IsNaN(x) {
			continue
		}
		s.sum += x
		s.known++
		if x < s.low {
			s.low = x
		}
		if x > s.high {
			s.high = x
		}
		if x != 0 {
			s.nonzero++
		}
		s.fractions = s.fractions || !isWhole(x)
	}
	return s
}

// isSum reports whether x is the sum, and whether that says anything. Fractions may have
// been rounded since they were added up.
func (s summary) isSum(x float64) (agrees, telling bool) {
	tolerance := 0.0
	if s.fractions {
		tolerance = 0.002 * math.Abs(x)
	}
	return math.Abs(x-s.sum) <= tolerance, s.nonzero > 1
}

// isMean is isSum for the mean.
func (s summary) isMean(x float64) (agrees, telling bool) {
	if s.known == 0 {
		return true, false
	}
	return math.Abs(x-s.sum/float64(s.known)) <= 0.002*(s.high-s.low), s.high > s.low
}

func (m margins) sumsAnywhere(line int) bool {
	for i := range m.length {
		if sum := m.others(line, i).sum; math.Abs(sum-m.at(line, i)) < 0.01*math.Abs(sum) {
			return true
		}
	}
	return false
}

// isEvident reports whether a line agrees with the others throughout, and in too many
// places for chance. Lines that are multiples of each other agree everywhere if anywhere.
func (m margins) isEvident(line int, test func(summary, float64) (agrees, telling bool)) bool {
	places, areMultiples := 0, true
	var firstRatio float64
	for i := range m.length {
		x := m.at(line, i)
		if math.IsNaN(x) {
			continue
		}
		others := m.others(line, i)
		agrees, telling := test(others, x)
		if !agrees {
			return false
		}
		if !telling {
			continue
		}
		ratio := m.at((line+1)%m.count, i) / x
		if places == 0 {
			firstRatio = ratio
		}
		areMultiples = areMultiples && math.Abs(ratio-firstRatio) <= 0.002*math.Abs(firstRatio)
		places++
	}
	switch {
	case m.label == nil:
		return !areMultiples && places >= 3
	case IsTotal(m.label(line)):
		return places > 0
	}
	return !areMultiples && (places >= 3 || m.count > 3)
}

func (l lines) margins(labels []string) margins {
	m := margins{count: l.count, length: l.length, at: l.at}
	if labels != nil {
		m.label = func(line int) string { return labels[line] }
	}
	return m
}

// settleTotals refuses or drops a matrix's row and column of totals.
func (t *Table) settleTotals(m *Matrix) error {
	if row := m.rowLines().margins(m.RowLabels).find(); row >= 0 {
		place := describeLine("row", row, m.RowLabels)
		if row == m.Rows-1 {
			place = fmt.Sprint("line ", m.lastLine)
		}
		drop, err := t.dropsTotals(place)
		if err != nil {
			return err
		}
		if drop {
			m.dropRow(row)
		}
	}
	column := m.columnLines().margins(m.ColumnLabels).find()
	if column < 0 {
		return nil
	}
	drop, err := t.dropsTotals(describeLine("column", column, m.ColumnLabels))
	if drop {
		m.dropColumn(column)
	}
	return err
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
	last := columns[0].len() - 1
	var lacksLabel, isCalledTotal bool
	var values []Column
	for _, c := range columns {
		if c.Numbers != nil {
			values = append(values, c)
			continue
		}
		lacksLabel = lacksLabel || c.isMissing(last)
		isCalledTotal = isCalledTotal || c.Codes != nil && IsTotal(c.Levels[c.Codes[last]])
	}
	if lacksLabel && isCalledTotal || len(values) == 0 {
		return lacksLabel && isCalledTotal
	}
	if !isCalledTotal && (!lacksLabel || last < 3) {
		return false
	}
	at := func(row, i int) float64 { return values[i].Numbers[row] }
	rows := margins{count: last + 1, length: len(values), at: at}
	for i := range values {
		if agrees, telling := rows.others(last, i).isSum(rows.at(last, i)); agrees && telling {
			return true
		}
	}
	return false
}
