package eem

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/report"
)

// Indices are the usual summaries of a sample's dissolved organic matter, which need no model.
type Indices struct {
	// Names are those of eemR, where it has them.
	Names   []string
	Samples []string
	// Values has a row for each sample. It is NaN where the sample lacks the wavelengths, and
	// for a ratio whose divisor is not above zero.
	Values   *mat.Dense
	Warnings []string
}

// A scan is the emission from one wavelength to another, in steps of 1 nm, at one excitation.
type scan struct{ excitation, from, to float64 }

func point(excitation, emission float64) scan { return scan{excitation, emission, emission} }

// An index is the peak of a scan, or else the ratio of its sum to that of others.
type index struct {
	name string
	of   scan
	over []scan
}

var indices = []index{
	{"fi", point(370, 450), []scan{point(370, 500)}},      // McKnight et al. 2001
	{"fi_cory", point(370, 470), []scan{point(370, 520)}}, // Cory and McKnight 2005
	{"hix", scan{254, 435, 480}, []scan{{254, 300, 345}}}, // Zsolnay et al. 1999
	// Ohno 2002
	{"hix_ohno", scan{254, 435, 480}, []scan{{254, 300, 345}, {254, 435, 480}}},
	{"bix", point(310, 380), []scan{point(310, 430)}}, // Huguet et al. 2009
	// Coble 1996
	{name: "b", of: point(275, 310)},
	{name: "t", of: point(275, 340)},
	{name: "a", of: scan{260, 380, 460}},
	{name: "m", of: scan{312, 380, 420}},
	{name: "c", of: scan{350, 420, 480}},
}

// Indices returns those of the samples, by bilinear interpolation as in eemR. It fills the
// bands of scatter first, as staRdom does, since peak B lies in water's Raman band.
func (c *Corrected) Indices() (*Indices, error) {
	samples, err := FromTensor(c.Tensor)
	if err != nil {
		return nil, err
	}
	x := &Indices{Samples: names(samples), Values: mat.NewDense(len(samples), len(indices), nil)}
	for i, sample := range samples {
		filled := sample.within(Range{}, Range{})
		if err := c.scatter.fill(filled); err != nil {
			return nil, err
		}
		for k, index := range indices {
			x.Values.Set(i, k, index.value(filled))
		}
	}
	var blank []string
	for k, index := range indices {
		x.Names = append(x.Names, index.name)
		if n := numbers.CountNaN(mat.Col(nil, k, x.Values)); n > 0 {
			blank = append(blank, fmt.Sprintf("%s in %d", index.name, n))
		}
	}
	if blank != nil {
		x.Warnings = []string{fmt.Sprintf("some indices are blank, for want of their wavelengths or of a divisor "+
			"above zero: %s of the %d samples", strings.Join(blank, ", "), len(samples))}
	}
	return x, nil
}

func (x index) value(m *Matrix) float64 {
	if x.over == nil {
		return slices.Max(m.along(x.of)) // which is NaN if any is
	}
	divisor := 0.0
	for _, s := range x.over {
		divisor += floats.Sum(m.along(s))
	}
	if !(divisor > 0) {
		return math.NaN()
	}
	return floats.Sum(m.along(x.of)) / divisor
}

// along returns a scan of a matrix with rising wavelengths.
func (m *Matrix) along(s scan) (intensities []float64) {
	for emission := s.from; emission <= s.to; emission++ {
		intensities = append(intensities, m.at(emission, s.excitation))
	}
	return intensities
}

// Section returns what a report says of the indices.
func (x *Indices) Section() report.Section {
	caption := "The fluorescence, humification and biological indices, and Coble's peaks. " +
		"One is blank where the sample lacks its wavelengths."
	return report.Section{Title: "Indices", Blocks: []report.Block{bySample(caption, x.Samples, x.Names, x.Values.At)}}
}
