//go:build !cgo

package memory

// threadsWithSystemStacks is 0, since the Go runtime gives its threads small stacks from the heap.
func threadsWithSystemStacks() int { return 0 }
