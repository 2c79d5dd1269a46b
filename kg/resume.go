package kg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/fitting"
)

// resume returns a trainer that goes on from o.Resume, with its penalties unless
// o has its own.
func (p *problem) resume(ctx context.Context, o Options) (*trainer, error) {
	s, err := p.restore(o)
	if err != nil {
		return nil, err
	}
	var earlier Options
	if err := fitting.Replay(o.Resume, &earlier); err != nil {
		return nil, err
	}
	o.N3 = cmp.Or(o.N3, earlier.N3)
	o.Smoothness = cmp.Or(o.Smoothness, earlier.Smoothness)
	t := p.newTrainer(ctx, o, s)
	history := o.Resume.Run.History
	if last := len(history) - 1; last >= 0 { // the first step reports that epoch again
		t.history = slices.Clone(history[:last])
		t.resumed = history[last]
	}
	return t, nil
}

// fingerprint identifies the graph's facts and those that validate the fit. It
// has 52 bits, so that a float64 holds it.
func (p *problem) fingerprint() float64 {
	hash, lists := fnv.New64a(), [][]fact{p.graph.facts}
	if p.validation != nil {
		lists = append(lists, p.validation.triples)
	}
	for _, list := range lists {
		for _, f := range list {
			hash.Write(memory.Bytes([]int32{f.head, f.relation, f.tail}))
			if p.graph.times.dated() {
				hash.Write(memory.Bytes([]float64{f.time}))
			}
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
	case o.Resume.Kind != o.Kind || saved.width != p.layout.width || saved.rows() != p.layout.rows() ||
		len(run.State) != size:
		return nil, fmt.Errorf("the model is %s of rank %d, which cannot change", o.Resume.Kind, o.Resume.Rank())
	}
	s := newState(p.layout)
	e, squares := s.unpack(p.layout)
	s[0] = float64(len(run.History))
	e.table.CopyFrom(saved.table)
	convert(squares.Data[:size], run.State)
	return s, nil
}
