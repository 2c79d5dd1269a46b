// Package recommend ranks the labels of one mode of a model, such as films, given
// labels of others, such as a user and a time of day. A [Recommender] is prepared
// once and then serves any number of lists. [Top] and [Evaluate] prepare one for a
// single call, and take indices in place of labels.
//
// It uses the cells that a model has seen to leave out what a user knows already,
// and to average over the contexts that occur. A fit records them where some are
// left to recommend; [model.Model.Remember] gives them to any other model.
package recommend

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Query asks for the best labels of a mode.
type Query struct {
	Mode int
	// For gives an index for some other modes. Scores are averaged over the rest.
	For map[int]int
	// Rated holds values by index of Mode: a new user's, or fresh ones of the user in For.
	Rated map[int]float64
	// User is the mode of the users. By default it is the one that has Mode's own
	// labels, as in a network, or else the first or the largest that is not a time.
	User *int
	// Top is the length of the list.
	Top int
	// IncludeSeen keeps the labels that the user has seen.
	IncludeSeen bool
	// Threads, for [Evaluate], is one for each CPU by default.
	Threads int
}

// Top returns the labels with the highest scores, the best first.
func Top(m *model.Model, q Query) (_ *List, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(q.Threads)()
	r, err := q.prepare(m)
	if err != nil {
		return nil, err
	}
	return r.answer(question{given: q.For, rated: q.Rated, top: q.Top, includeSeen: q.IncludeSeen})
}

// Evaluate is [Recommender.Evaluate], with the contexts averaged. Of the query it uses
// Mode, User, Top and Threads.
func Evaluate(ctx context.Context, m *model.Model, test tensor.Cells, q Query) (_ Metrics, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(q.Threads)()
	r, err := Query{Mode: q.Mode, User: q.User, Threads: q.Threads}.prepare(m)
	if err != nil {
		return Metrics{}, err
	}
	return r.Evaluate(ctx, Test{Cells: test, Top: q.Top})
}

// prepare returns the recommender for a query's modes.
func (q Query) prepare(m *model.Model) (*Recommender, error) {
	m, err := checked(m)
	if err != nil {
		return nil, err
	}
	shape := m.Shape()
	given := slices.Sorted(maps.Keys(q.For))
	err = cmp.Or(
		fitting.Blame("mode", tensor.CheckMode(q.Mode, len(shape))),
		fitting.Blame("for", tensor.CheckModes(given, len(shape))),
	)
	if err != nil {
		return nil, err
	}
	for _, mode := range given {
		if i := q.For[mode]; i < 0 || i >= shape[mode] {
			return nil, fitting.Refuse("for", "%s has no index %d", fitting.ModeName(m.Axes, mode), i+1)
		}
	}
	if q.User != nil {
		return newRecommender(m, *q.User, q.Mode, q.Threads)
	}
	if len(q.Rated) > 0 {
		given = nil // they may all be contexts
	}
	return newRecommender(m, userMode(m, q.Mode, given), q.Mode, q.Threads)
}
