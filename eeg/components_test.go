package eeg

import (
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// fitted returns the components of the simulated recording, grouped by type.
func fitted(t *testing.T, rank int, o Options) []Component {
	r := testkit.Must(Simulate())
	o.Groups = testkit.Must(r.Groups("type"))
	p := testkit.Must(Prepare(t.Context(), r, o))
	return testkit.Must(p.Describe(testkit.Must(cp.Fit(t.Context(), p.Tensor, rank, p.FitOptions())).Model))
}

func under(t *testing.T, components []Component, electrode string) Component {
	r := slices.IndexFunc(components, func(c Component) bool { return c.Channel == electrode })
	if r < 0 {
		t.Fatalf("no component peaks under %s", electrode)
	}
	return components[r]
}

func TestPlantedOscillationsAreRecoveredInPlaceFrequencyAndTime(t *testing.T) {
	components := fitted(
		t, 2, Options{Wavelets: &Wavelets{Frequencies: []float64{7, 8, 9, 10, 11, 12, 14, 17, 20, 22, 24, 28}}},
	)
	for _, s := range sources[:2] {
		c := under(t, components, s.electrode)
		if c.Frequency != s.frequency || math.Abs(c.Time-s.time) > 35 {
			t.Errorf("the burst under %s is at %g Hz and %g ms, want %g and %g",
				s.electrode, c.Frequency, c.Time, s.frequency, s.time)
		}
		standard, target := c.Groups[0], c.Groups[1]
		if (standard.Mean > target.Mean) != (s.amplitude["standard"] > s.amplitude["target"]) {
			t.Errorf("the burst under %s has strengths %v and %v", s.electrode, standard, target)
		}
	}
}

func TestPlantedWavesKeepTheirSignAndSize(t *testing.T) {
	const halfTheNoise = 1.4 // µV
	components := fitted(t, 2, Options{Window: Interval{0, 500}})
	for _, s := range sources[2:] {
		c := under(t, components, s.electrode)
		for _, g := range c.Groups {
			if got, want := c.Size*g.Mean, s.amplitude[g.Name]; math.Abs(got-want) > halfTheNoise ||
				math.Abs(c.Time-s.time) > 35 {
				t.Errorf("the %s wave under %s is %.3g µV at %g ms, want %g at %g",
					g.Name, s.electrode, got, c.Time, want, s.time)
			}
		}
	}
}

func TestSpectrumOfATimeCourse(t *testing.T) {
	r := recordingOf([]int{1, 500}, nil, func(_ []int, s float64) float64 { return 100 + math.Sin(2*math.Pi*12*s) })
	frequencies, amplitudes := spectrum(r.Data.Values(), r.Data.Axes()[timeMode].Coords)
	if got := frequencies[peak(amplitudes)]; math.Abs(got-12) > 0.25 {
		t.Errorf("the peak is at %v Hz, want 12", got)
	}
}
