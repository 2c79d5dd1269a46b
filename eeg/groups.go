package eeg

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// noGroup is the group of a trial that lacks one.
const noGroup = "(none)"

// Groups returns a field of each trial's own event: of those that have the
// field, the one nearest to time 0. It is an error if several are as near and
// differ, apart from a marker that all trials share. A trial without such an
// event is in the group "(none)", of which [Prepare] warns.
func (r *Recording) Groups(field string) ([]string, error) {
	field = strings.ToLower(field)
	if err := r.checkField(field); err != nil {
		return nil, err
	}
	nearest := r.nearestValues(field)
	groups := make([]string, len(nearest))
	for trial, values := range nearest {
		if len(values) > 1 {
			values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return isMarker(nearest, v) })
		}
		switch {
		case len(nearest[trial]) == 0:
			groups[trial] = noGroup
		case len(values) == 1:
			groups[trial] = values[0]
		default:
			return nil, fmt.Errorf("trial %d has the events %s at the same time; "+
				"`epoch` names the types that count, or `group=FILE` gives each trial a condition",
				trial+1, table.List(nearest[trial]))
		}
	}
	return groups, nil
}

// isMarker reports whether every trial has the value, and another beside it.
func isMarker(byTrial [][]string, value string) bool {
	lacks := func(own []string) bool { return len(own) < 2 || !slices.Contains(own, value) }
	return !slices.ContainsFunc(byTrial, lacks)
}

func (r *Recording) checkField(field string) error {
	fields := map[string]bool{}
	for _, e := range r.Events {
		for name := range e.Fields {
			fields[name] = true
		}
	}
	switch {
	case len(fields) == 0:
		return errors.New("the recording has no events that belong to known trials; " +
			"`group=FILE` gives each a condition")
	case !fields[field]:
		return fmt.Errorf("the events have no field %q, but %s", field, table.List(slices.Sorted(maps.Keys(fields))))
	}
	return nil
}

// nearestValues returns, for each trial, the distinct values of a field in its
// events nearest to time 0. A trial may show the next one's event too, and does
// not take a value from that.
func (r *Recording) nearestValues(field string) [][]string {
	const rounding = 1e-6 // ms
	byTrial := r.eventsByTrial()
	locking := r.lockingTypes(byTrial)
	values := make([][]string, len(byTrial))
	for trial, events := range byTrial {
		nearest := math.Inf(1)
		for _, e := range events {
			value, distance := e.Fields[field], math.Abs(e.Time)
			if value == "" || locking[e.Fields["type"]] && !r.atTimeZero(e) {
				continue
			}
			if distance < nearest-rounding {
				values[trial], nearest = nil, distance
			}
			if distance < nearest+rounding && !slices.Contains(values[trial], value) {
				values[trial] = append(values[trial], value)
			}
		}
	}
	return values
}

// eventsByTrial leaves out the marks of cuts, which are no conditions.
func (r *Recording) eventsByTrial() [][]Event {
	_, _, trials := around(r.Data.Shape(), timeMode)
	byTrial := make([][]Event, trials)
	for _, e := range r.Events {
		if 0 <= e.Trial && e.Trial < trials && !e.isCut() {
			byTrial[e.Trial] = append(byTrial[e.Trial], e)
		}
	}
	return byTrial
}

// lockingTypes returns the types of event round which trials were cut: those that
// stand alone at time 0 of some trial.
func (r *Recording) lockingTypes(byTrial [][]Event) map[string]bool {
	locking := map[string]bool{}
	for _, events := range byTrial {
		own := slices.DeleteFunc(slices.Clone(events), func(e Event) bool {
			return e.Fields["type"] == "" || !r.atTimeZero(e)
		})
		if len(own) == 1 {
			locking[own[0].Fields["type"]] = true
		}
	}
	return locking
}

// atTimeZero allows for latencies that were rounded, resampled or counted from 0.
func (r *Recording) atTimeZero(e Event) bool { return math.Abs(e.Time) <= 1.5*1000/r.Rate }
