package eem

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
)

func (c *correction) correctSpectra() error {
	if c.EmissionFactors == nil && c.ExcitationFactors == nil {
		return nil
	}
	if s := c.EmissionFactors; s != nil {
		if _, err := s.over(c.samples[0].Emission, &interp.PiecewiseLinear{}, "em-range"); err != nil {
			return fmt.Errorf("`em-correction`: %w", err)
		}
	}
	if s := c.ExcitationFactors; s != nil {
		if _, err := s.over(c.samples[0].Excitation, &interp.PiecewiseLinear{}, "ex-range"); err != nil {
			return fmt.Errorf("`ex-correction`: %w", err)
		}
	}
	for _, m := range c.samples {
		c.applyFactors(m)
	}
	c.did(spectralStep)
	return nil
}

// applyFactors multiplies m by the instrument's factors, which have been checked.
func (c *correction) applyFactors(m *Matrix) {
	factors := func(s *Spectrum, nm []float64) []float64 {
		if s == nil {
			return slices.Repeat([]float64{1}, len(nm))
		}
		values, _ := s.at(nm, &interp.PiecewiseLinear{})
		return values
	}
	m.scale(factors(c.EmissionFactors, m.Emission), factors(c.ExcitationFactors, m.Excitation))
}

func (m *Matrix) scale(rows, columns []float64) {
	m.update(func(i, j int, v float64) float64 { return v * rows[i] * columns[j] })
}

// subtractBlanks spares the samples that have lost theirs already, whose blanks
// serve only for Raman units.
func (c *correction) subtractBlanks() error {
	raw := filter(c.samples, func(m *Matrix) bool { return !m.BlankSubtracted })
	lacking := filter(raw, func(m *Matrix) bool { return len(m.Blanks) == 0 })
	if len(lacking) == len(c.samples) {
		return nil
	}
	if lacking != nil {
		return fmt.Errorf("there is no blank in the folder of %s, and none by name; "+
			"`blank=FILE` gives all samples one blank, and `blank=none` does without", table.List(names(lacking)))
	}
	c.blanks = make([]*Matrix, len(c.samples))
	for k, m := range c.samples {
		var err error
		fresh := k == 0 || !slices.Equal(m.Blanks, c.samples[k-1].Blanks)
		if !fresh {
			c.blanks[k] = c.blanks[k-1]
		} else if len(m.Blanks) > 0 {
			c.blanks[k], err = c.meanBlank(m.Blanks)
		}
		if err == nil && !m.BlankSubtracted {
			err = c.subtractBlank(m, c.blanks[k], fresh)
		}
		if err != nil {
			return err
		}
	}
	if len(raw) < len(c.samples) {
		c.did(blankStep+" by the instrument in %s", spell.Count(len(c.samples)-len(raw), "sample"))
	}
	if raw != nil {
		c.did(blankStep)
	}
	return nil
}

func (c *correction) subtractBlank(m, blank *Matrix, firstUse bool) error {
	blank = blank.within(c.Emission, c.Excitation)
	if !sameGrid(m, blank) {
		return fmt.Errorf("the blank %q is not on the wavelengths of %q, which are %s", blank.Name, m.Name, m.grid())
	}
	if gaps := gapsOver(blank, m); firstUse && gaps > 0 {
		c.warnf("the blank %q lacks %s, so its samples are missing there too", blank.Name, spell.Count(gaps, "value"))
	}
	floats.Sub(m.Values, blank.Values)
	return nil
}

// gapsOver counts the cells that are missing from a blank, but not from m.
func gapsOver(blank, m *Matrix) (n int) {
	for k, v := range blank.Values {
		if math.IsNaN(v) && !math.IsNaN(m.Values[k]) {
			n++
		}
	}
	return n
}

// meanBlank keeps the whole grid, since the Raman peak may lie outside the ranges.
func (c *correction) meanBlank(blanks []*Matrix) (*Matrix, error) {
	mean, _ := c.cleaned(blanks[0])
	for _, blank := range blanks[1:] {
		blank, _ = c.cleaned(blank)
		if !sameGrid(mean, blank) {
			return nil, fmt.Errorf("the blanks %q and %q share a folder, but not their wavelengths",
				mean.Name, blank.Name)
		}
		floats.Add(mean.Values, blank.Values)
	}
	floats.Scale(1/float64(len(blanks)), mean.Values)
	c.applyFactors(mean)
	return mean, nil
}

// correctInnerFilter multiplies by 10^((A(ex)+A(em))/2), for the light that the
// sample absorbs on its way to and from the middle of a 1 cm cell.
func (c *correction) correctInnerFilter() error {
	const mostAbsorbance = 1.5 // Kothawala et al. 2013
	if c.Absorbance == nil {
		return nil
	}
	samples := filter(c.samples, func(m *Matrix) bool { return !m.InnerFilterCorrected })
	if done := len(c.samples) - len(samples); done > 0 {
		c.did("inner-filter correction by the instrument in %s", spell.Count(done, "sample"))
	}
	if samples == nil {
		return nil
	}
	spectra, lacking := match(c.Absorbance, names(samples))
	if lacking != nil {
		return fmt.Errorf("`absorbance` has no spectrum for %s", table.List(lacking))
	}
	var dark []string
	largest := 0.0
	for k, m := range samples {
		rows, err := c.halfPathLoss(spectra[k], m.Emission, "em-range")
		var columns []float64
		if err == nil {
			columns, err = c.halfPathLoss(spectra[k], m.Excitation, "ex-range")
		}
		if err != nil {
			return fmt.Errorf("the absorbance of %q: %w", m.Name, err)
		}
		m.scale(rows, columns)
		factor := floats.Max(rows) * floats.Max(columns)
		largest = max(largest, factor)
		if 2*math.Log10(factor) > mostAbsorbance {
			dark = append(dark, m.Name)
		}
	}
	if dark != nil {
		c.warnf("the total absorbance of %s is above %g, where inner-filter correction fails: dilute and measure again",
			table.List(dark), mostAbsorbance)
	}
	c.did("inner-filter correction (%g cm path, factors up to %.3g)", c.PathCM, largest)
	return nil
}

func (c *correction) halfPathLoss(absorbance *Spectrum, nm []float64, option string) ([]float64, error) {
	const opaque = 10 // no spectrometer reads so high
	loss, err := absorbance.over(nm, &interp.NaturalCubic{}, option)
	for i, a := range loss {
		if a > opaque {
			return nil, fmt.Errorf("it is %.3g at %g nm, which is no absorbance: is it a transmittance in %%?",
				a, nm[i])
		}
		loss[i] = math.Pow(10, a/c.PathCM/2)
	}
	return loss, err
}

func (c *correction) toRamanUnits() error {
	if c.KeepUnits {
		return nil
	}
	// A blank's Raman peak is no measure for a sample that was scaled without it.
	scaled := filter(c.samples, func(m *Matrix) bool {
		return m.Normalised && (len(m.Blanks) == 0 || !m.Blanks[0].Normalised)
	})
	lacking := filter(c.samples, func(m *Matrix) bool { return len(m.Blanks) == 0 })
	switch {
	case len(scaled) == len(c.samples):
		c.did(normalisationStep)
		return nil
	case scaled != nil:
		return fmt.Errorf("the instrument has normalised only %s, so the samples' units differ; "+
			"export them alike, or `exclude` those", table.List(names(scaled)))
	case len(lacking) == len(c.samples):
		return nil
	case lacking != nil:
		return fmt.Errorf("there is no blank to give Raman units to %s; `keep-units` does without",
			table.List(names(lacking)))
	}
	for k, m := range c.samples {
		area, err := RamanArea(c.blanks[k])
		if err != nil {
			return fmt.Errorf("the blank %q gives no Raman units: %w; `keep-units` does without", c.blanks[k].Name, err)
		}
		floats.Scale(1/area, m.Values)
	}
	c.Unit = RamanUnits
	c.did(ramanStep)
	return nil
}

func (c *correction) removeScatter() error {
	if err := c.Scatter.check(); err != nil {
		return err
	}
	for _, m := range c.samples {
		if err := c.Scatter.remove(m); err != nil {
			return err
		}
	}
	c.did("%v", c.Scatter)
	return nil
}

func (c *correction) undoDilution() error {
	if c.Dilution == nil {
		return nil
	}
	factors, lacking := match(c.Dilution, names(c.samples))
	if lacking != nil {
		return fmt.Errorf("`dilution` has no factor for %s", table.List(lacking))
	}
	for k, m := range c.samples {
		if !(factors[k] > 0) || math.IsInf(factors[k], 0) {
			return fmt.Errorf("`dilution`: the factor of %q is %g, but must be above 0", m.Name, factors[k])
		}
		floats.Scale(factors[k], m.Values)
	}
	c.did("dilution correction")
	return nil
}
