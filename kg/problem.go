package kg

import (
	"errors"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// mostAnswers caps the answers that share one softmax. Sharing leaves the loss as
// it is and saves most of an epoch's work, but the steps are fewer and coarser.
// That costs a small, dense graph accuracy, so there each answer has its own.
const mostAnswers = 16

// A problem is a graph made ready for training.
type problem struct {
	pool   *pool.Pool
	graph  *graph
	layout layout
	// examples holds the questions to learn, which come from that many trained facts.
	examples []question
	trained  int
	// frequent lists the entities, the most frequent first, if sampling is to favour them.
	frequent []int32
	// validation is nil if the fit is not validated.
	validation *testSet
	warnings   []string
}

func newProblem(g *graph, o Options) (*problem, error) {
	p := &problem{graph: g, layout: newLayout(g, o.Kind, o.Rank)}
	training, rng := *g, o.stream(dealStream)
	var valid []fact
	switch {
	case o.Valid != nil:
		var err error
		valid, err = g.translate(o.Valid)
		if err != nil {
			return nil, fmt.Errorf("`valid`: %w", err)
		}
	case o.Tol != NoTol:
		kept, held := g.holdOut(rng)
		training.facts, valid = distinct(kept), held
		if len(held) < leastHeldOut {
			training.facts, valid = g.facts, g.facts
			p.warnings = append(p.warnings,
				"too few triples can be set aside for validation, so the fit is judged on its training triples")
		}
	}
	if valid != nil {
		p.validation = newTestSet(&training, valid, nil)
		if len(p.validation.triples) == 0 {
			return nil, errors.New("`valid`: every triple names an entity or relation that the training triples lack")
		}
	}
	groupSize := mostAnswers
	if g.small(o.Rank) {
		groupSize = 1
	}
	p.examples = questionsOf(len(g.relations), training.facts).split(groupSize, rng)
	p.trained = len(training.facts)
	if g.times.dated() {
		p.frequent = training.byFrequency()
	}
	return p, nil
}

// leastHeldOut is the fewest triples whose MRR says enough to stop on.
const leastHeldOut = 10

// checkMemory refuses a fit that would not fit in memory.
func (p *problem) checkMemory(o Options) error {
	l := p.layout
	width := float64(l.width)
	batch := float64(min(o.Batch, len(p.examples)))
	candidates := float64(l.entities)
	if o.Negatives != AllEntities {
		candidates = min(candidates, float64(o.Negatives)+batch*mostAnswers)
	}
	threads := float64(p.pool.Threads())
	// Training needs the state, a copy of the best one, and a batch's scores.
	training := 16*float64(l.rows())*width + 4*batch*(candidates+(3+threads)*width)
	saved := 8*float64(2*l.entities+l.rows())*width + 40*float64(len(p.graph.facts))
	return memory.Check(fmt.Sprintf("a model of rank %d, with batches of %.0f,", o.Rank, batch),
		training+saved+4*threads*rankingBatch*float64(l.entities))
}
