// Package recommend ranks the labels of one mode of a model, such as films, given
// labels of others, such as a user and a time of day.
//
// It uses the cells that a model has seen to leave out what a user knows already,
// and to average over the contexts that occur. A fit records them where some are
// left to recommend; [model.Model.Remember] gives them to any other model.
package recommend

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// DefaultTop is how many labels a list has by default.
const DefaultTop = 10

// A Query asks for the best labels of a mode.
type Query struct {
	Mode int
	// For gives an index for some other modes. Scores are averaged over the rest.
	For map[int]int
	// Rated, if not empty, holds a new user's values by index of Mode.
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

// A List answers a query.
type List struct {
	Suggestions []Suggestion
	// User is the mode of the users, and LeftOut counts what this one has seen.
	User, LeftOut int
	// Contexts counts the combinations of labels over which scores are averaged.
	Contexts int
}

// A Suggestion is one label, and why it scores as it does.
type Suggestion struct {
	Index int
	// Score is the predicted value. Under a link or a transform, contexts are
	// averaged before that is undone.
	Score float64
	// Baseline is the share of the mean and the offsets, and Components that of each
	// component. They add up to the score, before any link or transform is undone,
	// and with posterior draws only roughly. A Tucker model, or one of centred or
	// scaled data, gives neither.
	Baseline   float64
	Components []float64
}

// Top returns the labels with the highest scores, the best first.
func Top(m *model.Model, q Query) (_ *List, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(q.Threads)()
	user, err := q.check(m)
	if err != nil {
		return nil, err
	}
	s, err := newScorer(m.Real(), q.Mode, user, q.For, len(q.Rated) > 0)
	if err != nil {
		return nil, err
	}
	who, known := q.For[user]
	var seen []int32
	if len(q.Rated) > 0 {
		who, err = s.foldIn(q.Rated)
		if err != nil {
			return nil, err
		}
		for i := range q.Rated {
			seen = append(seen, int32(i))
		}
	} else if known && !q.IncludeSeen {
		if err := m.CheckRecords(); err != nil {
			return nil, err
		}
		seen = histories(m, user, q.Mode)[who]
	}
	if q.IncludeSeen {
		seen = nil
	}
	list := &List{User: user, LeftOut: len(seen), Contexts: s.contexts.Len()}
	if known && isNetwork(m, user, q.Mode) {
		seen = append(seen, int32(who))
	}
	best := []shortlist{newShortlist(cmp.Or(q.Top, DefaultTop), seen)}
	if err := s.offerAll(best, []int{who}); err != nil {
		return nil, err
	}
	for _, b := range best[0].best() {
		list.Suggestions = append(list.Suggestions, s.explain(who, int(b.item), b.score))
	}
	return list, nil
}

// check returns the mode of the users.
func (q Query) check(m *model.Model) (user int, err error) {
	if m == nil {
		return 0, errors.New("there is no model")
	}
	if err := m.Validate(); err != nil {
		return 0, err
	}
	shape, given := m.Shape(), slices.Sorted(maps.Keys(q.For))
	if err := cmp.Or(
		fitting.Blame("mode", tensor.CheckMode(q.Mode, len(shape))),
		fitting.Blame("for", tensor.CheckModes(given, len(shape))),
		fitting.NotNegative("top", q.Top),
		fitting.NotNegative("threads", q.Threads),
	); err != nil {
		return 0, err
	}
	for _, mode := range given {
		i := q.For[mode]
		if mode == q.Mode {
			return 0, fitting.Refuse("for", "%s is the one to be ranked", fitting.ModeName(m.Axes, mode))
		} else if i < 0 || i >= shape[mode] {
			return 0, fitting.Refuse("for", "%s has no index %d", fitting.ModeName(m.Axes, mode), i+1)
		}
	}
	if len(q.Rated) > 0 {
		given = nil // they are contexts
	}
	user = userMode(m, q.Mode, given)
	if q.User != nil {
		user = *q.User
	}
	if tensor.CheckMode(user, len(shape)) != nil || user == q.Mode {
		return 0, fitting.Refuse("user", "must be one of the modes that are not ranked")
	}
	if _, both := q.For[user]; both && len(q.Rated) > 0 {
		return 0, fitting.Refuse("rated", "is for a new user, so %s cannot be given too",
			fitting.ModeName(m.Axes, user))
	}
	return user, nil
}
