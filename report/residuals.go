package report

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
)

// residuals shows the residual and leverage of each slice, and names the outliers.
func (s *subject) residuals(ctx context.Context) Section {
	fits, lack := s.sliceFits(ctx)
	section := Section{Title: "Residuals and leverage"}
	figure := Figure{
		Name:      "residuals",
		Columns:   2,
		RowHeight: 1.7,
		Caption: "Left, the root mean square residual of each slice. " +
			"Right, the same against its leverage: how far the slice decides its own fit. Outliers are orange.",
	}
	if lack != "" {
		section = Section{"Leverage", []Block{Text(lack)}}
		figure = Figure{
			Name:    "leverage",
			Caption: "The leverage of each slice: how far it decides its own fit, from 0 to 1.",
		}
	}
	table := Table{Header: []string{"Mode", "Label", "Residual", "Leverage", "Why"}}
	found := 0
	for _, m := range s.distinct() {
		fit := fits[m.index]
		outliers := fit.Outliers()
		if lack != "" {
			figure.Panels = append(figure.Panels, m.bySlice("leverage", fit.Leverage, outliers))
		} else {
			figure.Panels = append(figure.Panels,
				m.bySlice("RMS residual", fit.Residual, outliers), m.influence(fit, outliers))
		}
		found += len(outliers)
		for _, o := range outliers[:min(len(outliers), leaders)] {
			table.Rows = append(table.Rows, m.outlierRow(fit, o))
		}
	}
	section.Blocks = append(section.Blocks, figure, Text("No slice stands out."))
	if found > 0 {
		table.Caption = "Slices that stand out. If one is a faulty measurement, fit again without it." + firstOf(
			len(table.Rows),
			found, "outliers",
		)
		section.Blocks[len(section.Blocks)-1] = table
	}
	return section
}

// sliceFits returns the fits, or only the leverages and why that is all.
func (s *subject) sliceFits(ctx context.Context) (fits []model.SliceFit, lack string) {
	lack = "Residuals are left out, since they need the data."
	if s.data != nil {
		fits, err := s.SliceFits(ctx, s.data)
		if err == nil {
			return fits, ""
		}
		lack = fmt.Sprintf("Residuals are left out: %v.", err)
	}
	fits = make([]model.SliceFit, len(s.modes))
	for n := range fits {
		fits[n].Leverage, _ = s.Leverage(n) // the mode exists
	}
	return fits, lack
}

const outlierColor Color = 2

// bySlice draws a value for each index, with the outliers marked.
func (m mode) bySlice(title string, values []float64, outliers []model.Outlier) Panel {
	all := Series{Y: values, Color: Grey}
	if !m.ordered {
		all.Style = Columns
	}
	panel := m.along("", Axis{Title: title, Zero: true}, all)
	marked := Series{X: []float64{}, Style: Points, Color: outlierColor}
	for _, o := range outliers {
		marked.X = append(marked.X, panel.Series[0].x(m.place(o.Index)))
		marked.Y = append(marked.Y, values[o.Index])
	}
	if len(outliers) > 0 {
		panel.Series = append(panel.Series, marked)
	}
	return panel
}

// influence plots residual against leverage, and names the outliers and the
// extremes, or all of a few.
func (m mode) influence(fit model.SliceFit, outliers []model.Outlier) Panel {
	panel := Scatter{X: Axis{Title: "leverage in " + m.name}, Y: Axis{Title: "RMS residual", Zero: true}}
	panel.Points = make([]Point, 0, m.size)
	worst, heaviest := floats.MaxIdx(fit.Residual), floats.MaxIdx(fit.Leverage)
	flagged := map[int]bool{}
	for _, o := range outliers {
		flagged[o.Index] = true
		panel.Points = append(panel.Points, Point{fit.Leverage[o.Index], fit.Residual[o.Index], "", outlierColor})
		if len(flagged) <= leaders {
			panel.Points[len(flagged)-1].Label = m.title(o.Index)
		}
	}
	for i, leverage := range fit.Leverage {
		point := Point{X: leverage, Y: fit.Residual[i], Color: Grey}
		if m.size <= fewLabels || i == worst || i == heaviest {
			point.Label = m.title(i)
		}
		if !flagged[i] && fit.Count[i] > 0 {
			panel.Points = append(panel.Points, point)
		}
	}
	return panel
}

func (m mode) outlierRow(fit model.SliceFit, o model.Outlier) []string {
	residual, why := "–", "high leverage"
	if fit.Residual != nil {
		residual = Number(fit.Residual[o.Index])
	}
	if o.Misfit && o.Influential {
		why = "poor fit, high leverage"
	} else if o.Misfit {
		why = "poor fit"
	}
	label := m.axis.Label(o.Index)
	if title := m.axis.Title(o.Index); title != label {
		label += " (" + title + ")"
	}
	return []string{m.name, spell.Short(label, 80), residual, fmt.Sprintf("%.3f", fit.Leverage[o.Index]), why}
}
