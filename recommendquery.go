package polyad

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
)

// query turns the request's names and labels into a model's indices.
func (r *Recommend) query(m *model.Model) (q recommend.Query, err error) {
	q = recommend.Query{Top: valueOr(r.Top, recommend.DefaultTop), IncludeSeen: r.IncludeSeen}
	q.For, err = findGiven(m, r.For)
	if err != nil {
		return q, err
	}
	if r.User != "" {
		user, err := r.User.find("user", m.Axes)
		if err != nil {
			return q, err
		}
		q.User = &user
	}
	q.Mode = firstFreeMode(m, q.For)
	if r.Mode != "" {
		q.Mode, err = r.Mode.find("mode", m.Axes)
		if err != nil {
			return q, err
		}
	}
	q.Rated, err = findRated(m, q.Mode, r.Rated)
	return q, err
}

// firstFreeMode returns the mode to rank by default: the items', unless it is given.
func firstFreeMode(m *model.Model, given map[int]int) int {
	user, item := recommend.Modes(m.Axes)
	for _, mode := range append([]int{item, user}, numbers.Below(len(m.Axes))...) {
		if _, isGiven := given[mode]; !isGiven {
			return mode
		}
	}
	return item
}

// splitPairs splits values at their commas, if that leaves an equals sign in every part.
func splitPairs(specs []string) (pairs []string) {
	for _, spec := range specs {
		parts := strings.Split(spec, ",")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "=") }) {
			parts = []string{spec}
		}
		pairs = append(pairs, parts...)
	}
	return pairs
}

// findGiven returns, by mode, the index that each MODE=LABEL gives.
func findGiven(m *model.Model, specs []string) (map[int]int, error) {
	given := map[int]int{}
	for _, spec := range splitPairs(specs) {
		name, label, ok := strings.Cut(spec, "=")
		if !ok {
			return nil, usagef("`for` takes MODE=LABEL, not %q", spec)
		}
		mode, err := Mode(name).find("for", m.Axes)
		if err != nil {
			return nil, err
		}
		if _, twice := given[mode]; twice {
			return nil, usagef("`for` gives %s twice", name)
		}
		given[mode], err = findLabel(m, mode, label)
		if err == nil {
			continue
		}
		if user, _ := recommend.Modes(m.Axes); user == mode {
			return nil, fmt.Errorf("`for`: %w; `rated` describes a new user", err)
		}
		return nil, fmt.Errorf("`for`: %w", err)
	}
	return given, nil
}

// findRated returns a new user's values, by index of the mode.
func findRated(m *model.Model, mode int, specs []string) (map[int]float64, error) {
	rated := map[int]float64{}
	for _, spec := range splitPairs(specs) {
		labels, value, err := parseRating(m, mode, spec)
		if err != nil {
			return nil, err
		}
		for _, label := range labels {
			i, err := findLabel(m, mode, label)
			if err != nil {
				return nil, fmt.Errorf("`rated`: %w", err)
			}
			if _, twice := rated[i]; twice {
				return nil, usagef("`rated` gives %s twice", label)
			}
			rated[i] = value
		}
	}
	return rated, nil
}

// parseRating reads LABEL=VALUE or, for a model of clicks, labels between commas.
func parseRating(m *model.Model, mode int, spec string) (labels []string, value float64, err error) {
	if at := strings.LastIndex(spec, "="); at >= 0 {
		value, err = strconv.ParseFloat(strings.TrimSpace(spec[at+1:]), 64)
		if err != nil {
			return nil, 0, usagef("`rated`: %q is not a number", spec[at+1:])
		}
		return []string{spec[:at]}, value, nil
	}
	if !m.ZerosKnown {
		return nil, 0, usagef("`rated` takes LABEL=VALUE for a model of ratings, not %q", spec)
	}
	if _, err := findLabel(m, mode, spec); err == nil { // the label may hold commas
		return []string{spec}, 1, nil
	}
	return strings.Split(spec, ","), 1, nil
}
