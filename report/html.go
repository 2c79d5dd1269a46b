package report

import (
	_ "embed"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/polyad-go/polyad/internal/base/spell"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"shell": spell.Command, "cell": cellText, "numeric": numericColumns}
	return template.Must(template.New("page").Funcs(functions).Parse(pageSource))
})

type pageView struct {
	*Page
	Sections []sectionView
}

type sectionView struct {
	Title  string
	Blocks []blockView
}

type blockView struct {
	Kind   string
	Block  Block
	Number int
	SVG    template.HTML
}

// newPageView numbers and draws the figures.
func newPageView(p *Page) (pageView, error) {
	page, figures := pageView{Page: p}, 0
	for _, section := range p.Sections {
		var blocks []blockView
		for _, block := range section.Blocks {
			if block == nil {
				continue
			}
			view := blockView{Kind: block.kind(), Block: block}
			if figure, ok := asFigure(block); ok {
				var svg strings.Builder
				if err := figure.Write(&svg, SVG); err != nil {
					return page, err
				}
				figures++
				view.Number = figures
				view.SVG = template.HTML(svg.String()) // the canvas escapes its text
			}
			blocks = append(blocks, view)
		}
		if len(blocks) > 0 {
			page.Sections = append(page.Sections, sectionView{section.Title, blocks})
		}
	}
	return page, nil
}

// longestCell is the number of characters at which a table's cell is cut.
const longestCell = 400

func cellText(text string) string { return spell.Short(text, longestCell) }

// numericColumns reports for each column whether it holds only numbers.
func numericColumns(header []string, rows [][]string) map[int]bool {
	numeric := map[int]bool{}
	for column := range header {
		numeric[column] = !slices.ContainsFunc(rows, func(row []string) bool {
			if column >= len(row) ||
				!strings.ContainsFunc(row[column], unicode.IsLetter) && len(row[column]) <= len("–") {
				return false
			}
			_, err := strconv.ParseFloat(strings.NewReplacer("%", "", ",", "", "−", "-").Replace(row[column]), 64)
			return err != nil
		})
	}
	return numeric
}
