package forecast

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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

// A scale puts labels on a line of numbers, and back.
type scale struct {
	places []float64
	label  func(place float64) string
}

func newTimeline(x tensor.Tensor, mode, ahead int) (timeline, error) {
	axis := x.Axes()[mode]
	line := timeline{data: x, future: tensor.Axis{Name: axis.Name, Unit: axis.Unit}}
	if bin, err := table.ParseBin(axis.Bin); err == nil && bin.Cycle > 0 {
		return line, fmt.Errorf("`time`: the bins of %s repeat, so none comes next; use a length, such as 1d", bin.Name)
	}
	if !axis.Keyed() {
		return line, nil
	}
	s, ok := scaleOf(axis)
	if !ok {
		line.warnings = []string{"the labels of `time` are neither numbers nor dates like 2020-04-23, so its slices " +
			"are taken in their order; for dates in another form, give a bin, as in date:1d"}
		return line, nil
	}
	first, last := slices.Min(s.places), slices.Max(s.places)
	step, steps := evenSteps(s.places)
	if steps == nil {
		return line, fmt.Errorf("`time`: the slices from %s to %s are not evenly spaced; "+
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
		return line, nil
	}
	var whole tensor.Axis
	whole.Name = axis.Name
	for k := range slices.Max(steps) + 1 {
		whole.Labels = append(whole.Labels, s.label(rounded(first+float64(k)*step)))
	}
	given := tensor.Axis{Labels: numbers.Pick(whole.Labels, steps)}
	alignment, err := tensor.Align(given, len(steps), whole, len(whole.Labels))
	if err != nil {
		return line, fmt.Errorf("`time`: %w", err)
	}
	if absent := alignment.Lacking(); len(absent) > 0 {
		line.warnings = []string{fmt.Sprintf("`time` skips %s, the first at %s",
			spell.Count(len(absent), "slice"), whole.Labels[absent[0]])}
	}
	line.data, err = alignment.Move(x, mode, whole)
	return line, err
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

var dateLayouts = []string{
	time.DateOnly, "2006-01", "2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05",
	"2006-01-02T15:04:05Z", "2006/01/02", "20060102", "200601",
}

func scaleOf(axis tensor.Axis) (scale, bool) {
	s := scale{places: axis.Coords, label: func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }}
	if axis.Labels == nil {
		return s, true
	}
	for _, layout := range dateLayouts {
		if dates := parseDates(axis.Labels, layout); dates != nil {
			return dateScale(dates, layout), true
		}
	}
	s.places = nil
	for _, label := range axis.Labels {
		v, err := strconv.ParseFloat(strings.TrimSpace(label), 64)
		if err != nil || !numbers.Finite(v) {
			return s, false
		}
		s.places = append(s.places, v)
	}
	return s, true
}

// parseDates returns nil unless all labels have the layout, and a year that is no other number.
func parseDates(labels []string, layout string) (dates []time.Time) {
	for _, label := range labels {
		date, err := time.Parse(layout, label)
		if err != nil || date.Year() < 1700 || date.Year() > 2200 {
			return nil
		}
		dates = append(dates, date)
	}
	return dates
}

// dateScale counts months if all dates start a month or all end one, and otherwise seconds.
func dateScale(dates []time.Time, layout string) (s scale) {
	for _, shift := range []int{0, 1} {
		var months []float64
		for _, date := range dates {
			start := date.AddDate(0, 0, shift)
			if start.Equal(time.Date(start.Year(), start.Month(), 1, 0, 0, 0, 0, time.UTC)) {
				months = append(months, float64(12*start.Year()+int(start.Month())))
			}
		}
		if len(months) == len(dates) {
			return scale{months, func(month float64) string {
				return time.Date(0, time.Month(month), 1-shift, 0, 0, 0, 0, time.UTC).Format(layout)
			}}
		}
	}
	for _, date := range dates {
		s.places = append(s.places, float64(date.Unix()))
	}
	s.label = func(second float64) string { return time.Unix(int64(second), 0).UTC().Format(layout) }
	return s
}
