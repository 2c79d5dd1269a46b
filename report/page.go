// Package report draws fitted models: as one HTML page that needs no network,
// and as figures in SVG, PNG or PDF.
//
// [New] makes the [Page] of a model. A page is plain data, a list of sections
// that hold text, tables and figures, so callers can add their own or build a
// page from nothing. A [Figure] is a grid of panels: [Lines], [Bars], [Scatter],
// [HeatMap], [Contours] or [Scalp]. Every string is shown as text, never as
// markup, and a panel of any size makes a small picture.
package report

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// A Page is a whole report.
type Page struct {
	Title, Subtitle string
	Sections        []Section
	// Command holds the words of the command that repeats the run, if any.
	Command []string
}

// A Section is a titled part of a page. One with no blocks is left out.
type Section struct {
	Title  string
	Blocks []Block
}

// A Block is a [Text], [Warning], [Table] or [Figure].
type Block interface {
	// kind names the template that shows it.
	kind() string
}

// Text is a paragraph.
type Text string

// A Warning is a paragraph that stands out.
type Warning string

// A Table holds rows of text. Columns of numbers are aligned to the right.
type Table struct {
	Caption string
	// Header may be nil, for a list of names and values.
	Header []string
	Rows   [][]string
}

func (Text) kind() string    { return "text" }
func (Warning) kind() string { return "warning" }
func (Table) kind() string   { return "table" }
func (Figure) kind() string  { return "figure" }

// Steps returns a table that numbers what was done to the data.
func Steps(steps []string) (t Table) {
	for k, step := range steps {
		t.Rows = append(t.Rows, []string{Number(float64(k + 1)), step})
	}
	return t
}

// Insert puts sections after the first, which on a model's page is the summary.
// They take the place of any that have the same title.
func (p *Page) Insert(sections ...Section) {
	p.Sections = slices.DeleteFunc(p.Sections, func(old Section) bool {
		return slices.ContainsFunc(sections, func(s Section) bool { return s.Title == old.Title })
	})
	p.Sections = slices.Insert(p.Sections, min(1, len(p.Sections)), sections...)
}

// Figures returns the page's figures in order.
func (p *Page) Figures() (figures []Figure) {
	for _, section := range p.Sections {
		for _, block := range section.Blocks {
			if figure, ok := asFigure(block); ok {
				figures = append(figures, figure)
			}
		}
	}
	return figures
}

func asFigure(block Block) (Figure, bool) {
	if pointer, ok := block.(*Figure); ok && pointer != nil {
		return *pointer, true
	}
	figure, ok := block.(Figure)
	return figure, ok
}

// Save writes the page to a file, which it replaces atomically.
func (p *Page) Save(path string) error { return atomicfile.Write(path, p.Write) }

// slug keeps the letters and digits of a name, so that it is safe in a path.
func slug(name string) string {
	other := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), other), "-")
}

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) (err error) {
	defer pool.Recover(&err)
	if p == nil {
		return errors.New("there is no page")
	}
	view, err := newPageView(p)
	if err != nil {
		return err
	}
	return pageTemplate().Execute(w, view)
}
