package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// readQuery turns the flags' names and labels into indices.
func (f *recommendFlags) readQuery() error {
	if err := f.readGiven(); err != nil {
		return err
	}
	axes := f.model.Axes
	if f.user != "" {
		modes, err := findModes("user", []string{f.user}, axes)
		if err != nil {
			return err
		}
		f.query.User = &modes[0]
	}
	if f.mode == "" {
		f.query.Mode = f.defaultMode()
		return f.readRated()
	}
	modes, err := findModes("mode", []string{f.mode}, axes)
	if err != nil {
		return err
	}
	f.query.Mode = modes[0]
	return f.readRated()
}

func (f *recommendFlags) defaultMode() int {
	user, item := recommend.Modes(f.model.Axes)
	for _, mode := range []int{item, user} {
		if _, given := f.query.For[mode]; !given {
			return mode
		}
	}
	for mode := range f.model.Axes {
		if _, given := f.query.For[mode]; !given {
			return mode
		}
	}
	return item
}

// pairs splits values at their commas, if that leaves an equals sign in every part.
func pairs(specs []string) (all []string) {
	for _, spec := range specs {
		parts := strings.Split(spec, ",")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "=") }) {
			parts = []string{spec}
		}
		all = append(all, parts...)
	}
	return all
}

func (f *recommendFlags) readGiven() error {
	f.query.For = map[int]int{}
	for _, spec := range pairs(f.given) {
		name, label, ok := strings.Cut(spec, "=")
		if !ok {
			return usagef("--for takes MODE=LABEL, not %q", spec)
		}
		modes, err := findModes("for", []string{strings.TrimSpace(name)}, f.model.Axes)
		if err != nil {
			return err
		}
		if _, twice := f.query.For[modes[0]]; twice {
			return usagef("--for gives %s twice", name)
		}
		if f.query.For[modes[0]], err = findLabel(f.model, modes[0], label); err != nil {
			if user, _ := recommend.Modes(f.model.Axes); user == modes[0] {
				return fmt.Errorf("--for: %w; --rated describes a new user", err)
			}
			return fmt.Errorf("--for: %w", err)
		}
	}
	return nil
}

func (f *recommendFlags) readRated() error {
	f.query.Rated = map[int]float64{}
	for _, spec := range pairs(f.rated) {
		labels, value := []string{spec}, 1.0
		if at := strings.LastIndex(spec, "="); at >= 0 {
			var err error
			if value, err = strconv.ParseFloat(strings.TrimSpace(spec[at+1:]), 64); err != nil {
				return usagef("--rated: %q is not a number", spec[at+1:])
			}
			labels[0] = spec[:at]
		} else if !f.model.ZerosKnown {
			return usagef("--rated takes LABEL=VALUE for a model of ratings, not %q", spec)
		} else if _, err := findLabel(f.model, f.query.Mode, spec); err != nil {
			labels = strings.Split(spec, ",")
		}
		for _, label := range labels {
			i, err := findLabel(f.model, f.query.Mode, label)
			if err != nil {
				return fmt.Errorf("--rated: %w", err)
			}
			if _, twice := f.query.Rated[i]; twice {
				return usagef("--rated gives %s twice", label)
			}
			f.query.Rated[i] = value
		}
	}
	return nil
}

// findLabel returns the index that a person means by a label or a title: as
// typed or, if that leaves no doubt, in another letter case.
func findLabel(m *model.Model, mode int, label string) (int, error) {
	axis, size := m.Axes[mode], m.Shape()[mode]
	label = cmp.Or(strings.TrimSpace(label), "NA") // as a table's blank cells are read
	if len(axis.Labels)+len(axis.Coords) > 0 {
		if i := axis.Indexer(size)(label); i != tensor.Unseen {
			return i, nil
		}
	}
	var matches []int
	for i := range size {
		names := []string{title(tensor.Axis{Labels: axis.Labels, Coords: axis.Coords}, i, m.IndexBase), title(axis, i, m.IndexBase)}
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, label) }) {
			matches = append(matches, i)
		}
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%s has no label %q (its first is %q)", modeName(m.Axes, mode), label, title(axis, 0, m.IndexBase))
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%q could be %s or %s of %s", label, axis.Label(matches[0]), axis.Label(matches[1]), modeName(m.Axes, mode))
}
