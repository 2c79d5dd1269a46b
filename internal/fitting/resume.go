package fitting

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A checkpoint holds one model, the best so far. That of a fit with several starts
// also lists the starts that had not ended. Since a start follows from the seed and
// its number, a resumed fit runs those again, and the saved model competes with them.

// A startsLeft is the record of an unfinished fit with several starts.
type startsLeft struct {
	// Starts counts them all, and Saved is the number of the one whose model is saved.
	Starts int `json:"starts"`
	Saved  int `json:"saved"`
	// Pending lists those that had not ended, which may include Saved.
	Pending []int `json:"pending"`
	// Converged says that Saved had ended so.
	Converged bool `json:"converged,omitempty"`
}

// A resumption is an unfinished fit with several starts, which a job takes up.
type resumption struct {
	startsLeft
	saved *model.Model
	// run stands for the saved model among the driver's runs, unless its start runs again.
	run *driver.Run
	// solve is the time that it took to bring the saved model to an end.
	solve time.Duration
	// cutShort holds the outcome, if the fit was interrupted again before that end.
	cutShort [][]*Outcome
}

// takeUpStarts returns the resumption that the options ask for, if any, and turns
// them into those of the whole fit.
func takeUpStarts(o *Options) (*resumption, error) {
	var r recorded
	if Replay(o.Resume, &r) != nil || r.Unfinished == nil {
		return nil, nil
	}
	left := *r.Unfinished
	outside := func(start int) bool { return start < 0 || start >= left.Starts }
	damaged := left.Starts > mostStarts || outside(left.Saved) || slices.ContainsFunc(left.Pending, outside)
	if damaged || len(o.Resume.Run.History) == 0 {
		return nil, Refuse("resume", "the model's record of its starts is damaged")
	}
	// The caller may ask for more starts than before, or for fewer.
	wanted := cmp.Or(o.Starts, left.Starts)
	for start := left.Starts; start < wanted; start++ {
		left.Pending = append(left.Pending, start)
	}
	unwanted := func(start int) bool { return start >= wanted && start != left.Saved }
	left.Pending = slices.DeleteFunc(left.Pending, unwanted)
	left.Pending = slices.Compact(slices.Sorted(slices.Values(left.Pending)))
	left.Starts = max(wanted, left.Saved+1)

	taken := &resumption{startsLeft: left, saved: o.Resume}
	o.Starts = left.Starts
	o.Start = cmp.Or(o.Start, o.Resume.Run.Start)
	o.Resume = nil
	return taken, nil
}

// settleSaved decides what becomes of the saved model, once the options are checked.
func (j *Job) settleSaved(ctx context.Context, x tensor.Tensor, o Options) error {
	r := j.resumption
	ended := !slices.Contains(r.Pending, r.Saved)
	switch {
	case !j.sameFitAs(r.saved):
	case ended:
		r.compete()
		return nil
	case len(r.Pending) < r.Starts:
		// Another start has ended, so one is short beside the whole fit. Running it
		// again gives the very model, which a method that has lost its state would not.
		return nil
	}
	return j.continueSaved(ctx, x, o)
}

// sameFitAs reports whether a model was fitted with the job's options.
func (j *Job) sameFitAs(m *model.Model) bool {
	spell := func(o Options) []byte {
		o.Starts, o.Threads, o.NeedsWeights = 0, 0, false
		text, _ := json.Marshal(o) // the options are finite, having been checked or read
		return text
	}
	was, err := ReplayOptions(m)
	return err == nil && m.Run.Loss == LossName(j.Loss) && bytes.Equal(spell(was), spell(j.Options))
}

// continueSaved runs the saved model's start to its end, as a fit of its own.
func (j *Job) continueSaved(ctx context.Context, x tensor.Tensor, o Options) error {
	r := j.resumption
	others := slices.DeleteFunc(slices.Clone(r.Pending), func(start int) bool { return start == r.Saved })
	r.Pending = slices.Sorted(slices.Values(append(slices.Clone(others), r.Saved)))
	r.Converged = false
	o.Resume, o.Starts = r.saved, 1
	if j.Checkpoint != nil {
		o.Checkpoint = func(m *model.Model) error {
			if err := j.recordOptions(m, &r.startsLeft); err != nil {
				return err
			}
			return j.Checkpoint(m)
		}
	}
	outcomes, stopped := (&Job{Options: o, family: j.family, partOfFit: true}).fit(ctx, x)
	if outcomes == nil {
		return stopped
	}
	r.saved, r.solve = outcomes[0][0].Model, outcomes[0][0].Solve
	if stopped != nil {
		r.cutShort = outcomes
		return j.recordOptions(r.saved, &r.startsLeft)
	}
	r.Pending = others
	r.Converged = r.saved.Run.Stop == model.Converged
	r.compete()
	return nil
}

// ended lists the starts that need not run again.
func (r *resumption) ended() []int {
	return slices.DeleteFunc(numbers.Below(r.Starts), func(start int) bool {
		_, pending := slices.BinarySearch(r.Pending, start)
		return pending
	})
}

// compete gives the saved model a run that has ended.
func (r *resumption) compete() {
	history := r.saved.Run.History
	best := driver.Report{Objective: history[len(history)-1], Error: r.saved.Run.Error}
	r.run = driver.Ended(r.Saved, best, history, r.Converged)
}

// CheckResume refuses to continue a model, if there is one, of other data or other ranks.
func CheckResume(m *model.Model, shape, ranks []int, dataNorm float64) error {
	switch {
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
