package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Sheet is a table to be written.
type Sheet struct {
	Name     string
	Rows     int
	Columns  []Series
	NoHeader bool
}

// A Series is a column to be written. It has either Text or Number.
type Series struct {
	Name   string
	Text   func(row int) string
	Number func(row int) float64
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
	out := csv.NewWriter(w)
	switch format {
	case TSV:
		out.Comma = '\t'
	case Spaces:
		out.Comma = ' '
	}
	for row := range rowsOf(sheets[0], escape, formatNumber) {
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// rowsOf yields a sheet's header and rows, with its cells converted.
func rowsOf[T any](s Sheet, text func(string) T, number func(float64) T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		row := make([]T, len(s.Columns))
		for j, c := range s.Columns {
			row[j] = text(c.Name)
		}
		if !s.NoHeader && !yield(row) {
			return
		}
		for i := range s.Rows {
			for j, c := range s.Columns {
				if c.Text != nil {
					row[j] = text(c.Text(i))
				} else {
					row[j] = number(c.Number(i))
				}
			}
			if !yield(row) {
				return
			}
		}
	}
}

// formatNumber gives the shortest digits that read back exactly.
func formatNumber(number float64) string {
	if size := math.Abs(number); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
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
