//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes returns the largest resident size of a process or of any of its
// descendants, so under mpiexec that of the largest process.
func peakBytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return 1024 * peak
}
