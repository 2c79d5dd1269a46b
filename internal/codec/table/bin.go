package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A Bin is a rule that puts clock times into numbered slices. Cyclic slices
// count from midnight, Monday or January, and consecutive ones from 1970. A bin with
// a Step is for plain numbers instead, and its slices count from 0.
type Bin struct {
	// Name is the rule's usual spelling, such as "weekday" or "15m".
	Name string
	// Cycle is the number of slices before they repeat, or 0 if they never do.
	Cycle int

	// Step is the width of a slice of plain numbers, or 0.
	Step float64

	seconds, months int64 // a slice's length, in one or the other
	origin          int64 // the start of slice 0
}

// firstMonday is 5 January 1970. Weeks start on Monday, as in ISO 8601.
const firstMonday = 4 * secondsPerDay

var binPattern = regexp.MustCompile(`^([1-9]\d{0,5})(s|m|h|d|w|mo|y)(/day)?$`)

// ParseBin reads hour, weekday, month, a length such as 15m, 1h, 1d, 1w or 1mo,
// a time of day in steps such as 15m/day, or a plain number.
func ParseBin(name string) (Bin, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "hour":
		return Bin{Name: name, Cycle: 24, seconds: 3600}, nil
	case "weekday":
		return Bin{Name: name, Cycle: 7, seconds: secondsPerDay, origin: firstMonday}, nil
	case "month":
		return Bin{Name: name, Cycle: 12, months: 1}, nil
	}
	if step, ok := textio.Float(name); ok && step > 0 {
		return Bin{Name: string(appendNumber(nil, step)), Step: step}, nil
	}
	parts := binPattern.FindStringSubmatch(name)
	if parts == nil {
		return Bin{}, fmt.Errorf("%q is no bin: use hour, weekday, month, a length such as 15m, 1h, 1d, 1w, "+
			"1mo or 1y, a time of day such as 15m/day, or for plain numbers a step such as 20", name)
	}
	n, _ := strconv.ParseInt(parts[1], 10, 64) // the pattern admits only digits
	unit := map[string]Bin{
		"s": {seconds: 1}, "m": {seconds: 60}, "h": {seconds: 3600}, "d": {seconds: secondsPerDay},
		"w": {seconds: 7 * secondsPerDay, origin: firstMonday}, "mo": {months: 1}, "y": {months: 12},
	}[parts[2]]
	b := Bin{Name: name, seconds: n * unit.seconds, months: n * unit.months, origin: unit.origin}
	if parts[3] != "" {
		if b.NeedsDate() || secondsPerDay%b.seconds != 0 {
			return Bin{}, fmt.Errorf("%q does not cut a day into equal parts", name)
		}
		b.Cycle = int(secondsPerDay / b.seconds)
	}
	return b, nil
}

// NeedsDate reports whether a time of day alone cannot be binned.
func (b Bin) NeedsDate() bool { return b.months > 0 || b.seconds >= secondsPerDay }

// Slice returns the number of the slice that holds a clock time.
func (b Bin) Slice(seconds int64) int64 {
	var slice int64
	if b.months > 0 {
		year, month, _ := time.Unix(seconds, 0).UTC().Date()
		slice = floorDiv(int64(year-1970)*12+int64(month-1), b.months)
	} else {
		slice = floorDiv(seconds-b.origin, b.seconds)
	}
	if cycle := int64(b.Cycle); cycle > 0 {
		slice -= cycle * floorDiv(slice, cycle)
	}
	return slice
}

// Elapsed returns the share of its consecutive slice that has passed at a clock time.
func (b Bin) Elapsed(seconds int64) float64 {
	slice := b.Slice(seconds)
	start, length := b.origin+slice*b.seconds, b.seconds
	if b.months > 0 {
		start = b.Start(slice).Unix()
		length = b.Start(slice+1).Unix() - start
	}
	return float64(seconds-start) / float64(length)
}

// Holds reports whether one slice holds all times from one to another.
func (b Bin) Holds(from, to int64) bool {
	b.Cycle = 0
	return b.Slice(from) == b.Slice(to)
}

// SliceOf returns the number of the slice that holds a plain number, or NoTime for NaN.
// A number that misses the start of a slice only by rounding, as 0.3 does in steps of 0.1,
// is in it.
func (b Bin) SliceOf(number float64) int64 {
	if math.IsNaN(number) {
		return NoTime
	}
	const farthest = 1 << 53
	steps := number / b.Step
	return int64(max(-farthest, min(farthest, math.Floor(steps+math.Abs(steps)*0x1p-50))))
}

// Start returns the clock time at which a slice of times begins.
func (b Bin) Start(slice int64) time.Time {
	return time.Unix(b.origin+slice*b.seconds, 0).UTC().AddDate(0, int(slice*b.months), 0)
}

// Label names a slice by its start: "17", "Mon", "Jan", "2020-04-23 17:30", "0.3".
func (b Bin) Label(slice int64) string {
	if b.Step > 0 {
		start, _ := textio.Float(strconv.FormatFloat(float64(slice)*b.Step, 'g', 15, 64)) // without the rounding error
		return string(appendNumber(nil, start))
	}
	start := b.Start(slice)
	switch {
	case b.Name == "hour":
		return strconv.Itoa(start.Hour())
	case b.Name == "weekday":
		return start.Format("Mon")
	case b.Name == "month":
		return start.Format("Jan")
	case b.Cycle > 0 && b.seconds%60 == 0:
		return start.Format("15:04")
	case b.Cycle > 0:
		return start.Format(time.TimeOnly)
	case b.months > 0:
		return start.Format("2006-01")
	case b.seconds%secondsPerDay == 0:
		return start.Format(time.DateOnly)
	case b.seconds%60 == 0:
		return start.Format("2006-01-02 15:04")
	}
	return start.Format(time.DateTime)
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
