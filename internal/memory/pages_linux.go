package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(b []byte) {
	skip := -uintptr(unsafe.Pointer(&b[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(b[skip:], unix.MADV_HUGEPAGE) // only advice
}
