package fitting

import (
	"cmp"
	"context"
	"time"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
)

// NoTol is the tolerance that runs exactly MaxIter sweeps.
const NoTol = option.Zero

const mostThreads, mostStarts = 4096, 10_000

// CheckControl refuses values out of range among the options that steer the driver.
func CheckControl(o *Options) error {
	switch {
	case o.Tol != NoTol && !(o.Tol >= 0 && o.Tol < 1):
		return Refuse("tol", "must be at least 0 and below 1, not %v", o.Tol)
	case o.Threads > mostThreads:
		return Refuse("threads", "must be at most %d, not %d", mostThreads, o.Threads)
	case o.Starts > mostStarts:
		return Refuse("starts", "must be at most %d, not %d", mostStarts, o.Starts)
	case o.TargetObjective != nil && !numbers.Finite(*o.TargetObjective):
		return Refuse("target-objective", "must be a finite number")
	}
	return cmp.Or(
		NotNegative("starts", o.Starts), NotNegative("max-iter", o.MaxIter), NotNegative("threads", o.Threads),
		NotNegative("target-error", o.TargetError), NotNegative("checkpoint", o.CheckpointEvery.Seconds()),
	)
}

// checkOptions refuses values that are out of range for every family.
func checkOptions(o *Options) error {
	switch {
	case o.NeedsWeights && o.Weights == nil:
		return Refuse("weights", "the replayed fit had weights, which must be given again")
	case o.NeedsLoss && o.Loss == nil:
		return Refuse("loss", "the model does not name its loss, which must be given again")
	case !(o.ZeroWeight >= 0 && o.ZeroWeight <= 1):
		return Refuse("zero-weight", "must be above 0 and at most 1, not %v", o.ZeroWeight)
	case o.AnyConstraint() >= option.L1<<1:
		return Refuse("constraint", "%d is not a constraint", o.AnyConstraint())
	}
	return cmp.Or(
		CheckControl(o),
		checkPrecision(o.Precision),
		checkPenalty("l2", o.L2),
		checkPenalty("l1", o.L1),
		checkPenalty("smoothness", o.Smoothness),
		NotNegative("step", o.Step),
		NotNegative("draws", o.Draws),
	)
}

func checkPenalty(name string, weight float64) error {
	if weight == option.Zero {
		return nil
	}
	return NotNegative(name, weight)
}

// Settings returns the driver's settings. objective gives a report's objective
// in the data's units, and snapshot a copy of a run's model.
func Settings(
	o *Options, objective func(driver.Report) float64, snapshot func(*driver.Run) (*model.Model, error),
) driver.Settings {
	s := driver.Settings{
		Tol:             cmp.Or(o.Tol, driver.DefaultTol),
		MaxIter:         cmp.Or(o.MaxIter, driver.DefaultMaxIter),
		Enough:          o.Enough,
		CheckpointEvery: cmp.Or(o.CheckpointEvery, driver.DefaultCheckpointEvery),
	}
	if o.Resume != nil {
		s.Past = o.Resume.Run.History
	}
	if o.TargetError > 0 || o.TargetObjective != nil {
		s.Reached = func(r driver.Report) bool {
			r = r.AtWorst()
			return o.TargetError > 0 && r.Error <= o.TargetError ||
				o.TargetObjective != nil && objective(r) <= *o.TargetObjective
		}
	}
	if o.Progress != nil {
		s.Progress = func(best *driver.Run) {
			o.Progress(model.Progress{
				Sweep:     len(best.History),
				MaxIter:   s.MaxIter,
				Error:     best.Best.Error,
				Objective: objective(best.Best),
			})
		}
	}
	if o.Checkpoint != nil {
		s.Checkpoint = func(best *driver.Run) error {
			m, err := snapshot(best)
			if err != nil {
				return err
			}
			m.Run.Stop = model.Interrupted
			return o.Checkpoint(m)
		}
	}
	return s
}

// CapWarning returns the warning, if any, that a run was cut short.
func CapWarning(run *model.Run, tol float64) []string {
	if run.Stop != model.MaxIter || tol == NoTol {
		return nil
	}
	sweeps := spell.Count(run.Sweeps, "sweep")
	return []string{spell.Unconverged + " in " + sweeps + "; raise `max-iter`, or try a lower rank"}
}

// DefaultStarts returns how many starts to try when a sweep takes about cost
// nanoseconds on one thread: several where they are cheap.
func DefaultStarts(cost float64) int {
	const budget, most = 8e6, 5
	return int(max(1, min(most, budget/cost)))
}

// minimiseTimed is [driver.Minimise], which also returns the time that the steps took,
// without that of making the starts.
func minimiseTimed(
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
