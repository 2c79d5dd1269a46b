package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(b []byte) { advise(b, unix.MADV_HUGEPAGE) }

func releasePages(b []byte) { advise(b, unix.MADV_DONTNEED) }

// advise applies to the pages that lie wholly within b.
func advise(b []byte, advice int) {
	page := os.Getpagesize()
	b = b[-uintptr(unsafe.Pointer(&b[0]))%uintptr(page):]
	_ = unix.Madvise(b[:len(b)/page*page], advice) // only advice
}
