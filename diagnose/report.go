package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/report"
)

// A measure is one column of the evidence.
type measure struct {
	title, format string
	of            func(Candidate) float64
	axis          report.Axis
	threshold     float64
}

var measures = []measure{
	{"Fit", "%.5f", func(c Candidate) float64 { return c.Fit }, report.Axis{}, 0},
	{"Hold-out error", "%.5f", func(c Candidate) float64 { return c.HoldOutError }, report.Axis{}, 0},
	{
		"Core consistency",
		"%.2f",
		func(c Candidate) float64 { return c.CoreConsistency },
		report.Axis{Min: -5, Max: 105},
		Consistent,
	},
	{"Similarity", "%.2f", func(c Candidate) float64 { return c.Similarity }, report.Axis{Max: 1.05}, Similar},
	{"Split-half", "%.2f", func(c Candidate) float64 { return c.SplitHalf }, report.Axis{Max: 1.05}, Congruent},
	{"Cophenetic", "%.3f", func(c Candidate) float64 { return c.Cophenetic }, report.Axis{}, 0},
}

// column returns a figure of each candidate, or nil if it applies to none.
func (e *Evidence) column(of func(Candidate) float64) (values []float64) {
	for _, c := range e.Candidates {
		values = append(values, of(c))
	}
	if !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
		return nil
	}
	return values
}

// Table returns a row for each rank, with the figures that apply.
func (e *Evidence) Table() report.Table {
	t := report.Table{Header: []string{"Rank"}}
	for _, c := range e.Candidates {
		t.Rows = append(t.Rows, []string{strconv.Itoa(c.Rank)})
	}
	for _, m := range measures {
		values := e.column(m.of)
		if values != nil {
			t.Header = append(t.Header, m.title)
		}
		for k, v := range values {
			cell := "-"
			if !math.IsNaN(v) {
				cell = fmt.Sprintf(m.format, v)
			}
			if cell == "-0.00" {
				cell = "0.00"
			}
			t.Rows[k] = append(t.Rows[k], cell)
		}
	}
	return t
}

// Section returns the evidence as part of a page.
func (e *Evidence) Section() report.Section {
	blocks := []report.Block{report.Text(spell.Flags(e.Reason))}
	for _, conflict := range e.Conflicts {
		blocks = append(blocks, report.Warning(spell.Flags(conflict)))
	}
	blocks = append(blocks, e.figure(), e.Table())
	for _, reason := range e.Omitted {
		blocks = append(blocks, report.Text(spell.Flags(reason)))
	}
	return report.Section{Title: "Choice of rank", Blocks: append(blocks, e.singularFigure())}
}

func (e *Evidence) figure() report.Figure {
	ranks := e.column(func(c Candidate) float64 { return float64(c.Rank) })
	panel := func(title string, y report.Axis, series ...report.Series) report.Lines {
		return report.Lines{
			Title:  title,
			X:      report.Axis{Title: "Rank"},
			Y:      y,
			Series: series,
			Marks:  []report.Mark{{At: float64(e.Suggested), Vertical: true}},
		}
	}
	line := func(name string, values []float64) report.Series {
		return report.Series{Name: name, X: ranks, Y: values, Style: report.LineAndPoints}
	}
	fitted := e.column(func(c Candidate) float64 { return 1 - c.Fit })
	errors := panel(
		"Relative error", report.Axis{Log: slices.Max(fitted) > 10*slices.Min(fitted)}, line("Fitted", fitted),
	)
	if hidden := e.column(measures[1].of); hidden != nil {
		errors.Series = append(errors.Series, line("Hidden", hidden))
	}
	figure := report.Figure{
		Name:    "rank",
		Panels:  []report.Panel{errors},
		Columns: 2,
		Caption: "The evidence for each rank. The upright line is the suggested rank, " +
			"and a sound model lies above the level ones.",
	}
	for _, m := range measures[2:] {
		if values := e.column(m.of); values != nil {
			p := panel(m.title, m.axis, line("", values))
			if m.threshold != 0 {
				p.Marks = append(p.Marks, report.Mark{At: m.threshold})
			}
			figure.Panels = append(figure.Panels, p)
		}
	}
	return figure
}

func (e *Evidence) singularFigure() report.Figure {
	figure := report.Figure{
		Name:    "singular-values",
		Caption: "The leading singular values of each mode, as shares of the data's norm. Missing cells count as zero.",
	}
	for mode, values := range e.Singular {
		figure.Panels = append(figure.Panels, report.Lines{
			Title:  report.AxisOf(e.Candidates[0].Model.Axes[mode], mode).Title,
			X:      report.Axis{Title: "Number"},
			Y:      report.Axis{Log: true},
			Series: []report.Series{{Y: values, Style: report.LineAndPoints}},
		})
	}
	return figure
}
