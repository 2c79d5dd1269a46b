package cp_test

import (
	"fmt"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/synth"
)

// graded returns a problem whose components each weigh a quarter of the one before.
func graded(noise float64, shape ...int) *synth.Problem {
	truth := testkit.Must(synth.Create(synth.Options{Shape: shape, Ranks: []int{6}, Seed: 3})).Truth
	for r := range truth.Weights[1:] {
		truth.Weights[r+1] = truth.Weights[r] / 4
	}
	return testkit.Must(synth.Create(synth.Options{Truth: truth, Noise: noise}))
}

func TestTheDefaultStartFindsWeakComponents(t *testing.T) {
	for _, shape := range [][]int{{15, 13, 11}, {70, 60, 50}, {20, 9, 30, 25}} {
		for seed := range uint64(3) {
			r := fit(t, graded(synth.NoNoise, shape...).Data, 6, cp.Options{Starts: 1, Seed: seed + 1})
			testkit.Near(t, fmt.Sprint("error at ", shape), r.Error, 0, 1e-9)
		}
	}
}

func TestTheDefaultStartKeepsEveryNonnegativeComponent(t *testing.T) {
	for seed := range uint64(20) {
		o := synth.Options{
			Shape:   []int{8, 7, 9, 6},
			Ranks:   []int{3},
			Factors: synth.Uniform,
			Weights: synth.Ones,
			Noise:   0.01,
			Seed:    seed + 1,
		}
		r := fit(t, testkit.Must(synth.Create(o)).Data, 3, cp.Options{Constraint: cp.NonNegative, Starts: 1})
		testkit.Near(t, fmt.Sprint("error at seed ", o.Seed), r.Error, 0.01, 0.001)
	}
}

func TestARehearsedStartIsNearlyTheAnswer(t *testing.T) {
	x := graded(1e-5, 70, 60, 50).Data
	start := func(init cp.Init) float64 {
		o := cp.Options{Starts: 1, Init: init, MaxIter: 60}
		o.Start, o.MaxIter, o.Method = fit(t, x, 6, o).Start(), 1, cp.ALS
		return fit(t, x, 6, o).Error
	}
	if rehearsed, random := start(cp.Rehearsed), start(cp.Random); rehearsed > 1.1e-5 || random < 1e-4 {
		t.Errorf("a sweep leaves an error of %g from the rehearsed start, and %g from a random one", rehearsed, random)
	}
}

func TestALargeMatrixIsRehearsed(t *testing.T) {
	const noise = 1e-3
	truth := randomModel(1, 4, 1200, 900)
	truth.Weights = []float64{1, 0.3, 0.1, 0.03}
	x := testkit.Must(synth.Create(synth.Options{Truth: truth, Noise: noise})).Data
	o := cp.Options{Constraint: cp.NonNegative, Starts: 1}
	rehearsed := fit(t, x, 4, o)
	testkit.Near(t, "error", rehearsed.Error, noise, 0.01*noise)
	o.Init, o.MaxIter = cp.Random, 1
	if random := fit(t, x, 4, o); rehearsed.History[0] > random.History[0]/10 {
		t.Errorf("a sweep leaves %g from the rehearsed start, and %g from a random one",
			rehearsed.History[0], random.History[0])
	}
}

func TestProcessesRehearseAlike(t *testing.T) {
	for k, shape := range [][]int{{60, 50, 40}, {9, 14, 8}, {5, 6, 7, 12}, {700, 600}} {
		x := roundedData(0, shape...)
		for _, c := range []cp.Constraint{0, cp.NonNegative} {
			o := cp.Options{Constraint: c, Starts: 1, MaxIter: 5, Threads: 1}
			sameValues(t, testkit.Must(fitShared(t, 2+k, x, 2, o)).Model, fit(t, x, 2, o).Model, 1e-9)
		}
	}
}
