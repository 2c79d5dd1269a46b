package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/tensor"
)

// Range returns the indices that a person means by FROM:TO, of which either may be left out,
// or by one alone. They are labels or coordinates. Where no label looks like a number, they
// may also be positions.
func (l *Labels) Range(text string) (indices []int, err error) {
	if len(l.axis.Labels) == 0 && len(l.axis.Coords) > 0 {
		return coordinatesWithin(l.axis.Coords, text)
	}
	from, to, err := l.findEnds(text)
	if err != nil && !slices.ContainsFunc(l.axis.Labels, isNumeral) {
		positions := newLabels(l.name, tensor.Axis{}, l.size, l.base)
		if first, last, failure := positions.findEnds(text); failure == nil {
			from, to, err = first, last, nil
		}
	}
	if _, unknown := errors.AsType[*UnknownLabelError](err); unknown {
		return nil, fmt.Errorf("%s runs from %s to %s, and has no such slices", l.name, l.Label(0), l.Label(l.size-1))
	}
	if err != nil {
		return nil, err
	}
	if from > to {
		return nil, fmt.Errorf("%s comes after %s in %s", l.Label(from), l.Label(to), l.name)
	}
	for i := from; i <= to; i++ {
		indices = append(indices, i)
	}
	return indices, nil
}

// isNumeral reports whether a label could be taken for a position, or for a range of them as a time could.
func isNumeral(label string) bool { return strings.Trim(label, "0123456789.:- ") == "" }

// findEnds reads one label, or FROM:TO of which either may be left out. Labels such as times
// hold colons themselves, so each colon is tried in turn.
func (l *Labels) findEnds(text string) (from, to int, err error) {
	only, err := l.Find(text)
	if err == nil {
		return only, only, nil
	}
	find := func(label string, open int) (int, error) {
		if strings.TrimSpace(label) == "" {
			return open, nil
		}
		return l.Find(label)
	}
	for at, c := range text {
		if c != ':' {
			continue
		}
		from, fromErr := find(text[:at], 0)
		to, toErr := find(text[at+1:], l.size-1)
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
	least := slices.Min(coords)
	greatest := slices.Max(coords)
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
