package polyad

import (
	"context"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensorio"
)

// listAll makes every user's list.
func (r *Recommend) listAll(
	ctx context.Context, s *session, m *model.Model, by *recommend.Recommender, request recommend.Request,
) error {
	user, item := by.Modes()
	users := m.Shape()[user]
	most := min(valueOr(r.Top, recommend.DefaultTop), m.Shape()[item])
	if request.Only != nil {
		most = min(most, len(request.Only))
	}
	if err := memory.Check("the lists", listRowBytes*float64(users)*float64(most)); err != nil {
		return err
	}
	table := newListTable(m, user, item, users*most)
	if err := s.checkTableOutput(r.Output, users*most, len(table.columns())); err != nil {
		return err
	}
	var last *recommend.List
	err := by.All(ctx, request, func(list *recommend.List) error {
		table.add(list)
		last = list
		return nil
	})
	if err != nil {
		return err
	}
	s.warn(last.Warnings()...)
	if err := s.saveTable("output", "the lists", table.columns()); err != nil {
		return err
	}
	rows := len(table.scores.Numbers)
	facts := object{"mode": item + 1, "user_mode": user + 1, "contexts": last.Contexts, "users": users, "rows": rows}
	s.summarise(facts, func(p *page) {
		p.linef("Made %s for %s.", spell.Count(rows, "suggestion"), spell.Count(users, "user"))
		if r.Output == "" {
			p.linef("Give `output` to save them.")
		}
	})
	return nil
}

// A listTable holds many users' lists, with a row for each suggestion.
type listTable struct {
	users, items, places, scores, titles tensorio.Column
}

// listRowBytes is the size of a row's three strings and two numbers.
const listRowBytes = 3*16 + 2*8

func newListTable(m *model.Model, user, item, rows int) *listTable {
	t := &listTable{
		users:  tensorio.Column{Name: modeName(m.Axes, user), Text: make([]string, 0, rows)},
		items:  tensorio.Column{Name: modeName(m.Axes, item), Text: make([]string, 0, rows)},
		places: tensorio.Column{Name: "place", Numbers: make([]float64, 0, rows)},
		scores: tensorio.Column{Name: "score", Numbers: make([]float64, 0, rows)},
	}
	if len(m.Axes[item].Titles) > 0 {
		t.titles = tensorio.Column{Name: "title", Text: make([]string, 0, rows)}
	}
	return t
}

func (t *listTable) add(list *recommend.List) {
	for k, s := range list.Suggestions {
		t.users.Text = append(t.users.Text, list.For)
		t.items.Text = append(t.items.Text, s.Label)
		t.places.Numbers = append(t.places.Numbers, float64(k+1))
		t.scores.Numbers = append(t.scores.Numbers, s.Score)
		if t.titles.Text != nil {
			t.titles.Text = append(t.titles.Text, s.Title)
		}
	}
}

func (t *listTable) columns() []tensorio.Column {
	columns := []tensorio.Column{t.users, t.items, t.places, t.scores}
	if t.titles.Text != nil {
		columns = append(columns, t.titles)
	}
	return columns
}
