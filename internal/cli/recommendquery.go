package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/recommend"
)

// readQuery turns the flags' names and labels into indices.
func (f *recommendFlags) readQuery() (err error) {
	if err := f.readGiven(); err != nil {
		return err
	}
	if f.user != "" {
		user, err := findMode("user", f.user, f.model.Axes)
		if err != nil {
			return err
		}
		f.query.User = &user
	}
	if f.mode == "" {
		f.query.Mode = f.defaultMode()
	} else {
		f.query.Mode, err = findMode("mode", f.mode, f.model.Axes)
		if err != nil {
			return err
		}
	}
	return f.readRated()
}

func (f *recommendFlags) defaultMode() int {
	user, item := recommend.Modes(f.model.Axes)
	for _, mode := range append([]int{item, user}, numbers.Below(len(f.model.Axes))...) {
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
		mode, err := findMode("for", name, f.model.Axes)
		if err != nil {
			return err
		}
		if _, twice := f.query.For[mode]; twice {
			return usagef("--for gives %s twice", name)
		}
		f.query.For[mode], err = findLabel(f.model, mode, label)
		if err != nil {
			if user, _ := recommend.Modes(f.model.Axes); user == mode {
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
			value, err = strconv.ParseFloat(strings.TrimSpace(spec[at+1:]), 64)
			if err != nil {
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
