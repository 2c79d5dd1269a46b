package eem

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensor"
)

// FitOptions returns the field's usual choices: every mode is nonnegative, and
// each sample is scaled to the same size first, so that the brightest do not
// decide the spectra. (staRdom scales by the standard deviation, and this by the
// root mean square.) A ridge penalty, too small to move a sound component, keeps
// one from growing without bound inside the missing bands of scatter.
func FitOptions() cp.Options {
	return cp.Options{Constraint: cp.NonNegative, L2: 1e-6, Preprocess: model.Steps{Scale: []int{SampleMode}}}
}

// Components is a PARAFAC model in the field's terms. Each matrix has a column
// for each component.
type Components struct {
	// Axes holds the samples and the two sets of wavelengths.
	Axes []tensor.Axis
	// Fmax is each component's fluorescence at its peak in each sample, in the
	// data's units.
	Fmax *mat.Dense
	// Emission and Excitation hold the spectra, each with a peak of 1.
	Emission, Excitation *mat.Dense
	Peaks                []Peak
	// Warnings says why the components may not be fluorophores.
	Warnings []string
}

// A Peak is where a component is brightest.
type Peak struct{ Excitation, Emission float64 }

// Describe returns the components of a CP model of corrected samples. It undoes
// any scaling that preceded the fit.
func Describe(m *model.Model) (*Components, error) {
	if err := errors.Join(m.Validate(), checkAxes(m.Axes)); err != nil {
		return nil, err
	}
	if m.Kind != model.CP {
		return nil, errors.New("only a CP model has an Fmax")
	}
	factors, err := m.UnscaledFactors()
	if err != nil {
		return nil, err
	}
	c := &Components{
		Axes:       m.Axes,
		Fmax:       factors[SampleMode],
		Emission:   factors[EmissionMode],
		Excitation: factors[ExcitationMode],
	}
	if m.Shape()[SampleMode] == 1 && m.Rank() > 1 && !spectraWereKnown(m) {
		c.Warnings = append(c.Warnings, "one sample does not settle the components: many other sets fit it as well")
	}
	for r, weight := range m.Weights {
		i, emission := toUnitPeak(c.Emission, r)
		j, excitation := toUnitPeak(c.Excitation, r)
		scores := mat.Col(nil, r, c.Fmax)
		floats.Scale(weight*emission*excitation, scores)
		c.Fmax.SetCol(r, scores)
		peak := Peak{Excitation: m.Axes[ExcitationMode].Coords[j], Emission: m.Axes[EmissionMode].Coords[i]}
		c.Peaks = append(c.Peaks, peak)
		if peak.Emission <= peak.Excitation+defaultWidth && weight != 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s peaks at excitation %g nm and emission %g nm, "+
				"which is no fluorescence: widen `rayleigh`, or check the wavelengths",
				componentName(r), peak.Excitation, peak.Emission))
		}
	}
	return c, nil
}

func spectraWereKnown(m *model.Model) bool {
	_, was, _ := cp.Replay(m) // a model with no record has no fixed mode
	return len(was.Fix) > 0 || reference.Fitted(m)
}

// toUnitPeak divides a column by its entry of largest magnitude, and returns
// that entry's place and value.
func toUnitPeak(f *mat.Dense, r int) (at int, peak float64) {
	column := mat.Col(nil, r, f)
	for i, v := range column {
		if math.Abs(v) > math.Abs(peak) {
			at, peak = i, v
		}
	}
	for i := 0; peak != 0 && i < len(column); i++ {
		f.Set(i, r, column[i]/peak)
	}
	return at, peak
}

// samples returns the samples' names.
func (c *Components) samples() []string {
	names := make([]string, c.Fmax.RawMatrix().Rows)
	for i := range names {
		names[i] = c.Axes[SampleMode].Label(i)
	}
	return names
}
