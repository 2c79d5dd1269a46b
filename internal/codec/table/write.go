package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A Sheet is a table to be written.
type Sheet struct {
	Name     string
	Rows     int
	Columns  []Series
	NoHeader bool
}

// firstRow is −1 if there is a header.
func (s Sheet) firstRow() int {
	if s.NoHeader {
		return 0
	}
	return -1
}

// A Series is a column to be written. It has either Text or Number, which several
// threads may call at once.
type Series struct {
	Name   string
	Text   func(row int) string
	Number func(row int) float64
}

// text returns the name for row −1.
func (c Series) text(row int) string {
	if row < 0 {
		return c.Name
	}
	return c.Text(row)
}

// Fits returns an error if the format cannot hold so many rows below a header,
// or so many columns.
func Fits(format Format, rows, columns float64) error {
	if format == Excel && (rows >= excelRows || columns > excelColumns) {
		return fmt.Errorf("the table needs %.0f rows and %.0f columns, but Excel holds %d and %d: write CSV instead",
			rows+1, columns, excelRows, excelColumns)
	}
	return nil
}

// Write writes one sheet or, in a workbook, several.
func Write(w io.Writer, format Format, sheets ...Sheet) error {
	for _, s := range sheets {
		if err := Fits(format, float64(s.Rows), float64(len(s.Columns))); err != nil {
			return err
		}
	}
	switch format {
	case Excel:
		return writeExcel(w, sheets)
	case Parquet:
		return writeParquet(w, sheets[0])
	}
	return writeText(w, map[Format]byte{CSV: ',', TSV: '\t', Spaces: ' '}[format], sheets[0])
}

// writeText follows RFC 4180. Unlike [csv.Writer] it needs no string for a number.
func writeText(w io.Writer, separator byte, s Sheet) error {
	first := s.firstRow()
	return textio.WriteLines(w, s.Rows-first, len(s.Columns), func(text []byte, lo, hi int) []byte {
		for i := lo + first; i < hi+first; i++ {
			for j := range s.Columns {
				if j > 0 {
					text = append(text, separator)
				}
				if c := &s.Columns[j]; i < 0 || c.Text != nil {
					text = appendCell(text, c.text(i), separator)
				} else {
					text = textio.AppendFloat(text, c.Number(i))
				}
			}
			text = append(text, '\n')
		}
		return text
	})
}

// appendCell quotes a cell if it must.
func appendCell(text []byte, cell string, separator byte) []byte {
	if cell == "" {
		return text
	}
	quote := false
	if cell[0] <= '-' || cell[0] == '=' || cell[0] == '@' || cell[0] >= utf8.RuneSelf {
		cell = escape(cell)
		first, _ := utf8.DecodeRuneInString(cell)
		quote = unicode.IsSpace(first)
	}
	for _, c := range []byte(cell) {
		quote = quote || c == separator || c == '"' || c == '\r' || c == '\n'
	}
	if !quote {
		return append(text, cell...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// escape puts an apostrophe before text that a spreadsheet would run as a
// formula. Reading takes it off again.
func escape(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

func unescape(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && isFormula(rest) {
		return rest
	}
	return cell
}

func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' \t\r\n")
	if text == "" || !strings.ContainsAny(text[:1], "=+-@") {
		return false
	}
	_, _, isNumber := plainNumber(text)
	return !isNumber
}

// Names returns a distinct name for each sheet that suits both a workbook and
// a file system.
func Names(sheets []Sheet) []string {
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = fmt.Sprintf("%.26s", strings.Map(func(r rune) rune {
			if (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') && r <= 0xFFFF {
				return r
			}
			return '_'
		}, s.Name))
	}
	return distinctNames(names, "sheet")
}

// distinctNames numbers the names that are blank or, in any letter case, repeated.
func distinctNames(names []string, blank string) []string {
	names, taken := slices.Clone(names), map[string]bool{}
	for i := range names {
		if names[i] == "" {
			names[i] = blank + strconv.Itoa(i+1)
		}
		for taken[strings.ToLower(names[i])] {
			names[i] += "_" + strconv.Itoa(i+1)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
