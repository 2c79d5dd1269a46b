package polyad

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func (r *KG) checkTraining(set *optionSet) error {
	switch {
	case valueOr(r.Tol, kg.DefaultTol) == 0 && r.Patience != nil:
		return usagef("`patience` does not apply with `tol=0`")
	case r.Output != "" && extensionOf(r.Output) != ".npz":
		return usagef("only .npz holds a graph's model; convert writes its factors in other forms")
	case r.Data.isExample() && !r.Valid.given() && !r.Test.given():
		if err := set.refuseInput("files, not examples"); err != nil {
			return err
		}
	}
	return set.refuse("a saved MODEL: train with `output=NAME.npz` first", queryOptions...)
}

func (r *KG) train(ctx context.Context, s *session) error {
	if err := r.checkTraining(s.options); err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	var held heldOutTriples
	err := j.readBy(model.CP, func() (*dataset, error) {
		in, err := r.loadTriples(s, r.Data)
		if err != nil {
			return nil, err
		}
		held, err = r.loadHeldOut(s)
		return &dataset{Input: in, source: r.Data}, err
	})
	if err != nil {
		return err
	}
	if err := j.hideTriples(held.test); err != nil {
		return err
	}
	o, err := r.options(j)
	if err != nil {
		return err
	}
	o.Valid = held.valid
	columns := 2 * min(cmp.Or(o.Rank, kg.DefaultRank), model.MaxRank)
	outline := tensorio.ModelOutline{Kind: model.CP, Shape: j.data.Tensor.Shape(), Ranks: []int{columns}}
	return j.fit(ctx, outline, func() (*fitted, error) { return r.fit(ctx, j, o, held) })
}

// options returns those of the run being replayed, as the request changes them.
func (r *KG) options(j *fitJob) (o kg.Options, err error) {
	if m := j.replayed; m != nil && (!kg.IsGraph(m) || fitting.Replay(m, &o) != nil) {
		return o, fmt.Errorf("%s was not made by kg", j.replayedName())
	}
	o.Kind = cmp.Or(r.Score, o.Kind)
	override(&o.Rank, r.Rank)
	overrideZero(&o.N3, r.N3, kg.NoN3)
	overrideZero(&o.Smoothness, r.Smoothness, kg.NoSmoothness)
	override(&o.Step, r.Step)
	override(&o.Batch, r.Batch)
	overrideZero(&o.Negatives, r.Negatives, kg.AllEntities)
	override(&o.Patience, r.Patience)
	r.applyControl(&o.Seed, &o.Tol, &o.MaxIter, &o.Threads)
	o.Progress = func(p kg.Progress) {
		j.showProgress(Progress{Sweep: p.Epoch, MaxIter: p.MaxIter, Measure: "MRR", Value: p.MRR})
	}
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	return o, nil
}

// hideTriples takes the test's facts, which it matches by name, out of the graph.
func (j *fitJob) hideTriples(test tensor.Tensor) error {
	graph, ok := j.data.Tensor.(*tensor.Sparse)
	if test == nil || !ok || len(graph.Shape()) != len(test.Shape()) {
		return nil // there is nothing to hide, or the fit refuses the data
	}
	var find []func(string) int
	for mode, size := range test.Shape() {
		find = append(find, test.Axes()[mode].Indexer(size))
	}
	inTest := make([]int, len(find))
	kept := graph.Cells().Filter(func(index []int, _ float64) bool {
		for mode, i := range index {
			inTest[mode] = find[mode](graph.Axes()[mode].Label(i))
		}
		isTested := !slices.Contains(inTest, tensor.Unseen) && test.At(inTest...) > 0
		return !isTested
	})
	j.hidden = len(graph.Values()) - kept.Len()
	switch {
	case j.hidden == 0:
		return nil
	case kept.Len() == 0:
		return fmt.Errorf("`test`: %s has all of the training triples, which leaves none to learn from", j.Test)
	}
	rest, err := tensor.NewSparse(graph.Shape(), kept)
	if err != nil {
		return err
	}
	copy(rest.Axes(), graph.Axes())
	j.data.Tensor = rest
	j.notef("Hid %s from training, for `test`.", spell.Count(j.hidden, "triple"))
	return nil
}

func (r *KG) fit(ctx context.Context, j *fitJob, o kg.Options, held heldOutTriples) (*fitted, error) {
	result, stopped := kg.Fit(ctx, j.data.Tensor, o)
	if result == nil {
		return nil, stopped
	}
	j.result.Details = result
	f := fittedGraph(result, j.readTime)
	f.afterSaving(func() (err error) {
		var tested *kg.Metrics
		if stopped == nil {
			tested, err = held.evaluate(ctx, result.Model, o.Threads)
		}
		f.warnings = slices.Concat(r.addRankings(&f.findings, result.Valid, tested), f.warnings)
		return err
	})
	return f, stopped
}

func fittedGraph(r *kg.Result, readTime time.Duration) *fitted {
	f := &fitted{model: r.Model, warnings: r.Warnings, setup: r.Setup, solve: r.Solve + r.Validate}
	n3 := max(r.Options.N3, 0)
	facts := object{
		"n3":         n3,
		"best_epoch": r.Epoch,
		"held_out":   r.HeldOut,
		"negatives":  max(r.Options.Negatives, 0),
		"seconds": object{
			"read":     readTime.Seconds(),
			"setup":    r.Setup.Seconds(),
			"solve":    r.Solve.Seconds(),
			"validate": r.Validate.Seconds(),
		},
	}
	var times tensor.Axis
	if r.Model.Kind == model.TNTComplEx {
		times = r.Model.Axes[len(r.Model.Axes)-1]
		facts["smoothness"] = max(r.Options.Smoothness, 0)
	}
	f.add(facts, func(p *page) {
		p.linef("Kept epoch %d: %s of rank %d, when `n3` was %g.", r.Epoch, r.Model.Kind, r.Model.Rank(), n3)
		if times.Bin != "" {
			p.linef("The times are in slices of %s.", times.Bin)
		}
		if r.HeldOut > 0 {
			p.linef("Set %s aside for validation.", spell.Count(r.HeldOut, "training triple"))
		}
	}, nil)
	return f
}
