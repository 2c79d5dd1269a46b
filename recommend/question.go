package recommend

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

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
