package numbers

import "math"

// nanBit is 1 for NaN and otherwise 0. It has no branch, since holes at random
// would defeat its prediction.
func nanBit(v float64) uint64 {
	const infinity = 0x7ff << 52
	return (infinity - math.Float64bits(v)&^(1<<63)) >> 63
}

// OneIfNaN is 1 for NaN and otherwise 0.
func OneIfNaN(v float64) float64 { return float64(int64(nanBit(v))) }

// ZeroIfNaN is 0 for NaN and otherwise v.
func ZeroIfNaN(v float64) float64 { return math.Float64frombits(math.Float64bits(v) & (nanBit(v) - 1)) }

// CountNaN counts the values that are NaN.
func CountNaN(values []float64) (count int) {
	for _, v := range values {
		count += int(nanBit(v))
	}
	return count
}
