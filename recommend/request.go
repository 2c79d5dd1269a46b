package recommend

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// DefaultTop is how many labels a list has by default.
const DefaultTop = 10

// A Request asks a [Recommender] for a list. A title works wherever a label does. A
// label in User, Context or Rated that the model lacks gives an error that wraps a
// [*model.UnknownLabelError].
type Request struct {
	// User is the label of a known user. Without it the list is for the new user whom
	// Rated describes, or else for the average one.
	User string
	// Context gives labels of other modes, by the modes' names or numbers from 1. Scores
	// are averaged over the modes that it leaves out.
	Context map[string]string
	// Rated holds the user's values that the model has not seen, by item. A click is 1.
	Rated map[string]float64
	// Only, unless it is nil, lists the items that may be suggested, and Except those
	// that may not.
	Only, Except []string
	// Top is the length of the list.
	Top int
	// IncludeSeen keeps the items that the user has seen.
	IncludeSeen bool
}

// A List answers a request or a query.
type List struct {
	Suggestions []Suggestion
	// For is the label of the user, if that is a known one.
	For string
	// User is the mode of the users, and LeftOut counts what this one has seen.
	User, LeftOut int
	// Contexts counts the combinations of labels over which scores are averaged.
	// ContextsAssumed says that those are all that there could be, since the model never
	// knew which occur.
	Contexts        int
	ContextsAssumed bool
	// Unknown holds the labels in Only and Except that the model lacks.
	Unknown []string
}

// Warnings returns what a user should know of how the list was made.
func (l *List) Warnings() (warnings []string) {
	if len(l.Unknown) > 0 {
		warnings = append(warnings, fmt.Sprintf("the model lacks %s of those to allow or bar, such as %.40q",
			spell.Count(len(l.Unknown), "label"), l.Unknown[0]))
	}
	if l.ContextsAssumed {
		warnings = append(warnings, fmt.Sprintf("the model does not say which contexts occur, so scores are "+
			"averaged over all %d that could; give the data with `seen`", l.Contexts))
	}
	return warnings
}

// A Suggestion is one label, and why it scores as it does.
type Suggestion struct {
	Index int
	// Title is the label, if the model has no titles.
	Label, Title string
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

// A question is a request in indices.
type question struct {
	// given holds the user and the contexts, by mode.
	given map[int]int
	rated map[int]float64
	// only is nil if any item may be suggested. Both are ascending.
	only, except []int32
	unknown      []string
	top          int
	includeSeen  bool
}

func (r *Recommender) question(request Request) (q question, err error) {
	q = question{top: request.Top, includeSeen: request.IncludeSeen}
	q.given, err = r.findGiven(request)
	if err != nil {
		return q, err
	}
	q.rated, err = r.findRated(request.Rated)
	if err != nil {
		return q, err
	}
	q.only, err = r.findItems(request.Only, &q.unknown)
	if err != nil {
		return q, fmt.Errorf("`only`: %w", err)
	}
	q.except, err = r.findItems(request.Except, &q.unknown)
	if err != nil {
		return q, fmt.Errorf("`except`: %w", err)
	}
	return q, nil
}

func (r *Recommender) findGiven(request Request) (map[int]int, error) {
	names, err := findAll(r.model.Axes, "for", slices.Sorted(maps.Keys(request.Context)))
	if err != nil {
		return nil, err
	}
	labels := map[int]string{}
	for mode, name := range names {
		labels[mode] = request.Context[name]
	}
	if request.User != "" {
		if _, twice := labels[r.user]; twice {
			return nil, fitting.Refuse("for", "the user is given twice")
		}
		labels[r.user] = request.User
	}
	given := map[int]int{}
	for _, mode := range slices.Sorted(maps.Keys(labels)) {
		given[mode], err = r.labels[mode].Find(labels[mode])
		if err != nil && mode == r.user {
			return nil, fmt.Errorf("`for`: %w; `rated` alone describes a new user", err)
		}
		if err != nil {
			return nil, fmt.Errorf("`for`: %w", err)
		}
	}
	return given, nil
}

func (r *Recommender) findRated(values map[string]float64) (map[int]float64, error) {
	rated := map[int]float64{}
	for _, label := range slices.Sorted(maps.Keys(values)) {
		i, err := r.labels[r.item].Find(label)
		if err != nil {
			return nil, fmt.Errorf("`rated`: %w", err)
		}
		if _, twice := rated[i]; twice {
			return nil, fitting.Refuse("rated", "%s is given twice", label)
		}
		rated[i] = values[label]
	}
	return rated, nil
}

// findItems returns the distinct items that have some labels, ascending, and nil for
// nil. It adds to unknown the labels that the model lacks.
func (r *Recommender) findItems(labels []string, unknown *[]string) ([]int32, error) {
	if labels == nil {
		return nil, nil
	}
	items := make([]int32, 0, len(labels))
	for _, label := range labels {
		i, err := r.labels[r.item].Find(label)
		if _, lacks := errors.AsType[*model.UnknownLabelError](err); lacks {
			*unknown = append(*unknown, label)
			continue
		}
		if err != nil {
			return nil, err
		}
		items = append(items, int32(i))
	}
	slices.Sort(items)
	return slices.Compact(items), nil
}
