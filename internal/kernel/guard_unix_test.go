//go:build unix

package kernel

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

// guarded returns a copy of values that touches an unreadable page at one end,
// so that any access beyond it faults.
func guarded[T any](t *rapid.T, values []T) []T {
	page, size := os.Getpagesize(), len(values)*int(unsafe.Sizeof(values[0]))
	inner := (size + page - 1) / page * page
	region, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(region) })
	if err := unix.Mprotect(region[page:page+inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	start := page
	if rapid.Bool().Draw(t, "at the end") {
		start += inner - size
	}
	s := unsafe.Slice((*T)(unsafe.Pointer(&region[start])), len(values))
	copy(s, values)
	return s
}
