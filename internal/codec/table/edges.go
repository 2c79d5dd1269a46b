package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// lines views a matrix as its rows, or as its columns.
type lines struct {
	values []float64
	// There are count lines of that length. Along a line the values are step apart,
	// and the lines begin gap apart.
	count, length, step, gap int
}

func (l lines) at(line, i int) float64 { return l.values[line*l.gap+i*l.step] }

func (l lines) line(line int) []float64 {
	numbers := make([]float64, l.length)
	for i := range numbers {
		numbers[i] = l.at(line, i)
	}
	return numbers
}

// An edge is the first row or the first column of a matrix, which holds either labels
// or data. It leaves out a corner that may be the other edge's name.
type edge struct {
	// lines has the edge first, with NaN where it holds no number, and then the rows
	// or columns of data that lie beside it.
	lines
	// words and numbers count the edge's cells that are not missing.
	words, numbers int
	// unlike says that its numbers are written as the data's are not: as codes with
	// leading zeros, as text among stored numbers, or as percentages.
	unlike bool
	// name is the corner. If the edge is named, that is its header; and if it starts in
	// the corner, that is the number start, which is data if the edge is.
	name           string
	named          bool
	startsInCorner bool
	start          float64
}

// isText reports whether words make up half of the cells that are not missing.
func (e *edge) isText() bool { return e.words > 0 && e.words >= e.numbers }

// mayBeLabels reports whether an edge of numbers stands apart from the data, as ids,
// years and wavelengths do. Only the user can then say which it is.
func (e *edge) mayBeLabels() bool {
	if e.unlike || e.named && e.name == "" && e.numbers > 0 {
		return true
	}
	if !e.named && IsText(e.name) && e.holdsDecimalCodes() {
		return true
	}
	if !e.isOrdered(0) && !e.holdsKeys() {
		return false
	}
	keys := e.line(0)
	if e.startsInCorner && (len(keys) < 3 || isScale([]float64{e.start, keys[0], keys[1]})) {
		keys = slices.Insert(keys, 0, e.start)
	}
	cells := len(keys)
	keys = slices.DeleteFunc(keys, math.IsNaN) // a few labels may have been left blank
	if len(keys) < 2 || 4*len(keys) < 3*cells {
		return false
	}
	if len(keys) == 2 && e.startsInCorner {
		return countsFrom(keys, 0) && e.lacksZeroAndOne() // as pandas numbers two columns
	}
	return isScale(keys) && e.scaleStandsApart(keys) || areKeys(keys) && e.keysStandApart(keys)
}

// holdsDecimalCodes reports whether the edge has one whole part and distinct fractions, as the
// ids STUDY.SAMPLE do, while the nearest data are whole.
func (e *edge) holdsDecimalCodes() bool {
	if e.length < 3 || isWhole(e.at(0, 0)) || e.count < 3 {
		return false
	}
	codes := e.line(0)
	isOther := func(code float64) bool { return math.Trunc(code) != math.Trunc(codes[0]) }
	known, whole := e.countBeside()
	return known > 0 && whole == known && !slices.ContainsFunc(codes, isOther) && areUnique(codes)
}

// lacksZeroAndOne reports whether there is enough data beside the edge, and a 0 or 1 would be
// out of place in it.
func (e *edge) lacksZeroAndOne() bool {
	low, _ := e.rangeBeside()
	return e.besideFractions() || e.count > nearLines && low > 1
}

// scaleStandsApart reports whether numbers that rise or fall throughout are unlike the
// data. Random data does so by chance with probability 2/n!, so short edges need more.
func (e *edge) scaleStandsApart(keys []float64) bool {
	n, hasName := len(keys), IsText(e.name)
	switch {
	case n < 3:
		return false
	case (n >= 4 || hasName) && isEven(keys) && !e.mostBeside(e.isEvenLine):
		return true
	case (n >= 6 || n >= 4 && hasName) && !e.mostBeside(e.isOrdered):
		return true
	}
	return n >= 4 && e.isFar(keys) && !e.mostBeside(e.isOrdered) || n >= 10 && e.isFar(keys)
}

// keysStandApart reports whether distinct whole numbers are named as ids, number the
// lines, are years, are far from the data, or stand beside fractions.
func (e *edge) keysStandApart(keys []float64) bool {
	n, least, most := len(keys), slices.Min(keys), slices.Max(keys)
	switch {
	case e.named && NamesKey(e.name):
		return true
	case countsFrom(keys, keys[0]) && (n >= 10 || e.named && n >= 5):
		return true
	case n == 3 && e.startsInCorner && countsFrom(keys, 0) && !e.mostBeside(e.countsUp):
		return true // as pandas numbers three columns
	case (!e.named || n >= 3 && isScale(keys)) && e.besideFractions():
		return true
	case isYear(least) && isYear(most) && isScale(keys):
		low, high := e.rangeBeside()
		if most-least < float64(2*n) || least > high || most < low {
			return true
		}
	}
	return e.isFar(keys)
}

// nearLines is how many lines of data show what the data is like.
const nearLines = 8

// mostBeside reports whether at least half of the nearest lines of data are so.
func (e *edge) mostBeside(isSo func(line int) bool) bool {
	near, so := min(nearLines, e.count-1), 0
	for line := range near {
		if isSo(1 + line) {
			so++
		}
	}
	return 2*so >= near
}

// besideFractions reports whether nine in ten of the nearest data are not whole.
func (e *edge) besideFractions() bool {
	known, whole := e.countBeside()
	return known >= 4 && 10*whole <= known
}

// countBeside counts the nearest data that are known, and those that are whole.
func (e *edge) countBeside() (known, whole int) {
	for line := 1; line < min(1+nearLines, e.count); line++ {
		for i := range e.length {
			if x := e.at(line, i); !math.IsNaN(x) {
				known++
			}
			if isWhole(e.at(line, i)) {
				whole++
			}
		}
	}
	return known, whole
}

func (e *edge) rangeBeside() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for line := 1; line < e.count; line++ {
		for i := range e.length {
			if x := e.at(line, i); !math.IsNaN(x) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return low, high
}

// isFar reports whether the gap between some numbers and the data is over twice the
// data's range.
func (e *edge) isFar(keys []float64) bool {
	low, high := e.rangeBeside()
	return low <= high && max(slices.Min(keys)-high, low-slices.Max(keys)) > max(2*(high-low), 10)
}

// isOrdered reports whether a line never both rises and falls.
func (l lines) isOrdered(line int) bool {
	rises, falls := false, false
	for i := 1; i < l.length && (!rises || !falls); i++ {
		rises = rises || l.at(line, i) > l.at(line, i-1)
		falls = falls || l.at(line, i) < l.at(line, i-1)
	}
	return !rises || !falls
}

func (l lines) isEvenLine(line int) bool { return isEven(l.line(line)) }

func (l lines) countsUp(line int) bool { return countsFrom(l.line(line), l.at(line, 0)) }

// holdsKeys is areKeys for the start of the edge, which spares most data a copy.
func (e *edge) holdsKeys() bool {
	start := e.lines
	start.length = min(start.length, 1<<12)
	return areKeys(start.line(0))
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// areKeys reports whether numbers are whole and distinct.
func areKeys(numbers []float64) bool {
	if slices.ContainsFunc(numbers, func(x float64) bool { return !isWhole(x) }) {
		return false
	}
	return isScale(numbers) || areUnique(numbers)
}

func areUnique(numbers []float64) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(numbers)))) == len(numbers)
}

func isYear(x float64) bool { return isWhole(x) && x >= 1800 && x <= 2200 }

// isScale reports whether numbers rise or fall at every step.
func isScale(numbers []float64) bool {
	for i := 1; i < len(numbers); i++ {
		if !((numbers[i]-numbers[i-1])*(numbers[1]-numbers[0]) > 0) {
			return false
		}
	}
	return !slices.ContainsFunc(numbers, math.IsNaN)
}

// isEven reports whether the steps between known numbers are equal, but for rounding.
func isEven(numbers []float64) bool {
	first := math.NaN()
	for i := 1; i < len(numbers); i++ {
		step := numbers[i] - numbers[i-1]
		if math.IsNaN(first) {
			first = step
		} else if math.Abs(step-first) > 0.01*math.Abs(first) {
			return false
		}
	}
	return true
}

// countsFrom reports whether numbers go up in ones from first.
func countsFrom(numbers []float64, first float64) bool {
	for i, number := range numbers {
		if number != first+float64(i) {
			return false
		}
	}
	return len(numbers) > 0
}

// refuseIDs looks among the columns from first on for one that holds labels.
func (m labelledLines) refuseIDs(first int) error {
	for column := first; column < m.count && m.count > 1 && m.label != nil; column++ {
		if m.holdsIDs(column) || m.holdsYears(column) {
			name := m.label(column)
			return fmt.Errorf("column %.40q seems to hold labels rather than data: "+
				"pass `ignore=%s`, or rename it if it is data", name, strings.ReplaceAll(name, " ", "_"))
		}
	}
	return nil
}

// holdsIDs reports whether a line is named as ids, and would be taken for labels if it were the edge.
func (m labelledLines) holdsIDs(line int) bool {
	if !NamesKey(m.label(line)) || m.length < 4 {
		return false
	}
	e := m.asEdge(line)
	return e.holdsKeys() && e.mayBeLabels()
}

// holdsYears reports whether a line is called the year and holds years, which may repeat.
func (m labelledLines) holdsYears(line int) bool {
	if !slices.Contains([]string{"year", "yr"}, fold(m.label(line))) {
		return false
	}
	known := slices.DeleteFunc(m.asEdge(line).line(0), math.IsNaN)
	return len(known) > 0 && !slices.ContainsFunc(known, func(x float64) bool { return !isYear(x) })
}

// asEdge copies a line, with the first few of the others beside it.
func (m labelledLines) asEdge(line int) *edge {
	order := []int{line}
	for other := range min(m.count, nearLines) {
		if other != line {
			order = append(order, other)
		}
	}
	e := &edge{lines: lines{count: len(order), length: m.length, step: 1, gap: m.length}}
	for _, k := range order {
		for i := range m.length {
			e.values = append(e.values, m.at(k, i))
		}
	}
	return e
}

func errTopInDoubt(cells []string) error {
	return fmt.Errorf("the first row (%s) may be labels rather than data: pass `header=yes` or `header=no`",
		List(cells[:min(3, len(cells))]))
}

func errSideInDoubt(cells []string) error {
	return fmt.Errorf(
		"the first column (%s) may be labels rather than data: pass `row-labels=yes` or `row-labels=no`",
		List(cells[:min(3, len(cells))]))
}
