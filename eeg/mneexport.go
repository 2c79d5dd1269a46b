package eeg

import (
	"cmp"
	"math"
	"slices"
)

// MNE exports epochs through the package eeglabio, whose events cannot be taken
// at their word. It writes three kinds, sorted by latency.
//
//   - One event for each trial, which happened at time 0. Its latency is that in
//     the continuous recording, and its epoch counts from 0 among the trials before
//     any was dropped. If an epoch would then pass the number of trials, all are
//     renumbered from 1, and their latencies become (epoch − 1)·samples. Epochs, and
//     not latencies, give the order of the data. If trials were shuffled and are not
//     renumbered, nothing does: the file's events are those of the unshuffled trials.
//   - The annotations of the continuous recording, at their latency there, with
//     the epoch ⌊(latency − 1)/samples⌋ + 1. That says nothing about any trial.
//   - An event of the type "dummy" for each epoch number that has no other.

// exportedByMNE looks for the field epoch.eventposition, which in EEGLAB's own
// files is a copy of event.position.
func (d dataset) exportedByMNE() bool {
	return d.Field("epoch").Field("eventposition") != nil && d.Field("event").Field("position") == nil
}

// exportedEvents returns each trial's own event. Where an annotation cannot be
// told from it, the trial has both. It returns nil if the trials cannot be told.
func (l timeline) exportedEvents(stored []storedEvent) (events []Event) {
	isDummy := func(e storedEvent) bool {
		return e.fields["type"] == "dummy" && l.startsEpoch(e)
	}
	stored = slices.DeleteFunc(stored, isDummy)
	renumbered := slices.DeleteFunc(slices.Clone(stored), func(e storedEvent) bool { return !l.startsEpoch(e) })
	if len(renumbered) == l.trials {
		stored = renumbered
	}
	slices.SortStableFunc(stored, func(a, b storedEvent) int { return cmp.Compare(a.epoch, b.epoch) })
	for trial, candidates := range l.ownEvents(stored) {
		for _, e := range candidates {
			events = append(events, Event{Trial: trial, Fields: e.fields})
		}
	}
	return events
}

func (l timeline) startsEpoch(e storedEvent) bool { return e.latency == (e.epoch-1)*float64(l.samples) }

func (l timeline) mayBeAnnotation(e storedEvent) bool {
	return e.latency <= float64(l.trials*l.samples) && e.epoch == math.Floor((e.latency-1)/float64(l.samples))+1
}

// ownEvents lists for each trial the events that may be its own.
func (l timeline) ownEvents(stored []storedEvent) [][]storedEvent {
	certain := slices.DeleteFunc(slices.Clone(stored), l.mayBeAnnotation)
	for _, events := range [][]storedEvent{stored, certain} {
		if len(events) == l.trials {
			return slices.Collect(slices.Chunk(events, 1))
		}
	}
	// Some trials' events look like annotations, so go by the epochs' numbers.
	var own [][]storedEvent
	for epoch := range l.trials + 1 {
		ofOthers := func(e storedEvent) bool { return e.epoch != float64(epoch) }
		candidates := slices.DeleteFunc(slices.Clone(certain), ofOthers)
		if len(candidates) == 0 {
			candidates = slices.DeleteFunc(slices.Clone(stored), func(e storedEvent) bool {
				return ofOthers(e) || e.duration != 0
			})
		}
		if len(candidates) > 0 {
			own = append(own, candidates)
		}
	}
	if len(own) != l.trials {
		return nil
	}
	return own
}
