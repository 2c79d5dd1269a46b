package forecast

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A scale puts labels on a line of numbers, and back.
type scale struct {
	places []float64
	label  func(place float64) string
}

// keptLayouts are the spellings of dates in which the labels to come are written too.
var keptLayouts = []string{
	time.DateOnly, "2006-01", "2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05",
	"2006-01-02T15:04:05Z", "2006/01/02", "20060102", "200601", "Jan 2006", "January 2006", "Jan-2006",
}

// scaleOf returns a scale with no places if the labels are neither numbers nor dates.
func scaleOf(axis tensor.Axis) (scale, error) {
	s := scale{places: axis.Coords, label: func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }}
	if axis.Labels == nil {
		return s, nil
	}
	for _, layout := range keptLayouts {
		if dates := parseDates(axis.Labels, layout); dates != nil {
			return dateScale(dates, layout), nil
		}
	}
	moments, err := table.ReadMoments(axis.Labels, "")
	switch {
	case err != nil && table.IsDate(axis.Labels[0]):
		return s, err
	case err != nil:
		return scale{}, nil
	case !moments.Dates:
		s.places = moments.Places
		return s, nil
	}
	var dates []time.Time
	layout := time.DateOnly
	for _, second := range moments.Places {
		date := time.Unix(int64(second), 0).UTC()
		if !date.Equal(date.Truncate(24 * time.Hour)) {
			layout = time.DateTime
		}
		dates = append(dates, date)
	}
	return dateScale(dates, layout), nil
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

var digits = regexp.MustCompile(`\d+`)

// orderByNumbers returns the order of labels that differ only in their numbers, as
// "week 9" or "Q1 2024" do, and otherwise nil. A number of four digits is a year, and counts most.
func orderByNumbers(labels []string) []int {
	keys := make([][]int, len(labels))
	for t, label := range labels {
		if digits.ReplaceAllString(label, "0") != digits.ReplaceAllString(labels[0], "0") {
			return nil
		}
		var years, others []int
		for _, text := range digits.FindAllString(label, -1) {
			number, _ := strconv.Atoi(text) // one that is too long becomes the largest
			if len(text) == 4 {
				years = append(years, number)
			} else {
				others = append(others, number)
			}
		}
		keys[t] = append(years, others...)
	}
	order := numbers.Below(len(labels))
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(keys[a], keys[b]) })
	return order
}
