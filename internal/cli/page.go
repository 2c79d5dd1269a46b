package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"
)

// A page is text for people. Neighbouring rows line up in columns.
type page struct{ w *tabwriter.Writer }

func (p *page) linef(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// row writes a line of cells. Floats get six digits.
func (p *page) row(cells ...any) {
	words := make([]string, len(cells))
	for i, cell := range cells {
		if v, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.6g", v)
		}
		words[i] = printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(p.w, strings.Join(words, "\t"))
}

func (p *page) table(rows [][]any) {
	for _, row := range rows {
		p.row(row...)
	}
}

// printable puts text on one line, without the control characters by which a
// label could steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
