package eeg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// Options say what tensor to build. The zero value gives channel × time × trial
// from the EEG channels, less each trial's mean before time 0.
type Options struct {
	// Drop names channels to leave out, and Keep some to use though they are not EEG.
	Drop, Keep []string
	// Wavelets, if not nil, adds a mode of frequencies.
	Wavelets *Wavelets
	// Baseline is by default all that precedes time 0, if anything does.
	Baseline   Interval
	NoBaseline bool
	// Change says how wavelets' amplitudes are compared with the baseline.
	Change Change
	// Window is the times to keep, once the baseline has served.
	Window Interval
	// Groups holds a condition for each trial or, if there are any, each subject.
	Groups []string
	// Average takes the mean over trials, last of all: within each of their
	// groups, if they have any.
	Average bool
	// Threads is one for each CPU by default.
	Threads int
}

// Prepared is a tensor that is ready to fit, and what is known of its modes.
type Prepared struct {
	// Tensor is channel (× frequency) × time (× trial or group) (× subject).
	Tensor *tensor.Dense
	// TimeMode is 1, or 2 if there are frequencies.
	TimeMode int
	Channels []Channel
	// Groups holds the condition of each index of the last mode, or is nil.
	Groups []string
	// Unit is that of the values, if it is known.
	Unit string
	// Signed is false if the values are amplitudes, with no baseline taken off.
	Signed bool
	// Steps says what was done, in order.
	Steps    []string
	Warnings []string
}

// A preparation is one run of Prepare.
type preparation struct {
	Prepared
	o Options
}

// Prepare builds a tensor from a recording. A channel that stays flat through a
// trial is taken as missing there.
func Prepare(ctx context.Context, r *Recording, o Options) (_ *Prepared, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := o.check(r); err != nil {
		return nil, err
	}
	p := &preparation{Prepared{TimeMode: timeMode, Groups: o.Groups, Unit: r.Unit, Signed: true}, o}
	p.warnOfUngrouped()
	for _, step := range []func() error{
		func() error { return p.chooseChannels(r) },
		func() error { return p.transform(ctx, r.Rate) },
		p.correctBaseline, p.crop, p.average,
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	p.warnOfUnplaced()
	return &p.Prepared, nil
}

func (o Options) check(r *Recording) error {
	shape := r.Data.Shape()
	last := len(shape) - 1
	switch {
	case last < timeMode || len(r.Channels) != shape[channelMode] || len(r.Data.Axes()[timeMode].Coords) == 0:
		return errors.New("a recording needs a Channel for each row, and times; FromTensor makes one")
	case last < trialMode && (o.Groups != nil || o.Average):
		return errors.New("`group` and `average` need trials; `epoch` cuts a continuous recording into them")
	case o.Groups != nil && len(o.Groups) != shape[last]:
		return fmt.Errorf("`group` gives %s for %s",
			spell.Count(len(o.Groups), "value"), spell.Count(shape[last], r.Data.Axes()[last].Name))
	case !slices.Contains([]Change{"", Percent, Decibels, Difference}, o.Change):
		return fmt.Errorf("`change` is percent, db or difference, not %q", o.Change)
	case o.Change != "" && (o.Wavelets == nil || o.NoBaseline):
		return errors.New("`change` needs `wavelet` and a baseline")
	}
	return cmp.Or(o.Baseline.checkUnit("`baseline`", r.Rate), o.Window.checkUnit("`window`", r.Rate))
}

func (o Options) checkChannels(names []string) error {
	for _, name := range slices.Concat(o.Drop, o.Keep) {
		if !containsFold(names, name) {
			return fmt.Errorf("there is no channel %q among %s", name, table.List(names))
		}
	}
	return nil
}

// warnOfUngrouped names the trials for which [Recording.Groups] found nothing.
func (p *preparation) warnOfUngrouped() {
	var trials []string
	for trial, group := range p.Groups {
		if group == noGroup {
			trials = append(trials, strconv.Itoa(trial+1))
		}
	}
	if trials != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the group %s holds %s with no event that gives a condition: %s",
			noGroup, spell.Count(len(trials), "trial"), table.List(trials)))
	}
}

// warnOfUnplaced names the channels without a position, if others have one: they
// may be sensors of some other kind.
func (p *preparation) warnOfUnplaced() {
	if names, _ := p.Unplaced(); len(names) > 0 && len(names) < len(p.Channels) {
		p.Warnings = append(p.Warnings,
			"the channels "+table.List(names)+" are fitted, but have no place on the scalp; `drop` leaves them out")
	}
}

func (p *preparation) did(format string, args ...any) {
	p.Steps = append(p.Steps, fmt.Sprintf(format, args...))
}

func (p *Prepared) times() []float64 { return p.Tensor.Axes()[p.TimeMode].Coords }

// chooseChannels copies the channels that are wanted and alive.
func (p *preparation) chooseChannels(r *Recording) (err error) {
	if err := p.o.checkChannels(channelNames(r.Channels)); err != nil {
		return err
	}
	var kept []int
	var asked, other, dead, partly []string
	flat := flatTrials(r.Data)
	_, _, trials := around(r.Data.Shape(), timeMode)
	for i, c := range r.Channels {
		switch {
		case containsFold(p.o.Drop, c.Name):
			asked = append(asked, c.Name)
		case !c.IsEEG() && !containsFold(p.o.Keep, c.Name):
			other = append(other, c.Name)
		case len(flat[i]) == trials:
			dead = append(dead, c.Name)
		default:
			kept = append(kept, i)
			p.Channels = append(p.Channels, c)
			if flat[i] != nil {
				partly = append(partly, c.Name)
			}
		}
	}
	if kept == nil {
		return errors.New("no channel is left that holds EEG")
	}
	p.didTo(asked, "dropped %s")
	p.didTo(other, "dropped %s (not EEG)")
	p.didTo(dead, "dropped %s (flat)")
	p.didTo(partly, "took %s as missing in the trials where flat")
	p.Tensor, err = tensor.Select(r.Data, channelMode, kept)
	if err != nil {
		return err
	}
	for row, i := range kept {
		hide(p.Tensor, row, flat[i])
	}
	return nil
}

func (p *preparation) didTo(channels []string, format string) {
	if channels != nil {
		p.did(format, table.List(channels))
	}
}

func channelNames(channels []Channel) []string {
	names := make([]string, len(channels))
	for i, c := range channels {
		names[i] = c.Name
	}
	return names
}

// flatTrials lists for each channel the trials in which it never changes.
func flatTrials(x *tensor.Dense) [][]int {
	channels, samples, trials := around(x.Shape(), timeMode)
	flat := make([][]int, channels)
	for s := range channels * trials {
		channel, trial := s/trials, s%trials
		series := x.Values()[channel*samples*trials+trial:]
		level, changes := math.NaN(), false
		for t := 0; t < samples && !changes; t++ {
			if v := series[t*trials]; !math.IsNaN(v) {
				level, changes = v, math.Abs(v-level) > 0
			}
		}
		if !changes {
			flat[channel] = append(flat[channel], trial)
		}
	}
	return flat
}

// hide makes a channel missing in some trials.
func hide(x *tensor.Dense, channel int, hidden []int) {
	_, samples, trials := around(x.Shape(), timeMode)
	for _, trial := range hidden {
		for t := range samples {
			x.Values()[(channel*samples+t)*trials+trial] = math.NaN()
		}
	}
}
