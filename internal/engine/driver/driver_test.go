package driver_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// scripted reports given objectives, and then the last for ever. Its model is
// the number of its steps.
type scripted struct {
	objectives []float64
	verdict    driver.Verdict
	escapes    int
	steps      int
}

func script(objectives ...float64) *scripted { return &scripted{objectives: objectives} }

func (m *scripted) Step() driver.Report {
	m.steps++
	return driver.Report{Objective: m.objectives[min(m.steps, len(m.objectives))-1], Verdict: m.verdict}
}

func (m *scripted) Model() []linalg.Matrix {
	return []linalg.Matrix{linalg.Wrap(1, 1, []float64{float64(m.steps)})}
}

func (m *scripted) Escape() bool {
	m.escapes--
	return m.escapes >= 0
}

func minimise(ctx context.Context, s driver.Settings, methods ...*scripted) ([]*driver.Run, error) {
	s.MaxIter = 10
	return driver.Minimise(ctx, len(methods), func(start int) driver.Method { return methods[start] }, s)
}

func TestStopping(t *testing.T) {
	usual := driver.Settings{Tol: 1e-6}
	for _, c := range []struct {
		name      string
		method    *scripted
		settings  driver.Settings
		steps     int
		converged bool
	}{
		{"three stalls", script(0.5), usual, 4, true},
		{"a gain resets the stalls", script(0.5, 0.5, 0.5, 0.4), usual, 7, true},
		{"a crawl off a saddle", script(1, 1-1e-9, 1-2e-9, 1-3e-9, 1-4e-9, 0.1), usual, 9, true},
		{"rounding level", script(0.5, 1e-30), usual, 2, true},
		{"an escape", &scripted{objectives: []float64{0.5}, escapes: 1}, usual, 7, true},
		{"rejected steps", &scripted{objectives: []float64{0.5}, verdict: driver.Unsettled}, usual, 10, false},
		{"the method's own test", &scripted{objectives: []float64{0.5}, verdict: driver.Settled}, usual, 1, true},
		{"no tolerance", script(0), driver.Settings{Tol: -1}, 10, false},
		{"a resumed run", script(0.5), driver.Settings{Tol: -1, Past: []float64{0.9, 0.8}}, 8, false},
		{
			"a target",
			script(0.5, 0.3, 0.1),
			driver.Settings{Reached: func(r driver.Report) bool { return r.Objective < 0.4 }},
			2,
			true,
		},
	} {
		runs, err := minimise(t.Context(), c.settings, c.method)
		if err != nil || c.method.steps != c.steps || runs[0].Converged != c.converged {
			t.Errorf("%s: %d steps, runs %+v, error %v", c.name, c.method.steps, runs, err)
		}
	}
}

func TestTheBestModelOfTheBestStartComesFirst(t *testing.T) {
	for _, width := range []int{0, 1, 2} {
		runs, err := minimise(
			t.Context(),
			driver.Settings{Width: width},
			script(math.NaN()),
			script(0.4),
			script(0.5, 0.2, 0.3, math.Inf(1)),
		)
		if err != nil {
			t.Fatal(err)
		}
		best := runs[0]
		if best.Start != 2 || best.Converged || best.Model()[0].At(0, 0) != 2 ||
			!slices.Equal(best.History, []float64{0.5, 0.2, 0.2}) ||
			runs[2].Found() {
			t.Errorf("width %d: the best run is %+v", width, best)
		}
	}
}

func TestFailures(t *testing.T) {
	if _, err := minimise(t.Context(), driver.Settings{}, script(math.NaN())); !errors.Is(err, driver.ErrDiverged) {
		t.Errorf("a run of NaN gave %v", err)
	}
	full := errors.New("the disk is full")
	if _, err := minimise(t.Context(), driver.Settings{Checkpoint: func(*driver.Run) error { return full }},
		script(0.5)); !errors.Is(
		err,
		full,
	) {
		t.Errorf("a failed checkpoint gave %v", err)
	}
}

func TestCancellationKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs, err := minimise(ctx, driver.Settings{Progress: func(*driver.Run) { cancel() }}, script(0.5, 0.1), script(0.4))
	if !errors.Is(err, context.Canceled) || !runs[0].Interrupted || runs[0].Best.Objective != 0.4 {
		t.Errorf("got %+v, %v", runs, err)
	}
}
