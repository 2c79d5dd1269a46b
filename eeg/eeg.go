// Package eeg turns EEG recordings into tensors, and their CP models into scalp
// maps, time courses, spectra and strengths by trial.
//
// [ReadSet] reads an EEGLAB data set, and [FromTensor] takes any array.
// [Prepare] then builds channel × time × trial or, by Morlet wavelets,
// channel × frequency × time × trial (Miwakeichi et al. 2004, Mørup et al.
// 2006). Fit it with package cp, starting from [Prepared.FitOptions], and pass
// the model to [Prepared.Describe]. [PrepareSubjects] joins several recordings.
//
// Times are in milliseconds from each trial's event, and frequencies in hertz.
package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
)

// The modes of a recording. Wavelets put frequency before time.
const (
	channelMode = iota
	timeMode
	trialMode
	subjectMode
)

var modeNames = []string{"channel", "time", "trial", "subject"}

// A Recording is EEG as it was measured.
type Recording struct {
	// Data is channel × time if it is continuous, and otherwise has a mode of
	// trials and perhaps one of subjects. Its time axis has coordinates.
	Data *tensor.Dense
	// Rate is the number of samples in a second.
	Rate     float64
	Channels []Channel
	Events   []Event
	// Unit is that of the values, if it is known.
	Unit string
	// Files lists the files that it was read from.
	Files []string
}

// An Event is something that happened during a recording.
type Event struct {
	Trial int
	Time  float64
	// Duration is 0 if it is not known.
	Duration float64
	// Fields holds what is known of it, such as its "type", by lower-case name.
	Fields map[string]string
}

// FromTensor returns the recording in a channel × time (× trial (× subject))
// array, or in one whose axes' names give another order. Its first sample is at
// the time start, unless its time axis has coordinates, which may be seconds or
// milliseconds. Channels with labels of the 10-10 system get their standard
// positions; [PositionOf] gives measured ones.
func FromTensor(x *tensor.Dense, rate, start float64) (*Recording, error) {
	if order := len(x.Shape()); order < 2 || order > len(modeNames) {
		return nil, fmt.Errorf("EEG is channel × time (× trial (× subject)), not %s", tensor.FormatShape(x.Shape()))
	}
	x, err := arrangeByNames(x)
	if err != nil {
		return nil, err
	}
	shape, axes := x.Shape(), slices.Clone(x.Axes())
	switch {
	case !(rate > 0) || math.IsInf(rate, 0):
		return nil, errors.New("an array needs `rate`, the number of samples in a second")
	case shape[timeMode] < 2 || !numbers.Finite(start):
		return nil, errors.New("EEG needs at least two samples, and a finite time for the first")
	}
	if given := axes[timeMode].Coords; len(given) > 0 {
		start, err = startOf(given, rate)
		if err != nil {
			return nil, err
		}
	}
	axes[timeMode] = tensor.Axis{Name: "time", Unit: "ms", Coords: make([]float64, shape[timeMode])}
	for t := range shape[timeMode] {
		axes[timeMode].Coords[t] = start + 1000*float64(t)/rate
	}
	for mode := range axes {
		axes[mode].Name = cmp.Or(axes[mode].Name, modeNames[mode])
	}
	r := &Recording{Rate: rate}
	for c := range shape[channelMode] {
		r.Channels = append(r.Channels, Channel{Name: axes[channelMode].Title(c)})
	}
	placeByName(r.Channels)
	r.Data, err = newTensor(shape, axes, x.Values())
	return r, err
}

// startOf returns the first of some times in milliseconds, whichever unit they have.
func startOf(times []float64, rate float64) (float64, error) {
	step := (times[len(times)-1] - times[0]) / float64(len(times)-1)
	for _, perSecond := range []float64{1000, 1} {
		if math.Abs(step*rate/perSecond-1) < 0.01 {
			return times[0] * 1000 / perSecond, nil
		}
	}
	return 0, fmt.Errorf("the time axis has steps of %.6g, which are neither seconds nor milliseconds at `rate` %g",
		step, rate)
}

// String describes the recording in one line.
func (r *Recording) String() string {
	shape, axes := r.Data.Shape(), r.Data.Axes()
	times := axes[timeMode].Coords
	text := fmt.Sprintf("%s at %g Hz from %.6g to %.6g ms",
		spell.Count(shape[channelMode], "channel"), r.Rate, times[0], times[len(times)-1])
	for mode := trialMode; mode < len(shape); mode++ {
		text += ", " + spell.Count(shape[mode], axes[mode].Name)
	}
	return text
}

func newTensor(shape []int, axes []tensor.Axis, values []float64) (*tensor.Dense, error) {
	x, err := tensor.NewDense(shape, values)
	for mode := 0; err == nil && mode < len(axes); mode++ {
		err = x.SetAxis(mode, axes[mode])
	}
	return x, err
}

// around returns the size of a mode, and the products of the sizes before and after it.
func around(shape []int, mode int) (outer, size, inner int) {
	return int(tensor.Size(shape[:mode])), shape[mode], int(tensor.Size(shape[mode+1:]))
}

// An Interval is the times From ≤ t ≤ To. The zero value stands for a default.
type Interval struct{ From, To float64 }

func (v Interval) isZero() bool { return v == Interval{} }

// checkUnit refuses an interval that lies within a few samples of time 0, as one
// typed in seconds does.
func (v Interval) checkUnit(option string, rate float64) error {
	const samples = 3
	if v.From < v.To && max(-v.From, v.To) < samples*1000/rate {
		return fmt.Errorf("%s is in milliseconds, and %g:%g holds hardly a sample: if those are seconds, give %g:%g",
			option, v.From, v.To, 1000*v.From, 1000*v.To)
	}
	return nil
}

// span returns the range lo…hi−1 of rising times that lies in the interval.
func (v Interval) span(times []float64) (lo, hi int) {
	const rounding = 1e-6
	lo, _ = slices.BinarySearch(times, v.From-rounding)
	hi, _ = slices.BinarySearch(times, v.To+rounding)
	return lo, max(lo, hi)
}
