// Package pool spreads loops over a fixed set of threads.
//
// A sweep over a small tensor is a dozen parallel loops of a few microseconds
// each, less than it takes to wake a thread. So idle workers spin briefly
// before they sleep.
package pool

import (
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const (
	spinTime = 200 * time.Microsecond

	// minCost is the least work worth handing to another thread, in
	// nanoseconds, roughly.
	minCost = 4000
)

// A Pool runs loops in parallel. A nil Pool runs them on the calling
// goroutine, and so does a pool that is already running one, so loops nest.
type Pool struct {
	threads int
	busy    atomic.Bool
	loop    atomic.Pointer[loop]
	wake    chan struct{}
	workers sync.WaitGroup
}

type loop struct {
	body       func(task int)
	tasks      int64
	next, done atomic.Int64
	failure    atomic.Pointer[Panic] // of the first task that panicked
}

// New starts a pool, which the caller must close. Zero threads means one for
// each CPU that the process may use.
func New(threads int) *Pool {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return start(threads, min(threads, runtime.GOMAXPROCS(0))-1)
}

// NewHelper starts a pool for a helper that takes no options. It cuts work as New(0)
// does, so that results do not depend on any [Limit], but runs on the [Allowed] threads.
func NewHelper() *Pool { return start(runtime.GOMAXPROCS(0), Allowed()-1) }

// start returns a pool that cuts work for so many threads, with workers beside the caller.
func start(threads, workers int) *Pool {
	p := &Pool{threads: threads, wake: make(chan struct{}, workers)}
	for range workers {
		p.workers.Go(p.work)
	}
	return p
}

// Close stops the workers and waits for them.
func (p *Pool) Close() {
	p.loop.Store(closed)
	close(p.wake)
	p.workers.Wait()
}

var closed = new(loop)

// Threads returns the number of parts into which work is cut.
func (p *Pool) Threads() int {
	if p == nil {
		return 1
	}
	return p.threads
}

// Run calls body(0) … body(tasks−1), in any order, and waits for all. If one
// panics, the tasks not yet begun are dropped, and Run panics on the caller's
// goroutine once the others have ended. The pool can then be used again.
func (p *Pool) Run(tasks int, body func(task int)) {
	if tasks <= 1 || p.Threads() == 1 || !p.busy.CompareAndSwap(false, true) {
		for task := range tasks {
			body(task)
		}
		return
	}
	defer p.busy.Store(false)
	parallelLoops.Add(1)
	defer parallelLoops.Add(-1)

	l := &loop{body: body, tasks: int64(tasks)}
	p.loop.Store(l)
	for range min(tasks-1, cap(p.wake)-len(p.wake)) {
		p.wake <- struct{}{}
	}
	l.run()
	for spins := 1; l.done.Load() < l.tasks; spins++ {
		if spins%4096 == 0 {
			runtime.Gosched()
		}
	}
	l.body = nil // the pool keeps l, but must not keep what body refers to
	if failure := l.failure.Load(); failure != nil {
		panic(failure)
	}
}

// Parts returns into how many parts to cut n items that take about cost
// nanoseconds each. It depends on nothing but its arguments and the thread
// count, so sums taken part by part repeat exactly.
func (p *Pool) Parts(n int, cost float64) int {
	return max(1, min(p.Threads(), n, int(float64(n)*cost/minCost)))
}

// Split cuts 0…n into Parts(n, cost) even ranges and calls body on each.
func (p *Pool) Split(n int, cost float64, body func(part, lo, hi int)) {
	parts := p.Parts(n, cost)
	if parts == 1 {
		body(0, 0, n)
		return
	}
	p.Run(parts, func(part int) { body(part, n*part/parts, n*(part+1)/parts) })
}

// Sum is Split for a body that returns a number. It adds them in order.
func (p *Pool) Sum(n int, cost float64, body func(lo, hi int) float64) float64 {
	parts := p.Parts(n, cost)
	if parts == 1 {
		return body(0, n)
	}
	sums := make([]float64, parts)
	p.Split(n, cost, func(part, lo, hi int) { sums[part] = body(lo, hi) })
	return total(sums)
}

// SumByWork is Sum for items of uneven cost, where work gives the nanoseconds for
// the items before i. It cuts more ranges than there are threads, so that one that
// is done early takes on more.
func (p *Pool) SumByWork(n int, work func(i int) float64, body func(lo, hi int) float64) float64 {
	const leastWork, partsPerThread = 10_000, 8
	sums := make([]float64, max(1, min(n, partsPerThread*p.Threads(), int(work(n)/leastWork))))
	p.SplitByWork(n, len(sums), work, func(part, lo, hi int) { sums[part] = body(lo, hi) })
	return total(sums)
}

// SplitByWork cuts 0…n into that many ranges of about equal work, and calls body on
// those that are not empty.
func (p *Pool) SplitByWork(n, parts int, work func(i int) float64, body func(part, lo, hi int)) {
	cut := func(part int) int {
		if part == parts {
			return n
		}
		share := work(n) * float64(part) / float64(parts)
		return sort.Search(n, func(i int) bool { return work(i) >= share })
	}
	p.Run(parts, func(part int) {
		if lo, hi := cut(part), cut(part+1); lo < hi {
			body(part, lo, hi)
		}
	})
}

func total(sums []float64) (sum float64) {
	for _, s := range sums {
		sum += s
	}
	return sum
}

func (l *loop) run() {
	for task := l.next.Add(1) - 1; task < l.tasks; task = l.next.Add(1) - 1 {
		l.runTask(int(task))
	}
}

func (l *loop) runTask(task int) {
	defer func() {
		if value := recover(); value != nil {
			l.failure.CompareAndSwap(nil, asPanic(value))
		}
		l.done.Add(1)
	}()
	if l.failure.Load() == nil {
		l.body(task)
	}
}

func (p *Pool) work() {
	var last *loop
	for range p.wake {
		for idle := time.Now(); time.Since(idle) < spinTime; {
			l := p.loop.Load()
			if l == closed {
				return
			}
			if l != last {
				l.run()
				last, idle = l, time.Now()
			}
		}
	}
}
