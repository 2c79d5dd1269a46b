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

// A Query is a triple that lacks its head or its tail. A name may be in another
// letter case if that leaves no doubt.
type Query struct {
	Head, Relation, Tail string
	// Top is the most answers to give. Zero means all.
	Top int
	// New leaves out the answers that the training triples hold.
	New bool
}

// An Answer is an entity that completes a query.
type Answer struct {
	Entity string  `json:"entity"`
	Score  float64 `json:"score"`
	// Probability is the softmax of Score over all entities. A query's true
	// answers share it, so it is not the chance that the triple is true.
	Probability float64 `json:"probability"`
	// Known says that the training triples hold this answer. It is false throughout
	// for a model that was read without them.
	Known bool `json:"known"`
}

// Ask returns the best answers to a query under a model from [Fit], best first.
func Ask(m *model.Model, q Query) (_ []Answer, err error) {
	defer pool.Recover(&err)
	switch {
	case (q.Head == "") == (q.Tail == "") || q.Relation == "":
		return nil, errors.New("a query has a relation, and either a head or a tail")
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
	entity, entityErr := find("entity", cmp.Or(q.Head, q.Tail), g.entities)
	relation, relationErr := find("relation", q.Relation, g.relations)
	if err := cmp.Or(entityErr, relationErr); err != nil {
		return nil, err
	}
	if q.Head == "" {
		relation += int32(len(g.relations))
	}
	answers := e.answers(entity, relation, m.Axes[2].Title)
	for _, known := range questionsOf(len(g.relations), g.facts).answers(entity, relation) {
		answers[known].Known = true
	}
	answers = slices.DeleteFunc(answers, func(a Answer) bool { return q.New && a.Known })
	slices.SortStableFunc(answers, func(a, b Answer) int { return cmp.Compare(b.Score, a.Score) })
	return answers[:min(len(answers), cmp.Or(q.Top, len(answers)))], nil
}

// answers scores every entity.
func (e embedding) answers(head, relation int32, name func(int) string) []Answer {
	asked, scores := make([]float32, e.width), make([]float64, e.entities)
	e.ask(asked, head, relation)
	for i := range scores {
		scores[i] = dot(asked, e.table.Row(i))
	}
	logSum, answers := floats.LogSumExp(scores), make([]Answer, len(scores))
	for i, score := range scores {
		answers[i] = Answer{Entity: name(i), Score: score, Probability: math.Exp(score - logSum)}
	}
	return answers
}

// find returns the place of a name, or an error that offers those that contain it.
func find(what, name string, names []string) (int32, error) {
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
