package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A sighting is the first cell of some kind in a table.
type sighting struct {
	line int
	cell string
}

func (s *sighting) see(line int, cell string) {
	if s.cell == "" || line < s.line {
		*s = sighting{line, strings.Clone(cell)}
	}
}

func (s *sighting) merge(other sighting) {
	if other.seen() {
		s.see(other.line, other.cell)
	}
}

func (s *sighting) seen() bool { return s.cell != "" }

// noLine is the line of a cell that is read apart from its table.
const noLine = -1

func (s *sighting) String() string {
	if s.line == noLine {
		return fmt.Sprintf("%.40q", s.cell)
	}
	return fmt.Sprintf("%.40q on line %d", s.cell, s.line)
}

// The decimal marks.
const (
	point = iota
	comma
)

// A numberParser reads each number on its own, and keeps the evidence by which
// the table as a whole settles whether 1,234 has a decimal mark.
type numberParser struct {
	decimal string // the user's answer, if any
	// For each mark, sure is a cell in which it must be the decimal mark, and unsure one
	// in which it could also set thousands apart.
	sure, unsure [2]sighting
	// sawWhole says that a number had no mark, and sawThousand that one such was over 999.
	sawWhole, sawThousand bool
	// sawStored says that some cells needed no parsing, and sawSeconds that they were times.
	sawStored, sawSeconds, sawPercent bool
}

func (t *Table) numberParser() numberParser { return numberParser{decimal: t.options.Decimal} }

func (t *Table) numberParsers(threads int) []numberParser {
	return slices.Repeat([]numberParser{t.numberParser()}, threads)
}

func notANumber(cell string) error { return fmt.Errorf("%.40q is not a finite number", cell) }

// parse returns a cell's value, which is NaN if it is missing.
func (p *numberParser) parse(cell string, v value, line int) (float64, error) {
	if number, ok := p.try(cell, v, line); ok {
		return number, nil
	}
	return 0, cmp.Or(v.check(cell), notANumber(cell))
}

// try is parse with no reason for a failure. Only text is parsed.
func (p *numberParser) try(cell string, v value, line int) (float64, bool) {
	if v.repeated {
		return math.NaN(), v.kind.isNumber() || !IsText(cell)
	}
	if v.kind != Text {
		p.sawStored = true
		p.sawSeconds = p.sawSeconds || v.kind.isSeconds()
		return v.number, v.kind.isNumber()
	}
	if number, ok := p.number(cell, line); ok {
		return number, true
	}
	return math.NaN(), IsMissing(cell)
}

func (p *numberParser) seeWhole(number float64) {
	if !p.sawWhole { // written once, since the threads' parsers share cache lines
		p.sawWhole = true
	}
	if !p.sawThousand && math.Abs(number) >= 1000 {
		p.sawThousand = true
	}
}

// trustsPoints reports whether a point is known to be a decimal mark, so that plain
// numbers give no further evidence.
func (p *numberParser) trustsPoints() bool { return p.sure[point].seen() && p.decimal != "comma" }

// column parses a column of a block, from a row on, into every step-th number. It
// returns the row of the first cell that is no number, or the number of rows.
func (p *numberParser) column(numbers []float64, step int, b *block, column, row int) int {
	for ; ; row++ {
		if b.values == nil {
			row = p.plainCells(numbers, step, b, column, row)
		}
		if row == len(b.lines) {
			return row
		}
		var ok bool
		numbers[row*step], ok = p.try(b.cell(row, column), b.value(row, column), b.lines[row])
		if !ok {
			return row
		}
	}
}

// plainCells is the quick part of column. It stops at a cell of text that needs a closer look.
func (p *numberParser) plainCells(numbers []float64, step int, b *block, column, row int) int {
	text, cells, width, rows := b.text, b.cells[column:], b.width, len(b.lines)
	trustsPoints, largestWhole := p.trustsPoints(), -1.0
	for ; row < rows; row++ {
		cell := cells[row*width]
		number, hasPoint, ok := textio.Fitting(textio.Word(text, cell.start), cell.end-cell.start)
		if !ok && cell.end > cell.start && text[cell.start] <= '9' {
			var end int
			number, end, ok = textio.Decimal(text, cell.start)
			ok = ok && end == cell.end
			hasPoint = trustsPoints || slices.Contains(text[cell.start:cell.end], '.')
		}
		if !ok || hasPoint && !trustsPoints {
			break
		}
		if !hasPoint && math.Abs(number) > largestWhole {
			largestWhole = math.Abs(number)
		}
		numbers[row*step] = number
	}
	if largestWhole >= 0 {
		p.seeWhole(largestWhole)
	}
	return row
}

func (p *numberParser) number(cell string, line int) (float64, bool) {
	if !mayBeNumber(cell) {
		return 0, false
	}
	value, at, ok := plainNumber(cell)
	if !ok {
		return p.spelledNumber(cell, line)
	}
	if at < 0 {
		p.seeWhole(value)
		return value, true
	}
	mark := markOf(cell[at])
	mayGroup := len(cell)-at == 4 && leadsGroups(cell[:at]) && cell[at+2] <= '9' && cell[at+1] <= '9'
	switch {
	case p.decimal != "" && (p.decimal == "comma") != (mark == comma):
		return math.Round(value * 1000), mayGroup
	case mayGroup:
		p.unsure[mark].see(line, cell)
	default:
		p.sure[mark].see(line, cell)
	}
	return value, true
}

// leadsGroups reports whether a thousands separator could follow these digits.
func leadsGroups(signed string) bool {
	whole := strings.TrimLeft(signed, "+-")
	return len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
}

func markOf(b byte) int {
	if b == ',' {
		return comma
	}
	return point
}

// plainNumber reads digits with at most one decimal mark, whose place it
// returns, and perhaps an exponent.
func plainNumber(cell string) (value float64, mark int, ok bool) {
	mark = -1
	for i := range len(cell) {
		switch b := cell[i]; {
		case b == '.' || b == ',':
			mark = i
		case b-'0' > 9 && b != '-' && b != '+' && b|0x20 != 'e':
			return 0, 0, false
		}
	}
	if mark >= 0 && cell[mark] == ',' {
		var room [textio.Padding]byte
		pointed := append(room[:0], cell...)
		pointed[mark] = '.'
		value, ok = textio.Float(string(pointed))
	} else {
		value, ok = textio.Float(cell)
	}
	return value, mark, ok
}

// grouped matches numbers with thousands separators, for each decimal mark.
var grouped = [2]*regexp.Regexp{
	point: regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+)(\.\d*)?$`),
	comma: regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(,\d*)?$`),
}

// spelledNumber reads a number with a typeset minus, a per cent sign or thousands separators.
func (p *numberParser) spelledNumber(cell string, line int) (float64, bool) {
	if strings.Contains(cell, "−") {
		return p.number(strings.ReplaceAll(cell, "−", "-"), line)
	}
	if digits, ok := strings.CutSuffix(cell, "%"); ok && !strings.Contains(digits, "%") {
		percent, ok := p.number(strings.TrimSpace(digits), line)
		p.sawPercent = p.sawPercent || ok
		return hundredths(percent), ok
	}
	if strings.ContainsFunc(cell, unicode.IsLetter) {
		return 0, false // for most labels, far sooner than the patterns
	}
	for mark, pattern := range grouped {
		parts := pattern.FindStringSubmatch(cell)
		if parts == nil {
			continue
		}
		if strings.ContainsAny(cell, ".,") {
			p.sure[mark].see(line, cell)
		}
		whole := strings.Map(func(r rune) rune {
			if r == '-' || '0' <= r && r <= '9' {
				return r
			}
			return -1
		}, parts[1])
		value, _, ok := plainNumber(whole + parts[2])
		return value, ok
	}
	return 0, false
}

// hundredths divides by 100 in decimal, so that 12.3% is the number that 0.123 is.
func hundredths(percent float64) float64 {
	number, _ := textio.Float(strconv.FormatFloat(percent, 'f', -1, 64) + "e-2")
	return number
}

func (p *numberParser) merge(other *numberParser) {
	for mark := range p.sure {
		p.sure[mark].merge(other.sure[mark])
		p.unsure[mark].merge(other.unsure[mark])
	}
	p.sawWhole = p.sawWhole || other.sawWhole
	p.sawThousand = p.sawThousand || other.sawThousand
	p.sawStored = p.sawStored || other.sawStored
	p.sawSeconds = p.sawSeconds || other.sawSeconds
	p.sawPercent = p.sawPercent || other.sawPercent
}

func mergeAll(parsers []numberParser) *numberParser {
	for k := range parsers[1:] {
		parsers[0].merge(&parsers[k+1])
	}
	return &parsers[0]
}

// settleNumbers is settle, with a note of the unit in which times were read.
func (t *Table) settleNumbers(p *numberParser) error {
	if p.sawSeconds {
		t.Notes = append(t.Notes, "durations in seconds")
	}
	return p.settle(t.separator)
}

// settle returns an error unless every mark that was read as a decimal mark is one.
func (p *numberParser) settle(separator string) error {
	if p.sure[point].seen() && p.sure[comma].seen() {
		return fmt.Errorf("%v has a decimal point, but %v has a decimal comma", &p.sure[point], &p.sure[comma])
	}
	// With no sure evidence, semicolons go with decimal commas. Elsewhere a point is the
	// decimal mark, unless the numbers without one are just those below 1000, as in 1.200
	// beside 950. Where commas separate cells, they are not decimal marks.
	isOpen := !p.sure[point].seen() && !p.sure[comma].seen()
	doubted := [2]bool{
		point: p.sure[comma].seen() ||
			isOpen && (separator == ";" || separator != "," && p.sawWhole && !p.sawThousand),
		comma: p.sure[point].seen() || isOpen && separator != ";",
	}
	for mark := range doubted {
		if doubted[mark] && p.decimal == "" && p.unsure[mark].seen() {
			return fmt.Errorf(
				"%v may have a decimal mark or a thousands separator: pass `decimal=point` or `decimal=comma`",
				&p.unsure[mark])
		}
	}
	return nil
}
