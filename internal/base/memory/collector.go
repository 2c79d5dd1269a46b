package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// PaceCollector has the garbage collector run by what a collection costs, unless GOGC is set.
// It affects the whole process.
//
// Go waits until the heap has doubled. But our heap is mostly long arrays with no pointers,
// which cost nothing to collect. So a large job need not hold as much garbage as data,
// and a small one need not collect every few megabytes.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

// pace sets the collector's goal now, and again after each collection.
func pace() {
	heap := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/total:bytes"},
		{Name: "/gc/heap/frees:bytes"},
	}
	metrics.Read(heap)
	debug.SetGCPercent(garbagePercent(heap[0].Value.Uint64(), heap[1].Value.Uint64(), heap[2].Value.Uint64()))
	// Nothing refers to this object. It holds a pointer, so that it shares its block with no other.
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}

// garbagePercent returns how much garbage to allow, as a percentage of the live bytes.
// A collection takes time for only those that it scans for pointers. A job that
// has freed much will go on doing so, and is allowed more so as to collect less often.
func garbagePercent(live, scanned, freed uint64) int {
	const (
		leastGarbage = 8 << 20
		leastPercent = 3
		// Go's least goal is that percentage of 4 MB, so a smaller heap needs no more.
		smallHeap = 4 << 20
	)
	garbage := max(leastGarbage, 2*scanned, min(freed/16, live/4))
	return int(max(leastPercent, 100*garbage/max(live, smallHeap)))
}
