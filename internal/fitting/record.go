package fitting

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// record returns a run's model with the record of its fit. It takes over the matrices.
func (j *Job) record(ctx context.Context, run *driver.Run, matrices []linalg.Matrix) (*model.Model, error) {
	m, err := j.engine.Model(context.WithoutCancel(ctx), run, matrices)
	if err != nil {
		return nil, err
	}
	m.Preprocessing = j.Data.Preprocessing
	m.Run.DataNorm = j.Data.Norm
	m.Run.Start = j.Start
	m.Run.Sweeps = len(run.History)
	m.Run.History = slices.Clone(run.History)
	m.Run.Stop = stopOf(run)

	recorded := j.Options
	recorded.NeedsWeights = j.Weights != nil
	m.Run.Options, err = json.Marshal(recorded)
	if err != nil {
		return nil, err
	}
	return m, m.Validate()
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
	return o, nil
}
