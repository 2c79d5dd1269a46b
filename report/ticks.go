package report

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// roundStep returns the least step of 1, 2 or 5 times a power of ten that is
// at least the one given.
func roundStep(least float64) float64 {
	decade := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*decade >= least {
			return multiple * decade
		}
	}
	return 10 * decade
}

// linearTicks returns about so many round values within a span.
func linearTicks(s span, count int, whole bool) (ticks []plot.Tick) {
	reach, least := max(-s.lo, s.hi), min(count, 3)
	for ; len(ticks) < least && count < 40; count++ {
		step := roundStep((s.hi - s.lo) / float64(count+1))
		if whole {
			step = max(step, 1)
		}
		ticks = nil
		for k := math.Ceil(s.lo/step - 1e-9); k*step <= s.hi+1e-9*step; k++ {
			label := tickLabel(k*step, step, reach >= 1e6 || reach < 1e-3)
			ticks = append(ticks, plot.Tick{Value: min(max(k*step, s.lo), s.hi), Label: label})
		}
	}
	return ticks
}

// tickLabel spells a multiple of a step, with or without an exponent.
func tickLabel(v, step float64, exponent bool) string {
	places := -int(math.Floor(math.Log10(step) + 1e-9))
	switch {
	case v == 0:
		return "0"
	case exponent:
		return tidyNumber(strconv.FormatFloat(v, 'e', max(0, places+int(math.Floor(math.Log10(math.Abs(v))+1e-9))), 64))
	}
	return tidyNumber(strconv.FormatFloat(v, 'f', max(0, places), 64))
}

// logTicks returns round values within a positive span.
func logTicks(s span, count int) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(s.lo))), int(math.Ceil(math.Log10(s.hi)))
	decades := math.Log10(s.hi) - math.Log10(s.lo)
	multiples := []float64{1}
	switch {
	case decades < 1:
		return linearTicks(s, count, false)
	case 3*decades <= float64(count)+2:
		multiples = []float64{1, 2, 5}
	case decades < 2:
		multiples = []float64{1, 3}
	}
	stride := max(1, int(math.Ceil(decades/float64(count+1))))
	for power := first; power <= last; power++ {
		for _, multiple := range multiples {
			if v := multiple * math.Pow10(power); power%stride == 0 && s.lo <= v && v <= s.hi {
				label := tickLabel(v, math.Pow10(power), first < -4 || last > 5)
				ticks = append(ticks, plot.Tick{Value: v, Label: label})
			}
		}
	}
	return ticks
}
