package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

var (
	// cutType matches the marks of a cut: EEGLAB's "boundary", ERPLAB's -99, MNE's
	// "BAD boundary" and "EDGE boundary", and BrainVision's "New Segment".
	cutType = regexp.MustCompile(`(?i)^(boundary|-99$|(bad|edge)[ _]boundary|new segment)`)
	// badType matches MNE's annotations of a stretch that no trial may touch.
	badType = regexp.MustCompile(`^(BAD|(?i:bad)(\PL|$))`)
)

func (e Event) isCut() bool { return cutType.MatchString(e.Fields["type"]) }

// Epochs cuts a continuous recording into a trial round each event of the given
// types. It skips, and counts, those that would pass an end of the recording, a
// cut in it, or a stretch that is annotated as bad.
func (r *Recording) Epochs(types []string, around Interval) (trials *Recording, skipped int, err error) {
	if len(r.Data.Shape()) > trialMode {
		return nil, 0, errors.New("`epoch-times` is for a continuous recording, and this one has trials")
	}
	if err := cmp.Or(r.checkTypes(types), around.checkUnit("`epoch-times`", r.Rate)); err != nil {
		return nil, 0, err
	}
	first, last := math.Round(around.From*r.Rate/1000), math.Round(around.To*r.Rate/1000)
	breaks := r.breaks(types)
	var starts []int
	var events []Event
	for _, e := range r.ofTypes(types...) {
		at := math.Round(r.sampleAt(e.Time))
		within := first < last && at+first >= 0 && at+last < float64(r.Data.Shape()[timeMode])
		if !within || slices.ContainsFunc(breaks, func(b stretch) bool { return b.breaks(at+first, at+last) }) {
			skipped++
			continue
		}
		events = append(events, Event{Trial: len(starts), Fields: e.Fields})
		starts = append(starts, int(at+first))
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
	trials.Channels, trials.Unit, trials.Files = r.Channels, r.Unit, r.Files
	trials.Events = events
	return trials, skipped, nil
}

// sampleAt counts samples from 0, and may lie between two.
func (r *Recording) sampleAt(time float64) float64 {
	return (time - r.Data.Axes()[timeMode].Coords[0]) * r.Rate / 1000
}

// A stretch is the samples from ≤ s < to. A cut is an empty one: EEGLAB marks it
// halfway between two samples, and MNE at the first sample after it.
type stretch struct{ from, to float64 }

// breaks reports whether the stretch touches or divides the samples first…last.
func (s stretch) breaks(first, last float64) bool {
	const rounding = 1e-3
	return s.from < last+rounding && s.to > first+rounding
}

// breaks lists the cuts, and the bad stretches that are not of the wanted types.
func (r *Recording) breaks(wanted []string) (list []stretch) {
	for _, e := range r.Events {
		switch kind := e.Fields["type"]; {
		case e.isCut(): // its duration is that of what was removed
			list = append(list, stretch{r.sampleAt(e.Time), r.sampleAt(e.Time)})
		case badType.MatchString(kind) && !containsFold(wanted, kind):
			list = append(list, stretch{r.sampleAt(e.Time), r.sampleAt(e.Time + e.Duration)})
		}
	}
	return list
}

// Trials keeps the trials that have an event of one of the types at time 0, with
// only those events and what is known of the whole trial. It counts the others.
func (r *Recording) Trials(types []string) (trials *Recording, skipped int, err error) {
	if len(r.Data.Shape()) != trialMode+1 {
		return nil, 0, errors.New("only a recording of channel × time × trial has trials to choose from")
	}
	if err := r.checkTypes(types); err != nil {
		return nil, 0, err
	}
	chosen := *r
	chosen.Events = nil
	var kept []int
	isOwn := func(e Event) bool { return r.atTimeZero(e) && containsFold(types, e.Fields["type"]) }
	for trial, events := range r.eventsByTrial() {
		if !slices.ContainsFunc(events, isOwn) {
			skipped++
			continue
		}
		for _, e := range events {
			if isOwn(e) || e.Fields["type"] == "" {
				e.Trial = len(kept)
				chosen.Events = append(chosen.Events, e)
			}
		}
		kept = append(kept, trial)
	}
	if kept == nil {
		return nil, 0, fmt.Errorf("`epoch`: no trial has %s at time 0", table.List(types))
	}
	chosen.Data, err = tensor.Select(r.Data, trialMode, kept)
	if err != nil {
		return nil, 0, err
	}
	axis := chosen.Data.Axes()[trialMode]
	axis.Labels = nil
	for _, trial := range kept { // they keep their numbers, by which a table may refer to them
		axis.Labels = append(axis.Labels, r.Data.Axes()[trialMode].Label(trial))
	}
	return &chosen, skipped, chosen.Data.SetAxis(trialMode, axis)
}

func (r *Recording) ofTypes(types ...string) []Event {
	isOther := func(e Event) bool { return !containsFold(types, e.Fields["type"]) }
	return slices.DeleteFunc(slices.Clone(r.Events), isOther)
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

// indexFold ignores letter case and runs of spaces, as in "S  1".
func indexFold(names []string, name string) int {
	words := strings.Fields(name)
	return slices.IndexFunc(names, func(other string) bool {
		return slices.EqualFunc(strings.Fields(other), words, strings.EqualFold)
	})
}

func containsFold(names []string, name string) bool { return indexFold(names, name) >= 0 }
