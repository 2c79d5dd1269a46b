package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// eegFlags say how to read a recording and what tensor to make of it.
type eegFlags struct {
	exclusion
	eeg.Options
	wavelets    eeg.Wavelets
	wavelet     bool
	rate, start float64
	epoch       []string
	around      eeg.Interval
	group       string

	// prepared is what load made.
	prepared *eeg.Prepared
}

const eegExample = examplePrefix + "eeg"

func (f *eegFlags) register(cmd *cobra.Command) {
	f.around = eeg.Interval{From: -1000, To: 2000}
	groupPrepare.add(cmd, func(set *pflag.FlagSet) {
		set.Float64Var(&f.rate, "rate", 0, "an array's sampling rate, in `HZ`")
		set.Float64Var(&f.start, "start", 0, "the time of an array's first sample, in `MS`")
		f.define(set)
		set.StringSliceVar(&f.Drop, "drop", nil, "leave out these `CHANNELS`")
		set.StringSliceVar(&f.Keep, "keep", nil, "use these `CHANNELS` though they are not EEG")
		set.StringSliceVar(
			&f.epoch, "epoch", nil, "cut a continuous recording into a trial for each event of these `TYPES`",
		)
		parsedVar(
			set,
			"epoch-times",
			"the times `FROM:TO` of those trials, in ms (default -1000:2000)",
			interval(&f.around.From, &f.around.To),
		)
		set.BoolVar(&f.wavelet, "wavelet", false, "fit the amplitudes of Morlet wavelets, with a mode of frequencies")
		parsedVar(
			set,
			"freqs",
			"the wavelets' `FREQUENCIES` in Hz: FROM:TO for 20 in equal ratios, FROM:TO:STEP, or a list (default 4:40)",
			f.setFrequencies,
		)
		parsedVar(
			set,
			"cycles",
			"the wavelets' width in `CYCLES`, or LOW:HIGH to vary it with frequency (default 3:7)",
			f.setCycles,
		)
		set.Float64Var(
			&f.wavelets.Step,
			"time-step",
			0,
			"keep an amplitude every `MS` (default the shortest wavelet's standard deviation)",
		)
		parsedVar(
			set, "baseline", "the baseline's times `FROM:TO` in ms, or none (default all before 0)", f.setBaseline,
		)
		choiceVar(
			set,
			&f.Change,
			"change",
			"how amplitudes are compared with the baseline (default percent)",
			eeg.Percent,
			eeg.Decibels,
			eeg.Difference,
		)
		parsedVar(set, "window", "fit only the times `FROM:TO`, in ms", interval(&f.Window.From, &f.Window.To))
		set.StringVar(&f.group, "group", "", "group the trials or subjects by an event's `FIELD`, or by FILE[:COLUMN]")
		set.BoolVar(&f.Average, "average", false, "average the trials, within their groups if they have any")
	})
}

func (f *eegFlags) setFrequencies(text string) (err error) {
	if ends := parseNumbers(text, ":"); len(ends) == 2 && slices.Min(ends) > 0 {
		f.wavelets.Frequencies = eeg.LogSpaced(ends[0], ends[1])
		return nil
	}
	f.wavelets.Frequencies, err = parseSeries(text)
	return err
}

func (f *eegFlags) setCycles(text string) error {
	cycles := parseNumbers(text, ":")
	if cycles == nil || len(cycles) > 2 || slices.Min(cycles) < 1 {
		return errors.New("it is a number from 1, or LOW:HIGH")
	}
	copy(f.wavelets.Cycles[:], cycles)
	return nil
}

func (f *eegFlags) setBaseline(text string) error {
	f.NoBaseline = strings.EqualFold(text, "none")
	if f.NoBaseline {
		return nil
	}
	return interval(&f.Baseline.From, &f.Baseline.To)(text)
}

// load reads the recording and prepares its tensor.
func (f *eegFlags) load(s *session, path string, input *inputFlags) (*tensorio.Input, error) {
	cmd := input.cmd
	if f.wavelet || slices.ContainsFunc([]string{"freqs", "cycles", "time-step", "change"}, cmd.Flags().Changed) {
		f.Wavelets = &f.wavelets
	}
	if f.epoch == nil && cmd.Flags().Changed("epoch-times") {
		return nil, usagef("--epoch-times needs --epoch")
	}
	r, err := f.recording(s, path, input)
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, r.Files...)
	s.notef("%s: %v", path, r)
	if f.epoch != nil {
		var skipped int
		r, skipped, err = r.Epochs(f.epoch, f.around)
		if err != nil {
			return nil, err
		}
		if skipped > 0 {
			s.warn("skipped " + spell.Count(skipped, "event") + " too near an end of the recording or a boundary")
		}
	}
	if f.group != "" {
		f.Groups, err = f.groups(s, r, path)
		if err != nil {
			return nil, fmt.Errorf("--group %s: %w", f.group, err)
		}
	}
	f.Threads = input.Threads
	f.prepared, err = eeg.Prepare(cmd.Context(), r, f.Options)
	if err != nil {
		return nil, err
	}
	s.warn(f.prepared.Warnings...)
	if names, maps := f.prepared.Unplaced(); maps && len(names) > 0 {
		s.warn(
			"the channels " + table.List(names) + " are fitted, but have no place on the scalp; --drop leaves them out",
		)
	}
	return f.narrowPrepared(s)
}

// narrowPrepared applies --exclude to the tensor, and to what is known of its modes.
func (f *eegFlags) narrowPrepared(s *session) (*tensorio.Input, error) {
	p := f.prepared
	in, err := f.narrow(s, &tensorio.Input{Tensor: p.Tensor}, nil)
	if err != nil {
		return nil, err
	}
	p.Channels, p.Groups = remaining(p.Channels, f.kept[0]), remaining(p.Groups, f.kept[len(p.Tensor.Shape())-1])
	p.Tensor, err = tensor.ToDense(in.Tensor)
	return in, err
}

func (f *eegFlags) recording(s *session, path string, input *inputFlags) (*eeg.Recording, error) {
	_, extension := splitExtension(path)
	if extension == ".fdt" {
		return nil, usagef("%s holds only values: give the .set file beside it", path)
	}
	if path == eegExample || extension == ".set" {
		if err := cmp.Or(input.refuse("arrays"), refuse(input.cmd, "arrays", "rate", "start", "axis")); err != nil {
			return nil, err
		}
		if path == eegExample {
			s.notef("%s is simulated: two waves and two bursts of oscillation, in noise.", path)
			return eeg.Simulate()
		}
		return eeg.ReadSet(path)
	}
	if !(f.rate > 0) {
		return nil, usagef("an array needs --rate, its number of samples in a second")
	}
	x, err := s.loadDense(path, input)
	if err != nil {
		return nil, err
	}
	return eeg.FromTensor(x, f.rate, f.start)
}

// groups takes --group for an event's field, unless it names a file or variable.
func (f *eegFlags) groups(s *session, r *eeg.Recording, path string) ([]string, error) {
	if info, err := os.Stat(f.group); (err != nil || info.IsDir()) && !strings.ContainsAny(f.group, `:./\`) {
		return r.Groups(f.group)
	}
	shape := r.Data.Shape()
	size, plain := shape[len(shape)-1], r.Data.Axes()[len(shape)-1]
	numbered := plain
	numbered.Labels = make([]string, size)
	for i := range size {
		numbered.Labels[i] = plain.Label(i)
	}
	// Rows are joined by a column of the trials' numbers, and only without one by their order.
	axis, err := s.readAxis(f.group, path, numbered, size)
	if err != nil {
		axis, err = s.readAxis(f.group, path, plain, size)
	}
	if err == nil {
		err = axis.Check(size)
	}
	if err != nil {
		return nil, err
	}
	groups := make([]string, size)
	for i := range groups {
		groups[i] = axis.Title(i)
		if axis.Titles != nil && axis.Titles[i] == "" {
			return nil, fmt.Errorf("it gives no group for %s %s", plain.Name, plain.Label(i))
		}
	}
	if distinct, _ := table.Unite(groups); size > 2 && len(distinct) == size {
		return nil, fmt.Errorf("each %s would be a group of its own: choose a column with FILE:COLUMN", plain.Name)
	}
	return groups, nil
}
