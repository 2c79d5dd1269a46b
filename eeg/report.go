package eeg

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/report"
)

// drawnComponents is how many components a page draws.
const drawnComponents = 12

// Sections returns what a report says of p's components. Add them to a page
// with [report.Page.Insert].
func (p *Prepared) Sections(components []Component) []report.Section {
	figure := report.Figure{Name: "components", Caption: p.caption()}
	peaks := report.Table{
		Caption: "Where each component peaks.",
		Header:  []string{"Component", "Channel", "Frequency (Hz)", "Time (ms)", withUnit("Size", p.Unit)},
	}
	for r, c := range components {
		frequency, time := fmt.Sprintf("%.1f", c.Frequency), fmt.Sprintf("%.0f", c.Time)
		row := []string{strconv.Itoa(r + 1), c.Channel, frequency, time, report.Number(c.Size)}
		peaks.Rows = append(peaks.Rows, row)
		if r < drawnComponents {
			panels := p.panels(c, r+1)
			figure.Panels = append(figure.Panels, panels...)
			figure.Columns = len(panels)
		}
	}
	return []report.Section{
		{Title: "Preparation", Blocks: []report.Block{report.Steps(p.Steps)}},
		{Title: "Components", Blocks: []report.Block{figure, peaks}},
		p.strengthSection(components[:min(len(components), drawnComponents)]),
		p.groupSection(components),
	}
}

func withUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}

func (p *Prepared) caption() string {
	caption := "Each row is a component: its loading on the channels, its spectrum, " +
		"and its time course at the strongest channel"
	if p.TimeMode == timeMode {
		return caption + ". The spectrum is the Fourier amplitude of the time course."
	}
	return caption + " and frequency."
}

func (p *Prepared) panels(c Component, number int) []report.Panel {
	color, times := report.Color(number), p.times()
	quantity := "amplitude"
	if p.TimeMode > timeMode && p.Signed {
		quantity = "change"
	}
	course := report.Lines{
		X: report.Axis{Title: "time (ms)"}, Y: report.Axis{Title: withUnit(quantity, p.Unit)},
		Series: []report.Series{{X: times, Y: c.Course, Color: color}},
	}
	if times[0] < 0 && times[len(times)-1] > 0 {
		course.Marks = []report.Mark{{Vertical: true}}
	}
	spectrum := report.Lines{
		X:      report.Axis{Title: "frequency (Hz)", Log: p.TimeMode == timeMode},
		Y:      report.Axis{Title: "relative amplitude"},
		Series: []report.Series{{X: c.Frequencies, Y: c.Spectrum, Color: color}},
	}
	return []report.Panel{p.channelPanel(c, number), spectrum, course}
}

// Unplaced names the channels that a scalp map leaves out, for lack of a
// position. If they are the most, there are no maps.
func (p *Prepared) Unplaced() (names []string, maps bool) {
	names = channelNames(slices.DeleteFunc(slices.Clone(p.Channels), func(c Channel) bool { return c.Position != nil }))
	return names, len(p.Channels)-len(names) >= max(4, len(names))
}

func (p *Prepared) channelPanel(c Component, number int) report.Panel {
	title := fmt.Sprint("Component ", number)
	if _, maps := p.Unplaced(); !maps {
		return report.Lines{
			Title:  title,
			X:      report.Axis{Title: "channel", Labels: channelNames(p.Channels)},
			Y:      report.Axis{Title: "loading"},
			Series: []report.Series{{Y: c.Map, Style: report.Columns, Color: report.Color(number)}},
		}
	}
	scalp := report.Scalp{Title: title, Z: report.Axis{Min: -1, Max: 1}}
	if floats.Min(c.Map) >= 0 && p.TimeMode > timeMode {
		scalp.Z.Min = 0
	}
	for i, channel := range p.Channels {
		if at := channel.Position; at != nil {
			scalp.X = append(scalp.X, at.X)
			scalp.Y = append(scalp.Y, at.Y)
			scalp.Values = append(scalp.Values, c.Map[i])
			scalp.Labels = append(scalp.Labels, channel.Name)
		}
	}
	return scalp
}

func (p *Prepared) strengthSection(components []Component) report.Section {
	section := report.Section{Title: "Strengths"}
	for k, axis := range p.Tensor.Axes()[p.TimeMode+1:] {
		figure := report.Figure{
			Name:    "strength-by-" + axis.Name,
			Caption: "The strength of each component by " + axis.Name + ", scaled to a root mean square of 1.",
		}
		for r, c := range components {
			panel := p.strengthPanel(c, r+1, k)
			panel.Title = fmt.Sprint("Component ", r+1)
			figure.Panels = append(figure.Panels, panel)
		}
		section.Blocks = append(section.Blocks, figure)
	}
	return section
}

// groupSection is empty unless there are groups to relate the strengths to.
func (p *Prepared) groupSection(components []Component) report.Section {
	if p.Groups == nil || len(components) == 0 {
		return report.Section{}
	}
	strengths := Strengths(components, len(components[0].Strengths)-1)
	relation, err := condition.Relate(context.Background(), strengths, p.Condition(), condition.Options{})
	if err != nil { // no group is known
		return report.Section{}
	}
	return relation.Section()
}

// strengthPanel draws the kth mode after time, coloured by group if it has any.
func (p *Prepared) strengthPanel(c Component, number, k int) report.Lines {
	const mostColumns = 25
	mode, strengths := p.TimeMode+1+k, c.Strengths[k]
	panel := report.Lines{X: report.AxisOf(p.Tensor.Axes()[mode], mode), Y: report.Axis{Title: "strength"}}
	if c.Groups == nil || k < len(c.Strengths)-1 {
		panel.Series = []report.Series{{Y: strengths, Style: report.Points, Color: report.Color(number)}}
		if len(strengths) <= mostColumns {
			panel.Series[0].Style = report.Columns
		}
		return panel
	}
	for g, group := range c.Groups {
		series := report.Series{Name: group.Name, Style: report.Points, Color: report.Color(g + 1)}
		for _, i := range group.Members {
			series.X = append(series.X, float64(i+1))
			series.Y = append(series.Y, strengths[i])
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
