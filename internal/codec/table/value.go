package table

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// A Type is what a workbook, a Parquet file or a program says that a cell holds.
type Type uint8

// The types. Every cell of delimited text is Text.
const (
	Text Type = iota
	Float
	Float32
	Integer
	Boolean
	Timestamp
	TimeOfDay
	Duration

	// formula is a workbook's formula that was saved without its value.
	formula
	// failure is a workbook's error, such as #DIV/0!.
	failure
	// nested is a Parquet list or map.
	nested
)

// isNumber reports whether a cell of the type can be a tensor's value.
func (t Type) isNumber() bool {
	return t == Float || t == Float32 || t == Integer || t == Boolean || t.isSeconds()
}

// isSeconds reports whether such a value is a number of seconds.
func (t Type) isSeconds() bool { return t == TimeOfDay || t == Duration }

// A value is a cell as a typed file stores it. Its text, which serves as a label
// and in messages, is kept beside it. The zero value leaves the cell to its text.
type value struct {
	// number counts seconds for the types of times, from 1970 for a Timestamp.
	number float64
	kind   Type
	// repeated marks the lower rows of a merged cell. They repeat it as a label,
	// but as a number it counts once.
	repeated bool
}

// check refuses a cell that has no value to read.
func (v value) check(cell string) error {
	switch v.kind {
	case formula:
		return fmt.Errorf("%s was saved without its value: open the workbook in a spreadsheet and save it", cell)
	case failure:
		return fmt.Errorf("%s is neither a label nor a number: mend the cell, or give that word to `missing`", cell)
	}
	return nil
}

// appendNumber spells a number as a label, with whole numbers in full.
func appendNumber(text []byte, number float64) []byte {
	if size := math.Abs(number); size >= 1e15 && size < 1e21 {
		return strconv.AppendFloat(text, number, 'f', -1, 64)
	}
	return textio.AppendFloat(text, number)
}

func appendBoolean(text []byte, set bool) []byte {
	if set {
		return append(text, "True"...)
	}
	return append(text, "False"...)
}

// appendTime spells a time in UTC with a space before the clock, and no clock at
// midnight. The layout that it starts from is several times faster than any other.
func appendTime(text []byte, t time.Time) []byte {
	start := len(text)
	text = bytes.TrimSuffix(t.UTC().AppendFormat(text, time.RFC3339Nano), []byte("Z"))
	text[start+bytes.IndexByte(text[start:], 'T')] = ' '
	return bytes.TrimSuffix(text, []byte(" 00:00:00"))
}

// appendClock spells a time of day or a duration, whose hours may pass 24.
func appendClock(text []byte, seconds float64) []byte {
	if seconds < 0 {
		text = append(text, '-')
	}
	whole, fraction := math.Modf(math.Abs(seconds))
	n := int64(whole)
	text = fmt.Appendf(text, "%02d:%02d:%02d", n/3600, n/60%60, n%60)
	digits := strconv.AppendFloat(nil, fraction, 'f', 9, 64)[1:]
	return append(text, bytes.TrimRight(digits, "0.")...)
}
