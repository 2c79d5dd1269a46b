package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// IsMissing reports whether a cell is blank or a usual word for no value.
func IsMissing(cell string) bool {
	if len(cell) > 4 {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none":
		return true
	}
	return false
}

// IsText reports whether a cell is neither a number nor missing.
func IsText(cell string) bool { return !IsMissing(cell) && !isNumber(cell) }

func isNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}

// Number reads one finite number. A lone point or comma is the decimal mark.
func Number(cell string) (float64, bool) {
	if cell != "" && cell[0]-'-' <= '9'-'-' && !strings.Contains(cell, ",") {
		if value, ok := textio.Float(cell); ok {
			return value, true
		}
	}
	var p numberParser
	return p.number(cell, 0)
}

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

func (s *sighting) String() string { return fmt.Sprintf("%.40q on line %d", s.cell, s.line) }

// The decimal marks.
const (
	point = iota
	comma
)

// A numberParser reads each number on its own, and keeps the evidence by which
// the table as a whole settles whether 1,234 has a decimal mark.
type numberParser struct {
	decimal      string // the user's answer, if any
	sure, unsure [2]sighting
}

// parse returns a cell's value, which is NaN if it is missing.
func (p *numberParser) parse(cell string, line int) (float64, error) {
	if value, ok := p.number(cell, line); ok {
		return value, nil
	}
	if IsMissing(cell) {
		return math.NaN(), nil
	}
	return 0, fmt.Errorf("%.40q is not a finite number", cell)
}

// trustsPoints reports whether a point is known to be a decimal mark, so that plain
// numbers give no further evidence.
func (p *numberParser) trustsPoints() bool { return p.decimal != "comma" && p.sure[point].seen() }

// column parses a column of a block, up to any row that has an error.
func (p *numberParser) column(values []float64, b *block, column int) (row int, err error) {
	quick := p.trustsPoints() && (b.stored == nil || !b.stored[column])
	for row := range values {
		if cell := b.cells[row*b.width+column]; quick && cell.end > cell.start {
			var n int
			values[row], n = textio.Short(textio.Word(b.text, cell.start))
			if n == cell.end-cell.start {
				continue
			}
		}
		values[row], err = p.at(b, row, column)
		if err != nil {
			return row, err
		}
	}
	return 0, nil
}

// at is parse for a cell of a block.
func (p *numberParser) at(b *block, row, column int) (float64, error) {
	if b.stored != nil && b.stored[column] {
		value := b.numbers[row*b.width+column]
		if math.IsInf(value, 0) {
			return p.parse(fmt.Sprint(value), b.lines[row])
		}
		return value, nil
	}
	if cell := b.cells[row*b.width+column]; cell.end > cell.start && b.text[cell.start] <= '9' {
		value, end, ok := textio.Decimal(b.text, cell.start)
		if ok && end == cell.end && (p.trustsPoints() || bytes.IndexByte(b.text[cell.start:end], '.') < 0) {
			return value, nil
		}
	}
	return p.parse(b.cell(row, column), b.lines[row])
}

func (p *numberParser) number(cell string, line int) (float64, bool) {
	if cell == "" || cell[0] > '9' && !strings.HasPrefix(cell, "−") {
		return 0, false
	}
	value, at, ok := plainNumber(cell)
	if !ok {
		return p.spelledNumber(cell, line)
	}
	if at < 0 {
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

// spelledNumber reads a number with a typeset minus or thousands separators.
func (p *numberParser) spelledNumber(cell string, line int) (float64, bool) {
	if strings.Contains(cell, "−") {
		return p.number(strings.ReplaceAll(cell, "−", "-"), line)
	}
	if cell[0] < '+' || cell[0] == '/' || strings.ContainsFunc(cell, unicode.IsLetter) {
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

func (p *numberParser) merge(other *numberParser) {
	for mark := range p.sure {
		p.sure[mark].merge(other.sure[mark])
		p.unsure[mark].merge(other.unsure[mark])
	}
}

// settle returns an error unless every mark that was read as a decimal mark is
// one. With no other evidence, semicolons go with decimal commas.
func (p *numberParser) settle(separator byte) error {
	if p.sure[point].seen() && p.sure[comma].seen() {
		return fmt.Errorf("%v has a decimal point, but %v has a decimal comma", &p.sure[point], &p.sure[comma])
	}
	other := comma
	if p.sure[comma].seen() || separator == ';' && !p.sure[point].seen() {
		other = point
	}
	if p.decimal == "" && p.unsure[other].seen() {
		return fmt.Errorf(
			"%v may have a decimal mark or a thousands separator: pass `decimal=point` or `decimal=comma`",
			&p.unsure[other],
		)
	}
	return nil
}
