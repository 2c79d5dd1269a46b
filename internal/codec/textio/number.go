// Package textio holds what the readers and writers of text share: numbers,
// counting and writing lines in parallel, and a limit on text that holds nothing.
package textio

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Padding is how many bytes may be loaded past the end of a text.
const Padding = 32

// Ones has a 1 in each byte. Text is read eight bytes at a time, so that a cell's
// length costs no mispredicted branch (Lemire, "Number parsing at a gigabyte per
// second", 2021).
const Ones = 0x0101010101010101

// Word returns the eight bytes from text[at] on, the first lowest.
func Word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// NonDigits returns the top bit of each byte of a word that is not a digit. It
// may also mark a digit that follows a byte outside ASCII.
func NonDigits(word uint64) uint64 {
	word ^= '0' * Ones
	return (word + (0x80-10)*Ones | word) & (0x80 * Ones)
}

// Whole returns the number that the first n bytes of a word spell.
func Whole(word uint64, n int) uint64 {
	word = ((word & (0x0f * Ones) << uint(64-8*n)) * 2561 >> 8 & 0x00ff00ff00ff00ff) * 6553601 >> 16
	return (word & 0x0000ffff0000ffff) * 42949672960001 >> 32
}

// Digits appends the digits at text[at] to value, which is meaningless if it
// comes to have more than 19.
func Digits(text []byte, at int, value uint64) (_ uint64, end int) {
	for {
		word := Word(text, at)
		n := bits.TrailingZeros64(NonDigits(word)) >> 3
		value, at = value*wholePowers[n]+Whole(word, n), at+n
		if n < 8 {
			return value, at
		}
	}
}

var wholePowers = [9]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Decimal reads a finite number in plain or scientific notation at text[at], and
// rounds it correctly. The text must go on with another byte, and then padding.
func Decimal(text []byte, at int) (value float64, end int, ok bool) {
	var sign uint64
	if text[at] == '-' {
		sign = 1
	}
	first := at + int(sign)
	if text[at] == '+' {
		first++
	}
	if value, n := Short(Word(text, first)); n > 0 && text[first+n]|0x20 != 'e' {
		return math.Float64frombits(math.Float64bits(value) | sign<<63), first + n, true
	}
	mantissa, end := uint64(text[first]-'0'), first+1
	if mantissa > 9 || text[end] != '.' {
		mantissa, end = Digits(text, first, 0)
	}
	count, power := end-first, 0
	if text[end] == '.' {
		fraction := end + 1
		if mantissa == 0 && count == 1 {
			count = 0 // a leading zero takes no room
		}
		mantissa, end = Digits(text, fraction, mantissa)
		count, power = count+end-fraction, fraction-end
	}
	if text[end]|0x20 == 'e' {
		direction, start := 1, end+1
		if text[start] == '-' || text[start] == '+' {
			direction, start = ','-int(text[start]), start+1 // ',' lies between the signs
		}
		var exponent uint64
		exponent, end = Digits(text, start, 0)
		if end == start || end > start+4 {
			count = 0
		}
		power += direction * int(exponent%10000)
	}
	if count > 0 && count <= 19 {
		value, ok = scaled(mantissa, power)
		if ok {
			return math.Float64frombits(math.Float64bits(value) | sign<<63), end, true
		}
	}
	if end == first || end == first+1 && text[first] == '.' { // strconv's error would cost an allocation
		return 0, end, false
	}
	value, err := strconv.ParseFloat(string(text[at:end]), 64)
	return value, end, err == nil
}

// Short reads digits and a point that end within a word, or returns a length of 0.
func Short(word uint64) (value float64, length int) {
	marks := NonDigits(word)
	point, length := uint(bits.TrailingZeros64(marks|1<<63)>>3), bits.TrailingZeros64(marks&(marks-1))>>3
	if byte(word>>(8*point%64)) != '.' || length == 8 || length == 1 {
		return 0, 0
	}
	before := uint64(1)<<(8*point%64) - 1
	return float64(int64(Whole(word&before|word>>8&^before, length-1))) / exactPowers[(uint(length)-1-point)%8], length
}

// scaled returns mantissa × 10^power, if it can be sure of the rounding.
func scaled(mantissa uint64, power int) (value float64, ok bool) {
	switch {
	case max(power, -power) >= len(exactPowers):
		return 0, false
	case mantissa <= 1<<53 && power >= 0: // exact operands give a correctly rounded result (Clinger, 1990)
		return float64(int64(mantissa)) * exactPowers[power], true
	case mantissa <= 1<<53:
		return float64(int64(mantissa)) / exactPowers[-power], true
	case power > 0:
		return 0, false
	}
	// The top 53 bits are divided first, and the remainder of that is exact. What is
	// left to add is then known to 2⁻⁵², and both ends of its range must round alike.
	high, low, divisor := float64(int64(mantissa>>11))*(1<<11), float64(int64(mantissa%(1<<11))), exactPowers[-power]
	quotient := high / divisor
	rest := (math.FMA(-quotient, divisor, high) + low) / divisor
	value = quotient + rest*(1-0x1p-50)
	return value, value == quotient+rest*(1+0x1p-50)
}

// Float is [Decimal] for the whole of a word.
func Float(word string) (value float64, ok bool) {
	var room [2 * Padding]byte
	if len(word) >= Padding {
		value, end, ok := Decimal(append([]byte(word), room[:]...), 0)
		return value, ok && end == len(word)
	}
	copy(room[:], word)
	value, end, ok := Decimal(room[:], 0)
	return value, ok && end == len(word)
}

// AppendFloat appends the fewest digits that read back exactly.
func AppendFloat(text []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case size >= 1 && size < 1e15 && value == float64(int64(value)):
		return strconv.AppendInt(text, int64(value), 10)
	case size >= 1 && size < 1e15:
		return strconv.AppendFloat(text, value, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}
