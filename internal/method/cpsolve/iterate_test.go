package cpsolve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// ratings returns a problem of a third of the cells of a noisy model of rank 5, and a start.
func ratings(shape []int, offsets bool) (*Problem, []linalg.Matrix) {
	const rank = 5
	rng, modes := rand.New(rand.NewPCG(1, 0)), numbers.Below(len(shape))
	pr := &Problem{Order: modes, L2: 0.03, Tol: 1e-7}
	width, cells := rank, 1
	if offsets {
		width += len(shape)
		pr.Offsets = slices.Repeat([]float64{1e-2}, len(shape))
	}
	var truth, start []linalg.Matrix
	for _, size := range shape {
		a, near := linalg.New(size, rank), linalg.New(size, width)
		fillNormal(rng, a.Data)
		near.Fill(0.1)
		linalg.AddScaled(near.ColRange(0, rank), 0.1, a)
		truth, start = append(truth, a), append(start, near)
		pr.Modes = append(pr.Modes, Mode{Rows: size})
		cells *= size
	}
	e := layout.Entries{Shape: shape, Index: make([][]int32, len(shape))}
	for cell := range cells {
		if rng.IntN(3) > 0 {
			continue
		}
		products := slices.Repeat([]float64{1}, rank)
		for mode, size := range slices.Backward(shape) {
			e.Index[mode] = append(e.Index[mode], int32(cell%size))
			floats.Mul(products, truth[mode].Row(cell%size))
			cell /= size
		}
		e.Values = append(e.Values, 1+floats.Sum(products)+0.3*rng.NormFloat64())
	}
	data := &Listed{Slices: layout.NewSlices(nil, e, nil, modes), Weight: 1, Scale: 1 / floats.Norm(e.Values, 2)}
	pr.Terms = []Term{{data, modes}}
	return pr, start
}

func TestInexactSweepsReportTrulyAndStopWhereExactOnesDo(t *testing.T) {
	for _, shape := range [][]int{{60, 50}, {20, 15, 12}} {
		for _, kind := range []string{"plain", "offsets", "nonnegative"} {
			pr, start := ratings(shape, kind == "offsets")
			for n := 0; kind == "nonnegative" && n < len(shape)-1; n++ {
				pr.Modes[n].Constraint.NonNegative = true
				pr.Modes[n].Constraint.Project(start[n])
			}
			minimise := func(steps int) *driver.Run {
				m := NewAlternating(pr, linalg.CloneAll(start), Direct)
				m.inexact.affordable = slices.Repeat([]int{steps}, len(shape))
				begin := func(int) driver.Method { return m }
				settings := driver.Settings{Tol: pr.Tol, MaxIter: 5000}
				return testkit.Must(driver.Minimise(t.Context(), 1, begin, settings))[0]
			}
			exact, inexact := minimise(0), minimise(firstSteps)
			if !inexact.Converged || inexact.History[0] == exact.History[0] {
				t.Fatalf("%v, %s: converged: %v, from %v", shape, kind, inexact.Converged, inexact.History[0])
			}
			testkit.NeverRises(t, inexact.History)
			if kind == "nonnegative" {
				testkit.Near(t, "the least element", floats.Min(inexact.Model()[0].Data), 0, 0)
			}
			testkit.Near(t, "the report", inexact.Best.Objective, pr.Measure(inexact.Model()).Objective, 1e-12)
			testkit.Near(t, "the objective", inexact.Best.Objective/exact.Best.Objective, 1, 1e-4)
		}
	}
}

func TestAStallCountsOnlyOnceAnExactSweepHasStalled(t *testing.T) {
	x := (&Problem{Modes: make([]Mode, 1)}).newInexactness(1)
	x.affordable[0] = 4 * firstSteps
	before := 0.5
	for k, sweep := range []struct {
		iterates bool
		gain     float64
		verdict  driver.Verdict
	}{
		{true, 0.1, driver.ByGain},
		{true, 1e-9, driver.Unsettled},
		{false, 0.1, driver.ByGain}, // so the stall was false
		{true, 1e-9, driver.Unsettled},
		{false, 1e-9, driver.ByGain},
		{true, 1e-9, driver.ByGain},
	} {
		iterates := x.iterates(0)
		report := x.review(driver.Report{Objective: before - sweep.gain}, before, 1e-6)
		if iterates != sweep.iterates || report.Verdict != sweep.verdict {
			t.Errorf("sweep %d iterates: %v, with the verdict %v", k, iterates, report.Verdict)
		}
		before = report.Objective
	}
	if x.steps != 2*firstSteps {
		t.Errorf("one false stall left %d steps", x.steps)
	}
}
