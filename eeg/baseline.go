package eeg

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// A Change is a way to compare amplitudes with their baseline. That is the mean
// over its times and over all trials, for each channel and frequency, since one
// trial's own baseline is too noisy to divide by.
type Change string

// The changes. The zero value is Percent.
const (
	Percent    Change = "percent"    // 100·(a/baseline − 1)
	Decibels   Change = "db"         // 20·log₁₀ a, less its mean in the baseline
	Difference Change = "difference" // a − baseline
)

// unit returns that of the change in values of some unit.
func (c Change) unit(of string) string {
	switch c {
	case Percent:
		return "%"
	case Decibels:
		return "dB"
	}
	return of
}

// A mean leaves out missing values, and is NaN if there are no others.
type mean struct{ sum, count float64 }

func (m *mean) add(v float64) {
	if !math.IsNaN(v) {
		m.sum, m.count = m.sum+v, m.count+1
	}
}

func (m mean) value() float64 { return m.sum / m.count }

// eachBlock calls f in parallel on each run of values that spans a mode and
// those after it, with the length of a row: one index of that mode.
func eachBlock(x *tensor.Dense, mode int, f func(block []float64, row int)) {
	outer, size, inner := around(x.Shape(), mode)
	pool.For(outer, float64(size*inner), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			f(x.Values()[k*size*inner:][:size*inner], inner)
		}
	})
}

// subtractBaseline takes from each series its own mean over the samples lo…hi−1.
func subtractBaseline(x *tensor.Dense, lo, hi int) {
	eachBlock(x, timeMode, func(block []float64, trials int) {
		means := make([]mean, trials)
		for k, v := range block[lo*trials : hi*trials] {
			means[k%trials].add(v)
		}
		for k := range block {
			block[k] -= means[k%trials].value()
		}
	})
}

// apply compares channel × frequency × time × … with its times lo…hi−1.
func (c Change) apply(x *tensor.Dense, lo, hi int) {
	eachBlock(x, timeMode+1, func(block []float64, trials int) {
		if c == Decibels {
			for k, a := range block {
				block[k] = missingIfInfinite(20 * math.Log10(a))
			}
		}
		var m mean
		for _, a := range block[lo*trials : hi*trials] {
			m.add(a)
		}
		baseline, scale := m.value(), 1.0
		if c == Percent {
			scale = missingIfInfinite(100 / baseline)
		}
		for k, a := range block {
			block[k] = (a - baseline) * scale
		}
	})
}

func missingIfInfinite(v float64) float64 {
	if math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}
