package memory

import "golang.org/x/sys/unix"

// available returns the share of memory that the kernel counts as free or
// reclaimable, which is the percentage that memory_pressure(1) prints.
func available() float64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknown
	}
	percent, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil || percent == 0 {
		return float64(total)
	}
	return float64(total) * float64(percent) / 100
}
