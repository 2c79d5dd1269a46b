package polyad

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// Drawing says where a report's page and its figures go.
type Drawing struct {
	Report, Figures string
	FigureFormat    report.Format
}

// reportBytes is more than a page or its figures take.
const reportBytes = 4 << 20

func (d *Drawing) declare(set *optionSet) { d.declareAs(set, "report") }

// declareAs gives the page's option a name.
func (d *Drawing) declareAs(set *optionSet, name string) {
	set.group = GroupOutput
	set.output(&d.Report, name, "draw the results on one page, `FILE.html`").OnRequest = true
	set.output(&d.Figures, "figures", "save each figure of the page in `FOLDER`")
	addChoice(set, &d.FigureFormat, "figure-format", "the format of those figures (default svg)",
		report.SVG, report.PNG, report.PDF)
}

func (d *Drawing) draws() bool { return d.Report != "" || d.Figures != "" }

// checkDrawing returns an error if the outputs cannot be written, or would replace an input.
func (s *session) checkDrawing(d Drawing) error {
	if d.Figures == "" && d.FigureFormat != "" {
		return usagef("`figure-format` needs `figures`")
	}
	if !s.leads() {
		return nil
	}
	if d.Figures != "" {
		if err := report.CheckFigures(d.Figures, cmp.Or(d.FigureFormat, report.SVG), reportBytes); err != nil {
			return err
		}
	}
	if !isPath(d.Report) {
		return nil
	}
	if extension := strings.ToLower(filepath.Ext(d.Report)); extension != ".html" && extension != ".htm" {
		return usagef("the page %s must end in .html; `figures` saves SVG, PNG or PDF", d.Report)
	}
	return atomicfile.Check(d.Report, reportBytes, s.inputs...)
}

// savePage makes page the result's, and saves it.
func (s *session) savePage(d Drawing, page *report.Page) error {
	s.result.Page = page
	s.beginWork()
	if !s.leads() {
		return nil
	}
	if isPath(d.Report) {
		if err := page.Save(d.Report); err != nil {
			return err
		}
		s.savedf("Saved the report in %s.", d.Report)
	}
	if d.Figures != "" {
		if err := page.SaveFigures(d.Figures, cmp.Or(d.FigureFormat, report.SVG)); err != nil {
			return err
		}
		s.savedf("Saved %s in %s.", spell.Count(len(page.Figures()), "figure"), d.Figures)
	}
	return nil
}

// drawModel saves the page of a model, with the warnings so far and with any further
// sections after its summary.
func (s *session) drawModel(
	ctx context.Context, d Drawing, m *model.Model, o report.Options, sections ...report.Section,
) error {
	o.Warnings = s.result.Warnings
	if s.host.Processes != nil { // none may leave the others waiting for its residuals
		ctx = context.WithoutCancel(ctx)
	}
	page, err := report.New(ctx, m, o)
	if err != nil {
		return err
	}
	page.Insert(sections...)
	return s.savePage(d, page)
}

// tableOf takes the first row for the header.
func tableOf(caption string, rows [][]any) report.Table {
	words := make([][]string, len(rows))
	for k, row := range rows {
		for _, cell := range row {
			if v, ok := cell.(float64); ok {
				cell = report.Number(v)
			}
			words[k] = append(words[k], fmt.Sprint(cell))
		}
	}
	return report.Table{Caption: caption, Header: words[0], Rows: words[1:]}
}
