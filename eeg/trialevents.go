package eeg

import (
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/matfile"
)

// A storedEvent is an element of EEGLAB's array EEG.event.
type storedEvent struct {
	// latency counts samples from 1, through the trials end to end.
	latency float64
	// epoch counts trials from 1, and is NaN if the event does not state one.
	epoch float64
	// duration is in samples.
	duration float64
	fields   map[string]string
}

// A timeline places latencies in the trials of a recording.
type timeline struct {
	samples, trials int
	start, rate     float64
}

// event returns e as it happened in a trial, counted from 0.
func (l timeline) event(e storedEvent, trial int) Event {
	event := Event{
		Trial:  trial,
		Time:   l.start + 1000*(e.latency-1-float64(trial*l.samples))/l.rate,
		Fields: e.fields,
	}
	if e.duration > 0 {
		event.Duration = 1000 * e.duration / l.rate
	}
	return event
}

func (l timeline) hasEpoch(epoch float64) bool {
	return 1 <= epoch && epoch <= float64(l.trials) && epoch == math.Trunc(epoch)
}

// events gives each event to the trial that the file records for it.
func (d dataset) events(r *Recording) []Event {
	_, samples, trials := around(r.Data.Shape(), timeMode)
	l := timeline{samples, trials, r.Data.Axes()[timeMode].Coords[0], r.Rate}
	stored := d.storedEvents()
	if d.exportedByMNE() {
		return l.exportedEvents(stored)
	}
	var events []Event
	for i, epoch := range d.epochsOf(stored, l) {
		if l.hasEpoch(epoch) && !math.IsNaN(stored[i].latency) {
			events = append(events, l.event(stored[i], int(epoch)-1))
		}
	}
	if d.Field("epoch").Len() == trials {
		events = append(events, d.epochRecords(len(stored) == 0)...)
	}
	return events
}

func (d dataset) storedEvents() []storedEvent {
	list := d.Field("event")
	events := make([]storedEvent, list.Len())
	for i := range events {
		events[i] = storedEvent{
			latency:  number(list.FieldAt(i, "latency")),
			epoch:    number(list.FieldAt(i, "epoch")),
			duration: number(list.FieldAt(i, "duration")),
			fields:   map[string]string{},
		}
		for _, field := range list.Fields {
			if value := text(list.FieldAt(i, field)); value != "" {
				events[i].fields[strings.ToLower(field)] = value
			}
		}
	}
	return events
}

// epochsOf returns each event's trial from 1, or NaN. The first to know it is
// believed: the event's own field, the array EEG.epoch, and the latency. Fields
// that name a trial that is not there count in some other way, and so do the
// latencies beside them.
func (d dataset) epochsOf(events []storedEvent, l timeline) []float64 {
	if l.trials == 1 {
		return slices.Repeat([]float64{1}, len(events))
	}
	epochs := slices.Repeat([]float64{math.NaN()}, len(events))
	sound := !slices.ContainsFunc(events, func(e storedEvent) bool {
		return !math.IsNaN(e.epoch) && !l.hasEpoch(e.epoch)
	})
	for i := 0; sound && i < len(events); i++ {
		epochs[i] = 1 + max(0, math.Floor((events[i].latency-0.5)/float64(l.samples)))
	}
	if list := d.Field("epoch"); list.Len() == l.trials {
		for trial := range l.trials {
			for _, item := range items(list.FieldAt(trial, "event")) {
				if n := number(item); 1 <= n && n <= float64(len(events)) {
					epochs[int(n)-1] = float64(trial + 1)
				}
			}
		}
	}
	for i, e := range events {
		if sound && l.hasEpoch(e.epoch) {
			epochs[i] = e.epoch
		}
	}
	return epochs
}

// epochRecords returns the fields of EEG.epoch that describe a whole trial, as an
// event at its time 0. The rest, such as eventtype, repeat EEG.event, and are
// wanted only where that is empty.
func (d dataset) epochRecords(withEvents bool) (events []Event) {
	list := d.Field("epoch")
	for trial := range list.Len() {
		whole := Event{Trial: trial, Fields: map[string]string{}}
		var own []Event
		for _, latency := range items(list.FieldAt(trial, "eventlatency")) {
			own = append(own, Event{Trial: trial, Time: number(latency), Fields: map[string]string{}})
		}
		for _, field := range list.Fields {
			name, ofEvents := strings.CutPrefix(strings.ToLower(field), "event")
			values := items(list.FieldAt(trial, field))
			switch {
			case !ofEvents && len(values) == 1 && text(values[0]) != "":
				whole.Fields[name] = text(values[0])
			case ofEvents && name != "" && len(values) == len(own):
				for k, value := range values {
					own[k].Fields[name] = text(value)
				}
			}
		}
		if len(whole.Fields) > 0 {
			events = append(events, whole)
		}
		if withEvents {
			events = append(events, own...)
		}
	}
	return events
}

// items returns a field's cells, its numbers one by one, or its rows of text.
func items(a *matfile.Array) (list []*matfile.Array) {
	if a != nil && a.Class == matfile.Cell {
		return a.Elements
	}
	for _, n := range a.Numbers() {
		list = append(list, matfile.NewNumeric([]float64{n}, 1, 1))
	}
	for _, row := range a.Strings() {
		list = append(list, matfile.NewText(row))
	}
	return list
}
