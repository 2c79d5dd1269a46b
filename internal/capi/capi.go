// Package capi carries out calls for the Python package, which reaches it through the
// C functions of the shared library in libpolyad.
//
// A message, in either direction, is a list of parts. Part 0 is JSON, which refers to the
// others by number: they hold arrays and streams. The caller lends its parts until the
// call ends, and copies those of the reply. So nothing but a prepared recommender
// outlives a call, and no Go pointer leaves Go.
//
// A call runs on a goroutine of its own. The caller waits a moment at a time, and in
// between can handle signals and draw progress. It needs no callbacks.
package capi

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// A Call is one request on its way.
type Call struct {
	cancel context.CancelFunc
	done   chan struct{}
	// reply is set before done is closed.
	reply [][]byte

	mutex    sync.Mutex
	progress polyad.Progress
	// working says that there is work to lose, and dropped that the call was cancelled before then.
	working, dropped bool
}

// Start begins a call. The parts must stay as they are until it is done.
func Start(message [][]byte) *Call {
	return start(func(ctx context.Context, c *Call, w *replyWriter) error { return c.run(ctx, message, w) })
}

func start(work func(context.Context, *Call, *replyWriter) error) *Call {
	ctx, cancel := context.WithCancel(context.Background())
	c := &Call{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer cancel()
		w := newReplyWriter()
		c.reply = w.finish(guarded(func() error { return work(ctx, c, w) }))
	}()
	return c
}

func guarded(work func() error) (err error) {
	defer pool.Recover(&err)
	return work()
}

func (c *Call) run(ctx context.Context, message [][]byte, w *replyWriter) error {
	if call := findRecommenderCall(message); call != nil {
		return call.run(message, w)
	}
	host := polyad.Host{
		Note:     w.note,
		Warn:     w.warn,
		Progress: c.setProgress,
		Working:  c.beginWork,
		Spell:    Spell,
	}
	request, err := readRequest(message, &host)
	if err != nil {
		return err
	}
	result, failure := host.Run(ctx, request)
	if result == nil {
		return failure
	}
	if err := w.addResult(result, message); err != nil {
		return err
	}
	return failure
}

func (c *Call) setProgress(p polyad.Progress) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.progress = p
}

// beginWork ends a call that nobody waits for, before it writes any output.
func (c *Call) beginWork() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.dropped {
		runtime.Goexit()
	}
	c.working = true
}

// Wait returns the reply or, if the call takes longer than patience, a message with its progress.
func (c *Call) Wait(patience time.Duration) (message [][]byte, done bool) {
	select {
	case <-c.done:
		return c.reply, true
	case <-time.After(patience):
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return progressMessage(c.progress), false
}

// Cancel asks the call to end. It reports whether the reply is worth waiting for, since
// it may hold the best model so far. If not, the call writes no output.
func (c *Call) Cancel() (worthWaiting bool) {
	c.cancel()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.dropped = !c.working
	return c.working
}

// ReturnMemory hands a large heap back to the system. Between calls Go allocates nothing,
// so it would not collect its garbage for minutes.
func ReturnMemory() {
	const large = 256 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64() > large {
		go debug.FreeOSMemory()
	}
}
