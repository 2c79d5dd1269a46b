// Package rawarray moves arrays of binary numbers between files and row-major
// slices of floats, without a second copy of the whole.
package rawarray

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	"github.com/polyad-go/polyad/internal/kernel"
)

// A Type is an element type, by its NumPy name.
type Type string

// The element types.
const (
	Float64 Type = "float64"
	Float32 Type = "float32"
	Float16 Type = "float16"
	Int64   Type = "int64"
	Int32   Type = "int32"
	Int16   Type = "int16"
	Int8    Type = "int8"
	Uint64  Type = "uint64"
	Uint32  Type = "uint32"
	Uint16  Type = "uint16"
	Uint8   Type = "uint8"
	Bool    Type = "bool"
)

// Types lists the element types.
var Types = []Type{Float64, Float32, Float16, Int64, Int32, Int16, Int8, Uint64, Uint32, Uint16, Uint8, Bool}

// A codec converts aligned elements in the machine's byte order.
type codec struct {
	size   int
	decode func(dst []float64, src []byte)
	// encode returns the place of the first value that does not fit, or -1.
	encode func(dst []byte, src []float64) int
}

var codecs = map[Type]codec{
	Float64: floating[float64](),
	Float32: floating[float32](),
	Float16: {2, decodeHalves, encodeHalves},
	Int64:   integer[int64](-1<<63, 1<<63),
	Int32:   integer[int32](-1<<31, 1<<31),
	Int16:   integer[int16](-1<<15, 1<<15),
	Int8:    integer[int8](-1<<7, 1<<7),
	Uint64:  integer[uint64](0, 1<<64),
	Uint32:  integer[uint32](0, 1<<32),
	Uint16:  integer[uint16](0, 1<<16),
	Uint8:   integer[uint8](0, 1<<8),
	Bool:    integer[uint8](0, 2),
}

// Size returns the bytes in one element, or 0 if there is no such type.
func (t Type) Size() int { return codecs[t].size }

func (t Type) misfit(value float64) error {
	return fmt.Errorf("%s cannot hold the value %v", t, value)
}

type number interface {
	float64 | float32 | int64 | int32 | int16 | int8 | uint64 | uint32 | uint16 | uint8
}

func sizeOf[T number]() int { return int(unsafe.Sizeof(T(0))) }

func view[T number](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/sizeOf[T]())
}

func widen[T number](dst []float64, src []byte) {
	switch elements := any(view[T](src)[:len(dst)]).(type) {
	case []float64:
		copy(dst, elements)
	case []float32:
		kernel.Active.Widen(dst, elements)
	case []T:
		for i, v := range elements {
			dst[i] = float64(v)
		}
	}
}

func floating[T float32 | float64]() codec {
	return codec{sizeOf[T](), widen[T], func(dst []byte, src []float64) int {
		elements := view[T](dst)
		for i, v := range src {
			elements[i] = T(v)
			if overflowed(v, float64(elements[i])) {
				return i
			}
		}
		return -1
	}}
}

func overflowed(before, after float64) bool {
	return math.Abs(after) > math.MaxFloat64 && before != after
}

// integer returns the codec of a type that holds least ≤ v < limit.
func integer[T number](least, limit float64) codec {
	return codec{sizeOf[T](), widen[T], func(dst []byte, src []float64) int {
		elements := view[T](dst)
		for i, v := range src {
			if v < least || v >= limit || v != math.Trunc(v) {
				return i
			}
			elements[i] = T(v)
		}
		return -1
	}}
}

// The fields of an IEEE 754 binary16 number.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

func decodeHalves(dst []float64, src []byte) {
	for i, h := range view[uint16](src)[:len(dst)] {
		// As the top bits of a float64, a half's are off only in the exponent's bias.
		v := math.Float64frombits(uint64(h&^halfSign)<<42) * 0x1p1008
		if magnitude := h &^ halfSign; magnitude == halfInfinity {
			v = math.Inf(1)
		} else if magnitude > halfInfinity {
			v = math.NaN()
		}
		if h&halfSign != 0 {
			v = -v
		}
		dst[i] = v
	}
}

func encodeHalves(dst []byte, src []float64) int {
	halves := view[uint16](dst)
	for i, v := range src {
		switch magnitude := math.Abs(v); {
		case math.IsNaN(v):
			halves[i] = halfNaN
		case math.IsInf(v, 0):
			halves[i] = halfInfinity
		case magnitude >= 65520: // rounds to infinity
			return i
		default:
			// A significand that rounds up to 2¹¹ carries into the exponent.
			exponent := max(math.Ilogb(magnitude), -14)
			halves[i] = uint16(exponent+14)<<10 + uint16(math.RoundToEven(math.Ldexp(magnitude, 10-exponent)))
		}
		if math.Signbit(v) {
			halves[i] |= halfSign
		}
	}
	return -1
}

// HostIsBigEndian is the byte order of arrays in memory.
var HostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// reorder converts elements of that size between a byte order and the machine's.
func reorder(b []byte, size int, bigEndian bool) {
	if bigEndian == HostIsBigEndian {
		return
	}
	switch size {
	case 2:
		for i, v := range view[uint16](b) {
			view[uint16](b)[i] = bits.ReverseBytes16(v)
		}
	case 4:
		for i, v := range view[uint32](b) {
			view[uint32](b)[i] = bits.ReverseBytes32(v)
		}
	case 8:
		for i, v := range view[uint64](b) {
			view[uint64](b)[i] = bits.ReverseBytes64(v)
		}
	}
}
