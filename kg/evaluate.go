package kg

import (
	"context"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Metrics say how a model ranks the true tails and heads of some triples among
// all entities. Other known answers are left out of each ranking, and ties count
// against the model. For a dated triple, the known answers are those of its own time.
type Metrics struct {
	// Count is the number of triples, each of which is ranked in both directions.
	Count int `json:"count"`
	// MRR is the mean of 1/rank, and Hits1 to Hits10 the shares of ranks so low.
	MRR    float64 `json:"mrr"`
	Hits1  float64 `json:"hits1"`
	Hits3  float64 `json:"hits3"`
	Hits10 float64 `json:"hits10"`
	// Unseen counts the triples with an entity or relation that the model lacks.
	// They are part of Count, as misses.
	Unseen int `json:"unseen"`
	// InTraining counts the triples that the model was trained on.
	InTraining int `json:"in_training"`
	// InValidation counts those that are also among [EvaluateOptions.Known].
	InValidation int `json:"in_validation"`
	// OutsideTimes counts those dated before the model's first time or after its last.
	OutsideTimes int `json:"outside_times,omitempty"`
}

// EvaluateOptions are the choices of [Evaluate].
type EvaluateOptions struct {
	// Known holds true triples besides those of training and of the test, such as
	// the validation triples. It may be nil.
	Known tensor.Tensor
	// Threads is one for each CPU by default.
	Threads int
}

// Evaluate ranks the triples of test under a model from [Fit].
func Evaluate(ctx context.Context, m *model.Model, test tensor.Tensor, o EvaluateOptions) (_ Metrics, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	g, e, err := open(m)
	if err != nil {
		return Metrics{}, err
	}
	if err := m.CheckRecords(); err != nil {
		return Metrics{}, err
	}
	facts, err := g.translate(test)
	if err != nil {
		return Metrics{}, err
	}
	var known []fact
	if o.Known != nil {
		known, err = g.translate(o.Known)
		if err != nil {
			return Metrics{}, err
		}
	}
	p := pool.New(o.Threads)
	defer p.Close()
	return newTestSet(g, facts, known).evaluate(ctx, p, e)
}

// A testSet is a list of triples to rank.
type testSet struct {
	// triples holds the triples that a model can rank, and their reciprocals.
	triples []fact
	known   questions
	counts  Metrics
}

func newTestSet(training *graph, facts, known []fact) *testSet {
	relations := len(training.relations)
	x := &testSet{known: training.known(training.facts, facts, known), counts: Metrics{Count: len(facts)}}
	trained, validation := training.known(training.facts), training.known(known)
	for _, f := range facts {
		if !f.seen() {
			x.counts.Unseen++
			continue
		}
		if trained.has(f) {
			x.counts.InTraining++
		}
		if validation.has(f) {
			x.counts.InValidation++
		}
		if training.times.outside(f.time) {
			x.counts.OutsideTimes++
		}
		x.triples = append(x.triples, f, f.reciprocal(relations))
	}
	return x
}

func (x *testSet) evaluate(ctx context.Context, p *pool.Pool, e embedding) (Metrics, error) {
	ranks := make([]int32, len(x.triples))
	e.scoreTails(ctx, p, x.triples, func(b scoredBatch) { copy(ranks[b.first:], b.ranks(x.known)) })
	return x.summary(ranks), ctx.Err()
}

func (x *testSet) summary(ranks []int32) Metrics {
	m := x.counts
	mean := func(credit func(rank int32) float64) (sum float64) {
		for _, rank := range ranks {
			sum += credit(rank)
		}
		return sum / float64(2*m.Count)
	}
	hits := func(k int32) float64 {
		return mean(func(rank int32) float64 { return float64(outranks(float32(k), float32(rank))) })
	}
	m.MRR = mean(func(rank int32) float64 { return 1 / float64(rank) })
	m.Hits1, m.Hits3, m.Hits10 = hits(1), hits(3), hits(10)
	return m
}
