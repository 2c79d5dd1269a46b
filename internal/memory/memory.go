// Package memory allocates large arrays, and refuses those that cannot fit.
package memory

import (
	"fmt"
	"math"
	"runtime/debug"
	"unsafe"
)

const (
	cacheLine = 64

	// Needs below checkFrom are granted without asking the system.
	checkFrom = 64 << 20

	// Arrays from hugeFrom up ask for huge pages, which make the first touch
	// several times cheaper and spare the TLB.
	hugeFrom = 4 << 20

	// unknown is what counts as available where the system does not say. It is
	// less than the Go heap can address.
	unknown = min(1<<46, math.MaxInt)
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

// Bytes returns the memory of s, in the machine's byte order.
func Bytes[T Number](s []T) []byte { return View[byte](s) }

// View returns the memory of s as elements of type T, which must be no wider.
func View[T, S Number](s []S) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(S(0))/unsafe.Sizeof(T(0))))
}

// Check returns an error that gives both figures if what needs more bytes
// than are available. The need is a float so that products of sizes cannot
// overflow.
func Check(what string, bytes float64) error {
	if bytes < checkFrom || bytes <= available() {
		return nil
	}
	debug.FreeOSMemory() // our own garbage may be what is in the way
	if free := available(); bytes > free {
		return fmt.Errorf("%s would need %s of memory, but %s is available", what, Format(bytes), Format(free))
	}
	return nil
}

// LimitHeap has the garbage collector work harder as the available memory runs
// out, rather than let garbage exhaust it. It affects the whole process.
func LimitHeap() {
	const least = 64 << 20
	if limit := int64(max(least, available())); limit < debug.SetMemoryLimit(-1) {
		debug.SetMemoryLimit(limit)
	}
}

// A Growth is the memory of something whose final size is not known. Joining or
// regrowing its parts takes as much again, so that much must stay available.
type Growth struct{ held, checked float64 }

// Add counts more bytes, and calls [Check] each time they have grown by a quarter.
func (g *Growth) Add(what string, bytes float64) error {
	if g.held += bytes; g.held <= g.checked {
		return nil
	}
	g.checked = 1.25 * g.held
	return Check(what, g.checked)
}

// Format spells a number of bytes, as in "1.5 GB".
func Format(bytes float64) string {
	units := []string{"B", "kB", "MB", "GB", "TB", "PB", "EB"}
	for len(units) > 1 && bytes >= 999.5 {
		bytes, units = bytes/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}

// Words returns the bit patterns of s, in its own memory.
func Words(s []float64) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}
