package eem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"
)

// RamanArea returns the area of water's Raman peak in a blank, which is one
// Raman unit (Lawaetz and Stedmon 2009). As in eemR, it is the trapezoid sum
// over emission 371, 373, …, 427 nm at excitation 350 nm, interpolated
// linearly and with no baseline.
func RamanArea(blank *Matrix) (float64, error) {
	if err := blank.check(); err != nil {
		return 0, err
	}
	m := blank.within(Range{}, Range{})
	var emission, intensity []float64
	for nm := 371.0; nm <= 427; nm += 2 {
		emission = append(emission, nm)
		intensity = append(intensity, m.at(nm, 350))
	}
	area := integrate.Trapezoidal(emission, intensity)
	switch {
	case math.IsNaN(area):
		return 0, errors.New("it lacks the Raman peak, at excitation 350 nm and emission 371–427 nm")
	case area <= 0:
		return 0, fmt.Errorf("its Raman peak has an area of %.3g", area)
	}
	return area, nil
}

// at interpolates bilinearly in a matrix with rising wavelengths.
func (m *Matrix) at(emission, excitation float64) float64 {
	return between(m.Emission, emission, func(i int) float64 {
		return between(m.Excitation, excitation, func(j int) float64 { return m.row(i)[j] })
	})
}

// between interpolates linearly between the two neighbours of x among rising
// xs. Unlike a curve through the known values, it is NaN if either is missing.
func between(xs []float64, x float64, value func(int) float64) float64 {
	i, found := slices.BinarySearch(xs, x)
	switch {
	case found:
		return value(i)
	case i == 0 || i == len(xs):
		return math.NaN()
	}
	share := (x - xs[i-1]) / (xs[i] - xs[i-1])
	return (1-share)*value(i-1) + share*value(i)
}
