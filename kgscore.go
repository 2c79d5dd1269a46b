package polyad

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// scoreFact scores the fact that the query names in full.
func (r *KG) scoreFact(s *session, m *model.Model) error {
	score, err := kg.ScoreQuery(m, r.query())
	if err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	s.result.Details = score
	s.summarise(object{"fact": score}, func(p *page) {
		p.gap()
		p.linef("Score %.3f. Known: %s.", score.Score, knownMark(m, score.Known))
		p.row("", "Probability", "Rank")
		p.row("Tail", fmt.Sprintf("%.4f", score.TailProbability), score.TailRank)
		p.row("Head", fmt.Sprintf("%.4f", score.HeadProbability), score.HeadRank)
	})
	return nil
}

// scoreFile scores each row of the file of facts.
func (r *KG) scoreFile(ctx context.Context, s *session, m *model.Model) error {
	if err := s.checkTableOutput(r.Output, 1, 1); err != nil {
		return err
	}
	facts, err := r.listFacts()
	if err != nil {
		return err
	}
	scores, err := kg.Score(ctx, m, facts, r.Threads)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Facts, err)
	}
	s.result.Details = scores
	var unseen, outside int
	for _, score := range scores {
		if score.Unseen {
			unseen++
		} else if score.OutsideTimes {
			outside++
		}
	}
	s.warn(countWarning(r.Facts, unseen, len(facts), unseenNames+", and get no score")...)
	s.warn(countWarning(r.Facts, outside, len(facts), outsideTimes)...)
	columns := factColumns(m, facts, scores)
	summary := object{"count": len(facts), "unseen": unseen}
	if r.Output == "" {
		summary["scores"] = rowFacts(columns)
	}
	s.summarise(summary, func(p *page) {
		p.linef("Scored %s.", spell.Count(len(facts)-unseen, "fact"))
		if r.Output == "" {
			p.columns(columns)
		}
	})
	return s.saveTable("output", "the scores", columns)
}

func (r *KG) listFacts() ([]kg.Fact, error) {
	if !r.Facts.needsReader() {
		return nil, usagef("`facts` must be a table")
	}
	o, err := (&reader{Reading: r.Reading, threads: r.Threads}).options()
	if err != nil {
		return nil, err
	}
	rows, err := tensorio.ListTriples(r.Facts.locate(o))
	facts := make([]kg.Fact, len(rows))
	for i, row := range rows {
		row = append(row, "") // for a table without times
		facts[i] = kg.Fact{Head: row[0], Relation: row[1], Tail: row[2], Time: row[3]}
	}
	return facts, err
}

func factColumns(m *model.Model, facts []kg.Fact, scores []kg.FactScore) []tensorio.Column {
	number := func(name string, of func(kg.FactScore) float64) tensorio.Column {
		return numberColumn(name, scores, func(s kg.FactScore) float64 {
			if s.Unseen {
				return math.NaN()
			}
			return of(s)
		})
	}
	columns := []tensorio.Column{
		textColumn("head", facts, func(f kg.Fact) string { return f.Head }),
		textColumn("relation", facts, func(f kg.Fact) string { return f.Relation }),
		textColumn("tail", facts, func(f kg.Fact) string { return f.Tail }),
	}
	if slices.ContainsFunc(facts, func(f kg.Fact) bool { return f.Time != "" }) {
		columns = append(columns, textColumn("time", facts, func(f kg.Fact) string { return f.Time }))
	}
	return append(columns,
		number("score", func(s kg.FactScore) float64 { return s.Score }),
		number("tail_probability", func(s kg.FactScore) float64 { return s.TailProbability }),
		number("head_probability", func(s kg.FactScore) float64 { return s.HeadProbability }),
		number("tail_rank", func(s kg.FactScore) float64 { return float64(s.TailRank) }),
		number("head_rank", func(s kg.FactScore) float64 { return float64(s.HeadRank) }),
		textColumn("known", scores, func(s kg.FactScore) string { return knownMark(m, s.Known) }),
	)
}
