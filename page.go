package polyad

import (
	"fmt"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
)

// How much a summary shows.
const (
	shownComponents = 20
	shownLabels     = 5
	shownRunes      = 32
)

// A page collects a summary's lines.
type page struct {
	lines [][]string
	spell func(string) string
	// ranking says which labels describe a component.
	ranking model.Ranking
}

// linef adds a sentence. Its format may name options, and its arguments stay as they are.
func (p *page) linef(format string, args ...any) { p.row(fmt.Sprintf(p.spell(format), args...)) }

// row adds a line of cells. Floats get six digits.
func (p *page) row(cells ...any) {
	words := make([]string, len(cells))
	for i, cell := range cells {
		if v, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.6g", v)
		}
		words[i] = fmt.Sprint(cell)
	}
	p.lines = append(p.lines, words)
}

// gap ends a paragraph.
func (p *page) gap() { p.row() }

func (p *page) table(rows [][]any) {
	for _, row := range rows {
		p.row(row...)
	}
}

func shorten(label string) string { return spell.Short(label, shownRunes) }
