package polyad

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensorio"
)

// listOne makes a user's list, or that of the labels like one.
func (r *Recommend) listOne(s *session, m *model.Model, by *recommend.Recommender, request recommend.Request) error {
	answer := by.Recommend
	if _, label, like := strings.Cut(r.Like, "="); like {
		answer = func(request recommend.Request) (*recommend.List, error) { return by.Similar(label, request) }
	}
	list, err := answer(request)
	if err != nil {
		return err
	}
	s.warn(list.Warnings()...)
	s.result.Details = list
	_, item := by.Modes()
	shown := &shownList{List: list, model: m, mode: item, explain: r.Explain}
	if err := s.saveTable("output", "the list", shown.columns()); err != nil {
		return err
	}
	s.summarise(shown.facts(), shown.describe)
	return nil
}

// A shownList is a list of suggestions, with what names them.
type shownList struct {
	*recommend.List
	model   *model.Model
	mode    int
	explain bool
}

func (l *shownList) titled() bool { return len(l.model.Axes[l.mode].Titles) > 0 }

func (l *shownList) columns() []tensorio.Column {
	labels := tensorio.Column{Name: modeName(l.model.Axes, l.mode), Text: []string{}}
	titles := tensorio.Column{Name: "title", Text: []string{}}
	scores := tensorio.Column{Name: "score"}
	for _, s := range l.Suggestions {
		labels.Text = append(labels.Text, s.Label)
		titles.Text = append(titles.Text, s.Title)
		scores.Numbers = append(scores.Numbers, s.Score)
	}
	if l.titled() {
		return []tensorio.Column{labels, titles, scores}
	}
	return []tensorio.Column{labels, scores}
}

func (l *shownList) facts() object {
	suggestions := []object{}
	for _, s := range l.Suggestions {
		suggestion := object{"label": s.Label, "title": s.Title, "score": defined(s.Score)}
		if s.Components != nil {
			suggestion["baseline"] = s.Baseline
			suggestion["components"] = s.Components
		}
		suggestions = append(suggestions, suggestion)
	}
	return object{
		"mode":            l.mode + 1,
		"user_mode":       l.User + 1,
		"left_out":        l.LeftOut,
		"contexts":        l.Contexts,
		"recommendations": suggestions,
	}
}

func (l *shownList) describe(p *page) {
	if l.LeftOut > 0 {
		p.linef("Left out: %s already seen, which `include-seen` keeps.", spell.Count(l.LeftOut, "label"))
	}
	if l.Contexts > 1 {
		p.linef("Scores are averaged over %d combinations of the other modes.", l.Contexts)
	}
	p.gap()
	p.row(l.cells("", modeName(l.model.Axes, l.mode), "Title", "Score", "Largest parts")...)
	var cited []int
	for k, s := range l.Suggestions {
		why, components := largestParts(s)
		p.row(l.cells(strconv.Itoa(k+1), s.Label, s.Title, fmt.Sprintf("%.4g", s.Score), why)...)
		cited = append(cited, components...)
	}
	if !l.explain || cited == nil {
		return
	}
	p.gap()
	slices.Sort(cited)
	described := loadings(l.model, l.mode, slices.Max(cited)+1, model.Largest)
	for _, r := range slices.Compact(cited) {
		p.row(fmt.Sprint("Component ", r+1), described[r])
	}
}

// cells returns those of a row that the list shows.
func (l *shownList) cells(place, label, shown, score, why string) []any {
	cells := []any{place, label}
	if l.titled() {
		cells = append(cells, shown)
	}
	cells = append(cells, score)
	if l.explain {
		cells = append(cells, why)
	}
	return cells
}

// largestParts spells the largest parts of a score, and returns their components.
func largestParts(s recommend.Suggestion) (string, []int) {
	const shown = 3
	if s.Components == nil {
		return "none: the model is not a plain sum of components", nil
	}
	var words []string
	if s.Baseline != 0 {
		words = append(words, fmt.Sprintf("baseline %.3g", s.Baseline))
	}
	components := leading(mat.NewDense(len(s.Components), 1, s.Components), 1, shown)[0]
	for _, r := range components {
		words = append(words, fmt.Sprintf("component %d %+.2g", r+1, s.Components[r]))
	}
	return strings.Join(words, ", "), components
}
