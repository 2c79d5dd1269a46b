package kg

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/model"
)

func resultOf(run *driver.Run, stop model.Stop) *Result {
	return run.Method.(*trainer).result(run.Model()[0].Data, run.History, stop)
}

// result describes the state s of a run with that history. An interrupted model
// keeps Adagrad's sums, and its history ends at its own epoch.
func (t *trainer) result(s state, history []float64, stop model.Stop) *Result {
	e, squares := s.unpack(t.layout)
	run := &model.Run{
		Loss: "cross-entropy", Method: "adagrad", Error: math.NaN(), Objective: math.NaN(),
		Sweeps: len(history), Stop: stop, History: slices.Clone(history), DataNorm: t.fingerprint(),
	}
	run.Options, _ = json.Marshal(t.options) // check has seen that they are finite
	if len(history) > 0 {
		run.Objective = history[len(history)-1]
	}
	if stop == model.Interrupted {
		run.History, run.State = run.History[:min(s.epochs(), len(history))], make([]float64, squares.Rows*squares.Cols)
		convert(run.State, squares.Data)
	}
	settled := t.options
	settled.N3, _ = t.schedule.after(history[:min(max(s.epochs()-1, 0), len(history))])
	m := newModel(t.graph, t.options.Kind, e)
	m.Run = run
	return &Result{
		Model: m, Run: run, Epoch: s.epochs(), HeldOut: len(t.graph.facts) - t.trained,
		Options: settled, Warnings: slices.Clone(t.warnings),
	}
}

// finish returns the result of a run that was not interrupted.
func (p *problem) finish(ctx context.Context, run *driver.Run) *Result {
	r := resultOf(run, model.MaxIter)
	switch {
	case run.Converged:
		r.Stop = model.Converged
	case r.Sweeps < r.Options.MaxIter:
		r.Warnings = append(r.Warnings, fmt.Sprintf("epoch %d diverged: try a smaller `step`", r.Sweeps+1))
	case r.Options.Tol != NoTol:
		r.Warnings = append(r.Warnings,
			fmt.Sprintf("the validation MRR had not settled by epoch %d: raise `max-iter`", r.Sweeps))
	}
	if r.Model.Kind == model.CP {
		r.Model.Arrange(nil)
	}
	if p.validation != nil {
		e, _ := state(run.Model()[0].Data).unpack(p.layout)
		valid, _ := p.validation.evaluate(context.WithoutCancel(ctx), p.pool, e) // its only error is the context's
		r.Valid = &valid
	}
	return r
}
