package fitting

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// recorded is the form in which a model keeps its options.
type recorded struct {
	Options
	Unfinished *startsLeft `json:"unfinished,omitempty"`
}

// record returns a run's model with the record of its fit. It takes over the matrices.
func (j *Job) record(ctx context.Context, run *driver.Run, matrices []linalg.Matrix) (m *model.Model, err error) {
	if run.Method == nil { // it ended before the fit was resumed
		m = j.resumption.saved.Clone()
	} else {
		m, err = j.engine.Model(context.WithoutCancel(ctx), run, matrices)
		if err != nil {
			return nil, err
		}
	}
	m.Preprocessing = j.Data.Preprocessing
	m.Run.DataNorm = j.Data.Norm
	m.Run.Start = j.Start
	m.Run.Sweeps = len(run.History)
	m.Run.History = slices.Clone(run.History)
	m.Run.Stop = stopOf(run)
	j.recordExplained(m.Run)

	var left *startsLeft
	if run.Interrupted && j.plan.Starts > 1 && !j.plan.Pooled {
		left = &startsLeft{Starts: j.plan.Starts, Saved: run.Start, Pending: run.Pending, Converged: run.Converged}
	}
	return m, cmp.Or(j.recordOptions(m, left), m.Validate())
}

// recordOptions records the job's options in m, and what is left of its starts if any is.
func (j *Job) recordOptions(m *model.Model, left *startsLeft) (err error) {
	r := recorded{j.Options, left}
	r.NeedsWeights = j.Weights != nil
	m.Run.Options, err = json.Marshal(r)
	return err
}

func stopOf(run *driver.Run) model.Stop {
	switch {
	case run.Interrupted:
		return model.Interrupted
	case run.Converged:
		return model.Converged
	}
	return model.MaxIter
}

// Replay reads a model's recorded options.
func Replay(m *model.Model, options any) error {
	if m != nil && m.Run != nil && m.Run.References != nil {
		return errors.New("the model holds the amounts of references: repeat its command, or give it to project")
	}
	if m == nil || m.Run == nil || len(m.Run.Options) == 0 {
		return errors.New("the model has no record of its fit: only .npz files keep one")
	}
	if err := json.Unmarshal(m.Run.Options, options); err != nil {
		return fmt.Errorf("the model's recorded options: %w", err)
	}
	return nil
}

// ReplayOptions returns the options with which the pipeline fitted a model, but
// for its loss.
func ReplayOptions(m *model.Model) (o Options, err error) {
	if err := Replay(m, &o); err != nil {
		return Options{}, err
	}
	o.Start = m.Run.Start
	if o.Start != nil && !slices.ContainsFunc(o.Start.Axes, tensor.Axis.Keyed) {
		labelled := *o.Start // its rows were those of the data
		labelled.Axes = m.Axes
		o.Start = &labelled
	}
	return o, nil
}
