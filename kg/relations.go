package kg

import (
	"context"
	"math"
)

// relationScores returns the log of the chance, but for a constant, that each relation is
// the one between f's head and tail. Training compares only entities, so the triples'
// own scores say little here. By Bayes's rule,
//
//	P(relation | head, tail) ∝ P(tail | head, relation) · P(relation | head),
//
// and the same holds from the tail's side. The score is the mean of the two logs.
func (g *graph) relationScores(e embedding, f fact) []float64 {
	relations := len(g.relations)
	var triples []fact
	for f.relation = range int32(relations) {
		triples = append(triples, f, f.reciprocal(relations))
	}
	priors := g.relationPriors(f)
	scores := make([]float64, relations)
	e.scoreTails(context.Background(), nil, triples, func(b scoredBatch) {
		for j, likelihood := range b.logProbabilities() {
			relation := int(b.triples[j].relation)
			scores[relation%relations] += (likelihood + math.Log(priors[relation])) / 2
		}
	})
	return scores
}

// relationPriors returns numbers in proportion to P(relation | head), and then to
// P(reciprocal | tail): the entity's count of such facts, drawn toward the graph's shares.
// They are all the same if the graph's facts are not at hand.
func (g *graph) relationPriors(asked fact) []float64 {
	const priorFacts = 5 // for which the graph's shares count
	relations := len(g.relations)
	priors := make([]float64, 2*relations)
	totals := make([]float64, relations)
	for _, f := range g.facts {
		totals[f.relation]++
		if f.head == asked.head {
			priors[f.relation]++
		}
		if f.tail == asked.tail {
			priors[f.reciprocal(relations).relation]++
		}
	}
	for r := range priors {
		priors[r] += priorFacts * (totals[r%relations] + 1) / float64(len(g.facts)+relations)
	}
	return priors
}
