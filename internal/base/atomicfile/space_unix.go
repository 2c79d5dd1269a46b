//go:build linux || darwin

package atomicfile

import (
	"math"

	"golang.org/x/sys/unix"
)

// FreeSpace returns the bytes free in a folder, or +Inf if that is unknown.
func FreeSpace(folder string) float64 {
	var s unix.Statfs_t
	if unix.Statfs(folder, &s) != nil || s.Blocks == 0 {
		return math.Inf(1)
	}
	return float64(s.Bavail) * float64(s.Bsize)
}
