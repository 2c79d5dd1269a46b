package polyad

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

const eegExample = examplePrefix + "eeg"

// preparation returns the options that make a tensor of a recording, but for its groups.
func (r *EEG) preparation() (o eeg.Options, err error) {
	if r.EpochTimes != nil && r.Epoch == nil {
		return o, usagef("`epoch-times` needs `epoch`")
	}
	o = eeg.Options{
		Drop:       r.Drop,
		Keep:       r.Keep,
		NoBaseline: strings.EqualFold(r.Baseline, "none"),
		Change:     r.Change,
		Window:     eeg.Interval(valueOr(r.Window, Interval{})),
		Average:    r.Average,
		Threads:    r.Threads,
	}
	if r.Baseline != "" && !o.NoBaseline {
		if err := (*Interval)(&o.Baseline).UnmarshalText([]byte(r.Baseline)); err != nil {
			return o, usagef("`baseline`: %w", err)
		}
	}
	if r.Wavelet || r.Freqs != "" || r.Cycles != "" || r.TimeStep != nil || r.Change != "" {
		o.Wavelets, err = r.wavelets()
	}
	return o, err
}

func (r *EEG) wavelets() (w *eeg.Wavelets, err error) {
	w = &eeg.Wavelets{Step: valueOr(r.TimeStep, 0)}
	if r.Cycles != "" {
		cycles := parseNumbers(strings.Replace(r.Cycles, ",", ":", 1), ":")
		if cycles == nil || len(cycles) > 2 || slices.Min(cycles) < 1 {
			return nil, usagef("`cycles` is a number from 1, or LOW:HIGH")
		}
		copy(w.Cycles[:], cycles)
	}
	if ends := parseNumbers(r.Freqs, ":"); len(ends) == 2 && slices.Min(ends) > 0 {
		w.Frequencies = eeg.LogSpaced(ends[0], ends[1])
	} else if r.Freqs != "" {
		w.Frequencies, err = parseSeries(r.Freqs)
	}
	return w, fitting.Blame("freqs", err)
}

// prepare reads the recording and makes its tensor.
func (r *EEG) prepare(ctx context.Context, s *session, raw reader, o eeg.Options) (*eeg.Prepared, error) {
	recording, err := r.read(s, raw)
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, recording.Files...)
	s.notef("%s: %v", r.Data, recording)
	if r.Epoch != nil {
		recording, err = r.cutTrials(s, recording)
		if err != nil {
			return nil, err
		}
	}
	if r.Group != "" {
		o.Groups, err = r.groups(s, recording)
		if err != nil {
			return nil, fmt.Errorf("`group` %s: %w", r.Group, err)
		}
	}
	prepared, err := eeg.Prepare(ctx, recording, o)
	if err != nil {
		return nil, err
	}
	s.warn(prepared.Warnings...)
	if names, drawsMaps := prepared.Unplaced(); drawsMaps && len(names) > 0 {
		s.warnf("the channels %s are fitted, but have no place on the scalp; `drop` leaves them out", table.List(names))
	}
	return prepared, nil
}

func (r *EEG) read(s *session, raw reader) (*eeg.Recording, error) {
	extension := r.Data.extension()
	if extension == ".fdt" {
		return nil, usagef("%s holds only values: give the .set file beside it", r.Data)
	}
	if r.Data.Path != eegExample && extension != ".set" {
		return r.readArray(s, raw)
	}
	if err := cmp.Or(s.options.refuseInput("arrays"), s.options.refuse("arrays", "rate", "start")); err != nil {
		return nil, err
	}
	if r.Data.Path == eegExample {
		s.notef("%s is simulated: two waves and two bursts of oscillation, in noise.", r.Data)
		return eeg.Simulate()
	}
	return eeg.ReadSet(r.Data.Path)
}

func (r *EEG) readArray(s *session, raw reader) (*eeg.Recording, error) {
	if r.Rate == nil {
		return nil, usagef("an array needs `rate`, its number of samples in a second")
	}
	x, err := s.loadDense(r.Data, raw)
	if err != nil {
		return nil, err
	}
	return eeg.FromTensor(x, *r.Rate, valueOr(r.Start, 0))
}

func (r *EEG) cutTrials(s *session, continuous *eeg.Recording) (*eeg.Recording, error) {
	trials, skipped, err := continuous.Epochs(r.Epoch, eeg.Interval(valueOr(r.EpochTimes, usualEpoch)))
	if err == nil && skipped > 0 {
		s.warnf("skipped %s too near an end of the recording or a boundary", spell.Count(skipped, "event"))
	}
	return trials, err
}

// excludeFrom leaves slices out of the tensor, and of what is known of its modes.
func (r *EEG) excludeFrom(s *session, p *eeg.Prepared) (d *dataset, err error) {
	d = &dataset{Input: &tensorio.Input{Tensor: p.Tensor}, source: r.Data}
	if err := s.exclude(d, r.Exclude); err != nil {
		return nil, err
	}
	last := len(p.Tensor.Shape()) - 1
	p.Channels = remaining(p.Channels, d.kept[0])
	p.Groups = remaining(p.Groups, d.kept[last])
	p.Tensor, err = tensor.ToDense(d.Tensor)
	return d, err
}

// groups takes the option for an event's field, unless it names a file or variable.
func (r *EEG) groups(s *session, recording *eeg.Recording) ([]string, error) {
	info, err := os.Stat(r.Group)
	if isFile := err == nil && !info.IsDir(); !isFile && !strings.ContainsAny(r.Group, `:./\`) {
		return recording.Groups(r.Group)
	}
	last := len(recording.Data.Shape()) - 1
	size, trials := recording.Data.Shape()[last], recording.Data.Axes()[last]
	axis, err := r.readGroups(s, trials, size)
	if err != nil {
		return nil, err
	}
	groups := make([]string, size)
	for i := range groups {
		if axis.Titles != nil && axis.Titles[i] == "" {
			return nil, fmt.Errorf("it gives no group for %s %s", trials.Name, trials.Label(i))
		}
		groups[i] = axis.Title(i)
	}
	if distinct, _ := table.Unite(groups); size > 2 && len(distinct) == size {
		return nil, fmt.Errorf("each %s would be a group of its own: choose a column with FILE:COLUMN", trials.Name)
	}
	return groups, nil
}

// readGroups joins a file's rows to the trials by a column of their numbers, and only
// without one by their order.
func (r *EEG) readGroups(s *session, trials tensor.Axis, size int) (tensor.Axis, error) {
	numbered := trials
	numbered.Labels = make([]string, size)
	for i := range size {
		numbered.Labels[i] = trials.Label(i)
	}
	axis, err := s.readAxis(r.Group, r.Data.Path, numbered, size)
	if err != nil {
		axis, err = s.readAxis(r.Group, r.Data.Path, trials, size)
	}
	return axis, cmp.Or(err, axis.Check(size))
}
