package promises

import (
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

func goroutinesCreated() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// The inputs are large enough for the helpers to take threads. Each fit has one start,
// since the coroutines of several would be counted, though they run in turn.
func TestACallOnOneThreadStartsNoGoroutine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	x, gappy, matrix := counts(0, 8, 300, 200), counts(11, 8, 300, 200), counts(0, 8, 60_000)
	sparse := testkit.Must(tensor.ToSparse(x))
	packed := filepath.Join(t.TempDir(), "x.tns.zst")
	testkit.Must(0, tensorio.Write(packed, sparse, tensorio.WriteOptions{}))
	one := cp.Options{MaxIter: 2, Starts: 1, Threads: 1}
	scaled := one
	scaled.Preprocess = model.Steps{Center: []int{1}, Scale: []int{2}}
	runtime.GC() // starts the collector's workers

	for _, call := range [][]any{
		{tensorio.Read, packed, tensorio.Options{Threads: 1}},
		{cp.Fit, x, 2, scaled},
		{cp.Fit, gappy, 2, one},
		{cp.Fit, sparse, 2, one},
		{nmf.Fit, matrix, 2, nmf.Options{Options: one}},
		{tucker.Fit, x, []int{2}, tucker.Options{MaxIter: 2, Starts: 1, Threads: 1}},
		{complete.Fit, gappy, complete.Options{Rank: 2, Fit: one}},
		{diagnose.Ranks, x, []int{2}, diagnose.Options{Options: one}},
	} {
		before := goroutinesCreated()
		if _, err := invoke(t.Context(), call, arguments(call)); err != nil {
			t.Fatal(err)
		}
		if started := goroutinesCreated() - before; started > 0 {
			t.Errorf("%s started %d goroutines", name(call), started)
		}
	}
}

// brokenLoss is a caller's loss with a bug that shows at one cell.
type brokenLoss struct{ cp.Loss }

func (l brokenLoss) Derivative(dst, x, m []float64) {
	for _, v := range x {
		if v == math.Pi {
			panic("broken loss")
		}
	}
	l.Loss.Derivative(dst, x, m)
}

func TestAPanicInAFitComesBackAsAnError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	x := counts(0, 8, 100, 100)
	x.Values()[len(x.Values())-1] = math.Pi
	before := runtime.NumGoroutine()
	_, err := cp.Fit(t.Context(), x, 2, cp.Options{Loss: brokenLoss{cp.Poisson}, Starts: 3, MaxIter: 3})
	if _, ok := errors.AsType[*pool.Panic](err); !ok || !strings.Contains(err.Error(), "broken loss") {
		t.Errorf("got %v, want the loss's panic", err)
	}
	for wait := 0; runtime.NumGoroutine() > before; wait++ {
		time.Sleep(time.Millisecond)
		if wait == 5000 {
			t.Fatal("a goroutine is still running")
		}
	}
}
