// Package memory allocates large arrays, and refuses those that cannot fit.
package memory

import "unsafe"

const (
	cacheLine = 64

	// Arrays from hugeFrom up ask for huge pages, which make the first touch
	// several times cheaper and spare the TLB.
	hugeFrom = 4 << 20
)

// A Number is an element type that holds no pointer.
type Number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int | ~int64 | ~uint64 | ~float32 | ~float64
}

// Make returns n zeros that start on a cache line.
func Make[T Number](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	s := make([]T, n+cacheLine/size)
	skip := int(-uintptr(unsafe.Pointer(&s[0]))%cacheLine) / size
	s = s[skip : skip+n : skip+n]
	if n*size >= hugeFrom {
		adviseHugePages(Bytes(s))
	}
	return s
}

// Release gives a large array's memory back to the system, where that can be done
// without waiting for the garbage collector. Its contents are lost.
func Release[T Number](s []T) {
	if b := Bytes(s); len(b) >= hugeFrom {
		releasePages(b)
	}
}

// Bytes returns the memory of s, in the machine's byte order.
func Bytes[T Number](s []T) []byte { return View[byte](s) }

// View returns the memory of s as elements of type T, which must be no wider.
func View[T, S Number](s []S) []T {
	bytes := len(s) * int(unsafe.Sizeof(S(0)))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), bytes/int(unsafe.Sizeof(T(0))))
}

// Words returns the bit patterns of s, in its own memory.
func Words(s []float64) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}
