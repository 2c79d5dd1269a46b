package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Vector holds cells of one type.
type Vector struct {
	Type Type
	// Floats holds the types Float and Float32. NaN is missing.
	Floats []float64
	// Ints holds integers, booleans, and the ticks of times, where NoTime is missing.
	Ints []int64
	// Texts holds text. Beside Floats, it spells numbers that a float64 may round.
	Texts []string
	// Tick is the unit of times, and Zone that of timestamps which are instants.
	// Without one they are clock times.
	Tick time.Duration
	Zone *time.Location
	// Ordered says that the cells are categories, from the lowest to the highest.
	Ordered bool
}

// Len returns the number of cells.
func (v *Vector) Len() int { return max(len(v.Floats), len(v.Ints), len(v.Texts)) }

// SetSingles gives the vector numbers of single precision.
func (v *Vector) SetSingles(numbers []float32) {
	v.Type = Float32
	v.Floats = mapped(numbers, func(x float32) float64 { return float64(x) })
}

// SetUnsigned gives the vector whole numbers that an int64 may not hold.
func (v *Vector) SetUnsigned(numbers []uint64) {
	if len(numbers) == 0 || slices.Max(numbers) <= math.MaxInt64 {
		v.Type = Integer
		v.Ints = mapped(numbers, func(n uint64) int64 { return int64(n) })
		return
	}
	v.Type = Float
	v.Floats = mapped(numbers, func(n uint64) float64 { return float64(n) })
	v.Texts = mapped(numbers, func(n uint64) string { return strconv.FormatUint(n, 10) })
}

// A Run is consecutive cells of a column.
type Run struct {
	*Vector
	// Codes gives each row's place in the vector, and is negative for a missing cell.
	// If it is nil, the vector has a cell for each row.
	Codes []int32
}

// Rows returns the number of rows.
func (r Run) Rows() int {
	if r.Codes != nil {
		return len(r.Codes)
	}
	return r.Len()
}

// slice returns rows lo to hi, without copying them.
func (r Run) slice(lo, hi int) Run {
	if r.Codes != nil {
		return Run{r.Vector, r.Codes[lo:hi]}
	}
	v := *r.Vector
	v.Floats = sliceIfAny(v.Floats, lo, hi)
	v.Ints = sliceIfAny(v.Ints, lo, hi)
	v.Texts = sliceIfAny(v.Texts, lo, hi)
	return Run{Vector: &v}
}

func sliceIfAny[T any](s []T, lo, hi int) []T {
	if s == nil {
		return nil
	}
	return s[lo:hi]
}

// gather sets each row to the value of its code.
func gather[T any](rows, values []T, codes []int32, missing T) {
	for row, code := range codes {
		if code >= 0 {
			rows[row] = values[code]
		} else {
			rows[row] = missing
		}
	}
}

func (v *Vector) isMissing(i int) bool {
	switch v.Type {
	case Float, Float32:
		return math.IsNaN(v.Floats[i])
	case Timestamp, TimeOfDay, Duration:
		return v.Ints[i] == NoTime
	case Text:
		return strings.TrimSpace(v.Texts[i]) == ""
	}
	return false
}

// seconds splits a time into whole seconds, rounded down, and the rest.
func (v *Vector) seconds(i int) (whole int64, rest time.Duration) {
	if v.Tick >= time.Second {
		return v.Ints[i] * int64(v.Tick/time.Second), 0
	}
	perSecond := int64(time.Second / v.Tick)
	whole = floorDiv(v.Ints[i], perSecond)
	return whole, time.Duration(v.Ints[i]-whole*perSecond) * v.Tick
}

// value returns a cell that is not missing.
func (v *Vector) value(i int) value {
	switch v.Type {
	case Text, nested:
		return value{}
	case Float, Float32:
		return value{number: v.Floats[i], kind: v.Type}
	case Integer, Boolean:
		return value{number: float64(v.Ints[i]), kind: v.Type}
	}
	whole, rest := v.seconds(i)
	return value{number: float64(whole) + rest.Seconds(), kind: v.Type}
}

// appendLabel spells a cell, or nothing if it is missing.
func (v *Vector) appendLabel(text []byte, i int) []byte {
	switch {
	case v.Texts != nil:
		return append(text, strings.TrimSpace(v.Texts[i])...)
	case v.isMissing(i):
		return text
	}
	switch v.Type {
	case Integer:
		return strconv.AppendInt(text, v.Ints[i], 10)
	case Boolean:
		return appendBoolean(text, v.Ints[i] != 0)
	case Float32:
		if number := v.Floats[i]; number != math.Trunc(number) {
			return strconv.AppendFloat(text, number, 'g', -1, 32)
		}
	case TimeOfDay, Duration:
		return appendClock(text, v.value(i).number)
	case Timestamp:
		whole, rest := v.seconds(i)
		if v.Zone == nil {
			return appendTime(text, time.Unix(whole, int64(rest)))
		}
		return time.Unix(whole, int64(rest)).In(v.Zone).AppendFormat(text, "2006-01-02 15:04:05.999999999-07:00")
	}
	return appendNumber(text, v.Floats[i])
}
