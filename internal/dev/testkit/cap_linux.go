package testkit

import (
	"flag"
	"syscall"
	"testing"
)

// CapMemory limits the process to 1 GB while it fuzzes, so that a parser which
// believes a file's claimed size, unchecked, crashes rather than swaps.
func CapMemory(f *testing.F) {
	f.Helper()
	if flag.Lookup("test.fuzz").Value.String() == "" {
		return
	}
	const limit = 1 << 30
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
		f.Fatal(err)
	}
}
