package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// labelledLines are the rows, or the columns, of a table of numbers.
type labelledLines struct {
	count, length int
	at            func(line, i int) float64
	// label is nil if the lines have none.
	label func(line int) string
}

func (l lines) labelled(labels []string) labelledLines {
	m := labelledLines{count: l.count, length: l.length, at: l.at}
	if labels != nil {
		m.label = func(line int) string { return labels[line] }
	}
	return m
}

// upTo returns the lines as far as one, which is then the last.
func (m labelledLines) upTo(line int) labelledLines {
	m.count = line + 1
	return m
}

// pandasMargin is what pandas calls a margin, which may be a sum or a weighted mean.
const pandasMargin = "All"

// margins returns, in order, the lines that are made from the others, in whatever language
// they are labelled: a sum or a mean, and any statistics that follow it.
func (m labelledLines) margins() []int {
	if m.count < 2 || m.length == 0 || m.label == nil && m.length < 3 {
		return nil
	}
	const mostAfter = 3
	last := m.count - 1
	for line := max(2, last-mostAfter); line < last && m.label != nil; line++ {
		if m.isSummary(line) {
			return m.withStatistics(line)
		}
	}
	if m.isSummary(last) || m.isCalledMargin(last) {
		return []int{last}
	}
	for _, line := range m.candidates() {
		if m.isEvident(line, summary.isSum) {
			return []int{line}
		}
	}
	return nil
}

// isSummary reports whether a line is the sum or the mean of those before it.
func (m labelledLines) isSummary(line int) bool {
	before := m.upTo(line)
	if line < m.count-1 && !namesStatistic(m.label(line)) && (line < 3 || m.length < 4 || !m.hasOwnName(line)) {
		return false // among other lines, a few cells may well add up by chance
	}
	mayBeMean := line > 2 && m.length > 2 && m.hasOwnName(line)
	return before.isEvident(line, summary.isSum) || mayBeMean && before.isEvident(line, summary.isMean)
}

// withStatistics returns a margin and the lines after it that are named as statistics.
func (m labelledLines) withStatistics(margin int) []int {
	found := []int{margin}
	for line := margin + 1; line < m.count; line++ {
		if namesStatistic(m.label(line)) {
			found = append(found, line)
		}
	}
	return found
}

func namesStatistic(label string) bool {
	return isTotalLabel(label) || strings.Contains(label, "%") || slices.Contains([]string{
		"mean", "average", "avg", "median", "sd", "std", "stdev", "se", "sem", "min", "max", "percent", "share",
	}, fold(label))
}

// isCalledMargin reports whether a line is named as a margin, and is somewhere about the
// sum of the others, or else everywhere among them, as an overall rate is.
func (m labelledLines) isCalledMargin(line int) bool {
	if m.label == nil || !isTotalLabel(m.label(line)) && m.label(line) != pandasMargin {
		return false
	}
	isAmong := m.count > 2
	for i := range m.length {
		x, others := m.at(line, i), m.others(line, i)
		if math.Abs(others.sum-x) < 0.01*math.Abs(others.sum) {
			return true
		}
		isAmong = isAmong && !(x < others.low || x > others.high)
	}
	return isAmong
}

// hasOwnName reports whether a line's label is text that does not merely go on from its
// neighbour's, as s4 does from s3, and d from c.
func (m labelledLines) hasOwnName(line int) bool {
	if m.label == nil || !IsText(m.label(line)) {
		return false
	}
	neighbour := line - 1
	if line == 0 {
		neighbour = 1
	}
	own, other := m.label(line), m.label(neighbour)
	if len(own) == 1 && len(other) == 1 {
		return int(own[0])-int(other[0]) != line-neighbour
	}
	return strings.TrimFunc(own, unicode.IsDigit) != strings.TrimFunc(other, unicode.IsDigit)
}

// candidates returns the lines that may be a sum, going by the first place that is not
// all zero. There a sum is half of the total, and it comes first or is the largest.
func (m labelledLines) candidates() []int {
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
			isNotHalf := func(line int) bool { return math.Abs(2*m.at(line, i)-total) > mostRounding*most }
			return slices.DeleteFunc([]int{0, largest}, isNotHalf)
		}
	}
	return nil
}

// isEvident reports whether a line agrees with the others throughout, and in too many
// places for chance. Lines that are multiples of each other agree everywhere if anywhere.
func (m labelledLines) isEvident(line int, test func(summary, float64) (agrees, telling bool)) bool {
	isNamed := m.hasOwnName(line)
	if m.count < 3 || !isNamed && (m.count < 5 || m.length < 3) {
		return false
	}
	places, areMultiples := 0, true
	var firstRatio float64
	for i := range m.length {
		x := m.at(line, i)
		if math.IsNaN(x) {
			continue
		}
		others := m.others(line, i)
		others.mayBeRounded = isNamed && m.count > 3 && m.length > 3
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
		areMultiples = areMultiples && math.Abs(ratio-firstRatio) <= closeEnough*math.Abs(firstRatio)
		places++
	}
	if isNamed && isTotalLabel(m.label(line)) {
		return places > 0
	}
	return !areMultiples && (places >= 3 || isNamed && m.count > 3)
}

// others describes the cells at one place of all lines but one.
func (m labelledLines) others(line, i int) (s summary) {
	for k := range m.count {
		if k != line {
			s.add(m.at(k, i))
		}
	}
	return s
}

// A summary describes some cells, leaving out those that are missing.
type summary struct {
	sum, low, high float64
	known, nonzero int
	// decimals is the most that a cell has, up to mostDecimals.
	decimals int
	// mayBeRounded says that the cells may have been rounded since they were added up.
	mayBeRounded bool
}

const mostDecimals = 3

// Fractions agree within closeEnough of their size, and rounding explains at most mostRounding.
const (
	closeEnough  = 0.002
	mostRounding = 0.1
)

func (s *summary) add(x float64) {
	if math.IsNaN(x) {
		return
	}
	if x < s.low || s.known == 0 {
		s.low = x
	}
	if x > s.high || s.known == 0 {
		s.high = x
	}
	if x != 0 {
		s.nonzero++
	}
	s.sum += x
	s.known++
	for s.decimals < mostDecimals && !isWhole(x) && !hasDecimals(x, s.decimals) {
		s.decimals++
	}
}

func hasDecimals(x float64, decimals int) bool {
	scaled := x * math.Pow10(decimals)
	return math.Abs(scaled-math.Round(scaled)) < 1e-6
}

// isSum reports whether x is the sum, and whether that says anything.
func (s summary) isSum(x float64) (agrees, telling bool) {
	tolerance := 0.0
	if s.decimals > 0 || !isWhole(s.sum) {
		tolerance = closeEnough * math.Abs(x)
	}
	if s.mayBeRounded { // n roundings have a deviation of 0.29·√n units
		rounding := math.Sqrt(float64(s.known+1)) * math.Pow10(-s.decimals)
		tolerance = max(tolerance, min(rounding, mostRounding*math.Abs(x)))
	}
	return math.Abs(x-s.sum) <= tolerance, s.nonzero > 1
}

// isMean is isSum for the mean.
func (s summary) isMean(x float64) (agrees, telling bool) {
	if s.known == 0 {
		return true, false
	}
	mean := s.sum / float64(s.known)
	tolerance := closeEnough * (s.high - s.low)
	if s.low >= 0 { // skewed counts have a range so wide that any rare line would agree
		tolerance = min(tolerance, mostRounding*mean)
	}
	return math.Abs(x-mean) <= tolerance, s.high > s.low
}
