package forecast

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A timeline is data with its slices in time's order, one step apart.
type timeline struct {
	data tensor.Tensor
	// future is the axis of the slices to come.
	future   tensor.Axis
	warnings []string
}

func newTimeline(x tensor.Tensor, mode, ahead int) (line timeline, err error) {
	axis := x.Axes()[mode]
	line = timeline{data: x, future: tensor.Axis{Name: axis.Name, Unit: axis.Unit}}
	if bin, err := table.ParseBin(axis.Bin); err == nil && bin.Cycle > 0 {
		return line, fmt.Errorf("`time`: the bins of %s repeat, so none comes next; use a length, such as 1d", bin.Name)
	}
	if !axis.Keyed() {
		return line, nil
	}
	if err := line.keepWholeSlices(mode); err != nil {
		return line, err
	}
	s, err := scaleOf(line.data.Axes()[mode])
	switch {
	case err != nil:
		return line, fmt.Errorf("`time`: %w", err)
	case s.places == nil:
		return line, line.orderWords(mode)
	}
	return line, line.space(mode, s, ahead)
}

func (line *timeline) warnf(format string, args ...any) {
	line.warnings = append(line.warnings, fmt.Sprintf(format, args...))
}

// keepWholeSlices leaves out the slice of the cells that have no time, and a last one
// that is unfinished, which would look like a fall.
func (line *timeline) keepWholeSlices(mode int) (err error) {
	axis := line.data.Axes()[mode]
	var kept []int
	for t, label := range axis.Labels {
		switch {
		case table.IsMissing(label):
			line.warnf("the cells whose `time` is missing are left out")
		case label == axis.Unfinished:
			line.warnf("the data stops before the end of the slice %s, so that is forecast and not fitted", label)
		default:
			kept = append(kept, t)
		}
	}
	switch {
	case len(kept) == len(axis.Labels):
		return nil
	case len(kept) < fewestSlices:
		return fmt.Errorf("`time`: the mode has %s, and a forecast needs %d",
			spell.Count(len(kept), "whole slice"), fewestSlices)
	}
	line.data, err = tensor.Select(line.data, mode, kept)
	return err
}

// orderWords orders slices whose labels are neither numbers nor dates. The alphabet's
// order, which a long table gives them, is not time's.
func (line *timeline) orderWords(mode int) (err error) {
	labels := line.data.Axes()[mode].Labels
	if slices.IsSorted(labels) {
		order := orderByNumbers(labels)
		if order == nil {
			return fmt.Errorf("`time`: labels such as %.40q and %.40q do not say which comes first; "+
				"write them as dates or numbers", labels[0], labels[1])
		}
		line.data, err = tensor.Select(line.data, mode, order)
		labels = numbers.Pick(labels, order)
	}
	line.warnf("the labels of `time` are neither numbers nor dates, so its slices are taken to be one step apart, "+
		"from %.40q to %.40q", labels[0], labels[len(labels)-1])
	return err
}

// space puts the slices at their places on a scale, and labels those to come.
func (line *timeline) space(mode int, s scale, ahead int) error {
	axis := line.data.Axes()[mode]
	first, last := slices.Min(s.places), slices.Max(s.places)
	step, steps := evenSteps(s.places)
	if steps == nil {
		return fmt.Errorf("`time`: the slices from %s to %s are not evenly spaced; "+
			"give a bin, as in date:1d or t:20", s.label(first), s.label(last))
	}
	line.future.Bin, line.future.Zone = axis.Bin, axis.Zone
	for k := range ahead {
		place := rounded(last + float64(k+1)*step)
		if axis.Labels != nil {
			line.future.Labels = append(line.future.Labels, s.label(place))
		}
		if axis.Coords != nil && (axis.Labels == nil || slices.Equal(axis.Coords, s.places)) {
			line.future.Coords = append(line.future.Coords, place)
		}
	}
	if slices.Equal(steps, numbers.Below(len(steps))) {
		return nil
	}
	var whole tensor.Axis
	whole.Name = axis.Name
	for k := range slices.Max(steps) + 1 {
		whole.Labels = append(whole.Labels, s.label(rounded(first+float64(k)*step)))
	}
	given := tensor.Axis{Labels: numbers.Pick(whole.Labels, steps)}
	alignment, err := tensor.Align(given, len(steps), whole, len(whole.Labels))
	if err != nil {
		return fmt.Errorf("`time`: %w", err)
	}
	if absent := alignment.Lacking(); len(absent) > 0 {
		line.warnf("`time` skips %s, the first at %s", spell.Count(len(absent), "slice"), whole.Labels[absent[0]])
	}
	line.data, err = alignment.Move(line.data, mode, whole)
	return err
}

// evenSteps returns the least gap between places, and how many such steps each is from
// the first. The steps are nil if places repeat or fall between steps, or if most steps are empty.
func evenSteps(places []float64) (step float64, steps []int) {
	const slack, mostStepsForEach = 0.05, 10
	sorted := slices.Sorted(slices.Values(places))
	step = math.Inf(1)
	for k := 1; k < len(sorted); k++ {
		step = min(step, sorted[k]-sorted[k-1])
	}
	count := 0.0
	for k := 1; k < len(sorted); k++ {
		count += math.Round((sorted[k] - sorted[k-1]) / step)
	}
	if !(count <= mostStepsForEach*float64(len(places))) {
		return 0, nil
	}
	step = (sorted[len(sorted)-1] - sorted[0]) / count
	for _, place := range places {
		k := (place - sorted[0]) / step
		if math.Abs(k-math.Round(k)) > slack {
			return 0, nil
		}
		steps = append(steps, int(math.Round(k)))
	}
	return step, steps
}

// rounded drops the rounding error of a sum such as 0.1 + 0.2.
func rounded(v float64) float64 { return numbers.Rounded(v, 14) }
