package eeg

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// recordingOf samples a signal at 250 Hz from −1000 ms.
func recordingOf(shape []int, names []string, signal func(index []int, seconds float64) float64) *Recording {
	x := testkit.Must(newTensor(shape, []tensor.Axis{{Labels: names}}, nil))
	for index := range x.All() {
		x.Set(signal(index, float64(index[timeMode])/250-1), index...)
	}
	return testkit.Must(FromTensor(x, 250, -1000))
}

func TestWaveletsAgreeWithTheirDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := recordingOf([]int{2, 500, 3, 2}, nil, func([]int, float64) float64 { return rng.NormFloat64() })
	frequencies := []float64{7, 12, 31}
	x := testkit.Must(
		Prepare(
			t.Context(),
			r,
			Options{
				Wavelets:   &Wavelets{Frequencies: frequencies, Cycles: [2]float64{6}},
				NoBaseline: true,
				Window:     Interval{-400, 400},
			},
		),
	).Tensor
	for index, got := range x.All() {
		f, centre := frequencies[index[1]], x.Axes()[2].Coords[index[2]]
		sigma := 6 / (2 * math.Pi * f)
		var sum complex128
		for k, ms := range r.Data.Axes()[timeMode].Coords {
			s := (ms - centre) / 1000
			sum += cmplx.Rect(r.Data.At(index[0], k, index[3], index[4])*math.Exp(-s*s/(2*sigma*sigma)), 2*math.Pi*f*s)
		}
		if want := 2 * cmplx.Abs(sum) / (sigma * 250 * math.Sqrt(2*math.Pi)); math.Abs(got-want) > 2e-4 {
			t.Fatalf("%v at %v, want %v", got, index, want)
		}
	}
}

func TestSteadyOscillationKeepsItsAmplitudeToTheEdges(t *testing.T) {
	for _, f := range []float64{4, 10, 40} {
		r := recordingOf([]int{1, 600}, nil,
			func(_ []int, s float64) float64 { return 1e4 + 5*math.Sin(2*math.Pi*f*s+1) })
		p := testkit.Must(
			Prepare(t.Context(), r, Options{Wavelets: &Wavelets{Frequencies: []float64{f}}, NoBaseline: true}),
		)
		if values := p.Tensor.Values(); floats.Min(values) < 4.9 || floats.Max(values) > 5.1 || p.Signed {
			t.Errorf("%g Hz has amplitudes from %v to %v, want 5", f, floats.Min(values), floats.Max(values))
		}
	}
}

func TestChangesOfADoubledAmplitude(t *testing.T) {
	r := recordingOf([]int{1, 600, 2}, nil, func(_ []int, s float64) float64 {
		return (4.5 + math.Copysign(1.5, s)) * math.Sin(2*math.Pi*20*s)
	})
	for change, want := range map[Change]float64{"": 100, Decibels: 20 * math.Log10(2), Difference: 3} {
		o := Options{
			Wavelets: &Wavelets{Frequencies: []float64{20}},
			Change:   change,
			Baseline: Interval{-700, -300},
			Window:   Interval{300, 700},
		}
		got := testkit.Must(Prepare(t.Context(), r, o)).Tensor.At(0, 0, 3, 1)
		if !scalar.EqualWithinRel(got, want, 1e-3) {
			t.Errorf("change %q is %v, want %v", change, got, want)
		}
	}
}

func TestChannelsBaselineAndGroups(t *testing.T) {
	names := []string{"Cz", "VEOG", "Pz", "Oz", "Fz", "ECG"}
	r := recordingOf([]int{6, 500, 4}, names, func(index []int, s float64) float64 {
		name, trial := names[index[0]], float64(index[2])
		if s < 0 || name == "Oz" || name == "Pz" && trial == 3 {
			return 10 * trial
		}
		return 10*trial + trial + 1
	})
	before := slices.Clone(r.Data.Values())
	p := testkit.Must(
		Prepare(
			t.Context(),
			r,
			Options{
				Drop:    []string{"fz"},
				Keep:    []string{"ecg"},
				Groups:  []string{"b", "a", "b", "a"},
				Average: true,
				Window:  Interval{100, 100},
			},
		),
	)
	axes := p.Tensor.Axes()
	if !slices.Equal(axes[0].Labels, []string{"Cz", "Pz", "ECG"}) || !slices.Equal(axes[2].Labels, []string{"a", "b"}) {
		t.Errorf("the axes are %v", axes)
	}
	want := []float64{3, 2, 2, 2, 3, 2}
	if !slices.Equal(p.Tensor.Values(), want) || !slices.Equal(before, r.Data.Values()) {
		t.Errorf("the means are %v, want %v; or the input was changed", p.Tensor.Values(), want)
	}
	steps := []string{`dropped "Fz"`, `dropped "VEOG" (not EEG)`, `dropped "Oz" (flat)`}
	if !slices.Equal(p.Steps[:3], steps) {
		t.Errorf("the steps are %q", p.Steps)
	}
}

func TestEpochsSkipEndsAndBoundaries(t *testing.T) {
	r := recordingOf([]int{2, 1000}, nil,
		func(index []int, s float64) float64 { return 1e4*float64(index[0]) + math.Round(1000*s) })
	for _, ms := range []float64{-990, 0, 1000, 2000, 2990} {
		r.Events = append(r.Events, Event{Time: ms, Fields: map[string]string{"type": "S  1"}})
	}
	r.Events = append(r.Events, Event{Time: 1010, Fields: map[string]string{"type": "boundary"}})
	trials, skipped, err := r.Epochs([]string{"s 1"}, Interval{-20, 40})
	if err != nil || skipped != 3 || trials.String() != "2 channels at 250 Hz from -20 to 40 ms, 2 trials" ||
		trials.Data.At(1, 0, 1) != 11980 {
		t.Errorf("%v, with %d skipped and error %v", trials, skipped, err)
	}
	_, _, err = r.Epochs([]string{"S2"}, Interval{-20, 40})
	testkit.WantError(t, err, `no event has the type "S2"`)
}

func TestImpossibleOptionsAreNamed(t *testing.T) {
	r := testkit.Must(Simulate())
	for want, o := range map[string]Options{
		`no channel "Q"`:          {Drop: []string{"Q"}},
		"half the sampling rate":  {Wavelets: &Wavelets{Frequencies: []float64{10, 64}}},
		"longest wavelet needs":   {Wavelets: &Wavelets{Frequencies: []float64{0.5}}},
		"`baseline` holds none":   {Baseline: Interval{-3000, -2000}},
		"`window` holds none":     {Window: Interval{5, 1}},
		"give -200:0":             {Baseline: Interval{-0.2, 0}},
		"give 0:1500":             {Window: Interval{0, 1.5}},
		"`change` needs":          {Change: Decibels},
		"gives 1 value for 40 tr": {Groups: []string{"a"}},
	} {
		_, err := Prepare(t.Context(), r, o)
		testkit.WantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Prepare(ctx, r, Options{Wavelets: &Wavelets{}}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func BenchmarkWavelets(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := recordingOf([]int{64, 750, 100}, nil, func([]int, float64) float64 { return rng.NormFloat64() })
	for b.Loop() {
		testkit.Must(Prepare(b.Context(), r, Options{Wavelets: &Wavelets{}}))
	}
}
