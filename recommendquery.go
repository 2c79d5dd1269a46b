package polyad

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensorio"
)

// prepare returns the recommender of a model, and what the options ask of it.
func (r *Recommend) prepare(s *session, m *model.Model) (*recommend.Recommender, recommend.Request, error) {
	request := recommend.Request{Top: valueOr(r.Top, 0), IncludeSeen: r.IncludeSeen}
	var err error
	request.Context, err = parseGiven(r.For)
	if err != nil {
		return nil, request, err
	}
	o, err := r.roles(m, request.Context)
	if err != nil {
		return nil, request, err
	}
	recommender, err := recommend.New(m, o)
	if err != nil {
		return nil, request, err
	}
	_, item := recommender.Modes()
	request.Rated, err = parseRated(m, item, r.Rated)
	if err != nil {
		return nil, request, err
	}
	request.Only, err = s.withLabelsIn(r.OnlyIn, m.Axes[item].Name, r.Only)
	if err != nil {
		return nil, request, fmt.Errorf("`only-in`: %w", err)
	}
	request.Except, err = s.withLabelsIn(r.ExceptIn, m.Axes[item].Name, r.Except)
	if err != nil {
		return nil, request, fmt.Errorf("`except-in`: %w", err)
	}
	return recommender, request, nil
}

// roles returns what tells the users' and the items' modes, given labels of some modes.
func (r *Recommend) roles(m *model.Model, given map[string]string) (recommend.Options, error) {
	o := recommend.Options{Item: string(r.Mode), User: string(r.User)}
	if len(r.Rated) == 0 && !r.All { // or they may all be contexts
		o.Given = slices.Sorted(maps.Keys(given))
	}
	if r.Like == "" {
		return o, nil
	}
	name, _, ok := strings.Cut(r.Like, "=")
	if !ok {
		return o, usagef("`like` takes MODE=LABEL, not %q", r.Like)
	}
	o.Item = name
	_, err := Mode(name).find("like", m.Axes)
	return o, err
}

// withLabelsIn returns some labels of a mode, and those in a table if one is named.
func (s *session) withLabelsIn(spec, mode string, labels []string) ([]string, error) {
	if spec == "" {
		return labels, nil
	}
	more, err := readColumnFile(s, spec, func(located string, o tensorio.Options) ([]string, error) {
		return tensorio.ReadLabels(located, mode, o)
	})
	return append(append([]string{}, labels...), more...), err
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

// parseGiven returns, by the name of its mode, the label that each MODE=LABEL gives.
func parseGiven(specs []string) (map[string]string, error) {
	given := map[string]string{}
	for _, spec := range splitPairs(specs) {
		name, label, ok := strings.Cut(spec, "=")
		if !ok {
			return nil, usagef("`for` takes MODE=LABEL, not %q", spec)
		}
		if _, twice := given[name]; twice {
			return nil, usagef("`for` gives %s twice", name)
		}
		given[name] = label
	}
	return given, nil
}

// parseRated returns a user's values, by label of the mode.
func parseRated(m *model.Model, mode int, specs []string) (map[string]float64, error) {
	rated := map[string]float64{}
	for _, spec := range splitPairs(specs) {
		labels, value, err := parseRating(m, mode, spec)
		if err != nil {
			return nil, err
		}
		for _, label := range labels {
			if _, twice := rated[label]; twice {
				return nil, usagef("`rated` gives %s twice", label)
			}
			rated[label] = value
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
	if _, err := m.Labels(mode).Find(spec); err == nil { // the label may hold commas
		return []string{spec}, 1, nil
	}
	return strings.Split(spec, ","), 1, nil
}
