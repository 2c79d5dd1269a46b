package table

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A dateSpeller knows dates, which Excel stores as numbers, by their format.
type dateSpeller struct {
	book     *excelize.File
	sheet    string
	from1904 bool
	isDate   map[int]bool // holds the styles of dates
}

func dateStyles(book *excelize.File) map[int]bool {
	isDate := map[int]bool{}
	for id := 0; ; id++ {
		style, err := book.GetStyle(id)
		if err != nil {
			return isDate
		}
		if showsDate(style) {
			isDate[id] = true
		}
	}
}

// literals matches the parts of a number format that are shown as they stand.
var literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (d dateSpeller) spell(cell string, row, column int) (string, error) {
	if len(d.isDate) == 0 {
		return cell, nil
	}
	days, _, ok := plainNumber(cell)
	if !ok || days < 0 {
		return cell, nil
	}
	name, err := excelize.CoordinatesToCellName(column+1, row+1)
	if err != nil {
		return "", err
	}
	id, err := d.book.GetCellStyle(d.sheet, name)
	if err != nil {
		return "", err
	}
	if !d.isDate[id] {
		return cell, nil
	}
	whole, fraction := math.Modf(days)
	t, err := excelize.ExcelDateToTime(whole, d.from1904)
	t = t.Add(time.Duration(math.Round(fraction*secondsPerDay)) * time.Second)
	if whole == 0 {
		return t.Format(time.TimeOnly), err
	}
	return string(appendTime(nil, t)), err
}

// showsDate follows the built-in formats of ECMA-376 part 1, section 18.8.30.
func showsDate(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		return strings.ContainsAny(literals.ReplaceAllString(*style.CustomNumFmt, ""), "ymdhsYMDHS")
	}
	id := style.NumFmt
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
}

// appendTime spells a time in UTC with a space before the clock, and no clock at
// midnight. The layout that it starts from is several times faster than any other.
func appendTime(text []byte, t time.Time) []byte {
	start := len(text)
	text = bytes.TrimSuffix(t.UTC().AppendFormat(text, time.RFC3339Nano), []byte("Z"))
	text[start+bytes.IndexByte(text[start:], 'T')] = ' '
	return bytes.TrimSuffix(text, []byte(" 00:00:00"))
}
