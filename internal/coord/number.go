package coord

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/polyad-go/polyad/tensor"
)

// padding is how many bytes may be loaded past the end of a block's text.
const padding = 8

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// digits returns the value and the count of the digits, up to eight, that
// start at text[at]. It treats eight bytes as one word, so that a number's
// length costs no mispredicted branch (Lemire, "Number parsing at a gigabyte
// per second", 2021).
func digits(text []byte, at int) (value uint64, n int) {
	w := binary.LittleEndian.Uint64(text[at:]) ^ 0x3030303030303030
	n = bits.TrailingZeros64((w+0x7676767676767676|w)&0x8080808080808080) >> 3
	w = (w << uint(64-8*n) * 2561 >> 8 & 0x00ff00ff00ff00ff) * 6553601 >> 16
	return (w & 0x0000ffff0000ffff) * 42949672960001 >> 32, n
}

// moreDigits appends the digits at text[at] to value, which is meaningless if
// it comes to have more than 19.
func moreDigits(text []byte, at int, value uint64) (_ uint64, end int) {
	for {
		group, n := digits(text, at)
		value, at = value*wholePowers[n]+group, at+n
		if n < 8 {
			return value, at
		}
	}
}

var wholePowers = [9]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// decimal reads a finite number in plain or scientific notation at text[at].
// Where the digits and the power of ten are both exact as floats, their
// product or quotient is correctly rounded (Clinger, 1990); strconv does the
// rest.
func decimal(text []byte, at int) (value float64, end int, ok bool) {
	first := at
	var sign uint64
	if text[at] == '-' {
		sign, first = 1, at+1
	}
	mantissa, end := moreDigits(text, first, 0)
	count, power := end-first, 0
	if text[end] == '.' {
		fraction := end + 1
		mantissa, end = moreDigits(text, fraction, mantissa)
		count, power = count+end-fraction, fraction-end
	}
	if text[end]|0x20 == 'e' {
		end++
		direction := 1
		if text[end] == '-' || text[end] == '+' {
			direction, end = ','-int(text[end]), end+1 // ',' lies between the signs
		}
		exponent, n := digits(text, end)
		if n == 0 {
			return 0, end, false
		}
		power, end = power+direction*int(exponent), end+n
	}
	switch {
	case count == 0 || count > 19 || mantissa > 1<<53 || max(power, -power) >= len(exactPowers):
		value, err := strconv.ParseFloat(string(text[at:end]), 64)
		return value, end, err == nil
	case power < 0:
		value = float64(int64(mantissa)) / exactPowers[-power]
	default:
		value = float64(int64(mantissa)) * exactPowers[power]
	}
	return math.Float64frombits(math.Float64bits(value) | sign<<63), end, true
}

// parseValue reads any spelling of a value. NaN and NA mean missing.
func parseValue(word string) (float64, error) {
	if word == "NA" || word == "-nan" { // as R and C print them
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(word, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	return value, nil
}

// parseWhole reads an index or a count of at most limit, which may be spelled
// as a float because numpy.savetxt does so.
func parseWhole(word string, limit float64) (int, error) {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || value != math.Floor(value) || value < 0 || value > limit {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 to %.0f", word, limit)
	}
	return int(value), nil
}

func parseIndex(word string) (int, error) { return parseWhole(word, tensor.MaxSize) }
