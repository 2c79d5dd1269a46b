package polyad

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
)

// use answers a query or ranks test triples with a saved model.
func (r *KG) use(ctx context.Context, s *session) error {
	if err := r.checkUse(s.options); err != nil {
		return err
	}
	m, err := s.loadStored(r.Data)
	if err != nil {
		return err
	}
	if err := r.readSeen(s, m); err != nil {
		return err
	}
	if !r.Test.given() {
		return r.answer(s, m)
	}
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

func (r *KG) checkUse(set *optionSet) error {
	training := append(set.givenIn(GroupFitting, "threads"), "output", "checkpoint", "resume", "replay")
	if err := set.refuse("training, not a saved model", training...); err != nil {
		return err
	}
	if r.Test.given() {
		return set.refuse("a query, not `test`", queryOptions...)
	}
	if r.Relation == "" || (r.Head == "") == (r.Tail == "") {
		return usagef("with a model, give `relation` and either `head` or `tail`, or else `test`")
	}
	if r.Seen.given() {
		return set.refuse("training or `test`", "threads", "valid")
	}
	return cmp.Or(set.refuse("training or `test`", "threads"), set.refuseInput("training or `test`"))
}

func (r *KG) answer(s *session, m *model.Model) error {
	query := kg.Query{Head: r.Head, Relation: r.Relation, Tail: r.Tail, Top: valueOr(r.Top, usualAnswers), New: r.New}
	answers, err := kg.Ask(m, query)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	s.result.Details = answers
	lacking := m.CheckRecords()
	if lacking != nil {
		s.warnf("no answer is marked as known, since %v", lacking)
	}
	asked := "Tail"
	if query.Head == "" {
		asked = "Head"
	}
	s.summarise(object{"answers": answers}, func(p *page) {
		p.gap()
		p.row("", asked, "Score", "Probability", "Known")
		for i, a := range answers {
			known := "no"
			if a.Known {
				known = "yes"
			} else if lacking != nil {
				known = "?"
			}
			p.row(i+1, a.Entity, fmt.Sprintf("%.3f", a.Score), fmt.Sprintf("%.4f", a.Probability), known)
		}
	})
	return nil
}
