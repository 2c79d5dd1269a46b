package cpsolve

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestAFusedStepsPanicUnwindsTheOthers(t *testing.T) {
	p := pool.New(2)
	defer p.Close()
	x := layout.NewDense(p, layout.NewArray([]int{2, 2}, []float64{1, 2, 3, 4}), 1, []int{0, 1})
	fuser := &Fuser{Pool: p}
	passes := []Pass{fuser.Pass(0), fuser.Pass(1), fuser.Pass(2)}
	rowSums := func(start int) {
		out, ones := linalg.New(2, 1), linalg.Wrap(2, 1, []float64{1, 1})
		passes[start](x, out, 0, []linalg.Matrix{ones, ones})
		if !slices.Equal(out.Data, []float64{3, 7}) {
			t.Errorf("start %d went on with the MTTKRP %v", start, out.Data)
		}
	}
	var ended atomic.Int64
	failure := pool.Try(func() {
		fuser.Together([]int{0, 1, 2}, func(start int) {
			defer ended.Add(1)
			rowSums(start)
			if start == 1 {
				panic(io.EOF)
			}
			rowSums(start)
		})
	})
	if failure == nil || !errors.Is(failure, io.EOF) || ended.Load() != 3 {
		t.Errorf("got %v, and %d steps of 3 ended", failure, ended.Load())
	}
	fuser.Together([]int{0, 1, 2}, rowSums)
	fuser.Together([]int{2}, rowSums)
}
