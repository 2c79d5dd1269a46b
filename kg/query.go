package kg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// A Query is a triple that lacks its head, its relation or its tail. A name may be in
// another letter case if that leaves no doubt.
type Query struct {
	Head, Relation, Tail string
	// Time is a date or a number, for a model of dated facts. Between two of the model's
	// times it is interpolated, and outside them it is the nearest. If it is empty, scores
	// are their means over all times.
	Time string
	// DateOrder is "dmy" or "mdy", for a Time such as 03/04/2020.
	DateOrder string
	// Top is the most answers to give. Zero means all.
	Top int
	// New leaves out the answers that the training triples hold.
	New bool
}

// gaps counts the names that a query lacks.
func (q Query) gaps() (count int) {
	for _, name := range []string{q.Head, q.Relation, q.Tail} {
		if name == "" {
			count++
		}
	}
	return count
}

// An Answer is an entity, or else a relation, that completes a query.
type Answer struct {
	Entity   string  `json:"entity,omitempty"`
	Relation string  `json:"relation,omitempty"`
	Score    float64 `json:"score"`
	// Probability is the softmax of Score over all answers. A query's true
	// answers share it, so it is not the chance that the triple is true.
	Probability float64 `json:"probability"`
	// Known says that the training triples hold this answer, at the query's time if it
	// has one. It is false throughout for a model that was read without them.
	Known bool `json:"known"`
}

// Ask returns the best answers to a query under a model from [Fit], best first.
func Ask(m *model.Model, q Query) (_ []Answer, err error) {
	defer pool.Recover(&err)
	switch {
	case q.gaps() != 1:
		return nil, errors.New("a query has two of a head, a relation and a tail")
	case q.Top < 0:
		return nil, fitting.NotNegative("top", q.Top)
	}
	g, e, err := open(m)
	if err != nil {
		return nil, err
	}
	if err := m.CheckRecords(); err != nil && q.New {
		return nil, err
	}
	f, err := g.resolve(q)
	if err != nil {
		return nil, err
	}
	var answers []Answer
	switch {
	case q.Relation == "":
		answers = g.askRelation(e, f)
	case q.Head == "":
		answers = g.askTail(e, f.reciprocal(len(g.relations)).prompt, m.Axes[tailMode].Title)
	default:
		answers = g.askTail(e, f.prompt, m.Axes[tailMode].Title)
	}
	answers = slices.DeleteFunc(answers, func(a Answer) bool { return q.New && a.Known })
	slices.SortStableFunc(answers, func(a, b Answer) int { return cmp.Compare(b.Score, a.Score) })
	return answers[:min(len(answers), cmp.Or(q.Top, len(answers)))], nil
}

// TimeWarning returns a warning if the query is dated outside the model's times, or else "".
func TimeWarning(m *model.Model, q Query) string {
	if !IsGraph(m) || m.Kind != model.TNTComplEx {
		return ""
	}
	t, err := timelineOf(m.Axes[timeMode])
	if err != nil {
		return ""
	}
	times, err := t.read([]string{q.Time}, q.DateOrder)
	if err != nil || !t.outside(times[0]) {
		return ""
	}
	return fmt.Sprintf("the model's times run from %s to %s, so the nearest stands for %.40s",
		t.Label(t.Places[0]), t.Label(t.Places[len(t.Places)-1]), q.Time)
}

// resolve returns a query in g's indices, with 0 for a name that it lacks.
func (g *graph) resolve(q Query) (fact, error) {
	head, headErr := find("entity", q.Head, g.entities)
	relation, relationErr := find("relation", q.Relation, g.relations)
	tail, tailErr := find("entity", q.Tail, g.entities)
	if err := cmp.Or(headErr, tailErr, relationErr); err != nil {
		return fact{}, err
	}
	times, err := g.times.read([]string{q.Time}, q.DateOrder)
	if err != nil {
		return fact{}, fmt.Errorf("`time`: %w", err)
	}
	return newFact(head, relation, tail, times[0]), nil
}

func (g *graph) askTail(e embedding, p prompt, name func(int) string) []Answer {
	asked, scores := make([]float32, e.width), make([]float64, e.entities)
	e.ask(asked, p)
	for i := range scores {
		scores[i] = dot(asked, e.table.Row(i))
	}
	answers := answersOf(scores)
	for i := range answers {
		answers[i].Entity = name(i)
	}
	for _, known := range g.known(g.facts).answers(p) {
		answers[known].Known = true
	}
	return answers
}

func (g *graph) askRelation(e embedding, f fact) []Answer {
	answers, known := answersOf(g.relationScores(e, f)), g.known(g.facts)
	for r, name := range g.relations {
		f.relation = int32(r)
		answers[r].Relation = name
		answers[r].Known = known.has(f)
	}
	return answers
}

func answersOf(scores []float64) []Answer {
	logSum, answers := floats.LogSumExp(scores), make([]Answer, len(scores))
	for i, score := range scores {
		answers[i] = Answer{Score: score, Probability: math.Exp(score - logSum)}
	}
	return answers
}

// find returns the place of a name, or an error that offers those that contain it.
// It returns 0 for no name.
func find(what, name string, names []string) (int32, error) {
	if name == "" {
		return 0, nil
	}
	name = table.Canonical(strings.TrimSpace(name))
	if i := slices.Index(names, name); i >= 0 {
		return int32(i), nil
	}
	var alike []int32
	var near []string
	for i, other := range names {
		if strings.EqualFold(other, name) {
			alike = append(alike, int32(i))
		}
		if strings.Contains(strings.ToLower(other), strings.ToLower(name)) {
			near = append(near, other)
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	if len(near) == 0 {
		near = names
	}
	return 0, fmt.Errorf("the model has no %s %q; it has %s", what, name, table.List(near))
}
