package polyad

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// selectSlices returns the indices that some specs, each MODE=FROM:TO, pick in each mode of
// a model. The ranges of one mode are united, and a mode with none is nil.
func selectSlices(m *model.Model, specs []string) ([][]int, error) {
	selected := make([][]int, len(m.Factors))
	for _, spec := range specs {
		mode, indices, err := findSelection(m, spec)
		if err != nil {
			return nil, usagef("`select` %s: %w", spec, err)
		}
		selected[mode] = append(selected[mode], indices...)
		slices.Sort(selected[mode])
		selected[mode] = slices.Compact(selected[mode])
	}
	return selected, nil
}

func findSelection(m *model.Model, spec string) (mode int, indices []int, err error) {
	name, ends, _ := strings.Cut(spec, "=")
	if strings.TrimSpace(ends) == "" {
		return 0, nil, errors.New("write MODE=FROM:TO, as in time=10:20")
	}
	mode, err = tensor.Find(m.Axes, name)
	if err != nil {
		return 0, nil, err
	}
	if axis := m.Axes[mode]; len(axis.Labels) == 0 && len(axis.Coords) > 0 {
		indices, err = coordinatesWithin(axis.Coords, ends)
		return mode, indices, err
	}
	labels, size := m.Labels(mode), m.Shape()[mode]
	from, to, err := findEnds(labels, size, ends)
	if err != nil && !slices.ContainsFunc(m.Axes[mode].Labels, isNumeral) { // so a number can only be a position
		unlabelled := *m
		unlabelled.Axes = make([]tensor.Axis, len(m.Axes))
		if first, last, failure := findEnds(unlabelled.Labels(mode), size, ends); failure == nil {
			from, to, err = first, last, nil
		}
	}
	if _, unknown := errors.AsType[*model.UnknownLabelError](err); unknown {
		return 0, nil, fmt.Errorf("%s runs from %s to %s, and has no such slices",
			modeName(m.Axes, mode), labels.Label(0), labels.Label(size-1))
	}
	if err != nil {
		return 0, nil, err
	}
	if from > to {
		return 0, nil, fmt.Errorf("%s comes after %s in %s",
			labels.Label(from), labels.Label(to), modeName(m.Axes, mode))
	}
	for i := from; i <= to; i++ {
		indices = append(indices, i)
	}
	return mode, indices, nil
}

// isNumeral reports whether a label could be taken for a position, or for a range of them as a time could.
func isNumeral(label string) bool { return strings.Trim(label, "0123456789.:- ") == "" }

// findEnds reads one label, or FROM:TO of which either may be left out. Labels such as times
// hold colons themselves, so each colon is tried in turn.
func findEnds(labels *model.Labels, size int, text string) (from, to int, err error) {
	only, err := labels.Find(text)
	if err == nil {
		return only, only, nil
	}
	find := func(label string, open int) (int, error) {
		if strings.TrimSpace(label) == "" {
			return open, nil
		}
		return labels.Find(label)
	}
	for at, c := range text {
		if c != ':' {
			continue
		}
		from, fromErr := find(text[:at], 0)
		to, toErr := find(text[at+1:], size-1)
		err = cmp.Or(fromErr, toErr)
		if err == nil {
			return from, to, nil
		}
	}
	return 0, 0, err
}

// coordinatesWithin returns the indices of the coordinates from FROM to TO, which need not be
// coordinates themselves.
func coordinatesWithin(coords []float64, text string) (indices []int, err error) {
	first, second, isRange := strings.Cut(text, ":")
	if !isRange {
		second = first
	}
	from, fromErr := parseEnd(first, math.Inf(-1))
	to, toErr := parseEnd(second, math.Inf(1))
	if fromErr != nil || toErr != nil {
		return nil, errors.New("the mode has coordinates, so FROM and TO must be numbers")
	}
	// Coordinates that were computed, or kept in float32, miss the round numbers that people type.
	least, greatest := slices.Min(coords), slices.Max(coords)
	leeway := min(1e-7*max(-least, greatest), 1e-3*(greatest-least)/float64(len(coords)))
	for i, c := range coords {
		if min(from, to)-leeway <= c && c <= max(from, to)+leeway {
			indices = append(indices, i)
		}
	}
	if indices == nil {
		return nil, fmt.Errorf("no coordinate is in that range: they run from %g to %g", least, greatest)
	}
	return indices, nil
}

// parseEnd reads a number, or returns open if there is none.
func parseEnd(text string, open float64) (float64, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return open, nil
	}
	return strconv.ParseFloat(text, 64)
}

// labelByPosition labels the selected slices of each mode that has neither labels nor
// coordinates with their numbers in the model, so that a table says which they are.
func labelByPosition(x *tensor.Dense, m *model.Model, selected [][]int) {
	for mode, indices := range selected {
		if m.Axes[mode].Keyed() {
			continue
		}
		axis := &x.Axes()[mode]
		for _, i := range indices {
			axis.Labels = append(axis.Labels, key(m.Axes[mode], i, m.IndexBase))
		}
	}
}
