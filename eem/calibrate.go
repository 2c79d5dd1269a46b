package eem

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// A Calibration ties an analyte to a component, by the least-squares line
// Fmax = Slope·concentration + Intercept through its standards.
type Calibration struct {
	Analyte          string
	Component        int
	Slope, Intercept float64
	// R2 is the squared correlation, and RMSE the root mean square error of the
	// concentrations found, both over the standards.
	R2, RMSE float64
	// Known holds each sample's stated concentration, or NaN if it is no
	// standard, and Found what the line gives for it.
	Known, Found []float64
}

// Through two points, every component's line is perfect.
const fewestStandards = 3

// Calibrate gives each analyte the component whose Fmax correlates best with
// its known concentrations, best pair first, and finds its concentration in
// every sample. The warnings name analytes that no component follows well.
func (c *Components) Calibrate(analytes []Quantity) (calibrations []Calibration, warnings []string, err error) {
	const goodR2 = 0.9
	var candidates []Calibration
	for _, analyte := range analytes {
		known, strangers, err := standards(analyte, c.samples())
		if err != nil {
			return nil, nil, err
		}
		warning := "these standards are not among the samples: " + table.List(strangers)
		if strangers != nil && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
		for r := range c.Peaks {
			if line := c.line(analyte.Name, r, known); line.Slope > 0 {
				candidates = append(candidates, line)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b Calibration) int { return cmp.Compare(b.R2, a.R2) })
	chosen, taken := map[string]Calibration{}, map[int]bool{}
	for _, line := range candidates {
		if _, done := chosen[line.Analyte]; !done && !taken[line.Component] {
			chosen[line.Analyte], taken[line.Component] = line, true
		}
	}
	for _, analyte := range analytes {
		line, ok := chosen[analyte.Name]
		if !ok {
			warnings = append(warnings,
				fmt.Sprintf("%q is not calibrated: no component of its own rises with it", analyte.Name))
			continue
		}
		calibrations = append(calibrations, line)
		if line.R2 < goodR2 {
			warnings = append(warnings,
				fmt.Sprintf("%q follows component %d with an R² of only %.2f: do not rely on its concentrations",
					analyte.Name, line.Component+1, line.R2))
		}
	}
	return calibrations, warnings, nil
}

// CheckStandards returns the error, if any, that [Components.Calibrate] would
// give for these samples. Call it before the fit.
func (c *Corrected) CheckStandards(analytes []Quantity) error {
	for _, analyte := range analytes {
		if _, _, err := standards(analyte, c.Tensor.Axes()[SampleMode].Labels); err != nil {
			return err
		}
	}
	return nil
}

// standards returns each sample's known concentration or NaN, and the standards
// that are not samples.
func standards(analyte Quantity, samples []string) (known []float64, strangers []string, err error) {
	spellings := map[string]string{}
	for name := range analyte.BySample {
		spellings[name] = name
	}
	matched, lacking := match(spellings, samples)
	if n := len(matched) - len(lacking); n < fewestStandards {
		return nil, nil, fmt.Errorf(
			"`standards` gives %q for %d of the samples, but a calibration needs %d; the samples are %s",
			analyte.Name, n, fewestStandards, table.List(samples))
	}
	known = slices.Repeat([]float64{math.NaN()}, len(matched))
	for i, name := range matched {
		if value, ok := analyte.BySample[name]; ok && name != "" {
			known[i] = value
			delete(spellings, name)
		}
	}
	return known, slices.Sorted(maps.Keys(spellings)), nil
}

func (c *Components) line(analyte string, r int, known []float64) Calibration {
	fmax := mat.Col(nil, r, c.Fmax)
	var x, y []float64
	for i, v := range known {
		if !math.IsNaN(v) {
			x = append(x, v)
			y = append(y, fmax[i])
		}
	}
	line := Calibration{Analyte: analyte, Component: r, Known: known, Found: fmax}
	line.Intercept, line.Slope = stat.LinearRegression(x, y, nil, false)
	line.R2 = stat.RSquared(x, y, nil, line.Intercept, line.Slope)
	for _, values := range [][]float64{y, line.Found} {
		floats.AddConst(-line.Intercept, values)
		floats.Scale(1/line.Slope, values)
	}
	line.RMSE = floats.Distance(x, y, 2) / math.Sqrt(float64(len(x)))
	return line
}
