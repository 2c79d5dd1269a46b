package synth

import (
	"math"
	"math/rand/v2"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// chromatography mixes three compounds whose peaks overlap and tail. In each run, all of
// them come early or late by up to three peak widths.
func chromatography(rng *rand.Rand) (*Problem, error) {
	const samples, scans, masses, compounds = 16, 90, 50, 3
	const width, mostShift = 3.0, 9.0 // in scans
	centres := [compounds]float64{33, 40, 49}
	time := tensor.Axis{Name: "time", Unit: "s"}
	mass := tensor.Axis{Name: "mass", Unit: "m/z"}
	for j := range scans {
		time.Coords = append(time.Coords, 300+float64(j)/2)
	}
	for k := range masses {
		mass.Coords = append(mass.Coords, float64(41+k))
	}
	var values []float64
	for range samples {
		shift := mostShift * (2*rng.Float64() - 1)
		for j := range scans {
			for _, centre := range centres {
				values = append(values, tailingPeak((float64(j)-centre-shift)/width)/math.Sqrt(width))
			}
		}
	}
	profiles, err := tensor.NewDense([]int{samples, scans, compounds}, values)
	if err != nil {
		return nil, err
	}
	amounts := matrix(samples, compounds, func(_, _ int) float64 { return 0.1 + rng.Float64() })
	spectra := matrix(masses, compounds, func(_, _ int) float64 { return math.Pow(rng.Float64(), 6) })
	truth, err := model.NewPARAFAC2([]float64{900, 700, 500}, amounts, profiles, spectra)
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{codes("sample", "S", samples), time, mass}
	return Create(Options{Truth: truth, Noise: 0.03, Seed: rng.Uint64()})
}

// tailingPeak is a Gaussian peak at 0 that is half as wide again on its right. Its square has the integral 1.
func tailingPeak(z float64) float64 {
	const tail = 1.5
	if z > 0 {
		z /= tail
	}
	return math.Exp(-z*z/2) / math.Sqrt(math.SqrtPi*(1+tail)/2)
}
