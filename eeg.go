package polyad

import (
	"context"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/report"
)

// EEG decomposes a recording into scalp maps, spectra and time courses. Times are in
// milliseconds. Its details are a []eeg.Component.
type EEG struct {
	Data Source
	// Subjects holds further recordings. Data is then the first subject's.
	Subjects []Source
	// ArrayOrder names an array's modes, as they stand.
	ArrayOrder []string
	// Rate and Start place an array's samples in time.
	Rate, Start *float64
	Drop, Keep  []string
	Epoch       []string
	EpochTimes  *Interval
	Wavelet     bool
	// Freqs is FROM:TO, FROM:TO:STEP or a list, and Cycles a number or LOW:HIGH.
	Freqs, Cycles string
	TimeStep      *float64
	// Baseline is FROM:TO or "none".
	Baseline string
	Change   eeg.Change
	Window   *Interval
	// Group is an event's field, FILE[:COLUMN] or MODE=FILE[:COLUMN].
	Group   string
	Average bool

	Rank Rank
	Fitting
	Reading
	Saving
	Resampling
	// Tensor is the file for the tensor that is fitted.
	Tensor string
	NoFit  bool
}

var eegCommand = Command{
	Name:    "eeg",
	Purpose: "Decompose EEG into scalp maps, spectra and time courses",
	Description: "Fit a CP model to EEG: to channel × time × trial, or with `wavelet` to the amplitudes of " +
		"channel × frequency × time × trial. Channels that are not EEG are dropped and named. Any option that " +
		"describes the wavelets implies `wavelet`. Wavelets' maps and spectra are nonnegative, and signed values " +
		"are fitted with `l2=0.01`, which keeps components from cancelling each other.\n\n" +
		"The data is an EEGLAB .set file, example:eeg for a simulated one, or with `rate` an array of " +
		"channel × time (× trial (× subject)), or in the order that `array-order` gives. Name an array's channels " +
		"with `axis=1=FILE`: those of the 10-10 system get their places on the scalp.\n\n" +
		"Several recordings are subjects. Each one's trials are averaged, within the groups of an event's field.",
	New: func() Request { return new(EEG) },
}

var usualEpoch = Interval{From: -1000, To: 2000}

func (r *EEG) signal() signalFit {
	return signalFit{&r.Rank, &r.Fitting, &r.Reading, &r.Saving, &r.Resampling, "tensor", &r.Tensor, &r.NoFit}
}

func (r *EEG) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the recording").required()
	set.argument(&r.Subjects, "subjects", "the recordings of further subjects")
	set.group = GroupPreparation
	set.add(&r.ArrayOrder, "array-order",
		"an array's `MODES`, as in trial,channel,time (default its axes' names, or channel,time,trial,subject)")
	set.add(&r.Rate, "rate", "an array's sampling rate, in `HZ`").positive()
	set.add(&r.Start, "start", "the time of an array's first sample, in `MS`")
	set.add(&r.Drop, "drop", "leave out these `CHANNELS`")
	set.add(&r.Keep, "keep", "use these `CHANNELS` though they are not EEG")
	set.add(&r.Epoch, "epoch",
		"cut a continuous recording into a trial for each event of these `TYPES`, or keep only such trials")
	set.add(&r.EpochTimes, "epoch-times", "the times `FROM:TO` of those trials, in ms").byDefault(usualEpoch)
	set.add(&r.Wavelet, "wavelet", "fit the amplitudes of Morlet wavelets, with a mode of frequencies")
	set.add(&r.Freqs, "freqs",
		"the wavelets' `FREQUENCIES` in Hz: FROM:TO for 20 in equal ratios, FROM:TO:STEP, or a list (default 4:40)")
	set.add(&r.Cycles, "cycles", "the wavelets' width in `CYCLES`, or LOW:HIGH to vary it with frequency (default 3:7)")
	set.add(&r.TimeStep, "time-step",
		"keep an amplitude every `MS` (default the shortest wavelet's standard deviation)").positive()
	set.add(&r.Baseline, "baseline", "the baseline's times `FROM:TO` in ms, or none (default all before 0)")
	addChoice(set, &r.Change, "change", "how amplitudes are compared with the baseline (default percent)",
		eeg.Percent, eeg.Decibels, eeg.Difference)
	set.add(&r.Window, "window", "fit only the times `FROM:TO`, in ms")
	set.table(&r.Group, "group",
		"group the trials or subjects by an event's `FIELD`, or by FILE[:COLUMN]; MODE=FILE:COLUMN is as in cp")
	set.add(&r.Average, "average", "average the trials, within their groups if they have any")
	r.signal().declare(set, "the last")
	set.forget(&r.Saving.Group)
}

func (r *EEG) run(ctx context.Context, s *session) error {
	o, err := r.preparation()
	if err != nil {
		return err
	}
	var prepared *eeg.Prepared
	j, err := r.signal().read(s, r.Data, func(raw reader) (_ *dataset, err error) {
		prepared, err = r.prepare(ctx, s, raw, o)
		if err != nil {
			return nil, err
		}
		s.warn(prepared.Warnings...)
		return r.excludeFrom(s, prepared)
	})
	if err != nil {
		return err
	}
	r.addConditions(j, prepared)
	return r.signal().run(ctx, j, prepared.Steps, cpFit{
		defaults: prepared.FitOptions(),
		samples:  len(prepared.Tensor.Shape()) - 1,
		explain: func(_ context.Context, result *cp.Result, f *fitted) error {
			components, err := prepared.Describe(result.Model)
			if err != nil {
				return err
			}
			s.result.Details = components
			addEEGComponents(f, prepared, components)
			return nil
		},
	})
}

func addEEGComponents(f *fitted, prepared *eeg.Prepared, components []eeg.Component) {
	var listed []object
	for _, c := range components {
		groups := groupFacts(c.Groups)
		listed = append(listed,
			object{"channel": c.Channel, "frequency": c.Frequency, "time": c.Time, "size": c.Size, "groups": groups})
	}
	withoutTest := *prepared // the job tests the groups, as in any fit
	withoutTest.Groups = nil
	f.add(
		object{"unit": prepared.Unit, "steps": prepared.Steps, "components": listed},
		func(p *page) { p.eegComponents(prepared, components) },
		func() []report.Section { return withoutTest.Sections(components) },
	)
	f.scores = strengthsByMode(prepared, components)
	f.ownComponents = true
}

func (p *page) eegComponents(prepared *eeg.Prepared, components []eeg.Component) {
	header := []any{"Component", "Channel", "Frequency", "Time", "Size"}
	if prepared.Groups != nil {
		header = append(header, "Strength by group (mean ± standard error)")
	}
	p.gap()
	p.row(header...)
	for r, c := range components {
		row := []any{
			r + 1,
			shorten(c.Channel),
			fmt.Sprintf("%.1f Hz", c.Frequency),
			fmt.Sprintf("%.0f ms", c.Time),
			strings.TrimSpace(fmt.Sprintf("%+.4g %s", c.Size, prepared.Unit)),
		}
		var groups []string
		for _, g := range c.Groups {
			groups = append(groups, fmt.Sprintf("%s: %.2f ± %.2f", shorten(g.Name), g.Mean, g.Error))
		}
		if groups != nil {
			row = append(row, strings.Join(groups, ", "))
		}
		p.row(row...)
	}
}
