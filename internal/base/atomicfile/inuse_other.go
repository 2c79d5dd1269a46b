//go:build !windows

package atomicfile

// checkNotInUse has nothing to refuse where an open file can be replaced.
func checkNotInUse(string) error { return nil }
