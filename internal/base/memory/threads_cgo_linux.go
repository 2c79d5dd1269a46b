//go:build cgo

package memory

import "runtime"

// threadsWithSystemStacks counts, for each CPU, a thread that runs and one that waits on a
// file, and then the runtime's own. With cgo, the C library starts them all.
func threadsWithSystemStacks() int { return 2*runtime.GOMAXPROCS(0) + 5 }
