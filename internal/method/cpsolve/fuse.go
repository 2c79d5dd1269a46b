package cpsolve

import (
	"errors"
	"iter"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Pass sets out to an MTTKRP.
type Pass func(x layout.Complete, out linalg.Matrix, mode int, factors []linalg.Matrix)

// Direct is the Pass of a start that runs alone.
func Direct(x layout.Complete, out linalg.Matrix, mode int, factors []linalg.Matrix) {
	x.MTTKRP(out, mode, factors)
}

// A Fuser lets several starts, of any ranks, share each pass over the data
// (Psarras et al., arXiv 2010.04678). Each start's step runs as a coroutine
// until it needs an MTTKRP. Then one wide MTTKRP of their factors side by side
// serves them all, so that no method has to know of the others.
type Fuser struct {
	Pool *pool.Pool

	yields  map[int]*func(request) bool
	factors []linalg.Matrix
}

type request struct {
	x       layout.Complete
	out     linalg.Matrix
	mode    int
	factors []linalg.Matrix
}

// Pass returns the Pass of a start.
func (f *Fuser) Pass(start int) Pass {
	if f.yields == nil {
		f.yields = map[int]*func(request) bool{}
	}
	yield := new(func(request) bool)
	f.yields[start] = yield
	return func(x layout.Complete, out linalg.Matrix, mode int, factors []linalg.Matrix) {
		if *yield == nil {
			Direct(x, out, mode, factors)
		} else if !(*yield)(request{x, out, mode, factors}) {
			panic(errAbandoned)
		}
	}
}

// Together implements driver.Settings.Together.
func (f *Fuser) Together(active []int, step func(start int)) {
	if len(active) == 1 {
		step(active[0])
		return
	}
	type coroutine struct {
		resume  func() (request, bool)
		request request
		waiting bool
	}
	running := make([]*coroutine, len(active))
	for k, start := range active {
		resume, stop := iter.Pull(func(yield func(request) bool) {
			*f.yields[start] = yield
			failure := pool.Try(func() { step(start) }) // keeps the coroutine's stack
			*f.yields[start] = nil
			if failure != nil && !errors.Is(failure, errAbandoned) {
				panic(failure)
			}
		})
		defer stop()
		running[k] = &coroutine{resume: resume}
	}
	for ready := slices.Clone(running); ; {
		f.Pool.Run(len(ready), func(k int) { ready[k].request, ready[k].waiting = ready[k].resume() })
		running = slices.DeleteFunc(running, func(c *coroutine) bool { return !c.waiting })
		if len(running) == 0 {
			return
		}
		var requests []request
		ready = ready[:0]
		for _, c := range running {
			if first := running[0].request; c.request.x == first.x && c.request.mode == first.mode {
				ready = append(ready, c)
				requests = append(requests, c.request)
			}
		}
		f.serve(requests)
	}
}

// errAbandoned unwinds a step that is waiting for an MTTKRP when another panics.
var errAbandoned = errors.New("cpsolve: the step was abandoned")

// serve answers requests for one mode of one layout.
func (f *Fuser) serve(requests []request) {
	x := requests[0].x
	mode := requests[0].mode
	width := 0
	for _, r := range requests {
		width += r.out.Cols
	}
	if !layout.SharingPays(x, width/len(requests)) {
		for _, r := range requests {
			Direct(x, r.out, mode, r.factors)
		}
		return
	}
	shape := x.Shape()
	f.factors = append(f.factors, make([]linalg.Matrix, max(0, len(shape)-len(f.factors)))...)
	for n, size := range shape {
		f.factors[n].Reshape(size, width)
	}
	out := f.factors[mode]
	columns := func(each func(r request, lo, hi int)) {
		lo := 0
		for _, r := range requests {
			each(r, lo, lo+r.out.Cols)
			lo += r.out.Cols
		}
	}
	columns(func(r request, lo, hi int) {
		for n, factor := range r.factors {
			if n != mode {
				f.factors[n].ColRange(lo, hi).CopyFrom(factor)
			}
		}
	})
	x.MTTKRP(out, mode, f.factors[:len(shape)])
	columns(func(r request, lo, hi int) { r.out.CopyFrom(out.ColRange(lo, hi)) })
}
