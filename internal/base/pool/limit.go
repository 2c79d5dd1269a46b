package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// limits holds the thread limits of the calls that are under way.
var limits struct {
	sync.Mutex
	threads []int
}

// parallelLoops counts the pools that are running a loop on several threads.
var parallelLoops atomic.Int64

// Limit makes a call's thread limit reach the helpers that take no options, such as a
// tensor's norm, until lift is called. Zero sets no limit. An entry point begins with
//
//	defer pool.Limit(o.Threads)()
//
// Go cannot tell on whose behalf a goroutine runs, so while calls overlap, the helpers
// of all keep to the least of their limits. That may cost time, but changes no result.
func Limit(threads int) (lift func()) {
	if threads <= 0 {
		return func() {}
	}
	limits.Lock()
	defer limits.Unlock()
	limits.threads = append(limits.threads, threads)
	return func() {
		limits.Lock()
		defer limits.Unlock()
		at := slices.Index(limits.threads, threads)
		limits.threads = slices.Delete(limits.threads, at, at+1)
	}
}

// Allowed returns how many threads a helper may take now. It depends on what else
// is running, so it is only for work whose result is the same on any number.
func Allowed() int {
	limits.Lock()
	defer limits.Unlock()
	switch {
	case len(limits.threads) == 0:
		return runtime.GOMAXPROCS(0)
	case parallelLoops.Load() > 0: // the helper may be in a task, whose loop has the call's threads
		return 1
	}
	return min(slices.Min(limits.threads), runtime.GOMAXPROCS(0))
}

// Limited reports whether a limit holds helpers to fewer threads than there are CPUs.
// Work that would run beside a pool, such as unpacking a file, must then take turns with it.
func Limited() bool { return Allowed() < runtime.GOMAXPROCS(0) }
