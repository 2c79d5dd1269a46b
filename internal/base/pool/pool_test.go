package pool_test

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/base/pool"
)

func TestLoopsVisitEachItemOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p *pool.Pool
		if threads := rapid.IntRange(-1, 9).Draw(t, "threads"); threads >= 0 {
			p = pool.New(threads)
			defer p.Close()
		}
		n, cost := rapid.IntRange(0, 300).Draw(t, "n"), rapid.SampledFrom([]float64{0, 50, 1e6}).Draw(t, "cost")
		visits := make([]int, n)
		visit := func(lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		}
		parts := make([]int, p.Parts(n, cost))
		p.Run(n, func(i int) { visit(i, i+1) })
		p.Split(n, cost, func(part, lo, hi int) { parts[part]++; visit(lo, hi) })
		pool.For(n, cost, visit)
		total := p.Sum(n, cost, func(lo, hi int) float64 { return float64(hi - lo) })
		if !slices.Equal(visits, slices.Repeat([]int{3}, n)) || slices.Min(parts) != 1 || total != float64(n) {
			t.Fatalf("visits %v, parts %v, total %g", visits, parts, total)
		}
	})
}

func TestSumAddsPartsInOrder(t *testing.T) {
	p := pool.New(4)
	defer p.Close()
	terms := []float64{1e16, 1, -1e16, 3} // added from the left, the 1 is lost
	for range 200 {
		if got := p.Sum(4, 1e6, func(lo, _ int) float64 { return terms[lo] }); got != 3 {
			t.Fatalf("sum %g, want 3", got)
		}
	}
}

func TestLoopsNestAndOverlap(t *testing.T) {
	p := pool.New(3)
	defer p.Close()
	var calls atomic.Int64
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for range 50 {
				p.Run(5, func(int) { p.Run(3, func(int) { calls.Add(1) }) })
			}
		})
	}
	callers.Wait()
	if got := calls.Load(); got != 4*50*5*3 {
		t.Errorf("%d calls", got)
	}
}

func TestSleepingWorkersWake(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	p := pool.New(2)
	defer p.Close()
	for range 3 {
		time.Sleep(2 * time.Millisecond)
		meet := make(chan struct{})
		p.Run(2, func(int) {
			select {
			case meet <- struct{}{}:
			case <-meet:
			case <-time.After(time.Minute):
				t.Error("the two tasks never ran together")
			}
		})
	}
}

func TestCloseStopsTheWorkers(t *testing.T) {
	p := pool.New(4)
	p.Run(8, func(int) {})
	p.Close()
	stacks := make([]byte, 1<<20)
	if all := string(stacks[:runtime.Stack(stacks, true)]); strings.Contains(all, "(*Pool).work(") {
		t.Errorf("a worker is left:\n%s", all)
	}
}
