//go:build !linux && !darwin && !windows

package atomicfile

import "math"

// FreeSpace returns +Inf: on this system the free space is unknown.
func FreeSpace(string) float64 { return math.Inf(1) }
