package eem

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/report"
)

// How many samples a page draws and lists.
const (
	drawnSamples  = 4
	listedSamples = 200
)

// Sections returns what a report says of the components that were fitted to
// data, and of any calibrations. Add them to a page with [report.Page.Insert].
func (c *Components) Sections(data *Corrected, calibrations []Calibration) []report.Section {
	return []report.Section{
		{Title: "Corrections", Blocks: []report.Block{report.Steps(data.Steps)}},
		{Title: "Components", Blocks: []report.Block{c.fingerprints(), c.spectra()}},
		{Title: "Fmax", Blocks: []report.Block{c.fmaxFigure(data.Unit), c.fmaxTable(data.Unit)}},
		c.calibrationSection(calibrations, data.Unit),
		{Title: "Samples", Blocks: []report.Block{c.residuals(data)}},
	}
}

func componentName(r int) string { return "C" + strconv.Itoa(r+1) }

func (c *Components) landscape(title string, values mat.Matrix, z report.Axis) report.Contours {
	return report.Contours{
		Title: title, Values: values, Z: z,
		X: report.AxisOf(c.Axes[ExcitationMode], ExcitationMode), Columns: c.Axes[ExcitationMode].Coords,
		Y: report.AxisOf(c.Axes[EmissionMode], EmissionMode), Rows: c.Axes[EmissionMode].Coords,
	}
}

func (c *Components) fingerprints() report.Figure {
	figure := report.Figure{
		Name:    "components",
		Columns: c.columns(),
		Caption: "The fluorescence of each component, relative to its peak, " +
			"whose excitation and emission are in the title.",
	}
	for r, peak := range c.Peaks {
		var values mat.Dense
		values.Outer(1, c.Emission.ColView(r), c.Excitation.ColView(r))
		title := fmt.Sprintf("%s: %.0f/%.0f nm", componentName(r), peak.Excitation, peak.Emission)
		figure.Panels = append(figure.Panels, c.landscape(title, &values, report.Axis{}))
	}
	return figure
}

// columns sets four panels in a square.
func (c *Components) columns() int {
	if len(c.Peaks) == 4 {
		return 2
	}
	return min(len(c.Peaks), 3)
}

func (c *Components) spectra() report.Figure {
	figure := report.Figure{
		Name:    "spectra",
		Columns: c.columns(),
		Caption: "The excitation spectrum (grey) and emission spectrum (coloured) of each component, " +
			"scaled to a peak of 1.",
	}
	for r := range c.Peaks {
		panel := spectraPanel(r)
		panel.Series = c.curves(c.Emission, c.Excitation, r)
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

func spectraPanel(r int) report.Lines {
	return report.Lines{
		Title: componentName(r),
		X:     report.Axis{Title: "wavelength (nm)"},
		Y:     report.Axis{Title: "loading"},
	}
}

func (c *Components) curves(emission, excitation *mat.Dense, r int) []report.Series {
	return []report.Series{
		{X: c.Axes[ExcitationMode].Coords, Y: mat.Col(nil, r, excitation), Color: report.Grey},
		{X: c.Axes[EmissionMode].Coords, Y: mat.Col(nil, r, emission), Color: report.Color(r + 1)},
	}
}

func (c *Components) fmaxFigure(unit string) report.Figure {
	const mostColumns = 100
	samples := c.samples()
	panel := report.Lines{
		X: report.Axis{Title: "sample", Labels: samples},
		Y: report.Axis{Title: "Fmax (" + unit + ")"},
	}
	style := report.Columns
	if len(samples)*len(c.Peaks) > mostColumns {
		style = report.Points
	}
	for r := range c.Peaks {
		fmax := mat.Col(nil, r, c.Fmax)
		panel.Series = append(panel.Series,
			report.Series{Name: componentName(r), Y: fmax, Style: style, Color: report.Color(r + 1)})
	}
	return report.Figure{
		Name:    "fmax",
		Caption: "The fluorescence of each component at its peak, in each sample.",
		Panels:  []report.Panel{panel},
	}
}

func (c *Components) fmaxTable(unit string) report.Table {
	header := make([]string, len(c.Peaks))
	for r := range header {
		header[r] = componentName(r)
	}
	return bySample("Fmax ("+unit+").", c.samples(), header, c.Fmax.At)
}

// bySample leaves NaN blank.
func bySample(caption string, samples, header []string, value func(sample, column int) float64) report.Table {
	t := report.Table{Caption: caption, Header: append([]string{"Sample"}, header...)}
	if len(samples) > listedSamples {
		t.Caption += fmt.Sprintf(" The first %d of %d samples are shown.", listedSamples, len(samples))
	}
	for i, name := range samples[:min(len(samples), listedSamples)] {
		row := []string{name}
		for k := range header {
			cell := ""
			if v := value(i, k); !math.IsNaN(v) {
				cell = report.Number(v)
			}
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (c *Components) calibrationSection(calibrations []Calibration, unit string) report.Section {
	if len(calibrations) == 0 {
		return report.Section{}
	}
	figure := report.Figure{
		Name:    "calibration",
		Columns: c.columns(),
		Caption: "Fmax of the standards against their known concentrations, with the least-squares line.",
	}
	lines := report.Table{Header: []string{"Analyte", "Component", "Slope", "Intercept", "R²", "RMSE of the standards"}}
	var analytes []string
	for _, line := range calibrations {
		analytes = append(analytes, line.Analyte)
		figure.Panels = append(figure.Panels, c.calibrationPanel(line, unit))
		lines.Rows = append(lines.Rows, []string{
			line.Analyte,
			componentName(line.Component),
			report.Number(line.Slope),
			report.Number(line.Intercept),
			fmt.Sprintf("%.4f", line.R2),
			report.Number(line.RMSE),
		})
	}
	found := bySample(
		"Concentrations, in the units of the standards.",
		c.samples(),
		analytes,
		func(i, k int) float64 { return calibrations[k].Found[i] },
	)
	return report.Section{Title: "Calibration", Blocks: []report.Block{figure, lines, found}}
}

func (c *Components) calibrationPanel(line Calibration, unit string) report.Panel {
	standards := report.Series{Style: report.Points, Color: report.Color(line.Component + 1)}
	for i, known := range line.Known {
		if !math.IsNaN(known) {
			standards.X = append(standards.X, known)
			standards.Y = append(standards.Y, c.Fmax.At(i, line.Component))
		}
	}
	low, high := min(0, floats.Min(standards.X)), floats.Max(standards.X)
	fitted := report.Series{
		X:     []float64{low, high},
		Y:     []float64{line.Intercept + line.Slope*low, line.Intercept + line.Slope*high},
		Color: report.Grey,
	}
	return report.Lines{
		Title: fmt.Sprintf("%s: R² = %.4f", componentName(line.Component), line.R2),
		X:     report.Axis{Title: line.Analyte}, Y: report.Axis{Title: "Fmax (" + unit + ")"},
		Series: []report.Series{fitted, standards},
	}
}

// A comparison sets a sample beside its model.
type comparison struct {
	measured, modelled, residual *mat.Dense
	// relative is the residual's norm as a share of the sample's.
	relative, brightest float64
}

func (c *Components) compare(data *Corrected, sample int) comparison {
	rows, columns := len(c.Axes[EmissionMode].Coords), len(c.Axes[ExcitationMode].Coords)
	s := comparison{
		measured: mat.NewDense(rows, columns, data.Tensor.Values()[sample*rows*columns:][:rows*columns]),
		modelled: mat.NewDense(rows, columns, nil), residual: &mat.Dense{},
	}
	emission := linalg.New(rows, len(c.Peaks))
	linalg.ScaleColumns(nil, emission, linalg.View(c.Emission), c.Fmax.RawRowView(sample))
	linalg.MulTransB(nil, linalg.View(s.modelled), emission, linalg.View(c.Excitation))
	s.residual.Sub(s.measured, s.modelled)
	var squares, residuals float64
	for k, v := range s.measured.RawMatrix().Data {
		r := s.residual.RawMatrix().Data[k]
		if !math.IsNaN(v) {
			squares += v * v
			residuals += r * r
			s.brightest = max(s.brightest, v, v-r)
		}
	}
	s.relative = math.Sqrt(residuals / squares)
	return s
}

// residuals draws samples from the worst fitted to the best.
func (c *Components) residuals(data *Corrected) report.Figure {
	samples := c.samples()
	order, relative := make([]int, len(samples)), make([]float64, len(samples))
	for i := range order {
		order[i], relative[i] = i, c.compare(data, i).relative
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(relative[b], relative[a]) })
	figure := report.Figure{
		Name:    "samples",
		Columns: 3,
		Caption: "Corrected samples, their models and what is left, with its norm as a share of the sample's. " +
			"Grey is missing, and the largest 1% of residuals pass the end of their scale. " +
			"A peak in a residual points to a fluorophore that the model lacks, and a diagonal ridge to scatter.",
	}
	if n := len(order); n > drawnSamples {
		order = []int{order[0], order[1], order[n/2], order[n-1]}
		figure.Caption += " Shown are the two samples that fit worst, the median one and the best."
	}
	for _, i := range order {
		s := c.compare(data, i)
		scale, usual := report.Axis{Title: data.Unit, Max: s.brightest}, mostlyWithin(s.residual)
		residualScale := report.Axis{Title: data.Unit, Min: -usual, Max: usual}
		figure.Panels = append(figure.Panels,
			c.landscape(samples[i], s.measured, scale),
			c.landscape("model", s.modelled, scale),
			c.landscape(fmt.Sprintf("residual (%.1f%%)", 100*s.relative), s.residual, residualScale),
		)
	}
	return figure
}

// mostlyWithin returns the size that 99% of the values stay under, so that a few
// cells of scatter do not set a colour scale.
func mostlyWithin(m *mat.Dense) float64 {
	var sizes []float64
	for _, v := range m.RawMatrix().Data {
		if !math.IsNaN(v) {
			sizes = append(sizes, math.Abs(v))
		}
	}
	slices.Sort(sizes)
	return sizes[len(sizes)*99/100]
}
