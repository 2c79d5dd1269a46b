package eeg

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A Subject is one person's recording.
type Subject struct {
	Name string
	*Recording
	// Conditions holds one for each trial, or is nil.
	Conditions []string
}

// PrepareSubjects builds channel (× frequency) × time (× group) × subject. One
// subject's trials do not correspond to another's, so each subject is prepared
// on its own and averaged, within its conditions if it has any. Channels and
// conditions are matched by name, and are missing in a subject that lacks them.
// Options.Groups is for the subjects. Only one recording is held at a time.
func PrepareSubjects(ctx context.Context, subjects iter.Seq2[Subject, error], o Options) (*Prepared, error) {
	var names, channels []string
	var parts []*Prepared
	for s, err := range subjects {
		if err != nil {
			return nil, err
		}
		part, err := s.prepare(ctx, o)
		if err == nil && parts != nil {
			err = part.matches(parts[0], names[0])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		names = append(names, s.Name)
		parts = append(parts, part)
		channels = appendNew(channels, channelNames(s.Channels))
	}
	switch {
	case parts == nil:
		return nil, errors.New("there are no subjects")
	case o.Groups != nil && len(o.Groups) != len(parts):
		return nil, fmt.Errorf("`group` gives %s for %s",
			spell.Count(len(o.Groups), "value"), spell.Count(len(parts), "subject"))
	}
	if err := o.checkChannels(channels); err != nil {
		return nil, err
	}
	p, err := stack(names, parts)
	if err != nil {
		return nil, err
	}
	p.Groups = o.Groups
	return p, nil
}

func (s Subject) prepare(ctx context.Context, o Options) (*Prepared, error) {
	if len(s.Data.Shape()) > subjectMode {
		return nil, errors.New("it holds several subjects itself")
	}
	names := channelNames(s.Channels)
	if len(appendNew(nil, names)) < len(names) {
		return nil, errors.New("two of its channels have the same name, so they cannot be matched with others")
	}
	absent := func(name string) bool { return !containsFold(names, name) }
	o.Drop = slices.DeleteFunc(slices.Clone(o.Drop), absent)
	o.Keep = slices.DeleteFunc(slices.Clone(o.Keep), absent)
	o.Groups = s.Conditions
	o.Average = len(s.Data.Shape()) > trialMode
	return Prepare(ctx, s.Recording, o)
}

// matches returns an error unless p can stand beside the first subject.
func (p *Prepared) matches(first *Prepared, name string) error {
	const rounding = 1e-3 // ms
	describe := func(times []float64) string {
		return fmt.Sprintf("%s from %.6g to %.6g ms", spell.Count(len(times), "time"), times[0], times[len(times)-1])
	}
	switch {
	case !floats.EqualFunc(p.times(), first.times(), func(a, b float64) bool { return math.Abs(a-b) < rounding }):
		return fmt.Errorf("it has %s, but %s has %s; subjects need one rate, and `epoch` or `window` to cut them alike",
			describe(p.times()), name, describe(first.times()))
	case len(p.Tensor.Shape()) != len(first.Tensor.Shape()):
		return fmt.Errorf("only one of it and %s has conditions", name)
	case p.Unit != first.Unit:
		return fmt.Errorf("its unit is %q, but that of %s is %q", p.Unit, name, first.Unit)
	}
	return nil
}

// conditions returns the labels of a subject's mode of groups, or one empty label.
func (p *Prepared) conditions() []string {
	if axes := p.Tensor.Axes(); len(axes) > p.TimeMode+1 {
		return axes[p.TimeMode+1].Labels
	}
	return []string{""}
}

// stack joins prepared subjects along a new last mode.
func stack(names []string, parts []*Prepared) (*Prepared, error) {
	p := &Prepared{TimeMode: parts[0].TimeMode, Unit: parts[0].Unit, Signed: parts[0].Signed}
	var ownConditions, steps, warnings [][]string
	for _, part := range parts {
		p.addChannels(part.Channels)
		ownConditions = append(ownConditions, part.conditions())
		steps = append(steps, part.Steps)
		warnings = append(warnings, part.Warnings)
	}
	channels := channelNames(p.Channels)
	conditions, conditionPlaces := table.Unite(ownConditions...)

	shape := append(slices.Clone(parts[0].Tensor.Shape()), len(parts))
	axes := append(slices.Clone(parts[0].Tensor.Axes()), tensor.Axis{Name: "subject", Labels: names})
	shape[channelMode], axes[channelMode] = len(channels), tensor.Axis{Name: "channel", Labels: channels}
	if mode := p.TimeMode + 1; mode < len(shape)-1 {
		shape[mode], axes[mode].Labels = len(conditions), conditions
	}
	var err error
	p.Tensor, err = newTensor(shape, axes, nil)
	if err != nil {
		return nil, err
	}
	values := p.Tensor.Values()
	floats.AddConst(math.NaN(), values)
	points := int(tensor.Size(shape[timeMode : p.TimeMode+1])) // frequencies × times
	for subject, part := range parts {
		own := part.Tensor.Values()
		for _, c := range part.Channels {
			channel := indexFold(channels, c.Name)
			for point := range points {
				for _, condition := range conditionPlaces[subject] {
					cell := (channel*points+point)*len(conditions) + int(condition)
					values[cell*len(parts)+subject] = own[0]
					own = own[1:]
				}
			}
		}
		if len(appendNew(channelNames(part.Channels), channelNames(parts[0].Channels))) ==
			len(part.Channels)+len(parts[0].Channels) {
			return nil, fmt.Errorf("%s shares no channel's name with %s", names[subject], names[0])
		}
		steps[subject] = append(steps[subject], takenAsMissing(channels, channelNames(part.Channels))...)
		steps[subject] = append(steps[subject], takenAsMissing(conditions, part.conditions())...)
	}
	p.Steps, p.Warnings = bySubject(names, steps), bySubject(names, warnings)
	return p, nil
}

// addChannels adds those that are new, and any position that was not known.
func (p *Prepared) addChannels(channels []Channel) {
	for _, c := range channels {
		if i := indexFold(channelNames(p.Channels), c.Name); i < 0 {
			p.Channels = append(p.Channels, c)
		} else if p.Channels[i].Position == nil {
			p.Channels[i].Position = c.Position
		}
	}
}

// takenAsMissing returns a step that names what a subject lacks, if it lacks anything.
func takenAsMissing(all, own []string) []string {
	lacking := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return containsFold(own, name) })
	if len(lacking) == 0 {
		return nil
	}
	return []string{"took " + table.List(lacking) + " as missing"}
}

// bySubject gives each remark once, with the subjects that it concerns unless that is all.
func bySubject(names []string, remarks [][]string) (merged []string) {
	for _, remark := range appendNew(nil, slices.Concat(remarks...)) {
		var concerned []string
		for subject, own := range remarks {
			if containsFold(own, remark) {
				concerned = append(concerned, names[subject])
			}
		}
		if len(concerned) < len(names) {
			remark += " (" + strings.ReplaceAll(table.List(concerned), `"`, "") + ")"
		}
		merged = append(merged, remark)
	}
	return merged
}

func appendNew(list, names []string) []string {
	for _, name := range names {
		if !containsFold(list, name) {
			list = append(list, name)
		}
	}
	return list
}
