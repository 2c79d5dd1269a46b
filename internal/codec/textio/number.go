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

// Text is read eight bytes at a time, as a word, so that a cell's length costs no
// mispredicted branch (Lemire, "Number parsing at a gigabyte per second", 2021).
const (
	// Ones has a 1 in each byte, so c*Ones has c in each.
	Ones = 0x0101010101010101
	// TopBits has the top bit of each byte, by which a test marks the bytes that it finds.
	TopBits = 0x80 * Ones
)

// Word returns the eight bytes from text[at] on, the first lowest.
func Word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// NonDigits returns the top bit of each byte of a word that is not a digit. It
// may also mark a digit that follows a byte outside ASCII.
func NonDigits(word uint64) uint64 {
	// XOR turns the digits, and only them, into 0 to 9. Adding 0x80 − 10 then carries
	// anything larger into the top bit, unless that was set already.
	word ^= '0' * Ones
	return (word + (0x80-10)*Ones | word) & TopBits
}

// Whole returns the number that the first n bytes of a word spell.
func Whole(word uint64, n int) uint64 {
	// A digit's low four bits are its value. The shift drops the bytes after the number
	// and puts zeros before it, which leaves eight digits.
	word = word & (0x0f * Ones) << uint(64-8*n)
	// Each product adds a multiple of every group of digits to the next group, and the
	// mask keeps every other sum: eight digits become four pairs, two fours, and one number.
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// Digits appends the digits at text[at] to value, which is meaningless if it
// comes to have more than 19.
func Digits(text []byte, at int, value uint64) (_ uint64, end int) {
	for {
		word := Word(text, at)
		n := bits.TrailingZeros64(NonDigits(word)) >> 3 // the bytes below the first mark
		value = value*wholePowers[n] + Whole(word, n)
		at += n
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
	if value, n := shortDecimal(Word(text, first)); n > 0 && !isExponent(text[first+n]) {
		return withSign(value, sign), first + n, true
	}
	// One digit before a point is so usual that it is taken without a search.
	mantissa, end := uint64(text[first]-'0'), first+1
	if mantissa > 9 || text[end] != '.' {
		mantissa, end = Digits(text, first, 0)
	}
	// The number is mantissa × 10^power. More than 19 digits may have overflowed.
	count, power := end-first, 0
	if text[end] == '.' {
		fraction := end + 1
		if mantissa == 0 && count == 1 {
			count = 0 // a leading zero takes no room
		}
		mantissa, end = Digits(text, fraction, mantissa)
		count += end - fraction
		power = fraction - end
	}
	if isExponent(text[end]) {
		direction, start := 1, end+1
		if text[start] == '-' || text[start] == '+' {
			direction = ',' - int(text[start]) // in ASCII, ',' lies between '+' and '-'
			start++
		}
		var exponent uint64
		exponent, end = Digits(text, start, 0)
		if end == start || end > start+4 {
			count = 0 // leave a missing or long exponent to strconv
		}
		power += direction * int(exponent%10000)
	}
	if count > 0 && count <= 19 {
		value, ok = scaled(mantissa, power)
		if ok {
			return withSign(value, sign), end, true
		}
	}
	if end == first || end == first+1 && text[first] == '.' { // strconv's error would cost an allocation
		return 0, end, false
	}
	value, err := strconv.ParseFloat(string(text[at:end]), 64)
	return value, end, err == nil
}

// isExponent reports whether a byte is e or E, which differ in one bit.
func isExponent(c byte) bool { return c|0x20 == 'e' }

// withSign negates a positive value if sign is 1, with no branch.
func withSign(value float64, sign uint64) float64 {
	return math.Float64frombits(math.Float64bits(value) | sign<<63)
}

// shortDecimal reads digits and a point that end within a word, or returns a length of 0.
func shortDecimal(word uint64) (value float64, length int) {
	// The first mark must be the point, and the second ends the number; marks&(marks−1)
	// clears the first. Marking the last byte keeps the point within the word. Here and
	// below, "%" changes no value, but spares the compiler a test of the range.
	marks := NonDigits(word)
	point := uint(bits.TrailingZeros64(marks|1<<63) >> 3)
	length = bits.TrailingZeros64(marks&(marks-1)) >> 3
	if byte(word>>(8*point%64)) != '.' || length == 8 || length == 1 {
		return 0, 0
	}
	return pointed(word, length, point), length
}

// Fitting reads the first n bytes of a word, if they are digits with at most one point.
func Fitting(word uint64, n int) (value float64, hasPoint, ok bool) {
	if n < 1 || n > 8 {
		return 0, false, false
	}
	marks := NonDigits(word) & (math.MaxUint64 >> (uint(64-8*n) % 64)) // of those n bytes
	if marks == 0 {
		return float64(int64(Whole(word, n))), false, true
	}
	point := uint(bits.TrailingZeros64(marks) >> 3)
	if marks&(marks-1) != 0 || byte(word>>(8*point%64)) != '.' || n == 1 {
		return 0, false, false
	}
	return pointed(word, n, point), true, true
}

// pointed returns the number that the first n bytes of a word spell, of which one is a point.
func pointed(word uint64, n int, point uint) float64 {
	// The digits after the point move down a byte, over it.
	before := uint64(1)<<(8*point%64) - 1
	digits := word&before | word>>8&^before
	return float64(int64(Whole(digits, n-1))) / exactPowers[(uint(n)-1-point)%8]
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
	high := float64(int64(mantissa>>11)) * (1 << 11)
	low := float64(int64(mantissa % (1 << 11)))
	divisor := exactPowers[-power]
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
