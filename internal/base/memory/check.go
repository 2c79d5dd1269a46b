package memory

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/pool"
)

const (
	// Asking the system takes as long as filling a megabyte, so it is asked only
	// once the needs have added up to that.
	askEvery = 1 << 20

	// unknown is what counts as available where the system does not say. It is
	// less than the Go heap can address.
	unknown = min(1<<46, math.MaxInt)
)

// unasked is the bytes granted since the system was last asked.
var unasked atomic.Int64

// Check returns an error that gives both figures if what needs more bytes
// than are available. The need is a float so that products of sizes cannot
// overflow.
func Check(what string, bytes float64) error { return check(what, bytes, available) }

func check(what string, bytes float64, available func() float64) error {
	if bytes < askEvery && unasked.Add(int64(bytes)) < askEvery {
		return nil
	}
	unasked.Store(0)
	if bytes <= available() {
		return nil
	}
	debug.FreeOSMemory() // our own garbage may be what is in the way
	if free := available(); bytes > free {
		return &Shortage{What: what, Needed: bytes, Available: free}
	}
	return nil
}

// A Shortage is the error of [Check]. Its sizes are in bytes.
type Shortage struct {
	What              string
	Needed, Available float64
}

func (s *Shortage) Error() string {
	return fmt.Sprintf("%s would need %s of memory, but %s is available", s.What, Format(s.Needed), Format(s.Available))
}

// Require is [Check] for work that cannot return an error: it calls [pool.Abort].
func Require(what string, bytes float64) {
	if err := Check(what, bytes); err != nil {
		pool.Abort(err)
	}
}

// Room returns how many more bytes the process should take, for work that can make do with
// less. Unlike [Check], it also keeps within the Go runtime's soft limit, GOMEMLIMIT.
func Room() float64 {
	live := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(live)
	return max(0, min(available(), float64(debug.SetMemoryLimit(-1))-float64(live[0].Value.Uint64())))
}

// Spares reports whether so many bytes would fit in the [Room] with half as many again to work in.
func Spares(bytes float64) bool { return bytes < askEvery || 1.5*bytes <= Room() }

// LimitHeap has the garbage collector work harder as the available memory runs
// out, rather than let garbage exhaust it. It affects the whole process.
func LimitHeap() {
	const least = 16 << 20
	if limit := int64(max(least, available())); limit < debug.SetMemoryLimit(-1) {
		debug.SetMemoryLimit(limit)
	}
}

// A Growth is the memory of something whose final size is not known. Joining or
// regrowing its parts takes as much again, so that much must stay available.
type Growth struct{ held, checked float64 }

// Add counts more bytes, and calls [Check] each time they have grown by a quarter.
func (g *Growth) Add(what string, bytes float64) error {
	g.held += bytes
	if g.held <= g.checked {
		return nil
	}
	g.checked = 1.25 * g.held
	return Check(what, g.checked)
}

// Format spells a number of bytes, as in "1.5 GB".
func Format(bytes float64) string {
	units := []string{"B", "kB", "MB", "GB", "TB", "PB", "EB"}
	for len(units) > 1 && bytes >= 999.5 {
		bytes, units = bytes/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
