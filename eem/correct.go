package eem

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// Corrections say how to prepare samples for a fit. The zero value subtracts
// any blanks, converts to Raman units by them, and removes scatter.
type Corrections struct {
	// Exclude names samples to leave out.
	Exclude []string
	// Emission and Excitation are the wavelengths to keep.
	Emission, Excitation Range
	// Missing lists readings that mean "missing", such as that of saturation.
	Missing []float64
	// EmissionFactors and ExcitationFactors multiply samples and blanks, to
	// undo the instrument's own response.
	EmissionFactors, ExcitationFactors *Spectrum
	// Absorbance, if not nil, holds each sample's absorbance as it was measured
	// for fluorescence, over a path of PathCM centimetres, which is 1 by default.
	Absorbance map[string]*Spectrum
	PathCM     float64
	// KeepUnits leaves the instrument's units, in place of Raman units.
	KeepUnits bool
	Scatter   Scatter
	// Dilution, if not nil, holds the factor by which each sample was diluted.
	Dilution map[string]float64
}

// Corrected is a set of samples that is ready to fit.
type Corrected struct {
	// Tensor is sample × emission × excitation, with rising wavelengths.
	Tensor *tensor.Dense
	// Unit is [RamanUnits] or [InstrumentUnits].
	Unit string
	// Steps says what was done, in order.
	Steps    []string
	Warnings []string

	scatter Scatter
}

// The units of fluorescence.
const (
	RamanUnits      = "RU"
	InstrumentUnits = "a.u."
)

// A correction is one run of Correct.
type correction struct {
	Corrections
	Corrected
	// samples are working copies, and blanks the mean blank of each, if any.
	samples, blanks []*Matrix
}

// Correct applies, in staRdom's order: spectral correction, blank subtraction,
// inner-filter correction, Raman normalisation, scatter removal and dilution.
// Rows and columns of nothing but zeros are padding, and become missing first.
// What a [Matrix] says that the instrument has done is not done again.
//
// It refuses samples on another grid than the rest, and those that lack a
// blank, an absorbance or a dilution that others have.
func Correct(samples []*Matrix, o Corrections) (_ *Corrected, err error) {
	defer pool.Recover(&err)
	o.PathCM = cmp.Or(o.PathCM, 1)
	if !(o.PathCM > 0) || math.IsInf(o.PathCM, 0) {
		return nil, errors.New("`path-cm` must be above 0")
	}
	c := &correction{Corrections: o, Corrected: Corrected{Unit: InstrumentUnits, scatter: o.Scatter}}
	if err := c.take(samples); err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		c.checkGrids, c.correctSpectra, c.subtractBlanks, c.correctInnerFilter,
		c.toRamanUnits, c.removeScatter, c.undoDilution, c.stack,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &c.Corrected, nil
}

func (c *correction) did(format string, args ...any) {
	c.Steps = append(c.Steps, fmt.Sprintf(format, args...))
}

func (c *correction) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// take copies the samples that are wanted, within the ranges.
func (c *correction) take(samples []*Matrix) error {
	byName := map[string]*Matrix{}
	for _, m := range samples {
		byName[m.Name] = m
	}
	excluded, unknown := match(byName, c.Exclude)
	if unknown != nil {
		return fmt.Errorf("`exclude`: there is no sample %s", table.List(unknown))
	}
	var padded []string
	for _, m := range samples {
		if slices.Contains(excluded, m) {
			continue
		}
		for _, part := range append([]*Matrix{m}, m.Blanks...) {
			if err := part.check(); err != nil {
				return fmt.Errorf("%s: %w", part.Name, err)
			}
		}
		clean, wasPadded := c.cleaned(m)
		if wasPadded {
			padded = append(padded, m.Name)
		}
		c.samples = append(c.samples, clean.within(c.Emission, c.Excitation))
	}
	if len(c.samples) == 0 {
		return errors.New("there are no samples")
	}
	if padded != nil {
		c.did("padding zeros taken as missing in %s", table.List(padded))
	}
	return nil
}

// cleaned returns a copy of m in which what is not a measurement is missing.
func (c *correction) cleaned(m *Matrix) (clean *Matrix, padded bool) {
	clean = m.within(Range{}, Range{})
	// A row can be all zeros because it lies below every excitation; that is no padding.
	signal := func(i, j int) bool { return clean.Emission[i] > clean.Excitation[j] }
	liveRow, liveColumn := make([]bool, len(m.Emission)), make([]bool, len(m.Excitation))
	clean.update(func(i, j int, v float64) float64 {
		if math.IsInf(v, 0) || slices.Contains(c.Missing, v) || m.Saturation > 0 && v >= m.Saturation {
			v = math.NaN()
		}
		if v != 0 && !math.IsNaN(v) {
			liveRow[i], liveColumn[j] = true, true
		}
		return v
	})
	clean.update(func(i, j int, v float64) float64 {
		if v == 0 && (!liveRow[i] && signal(i, 0) || !liveColumn[j] && signal(len(liveRow)-1, j)) {
			padded = true
			return math.NaN()
		}
		return v
	})
	return clean, padded
}

// checkGrids names the samples that are not on the commonest grid.
func (c *correction) checkGrids() error {
	var groups [][]*Matrix
	for _, m := range c.samples {
		if len(m.Emission) < 2 || len(m.Excitation) < 2 {
			return fmt.Errorf("`em-range` and `ex-range` leave fewer than two wavelengths of %q", m.Name)
		}
		k := slices.IndexFunc(groups, func(g []*Matrix) bool { return sameGrid(g[0], m) })
		if k < 0 {
			k = len(groups)
			groups = append(groups, nil)
		}
		groups[k] = append(groups[k], m)
	}
	if len(groups) == 1 {
		return nil
	}
	slices.SortStableFunc(groups, func(a, b []*Matrix) int { return len(b) - len(a) })
	var parts []string
	for _, g := range groups[:min(len(groups), 5)] {
		parts = append(parts, table.List(names(g))+" on "+g[0].grid())
	}
	return fmt.Errorf("the samples are on %d grids of wavelengths: %s; "+
		"choose with `exclude`, or keep what they share with `em-range` and `ex-range`",
		len(groups), strings.Join(parts, "; "))
}

// stack makes the tensor, without the wavelengths that no sample has.
func (c *correction) stack() error {
	first := c.samples[0]
	x, err := tensor.NewDense([]int{len(c.samples), len(first.Emission), len(first.Excitation)}, nil)
	if err != nil {
		return err
	}
	known := [][]bool{
		make([]bool, len(c.samples)),
		make([]bool, len(first.Emission)),
		make([]bool, len(first.Excitation)),
	}
	for k, m := range c.samples {
		copy(x.Values()[k*len(m.Values):], m.Values)
		m.update(func(i, j int, v float64) float64 {
			if !math.IsNaN(v) {
				known[SampleMode][k], known[EmissionMode][i], known[ExcitationMode][j] = true, true, true
			}
			return v
		})
		if !slices.ContainsFunc(m.Values, func(v float64) bool { return math.Abs(v) > 0 }) {
			return fmt.Errorf("nothing is left of %q but padding and scatter; `exclude` leaves a sample out", m.Name)
		}
	}
	for mode, axis := range []tensor.Axis{
		{Name: "sample", Labels: names(c.samples)},
		{Name: "emission", Unit: "nm", Coords: first.Emission},
		{Name: "excitation", Unit: "nm", Coords: first.Excitation},
	} {
		if err := x.SetAxis(mode, axis); err != nil {
			return err
		}
		x, err = c.dropEmpty(x, mode, known[mode])
		if err != nil {
			return err
		}
	}
	c.Tensor = x
	return nil
}

func (c *correction) dropEmpty(x *tensor.Dense, mode int, known []bool) (*tensor.Dense, error) {
	axis := x.Axes()[mode]
	var kept []int
	var dropped []string
	for i, ok := range known {
		if ok {
			kept = append(kept, i)
		} else {
			dropped = append(dropped, axis.Label(i))
		}
	}
	if dropped == nil {
		return x, nil
	}
	c.did("%s %s nm left out, as no sample has values there", axis.Name, strings.Join(dropped, ", "))
	return tensor.Select(x, mode, kept)
}
