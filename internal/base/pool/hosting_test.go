package pool_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/polyad-go/polyad/internal/base/pool"
)

func failingTask() { panic(io.ErrUnexpectedEOF) }

func TestAWorkersPanicBecomesAnErrorAndThePoolGoesOn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	p := pool.New(3)
	defer p.Close()
	for failing := range 3 {
		err := func() (err error) {
			defer pool.Recover(&err)
			var begun sync.WaitGroup
			begun.Add(3)
			p.Run(3, func(task int) {
				begun.Done()
				begun.Wait() // so each task has a goroutine of its own
				if task == failing {
					failingTask()
				}
			})
			return nil
		}()
		caught, ok := errors.AsType[*pool.Panic](err)
		if !ok || !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(string(caught.Stack), "failingTask") {
			t.Fatalf("got %v, want the panic with the stack on which it began", err)
		}
		if sum := p.Sum(100, 1e6, func(lo, hi int) float64 { return float64(hi - lo) }); sum != 100 {
			t.Fatalf("the next loop visited %v items of 100", sum)
		}
	}
}

// A gauge finds the most tasks that run at once.
type gauge struct{ now, most atomic.Int64 }

func (g *gauge) task(int, int) {
	now := g.now.Add(1)
	for most := g.most.Load(); now > most && !g.most.CompareAndSwap(most, now); {
		most = g.most.Load()
	}
	time.Sleep(time.Millisecond)
	g.now.Add(-1)
}

func TestALimitBoundsHelpersEvenInsideTasks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for threads := 1; threads <= 3; threads++ {
		var g gauge
		lift := pool.Limit(threads)
		pool.For(64, 1e6, g.task)
		helper := pool.NewHelper()
		helper.Run(8, func(int) { pool.For(64, 1e6, g.task) })
		helper.Close()
		lift()
		if most := g.most.Load(); most > int64(threads) || helper.Threads() != 8 {
			t.Errorf("limit %d: %d tasks ran at once, and work was cut in %d", threads, most, helper.Threads())
		}
	}
}

func TestTheLeastOfOverlappingLimitsHolds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	lifts := []func(){pool.Limit(2), pool.Limit(0), pool.Limit(5)}
	for k, want := range []int{5, 5, 8} {
		lifts[k]()
		if got := pool.Allowed(); got != want || pool.Limited() != (want < 8) {
			t.Errorf("with %d limits lifted, %d threads are allowed, not %d", k+1, got, want)
		}
	}
}
