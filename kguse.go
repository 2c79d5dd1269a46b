package polyad

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
)

// use answers a query, scores facts or ranks test triples with a saved model.
func (r *KG) use(ctx context.Context, s *session) error {
	if err := r.checkUse(s.options); err != nil {
		return err
	}
	m, err := s.loadStored(r.Data, reader{})
	if err != nil {
		return err
	}
	if err := r.readSeen(s, m); err != nil {
		return err
	}
	if r.Test.given() {
		return r.rankTest(ctx, s, m)
	}
	if err := m.CheckRecords(); err != nil && kg.IsGraph(m) && !r.New {
		s.warnf("no answer is marked as known, and ranks and relations are less exact, since %v", err)
	}
	if r.Facts.given() {
		return r.scoreFile(ctx, s, m)
	}
	if warning := kg.TimeWarning(m, r.query()); warning != "" {
		s.warn(warning)
	}
	if r.namesGiven() == wholeTriple {
		return r.scoreFact(s, m)
	}
	return r.answer(s, m)
}

func (r *KG) rankTest(ctx context.Context, s *session, m *model.Model) error {
	held, err := r.loadHeldOut(s)
	if err != nil {
		return err
	}
	tested, err := held.evaluate(ctx, m, r.Threads)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	if held.valid == nil {
		s.notef("Without `valid`, the validation triples compete as wrong answers, which lowers the figures.")
	}
	s.result.Details = tested
	var f findings
	s.warn(r.addRankings(&f, nil, tested)...)
	s.summarise(f.facts, f.describe)
	return nil
}

func (r *KG) readSeen(s *session, m *model.Model) error {
	if !r.Seen.given() {
		return nil
	}
	in, err := r.loadTriples(s, r.Seen)
	if err != nil {
		return err
	}
	if err := kg.Remember(m, in.Tensor); err != nil {
		return fmt.Errorf("%s: %w", r.Seen, err)
	}
	return nil
}

// wholeTriple is the number of names in a fact.
const wholeTriple = 3

func (r *KG) namesGiven() int {
	return len(slices.DeleteFunc([]string{r.Head, r.Relation, r.Tail}, func(name string) bool { return name == "" }))
}

func (r *KG) checkUse(set *optionSet) error {
	training := append(set.givenIn(GroupFitting, "threads"), "checkpoint", "resume", "replay")
	if err := set.refuse("training, not a saved model", training...); err != nil {
		return err
	}
	if r.Facts.given() {
		return cmp.Or(
			set.refuse("a query, not `facts`", queryOptions...),
			set.refuse("training or ranking, not `facts`", "test", "valid"),
		)
	}
	if err := set.refuse("training or `facts`", "output"); err != nil {
		return err
	}
	switch names := r.namesGiven(); {
	case r.Test.given():
		return set.refuse("a query, not `test`", queryOptions...)
	case names < wholeTriple-1:
		return usagef("with a model, give two or all of `head`, `relation` and `tail`, or else `facts` or `test`")
	case names == wholeTriple && (r.Top != nil || r.New):
		return set.refuse("a query that leaves out one of `head`, `relation` and `tail`", "top", "new")
	}
	idle := []string{"threads", "valid"}
	if !r.Seen.given() {
		idle = append(idle, set.givenIn(GroupInput, "date-order")...)
	}
	if !r.Seen.given() && r.Time == "" {
		idle = append(idle, "date-order")
	}
	return set.refuse("training, `facts` or `test`", idle...)
}

func (r *KG) query() kg.Query {
	return kg.Query{
		Head: r.Head, Relation: r.Relation, Tail: r.Tail, Time: r.Time, DateOrder: r.DateOrder,
		Top: valueOr(r.Top, usualAnswers), New: r.New,
	}
}

func (r *KG) answer(s *session, m *model.Model) error {
	answers, err := kg.Ask(m, r.query())
	if err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	s.result.Details = answers
	asked := "Tail"
	if r.Head == "" {
		asked = "Head"
	} else if r.Relation == "" {
		asked = "Relation"
	}
	s.summarise(object{"answers": answers}, func(p *page) {
		p.gap()
		p.row("", asked, "Score", "Probability", "Known")
		for i, a := range answers {
			name := cmp.Or(a.Entity, a.Relation)
			p.row(i+1, name, fmt.Sprintf("%.3f", a.Score), fmt.Sprintf("%.4f", a.Probability), knownMark(m, a.Known))
		}
	})
	return nil
}

// knownMark says whether the training triples hold a fact, or that they are not at hand.
func knownMark(m *model.Model, known bool) string {
	switch {
	case known:
		return "yes"
	case m.Seen == nil:
		return "?"
	}
	return "no"
}
