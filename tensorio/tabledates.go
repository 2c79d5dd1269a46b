package tensorio

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// orderDates puts the levels of a column with no bin in the order of time, if they are all dates. They stay
// as typed unless the order of day and month is given. Then they are spelled year first, so that whoever
// reads the model need not be told again. Theirs are the labels of any model that the column must match.
func orderDates(c *table.Column, dateOrder string, theirs []string) (warning string, err error) {
	if !areDates(c.Levels) {
		return "", nil
	}
	moments, err := table.ReadMoments(c.Levels, dateOrder)
	switch {
	case errors.Is(err, table.ErrDateOrder):
		dayFirst, _ := table.ReadMoments(c.Levels, "dmy") // both orders fit
		moments, _ = table.ReadMoments(c.Levels, "mdy")
		if !slices.Equal(orderOfTime(dayFirst), orderOfTime(moments)) {
			return "its dates are not in the order of time, since " + err.Error(), nil
		}
	case err != nil && dateOrder != "":
		return "", err
	case err != nil || !moments.Dates: // they are labels like any others
		return "", nil
	}
	if dateOrder != "" && (len(theirs) == 0 || isYearFirst(theirs[0])) {
		respellDates(c, moments)
		return "", nil
	}
	if order := orderOfTime(moments); !slices.IsSorted(order) {
		c.Reorder(numbers.Pick(c.Levels, order))
	}
	return "", nil
}

// areDates looks at the first label that is not missing. Numbers are in order already.
func areDates(labels []string) bool {
	first := slices.IndexFunc(labels, func(label string) bool { return !table.IsMissing(label) })
	if first < 0 {
		return false
	}
	_, isNumber := table.Number(labels[first])
	return !isNumber && table.IsDate(labels[first])
}

// orderOfTime puts missing dates last.
func orderOfTime(m table.Moments) []int {
	order := numbers.Below(len(m.Places))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(-m.Places[b], -m.Places[a]) })
	return order
}

func isYearFirst(label string) bool {
	m, err := table.ReadMoments([]string{label}, "")
	return err == nil && m.Label(m.Places[0]) == label
}

// respellDates also sorts them, and unites those that are spelled in two ways.
func respellDates(c *table.Column, m table.Moments) {
	labels := slices.Clone(c.Levels)
	for k, place := range m.Places {
		if !math.IsNaN(place) {
			labels[k] = m.Label(place)
		}
	}
	levels, places := table.Unite(labels)
	c.Levels = levels
	table.Recode(c.Codes, places[0])
}
