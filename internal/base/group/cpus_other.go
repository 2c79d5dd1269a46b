//go:build !linux

package group

// allowedCPUs lists the CPUs on which a process may run, or none if that is not known.
func allowedCPUs(int) []int { return nil }
