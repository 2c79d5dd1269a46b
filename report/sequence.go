package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// sequenceWords name the things that follow each other when they are numbered.
var sequenceWords = []string{
	"trial", "visit", "session", "epoch", "block", "cycle", "round", "stage", "step", "frame", "scan", "period",
	"time", "timepoint", "second", "minute", "hour", "day", "week", "month", "year", "age", "dose",
	"frequency", "wavelength",
}

func namesSequence(name string) bool {
	return slices.ContainsFunc(strings.Split(slug(name), "-"), func(word string) bool {
		return slices.Contains(sequenceWords, strings.TrimSuffix(word, "s"))
	})
}

// numberedLabel matches a number with any words round it, as in "day 21" and "6m".
var numberedLabel = regexp.MustCompile(`^([^\d-]\D*)?(-?\d+(?:\.\d+)?)(\D*)$`)

// sequenceOf returns a mode's indices in the order of their numbers, if its name or its
// labels say that they are trials, visits or the like. Otherwise it returns nil. Labels
// must differ in nothing but a number, since the order of words is not known.
func sequenceOf(axis tensor.Axis, size int) []int {
	if len(axis.Titles)+len(axis.Coords) > 0 || axis.Bin != "" {
		return nil
	}
	if len(axis.Labels) == 0 {
		if namesSequence(axis.Name) {
			return numbers.Below(size)
		}
		return nil
	}
	first := numberedLabel.FindStringSubmatch(axis.Labels[0])
	if first == nil || !namesSequence(axis.Name) && !namesSequence(first[1]+" "+first[3]) {
		return nil
	}
	places := make([]float64, size)
	for i, label := range axis.Labels {
		parts := numberedLabel.FindStringSubmatch(label)
		if parts == nil || parts[1] != first[1] || parts[3] != first[3] {
			return nil
		}
		places[i], _ = strconv.ParseFloat(parts[2], 64) // the pattern is that of a number
	}
	order := make([]int, size)
	floats.ArgsortStable(places, order)
	return order
}
