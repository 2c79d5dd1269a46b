package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// noGroup is the group of a trial that lacks one.
const noGroup = "(none)"

// Groups returns a field of each trial's own event: of those that have the
// field, the one nearest to time 0.
func (r *Recording) Groups(field string) ([]string, error) {
	_, _, trials := around(r.Data.Shape(), timeMode)
	groups, nearest := slices.Repeat([]string{noGroup}, trials), slices.Repeat([]float64{math.Inf(1)}, trials)
	fields := map[string]bool{}
	field = strings.ToLower(field)
	for _, e := range r.Events {
		for name := range e.Fields {
			fields[name] = true
		}
		if value, ok := e.Fields[field]; ok && 0 <= e.Trial && e.Trial < trials && math.Abs(e.Time) < nearest[e.Trial] {
			groups[e.Trial], nearest[e.Trial] = value, math.Abs(e.Time)
		}
	}
	switch {
	case len(fields) == 0:
		return nil, errors.New("the recording has no events")
	case !fields[field]:
		return nil, fmt.Errorf("the events have no field %q, but %s",
			field, table.List(slices.Sorted(maps.Keys(fields))))
	}
	return groups, nil
}

// Epochs cuts a continuous recording into a trial round each event of the given
// types. It skips, and counts, those that would pass an end of the recording or
// a "boundary" event, which marks a cut in it.
func (r *Recording) Epochs(types []string, around Interval) (trials *Recording, skipped int, err error) {
	shape, axes := r.Data.Shape(), r.Data.Axes()
	times := axes[timeMode].Coords
	first, last := math.Round(around.From*r.Rate/1000), math.Round(around.To*r.Rate/1000)
	if len(shape) > trialMode {
		return nil, 0, errors.New("`epoch` is for a continuous recording, and this one has trials")
	}
	if err := cmp.Or(r.checkTypes(types), around.checkUnit("`epoch-times`", r.Rate)); err != nil {
		return nil, 0, err
	}
	var starts []int
	var events []Event
	cuts := r.ofTypes("boundary")
	for _, e := range r.ofTypes(types...) {
		at := math.Round((e.Time - times[0]) * r.Rate / 1000)
		crossed := func(cut Event) bool { return around.From < cut.Time-e.Time && cut.Time-e.Time < around.To }
		if !(first < last && at+first >= 0 && at+last < float64(len(times))) || slices.ContainsFunc(cuts, crossed) {
			skipped++
			continue
		}
		events, starts = append(events, Event{Trial: len(starts), Fields: e.Fields}), append(starts, int(at+first))
	}
	if starts == nil {
		return nil, 0, fmt.Errorf("no event has unbroken data from %g to %g ms round it", around.From, around.To)
	}
	x, err := r.cut(starts, int(last-first)+1)
	if err == nil {
		trials, err = FromTensor(x, r.Rate, 1000*first/r.Rate)
	}
	if err != nil {
		return nil, 0, err
	}
	trials.Channels, trials.Events, trials.Unit, trials.Files = r.Channels, events, r.Unit, r.Files
	return trials, skipped, nil
}

func (r *Recording) ofTypes(types ...string) []Event {
	return slices.DeleteFunc(
		slices.Clone(r.Events), func(e Event) bool { return !containsFold(types, e.Fields["type"]) },
	)
}

func (r *Recording) checkTypes(types []string) error {
	var present []string
	for _, e := range r.Events {
		present = append(present, e.Fields["type"])
	}
	present, _ = table.Unite(present)
	for _, name := range types {
		if !containsFold(present, name) {
			return fmt.Errorf("`epoch`: no event has the type %q; there are %s: %s",
				name, spell.Count(len(present), "type"), table.List(present))
		}
	}
	return nil
}

// cut returns the trials of that many samples from each start.
func (r *Recording) cut(starts []int, samples int) (*tensor.Dense, error) {
	channels, length, _ := around(r.Data.Shape(), timeMode)
	x, err := newTensor([]int{channels, samples, len(starts)}, r.Data.Axes()[:timeMode], nil)
	if err != nil {
		return nil, err
	}
	from, to := r.Data.Values(), x.Values()
	for row := range channels * samples {
		for k, start := range starts {
			to[row*len(starts)+k] = from[row/samples*length+start+row%samples]
		}
	}
	return x, nil
}

// containsFold ignores letter case and runs of spaces, as in "S  1".
func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		return slices.EqualFunc(strings.Fields(other), strings.Fields(name), strings.EqualFold)
	})
}
