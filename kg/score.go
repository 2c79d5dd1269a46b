package kg

import (
	"context"
	"errors"
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// A Fact is a triple by its names. Time is a date or a number, or is empty.
type Fact struct{ Head, Relation, Tail, Time string }

// A FactScore says how well a fact agrees with a model.
type FactScore struct {
	// Score is the mean of the fact's scores as an answer for the tail and for the head.
	Score float64 `json:"score"`
	// The probabilities are those of an [Answer] to those two queries.
	TailProbability float64 `json:"tail_probability"`
	HeadProbability float64 `json:"head_probability"`
	// The ranks leave out the other answers that the training triples hold.
	TailRank int `json:"tail_rank"`
	HeadRank int `json:"head_rank"`
	// Known says that the training triples hold the fact.
	Known bool `json:"known"`
	// OutsideTimes says that it is dated before the model's first time or after its last.
	OutsideTimes bool `json:"-"`
	// Unseen says that the model lacks one of its names. The rest is then zero.
	Unseen bool `json:"-"`
}

// Score scores each of some facts on its own. Threads is 0 for one for each CPU.
func Score(ctx context.Context, m *model.Model, facts []Fact, threads int) (_ []FactScore, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(threads)()
	if err := fitting.NotNegative("threads", threads); err != nil {
		return nil, err
	}
	g, e, err := open(m)
	if err != nil {
		return nil, err
	}
	indexed, err := g.index(facts)
	if err != nil {
		return nil, err
	}
	p := pool.New(threads)
	defer p.Close()
	scores := g.score(ctx, p, e, indexed)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return scores, nil
}

// ScoreQuery scores the fact that a query names in full. Unlike [Score], it takes names in
// another letter case, and returns an error for one that the model lacks.
func ScoreQuery(m *model.Model, q Query) (_ FactScore, err error) {
	defer pool.Recover(&err)
	if q.gaps() != 0 {
		return FactScore{}, errors.New("a fact has a head, a relation and a tail")
	}
	g, e, err := open(m)
	if err != nil {
		return FactScore{}, err
	}
	f, err := g.resolve(q)
	if err != nil {
		return FactScore{}, err
	}
	return g.score(context.Background(), nil, e, []fact{f})[0], nil
}

// index returns facts in g's indices.
func (g *graph) index(facts []Fact) ([]fact, error) {
	var heads, relations, tails, labels []string
	for _, f := range facts {
		heads = append(heads, f.Head)
		relations = append(relations, f.Relation)
		tails = append(tails, f.Tail)
		labels = append(labels, f.Time)
	}
	times, err := g.times.read(labels, "")
	if err != nil {
		return nil, err
	}
	head, relation, tail := places(heads, g.entities), places(relations, g.relations), places(tails, g.entities)
	indexed := make([]fact, len(facts))
	for i := range indexed {
		indexed[i] = newFact(head[i], relation[i], tail[i], times[i])
	}
	return indexed, nil
}

func (g *graph) score(ctx context.Context, p *pool.Pool, e embedding, facts []fact) []FactScore {
	known := g.known(g.facts)
	scores := make([]FactScore, len(facts))
	var scored []*FactScore
	var forward, backward []fact
	for i, f := range facts {
		if !f.seen() {
			scores[i].Unseen = true
			continue
		}
		scores[i] = FactScore{Known: known.has(f), OutsideTimes: g.times.outside(f.time)}
		scored = append(scored, &scores[i])
		forward = append(forward, f)
		backward = append(backward, f.reciprocal(len(g.relations)))
	}
	scoreSide := func(triples []fact, set func(s *FactScore, probability float64, rank int)) {
		e.scoreTails(ctx, p, triples, func(b scoredBatch) {
			ranks := b.ranks(known)
			for j, logProbability := range b.logProbabilities() {
				s := scored[b.first+j]
				s.Score += float64(b.own(j)) / 2
				set(s, math.Exp(logProbability), int(ranks[j]))
			}
		})
	}
	scoreSide(forward, func(s *FactScore, p float64, rank int) { s.TailProbability, s.TailRank = p, rank })
	scoreSide(backward, func(s *FactScore, p float64, rank int) { s.HeadProbability, s.HeadRank = p, rank })
	return scores
}
