package fitting

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// NoTol is the tolerance that runs exactly MaxIter sweeps.
const NoTol = -1

// Control holds the options, common to all fits, that steer the driver.
type Control struct {
	Starts, MaxIter, Threads int
	Tol, TargetError         float64
	TargetObjective          *float64
	Enough                   func(history []float64) bool
	Progress                 func(model.Progress)
	Checkpoint               func(*model.Model) error
	CheckpointEvery          time.Duration
	Resume                   *model.Model
}

const mostThreads, mostStarts = 4096, 10_000

// Check refuses values out of range.
func (c Control) Check() error {
	switch {
	case c.Tol != NoTol && !(c.Tol >= 0 && c.Tol < 1):
		return Refuse("tol", "must be at least 0 and below 1, not %v", c.Tol)
	case c.Threads > mostThreads:
		return Refuse("threads", "must be at most %d, not %d", mostThreads, c.Threads)
	case c.Starts > mostStarts:
		return Refuse("starts", "must be at most %d, not %d", mostStarts, c.Starts)
	case c.TargetObjective != nil && !numbers.Finite(*c.TargetObjective):
		return Refuse("target-objective", "must be a finite number")
	}
	return cmp.Or(
		NotNegative("starts", c.Starts), NotNegative("max-iter", c.MaxIter), NotNegative("threads", c.Threads),
		NotNegative("target-error", c.TargetError), NotNegative("checkpoint", c.CheckpointEvery.Seconds()),
	)
}

// Settings returns the driver's settings. objective gives a report's objective
// in the data's units, and snapshot a copy of a run's model.
func (c Control) Settings(
	objective func(driver.Report) float64, snapshot func(*driver.Run) (*model.Model, error),
) driver.Settings {
	s := driver.Settings{
		Tol:             cmp.Or(c.Tol, driver.DefaultTol),
		MaxIter:         cmp.Or(c.MaxIter, driver.DefaultMaxIter),
		Enough:          c.Enough,
		CheckpointEvery: cmp.Or(c.CheckpointEvery, driver.DefaultCheckpointEvery),
	}
	if c.Resume != nil {
		s.Past = c.Resume.Run.History
	}
	if c.TargetError > 0 || c.TargetObjective != nil {
		s.Reached = func(r driver.Report) bool {
			return c.TargetError > 0 && r.Error <= c.TargetError ||
				c.TargetObjective != nil && objective(r) <= *c.TargetObjective
		}
	}
	if c.Progress != nil {
		s.Progress = func(best *driver.Run) {
			c.Progress(
				model.Progress{
					Sweep:     len(best.History),
					MaxIter:   s.MaxIter,
					Error:     best.Best.Error,
					Objective: objective(best.Best),
				},
			)
		}
	}
	if c.Checkpoint != nil {
		s.Checkpoint = func(best *driver.Run) error {
			m, err := snapshot(best)
			if err != nil {
				return err
			}
			m.Run.Stop = model.Interrupted
			return c.Checkpoint(m)
		}
	}
	return s
}

// CheckResume refuses to continue a model of other data or other ranks.
func (c Control) CheckResume(shape, ranks []int, dataNorm float64) error {
	switch m := c.Resume; {
	case m == nil:
		return nil
	case m.Run == nil:
		return Refuse("resume", "the model has no record of its fit")
	case m.Validate() != nil:
		return Blame("resume", m.Validate())
	case !slices.Equal(m.Shape(), shape) || math.Abs(m.Run.DataNorm-dataNorm) > 1e-9*dataNorm:
		return Refuse("resume", "the model was fitted to other data: %s of norm %.7g, not %s of norm %.7g",
			tensor.FormatShape(m.Shape()), m.Run.DataNorm, tensor.FormatShape(shape), dataNorm)
	case !slices.Equal(m.Ranks(), ranks):
		return Refuse("resume", "the model's ranks are %v, not %v", m.Ranks(), ranks)
	}
	return nil
}

// Record returns the record of a run, with the options as JSON. The caller adds
// the loss, the method and the measures.
func Record(run *driver.Run, options any) (*model.Run, error) {
	record := &model.Run{Sweeps: len(run.History), History: slices.Clone(run.History), Stop: model.MaxIter}
	if run.Interrupted {
		record.Stop = model.Interrupted
	} else if run.Converged {
		record.Stop = model.Converged
	}
	var err error
	record.Options, err = json.Marshal(options)
	return record, err
}

// Replay reads a model's recorded options.
func Replay(m *model.Model, options any) error {
	if m == nil || m.Run == nil || len(m.Run.Options) == 0 {
		return errors.New("the model has no record of its fit: only .npz files keep one")
	}
	if err := json.Unmarshal(m.Run.Options, options); err != nil {
		return fmt.Errorf("the model's recorded options: %w", err)
	}
	return nil
}

// CapWarning returns the warning, if any, that a run was cut short.
func (c Control) CapWarning(run *model.Run) []string {
	if run.Stop != model.MaxIter || c.Tol == NoTol {
		return nil
	}
	return []string{
		fmt.Sprintf("the fit did not converge in %d sweeps; raise `max-iter`, or try a lower rank", run.Sweeps),
	}
}

// DefaultStarts returns how many starts to try when a sweep takes about cost
// nanoseconds on one thread: several where they are cheap.
func DefaultStarts(cost float64) int {
	const budget, most = 8e6, 5
	return int(max(1, min(most, budget/cost)))
}

// Minimise is [driver.Minimise], which also returns the time that the steps took,
// without that of making the starts.
func Minimise(
	ctx context.Context, starts int, begin func(start int) driver.Method, s driver.Settings,
) ([]*driver.Run, time.Duration, error) {
	var starting time.Duration
	began := time.Now()
	runs, err := driver.Minimise(ctx, starts, func(start int) driver.Method {
		defer func(began time.Time) { starting += time.Since(began) }(time.Now())
		return begin(start)
	}, s)
	return runs, time.Since(began) - starting, err
}
