package kg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/driver"
	"github.com/polyad-go/polyad/internal/memory"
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
	run.Options, _ = json.Marshal(t.options) // settle has checked that they are finite
	if len(history) > 0 {
		run.Objective = history[len(history)-1]
	}
	if stop == model.Interrupted {
		run.History, run.State = run.History[:min(s.epochs(), len(history))], make([]float64, squares.Rows*squares.Cols)
		convert(run.State, squares.Data)
	}
	m := newModel(t.graph, t.options.Kind, e)
	m.Run = run
	return &Result{
		Model: m, Run: run, Epoch: s.epochs(), HeldOut: len(t.graph.facts) - t.trained,
		Options: t.options, Warnings: slices.Clone(t.warnings),
	}
}

// finish returns the result of a run that was not interrupted.
func (p *problem) finish(ctx context.Context, run *driver.Run) *Result {
	r := resultOf(run, model.MaxIter)
	switch {
	case run.Converged:
		r.Stop = model.Converged
	case r.Sweeps < r.Options.MaxIter:
		r.Warnings = append(r.Warnings, fmt.Sprintf("epoch %d diverged: try a smaller --step", r.Sweeps+1))
	case r.Options.Tol != NoTol:
		r.Warnings = append(r.Warnings, fmt.Sprintf("the validation MRR had not settled after %d epochs: raise --max-iter", r.Sweeps))
	}
	if r.Model.Kind == model.CP {
		r.Model.Arrange(nil)
	}
	if p.exam != nil {
		e, _ := state(run.Model()[0].Data).unpack(p.layout)
		valid, _ := p.exam.sit(context.WithoutCancel(ctx), p.pool, e) // its only error is the context's
		r.Valid = &valid
	}
	return r
}

// fingerprint identifies the graph's facts and those that validate the fit. It
// has 52 bits, so that a float64 holds it.
func (p *problem) fingerprint() float64 {
	hash, lists := fnv.New64a(), [][]fact{p.graph.facts}
	if p.exam != nil {
		lists = append(lists, p.exam.tasks)
	}
	for _, list := range lists {
		for _, f := range list {
			hash.Write(memory.Bytes([]int32{f.head, f.relation, f.tail}))
		}
	}
	return float64(hash.Sum64() >> 12)
}

// restore returns the state of the model to resume.
func (p *problem) restore(o Options) (state, error) {
	_, saved, err := open(o.Resume)
	if err != nil {
		return nil, err
	}
	run, size := o.Resume.Run, p.layout.rows()*p.layout.width
	switch {
	case run == nil || len(run.State) == 0:
		return nil, errors.New("the model is a finished one, not a checkpoint")
	case run.DataNorm != p.fingerprint():
		return nil, errors.New("the model was fitted to other training or validation triples")
	case saved.layout != p.layout || len(run.State) != size:
		return nil, fmt.Errorf("the model is %s of rank %d, which cannot change", o.Resume.Kind, o.Resume.Rank())
	}
	s := newState(p.layout)
	e, squares := s.unpack(p.layout)
	s[0] = float64(len(run.History))
	e.table.CopyFrom(saved.table)
	convert(squares.Data[:size], run.State)
	return s, nil
}
