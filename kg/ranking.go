package kg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// rankingBatch is how many triples are scored at once: a whole panel of any kernel.
const rankingBatch = 64

// A scoredBatch holds every entity's score as the tail of some triples.
type scoredBatch struct {
	// first is the place of the first triple in the whole list.
	first   int
	triples []fact
	// scores has a row for each entity and a column for each triple.
	scores matrix
}

// scoreTails gives use the triples batch by batch, from several threads, until ctx is cancelled.
func (e embedding) scoreTails(ctx context.Context, p *pool.Pool, triples []fact, use func(scoredBatch)) {
	p.Split(len(triples), float64(e.entities)*linalg.ElementCost(e.width), func(_, lo, hi int) {
		var asked, scores matrix
		for ; lo < hi && ctx.Err() == nil; lo += rankingBatch {
			batch := triples[lo:min(lo+rankingBatch, hi)]
			asked.Reshape(len(batch), e.width)
			scores.Reshape(e.entities, len(batch))
			for j, f := range batch {
				e.ask(asked.Row(j), f.prompt)
			}
			linalg.MulTransB(nil, scores, e.tails(), asked)
			use(scoredBatch{lo, batch, scores})
		}
	})
}

// own returns the score of triple j.
func (b scoredBatch) own(j int) float32 { return b.scores.At(int(b.triples[j].tail), j) }

// ranks returns the place of each triple's tail among the entities that are no other known answer.
func (b scoredBatch) ranks(known questions) []int32 {
	ranks := make([]int32, len(b.triples))
	targets := make([]float32, len(ranks))
	for j, f := range b.triples {
		targets[j] = b.own(j)
		for _, answer := range known.answers(f.prompt) {
			if answer != f.tail {
				ranks[j] -= outranks(b.scores.At(int(answer), j), targets[j])
			}
		}
	}
	for row := range slices.Chunk(b.scores.Data, len(ranks)) {
		for j, score := range row[:len(ranks)] {
			ranks[j] += outranks(score, targets[j])
		}
	}
	return ranks
}

// outranks is 1 unless score is below target, so ties and NaN count against it.
func outranks(score, target float32) int32 {
	if score < target {
		return 0
	}
	return 1
}

// logProbabilities returns, for each triple, the log of the softmax at its tail.
func (b scoredBatch) logProbabilities() []float64 {
	logs := make([]float64, len(b.triples))
	column := make([]float64, b.scores.Rows)
	for j := range logs {
		for i := range column {
			column[i] = float64(b.scores.At(i, j))
		}
		logs[j] = float64(b.own(j)) - floats.LogSumExp(column)
	}
	return logs
}
