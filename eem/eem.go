// Package eem takes fluorescence excitation-emission matrices from an
// instrument's files to a PARAFAC model and its results.
//
// [ReadFolder] finds the samples and their blanks, and [Correct] turns them
// into a sample × emission × excitation tensor, by the steps and defaults of
// the R packages eemR and staRdom (Pucher et al. 2019). Fit it with package cp,
// starting from [FitOptions]. [Describe] then gives the spectra and each
// sample's Fmax, from which [Components.Calibrate] finds concentrations. [Apply]
// gives the Fmax of new samples, and [Corrected.Indices] needs no model.
//
// Wavelengths are in nanometres, and NaN is a missing value.
package eem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// The modes of a tensor of matrices.
const (
	SampleMode = iota
	EmissionMode
	ExcitationMode
)

// A Matrix is the fluorescence of one sample or blank.
type Matrix struct {
	Name string
	// Format names the instrument or layout of the file that held it.
	Format string
	// Emission and Excitation each rise or fall throughout.
	Emission, Excitation []float64
	// Values has a row for each emission and a column for each excitation.
	Values []float64
	// Saturation, if above 0, is what the instrument reports for too much light.
	Saturation float64
	// Blanks are the measurements of pure water that go with a sample.
	Blanks []*Matrix
	// These say what the instrument has done already, which [Correct] does not
	// repeat. Normalised values have been divided by a Raman or other standard.
	BlankSubtracted, InnerFilterCorrected, Normalised bool
}

// FromTensor returns the samples of a sample × emission × excitation tensor
// whose last two axes have coordinates. They share its values.
func FromTensor(x *tensor.Dense) ([]*Matrix, error) {
	axes := x.Axes()
	if err := checkAxes(axes); err != nil {
		return nil, err
	}
	samples := make([]*Matrix, x.Shape()[SampleMode])
	size := len(x.Values()) / len(samples)
	for i := range samples {
		samples[i] = &Matrix{
			Name:     axes[SampleMode].Label(i),
			Emission: axes[EmissionMode].Coords, Excitation: axes[ExcitationMode].Coords,
			Values: x.Values()[i*size : (i+1)*size],
		}
	}
	return samples, nil
}

func checkAxes(axes []tensor.Axis) error {
	if len(axes) != 3 {
		return fmt.Errorf("fluorescence has the 3 modes sample, emission and excitation, not %d", len(axes))
	}
	if len(axes[EmissionMode].Coords) == 0 || len(axes[ExcitationMode].Coords) == 0 {
		return errors.New("the wavelengths are not known: " +
			"pass `axis=2=FILE` for emission and `axis=3=FILE` for excitation")
	}
	return nil
}

func (m *Matrix) check() error {
	if len(m.Values) != len(m.Emission)*len(m.Excitation) {
		return fmt.Errorf("%d values do not fill %d×%d wavelengths", len(m.Values), len(m.Emission), len(m.Excitation))
	}
	if err := checkWavelengths(m.Emission); err != nil {
		return fmt.Errorf("emission: %w", err)
	}
	if err := checkWavelengths(m.Excitation); err != nil {
		return fmt.Errorf("excitation: %w", err)
	}
	return nil
}

// isWavelength is true from the vacuum ultraviolet to the near infrared.
func isWavelength(nm float64) bool { return 100 <= nm && nm <= 4000 }

func checkWavelengths(nm []float64) error {
	if len(nm) < 2 {
		return errors.New("at least two wavelengths are needed")
	}
	for i, w := range nm {
		if !isWavelength(w) {
			return fmt.Errorf("%g is not a wavelength in nm", w)
		}
		if i > 0 && (w-nm[i-1])*(nm[1]-nm[0]) <= 0 {
			return fmt.Errorf("%g nm follows %g nm, but wavelengths must rise or fall throughout", w, nm[i-1])
		}
	}
	return nil
}

// update replaces each value by f of its row, its column and itself.
func (m *Matrix) update(f func(i, j int, v float64) float64) {
	for i := range m.Emission {
		row := m.row(i)
		for j, v := range row {
			row[j] = f(i, j, v)
		}
	}
}

func (m *Matrix) row(i int) []float64 {
	return m.Values[i*len(m.Excitation) : (i+1)*len(m.Excitation)]
}

func (m *Matrix) column(j int) []float64 {
	column := make([]float64, len(m.Emission))
	for i := range column {
		column[i] = m.row(i)[j]
	}
	return column
}

// transpose exchanges the roles of rows and columns.
func (m *Matrix) transpose() {
	values := make([]float64, 0, len(m.Values))
	for j := range m.Excitation {
		values = append(values, m.column(j)...)
	}
	m.Emission, m.Excitation, m.Values = m.Excitation, m.Emission, values
}

// A Range is the wavelengths From ≤ nm ≤ To. The zero value is all of them.
type Range struct{ From, To float64 }

// within returns a copy of m in the ranges, with rising wavelengths.
func (m *Matrix) within(emission, excitation Range) *Matrix {
	part := *m
	var rows, columns []int
	rows, part.Emission = emission.pick(m.Emission)
	columns, part.Excitation = excitation.pick(m.Excitation)
	part.Values = make([]float64, len(rows)*len(columns))
	part.update(func(i, j int, _ float64) float64 { return m.row(rows[i])[columns[j]] })
	return &part
}

func (r Range) pick(nm []float64) (places []int, picked []float64) {
	for i, w := range nm {
		if r == (Range{}) || r.From <= w && w <= r.To {
			places = append(places, i)
			picked = append(picked, w)
		}
	}
	if nm[0] > nm[1] {
		slices.Reverse(places)
		slices.Reverse(picked)
	}
	return places, picked
}

// sameGrid allows for wavelengths that were rounded to a decimal when saved.
func sameGrid(a, b *Matrix) bool {
	near := func(x, y float64) bool { return math.Abs(x-y) <= 0.051 }
	return slices.EqualFunc(a.Emission, b.Emission, near) && slices.EqualFunc(a.Excitation, b.Excitation, near)
}

// grid describes the wavelengths.
func (m *Matrix) grid() string {
	span := func(nm []float64) string {
		return fmt.Sprintf("%.6g–%.6g nm (%d)", slices.Min(nm), slices.Max(nm), len(nm))
	}
	return "emission " + span(m.Emission) + ", excitation " + span(m.Excitation)
}
