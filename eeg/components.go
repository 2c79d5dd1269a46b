package eeg

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
)

// FitOptions returns the constraints that suit the tensor. Signals have none.
// Amplitudes are nonnegative in every mode, and their changes from a baseline in
// channel and frequency, since any time or trial may lie below it.
//
// EEG is far from any low rank, and then signed components tend to grow without
// bound and cancel each other. A small ridge penalty prevents that, and shrinks
// a sound component by about 1%.
func (p *Prepared) FitOptions() cp.Options {
	o := cp.Options{Constraints: map[int]cp.Constraint{}}
	if p.Signed {
		o.L2 = 0.01
	}
	for mode := range p.Tensor.Shape() {
		if p.TimeMode > timeMode && (mode < p.TimeMode || !p.Signed) {
			o.Constraints[mode] = cp.NonNegative
		}
	}
	return o
}

// A Component is one term of a CP model in the field's terms. The time course
// carries its size and sign, in the data's unit: it is the component at its
// strongest channel and frequency, in a trial of root-mean-square strength.
type Component struct {
	// Map holds a loading for each channel. That of largest magnitude is 1.
	Map []float64
	// Course holds a value for each time.
	Course []float64
	// Spectrum holds an amplitude for each of Frequencies, with a peak of 1. It is
	// the model's own loading or, without wavelets, the Fourier spectrum of Course.
	Frequencies, Spectrum []float64
	// Strengths holds the loadings of each mode after time: trials or subjects.
	// Their root mean square is 1, and their mean is not negative.
	Strengths [][]float64
	// Groups sums up the last of Strengths by condition, if there are any.
	Groups []Group

	// Channel, Frequency and Time are where it peaks, and Size is its value there.
	Channel               string
	Frequency, Time, Size float64
}

// A Group is a component's strength in one condition. Its members are trials or subjects.
type Group = condition.Group

// Condition returns p.Groups, which must not be nil, as a category.
func (p *Prepared) Condition() condition.Condition { return condition.Category("group", p.Groups) }

// Strengths returns those of the kth mode after time, with a column for each component.
func Strengths(components []Component, k int) *mat.Dense {
	strengths := mat.NewDense(len(components[0].Strengths[k]), len(components), nil)
	for r, c := range components {
		strengths.SetCol(r, c.Strengths[k])
	}
	return strengths
}

// Describe returns the components of a CP model of p.Tensor.
func (p *Prepared) Describe(m *model.Model) ([]Component, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if !m.Kind.IsCP() || !slices.Equal(m.Shape(), p.Tensor.Shape()) {
		return nil, errors.New("the model is not a CP model of this tensor")
	}
	factors, err := m.UnscaledFactors()
	if err != nil {
		return nil, err
	}
	components := make([]Component, m.Rank())
	for r, weight := range m.Weights {
		columns := make([][]float64, len(factors))
		for mode, factor := range factors {
			columns[mode] = mat.Col(nil, r, factor)
		}
		components[r] = p.component(weight, columns)
	}
	return components, nil
}

func (p *Prepared) component(weight float64, columns [][]float64) Component {
	for mode, column := range columns {
		size := column[peak(column)]
		if mode > p.TimeMode {
			size = math.Copysign(floats.Norm(column, 2)/math.Sqrt(float64(len(column))), floats.Sum(column))
		}
		if mode != p.TimeMode && size != 0 {
			floats.Scale(1/size, column)
			weight *= size
		}
	}
	c := Component{Map: columns[channelMode], Course: columns[p.TimeMode], Strengths: columns[p.TimeMode+1:]}
	floats.Scale(weight, c.Course)
	if p.TimeMode == timeMode {
		c.Frequencies, c.Spectrum = spectrum(c.Course, p.times())
	} else {
		c.Frequencies, c.Spectrum = p.Tensor.Axes()[timeMode].Coords, columns[timeMode]
	}
	c.Channel, c.Frequency = p.Channels[peak(c.Map)].Name, c.Frequencies[peak(c.Spectrum)]
	c.Time, c.Size = p.times()[peak(c.Course)], c.Course[peak(c.Course)]
	if p.Groups != nil {
		c.Groups = p.Condition().Groups(columns[len(columns)-1])
	}
	return c
}

// peak returns the place of the value of largest magnitude.
func peak(values []float64) int {
	low, high := floats.MinIdx(values), floats.MaxIdx(values)
	if -values[low] > values[high] {
		return low
	}
	return high
}

// spectrum returns the amplitudes of a series less its mean, with its ends tapered.
func spectrum(course, times []float64) (frequencies, amplitudes []float64) {
	if len(course) < 2 {
		return []float64{0}, []float64{1}
	}
	series := slices.Clone(course)
	floats.AddConst(-stat.Mean(series, nil), series)
	series = window.Tukey{Alpha: 0.2}.Transform(series)
	// Zeros up to a power of two keep the transform fast, whatever the length.
	padded := make([]float64, 1<<int(math.Ceil(math.Log2(float64(len(series))))))
	copy(padded, series)
	fft := fourier.NewFFT(len(padded))
	for k, z := range fft.Coefficients(nil, padded) {
		frequencies = append(frequencies, fft.Freq(k)*1000/(times[1]-times[0]))
		amplitudes = append(amplitudes, cmplx.Abs(z))
	}
	if top := floats.Max(amplitudes); top > 0 {
		floats.Scale(1/top, amplitudes)
	}
	return frequencies, amplitudes
}
