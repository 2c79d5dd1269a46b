package polyad

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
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

// prepare reads the recordings and makes their tensor.
func (r *EEG) prepare(ctx context.Context, s *session, raw reader, o eeg.Options) (*eeg.Prepared, error) {
	if len(r.Subjects) > 0 {
		return r.prepareSubjects(ctx, s, raw, o)
	}
	recording, err := r.readTrials(s, r.Data, raw)
	if err != nil {
		return nil, err
	}
	o.Groups, err = r.conditions(s, recording)
	if err == nil && o.Groups == nil {
		last := len(recording.Data.Shape()) - 1
		o.Groups, err = r.listedGroups(s, recording.Data.Axes()[last], recording.Data.Shape()[last])
	}
	if err != nil {
		return nil, err
	}
	return eeg.Prepare(ctx, recording, o)
}

func (r *EEG) prepareSubjects(ctx context.Context, s *session, raw reader, o eeg.Options) (*eeg.Prepared, error) {
	sources := append([]Source{r.Data}, r.Subjects...)
	names, err := subjectNames(sources)
	if err != nil {
		return nil, err
	}
	o.Groups, err = r.listedGroups(s, tensor.Axis{Name: "subject", Labels: names}, len(names))
	if err != nil {
		return nil, err
	}
	return eeg.PrepareSubjects(ctx, func(yield func(eeg.Subject, error) bool) {
		for k, source := range sources {
			if !yield(r.readSubject(s, names[k], source, raw)) {
				return
			}
		}
	}, o)
}

// subjectNames calls subjects after their files or, if two share a name, their paths.
func subjectNames(sources []Source) ([]string, error) {
	var short, whole []string
	for k, source := range sources {
		path := cmp.Or(source.Path, strconv.Itoa(k+1))
		stem, _ := splitExtension(path)
		short = append(short, filepath.Base(stem))
		whole = append(whole, filepath.ToSlash(filepath.Clean(path)))
	}
	for _, names := range [][]string{short, whole} {
		if table.AllDistinct(names) {
			return names, nil
		}
	}
	return nil, usagef("a recording is given twice")
}

func (r *EEG) readSubject(s *session, name string, source Source, raw reader) (eeg.Subject, error) {
	recording, err := r.readTrials(s, source, raw)
	if err != nil {
		return eeg.Subject{}, err
	}
	conditions, err := r.conditions(s, recording)
	if err != nil {
		return eeg.Subject{}, fmt.Errorf("%s: %w", source, err)
	}
	return eeg.Subject{Name: name, Recording: recording, Conditions: conditions}, nil
}

// readTrials reads a recording, and cuts or chooses its trials if asked to.
func (r *EEG) readTrials(s *session, source Source, raw reader) (*eeg.Recording, error) {
	recording, err := r.read(s, source, raw)
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, recording.Files...)
	s.notef("%s: %v", source, recording)
	if r.Epoch == nil {
		return recording, nil
	}
	var skipped int
	var warning string
	if continuous := len(recording.Data.Shape()) == 2; continuous || r.EpochTimes != nil {
		recording, skipped, err = recording.Epochs(r.Epoch, eeg.Interval(valueOr(r.EpochTimes, usualEpoch)))
		warning = spell.Count(skipped, "event") + " too near an end of the recording, a boundary or a bad stretch"
	} else {
		recording, skipped, err = recording.Trials(r.Epoch)
		warning = spell.Count(skipped, "trial") + " of other types"
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if skipped > 0 {
		s.warnf("%s: skipped %s", source, warning)
	}
	return recording, nil
}

func (r *EEG) read(s *session, source Source, raw reader) (*eeg.Recording, error) {
	extension := source.extension()
	if extension == ".fdt" {
		return nil, usagef("%s holds only values: give the .set file beside it", source)
	}
	if source.Recording == nil && source.Path != eegExample && extension != ".set" {
		return r.readArray(s, source, raw)
	}
	err := cmp.Or(s.options.refuseInput("arrays"), s.options.refuse("arrays", "rate", "start", "array-order"))
	if err != nil {
		return nil, err
	}
	if source.Recording != nil {
		return source.Recording, nil
	}
	if source.Path == eegExample {
		s.notef("%s is simulated: two waves and two bursts of oscillation, in noise.", source)
		return eeg.Simulate()
	}
	return eeg.ReadSet(source.Path)
}

func (r *EEG) readArray(s *session, source Source, raw reader) (*eeg.Recording, error) {
	x, err := s.loadDense(source, raw) // first, since a file of another format needs no rate
	if err != nil {
		return nil, err
	}
	if r.Rate == nil {
		return nil, usagef("an array needs `rate`, its number of samples in a second")
	}
	if r.ArrayOrder != nil {
		x, err = eeg.Arrange(x, r.ArrayOrder)
		if err != nil {
			return nil, usage(err)
		}
	} else if eeg.LooksRearranged(x, *r.Rate) {
		s.warnf("%s is taken for channel × time × trial, with only %s in a trial; "+
			"for MNE's epochs, pass `array-order=trial,channel,time`", source, spell.Count(x.Shape()[1], "sample"))
	}
	return eeg.FromTensor(x, *r.Rate, valueOr(r.Start, 0))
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
