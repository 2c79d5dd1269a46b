package normal_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// BenchmarkListed updates rows of a hundred entries, exactly and by two steps, and reports
// the time for an entry beside the counted cost.
func BenchmarkListed(b *testing.B) {
	const rows, length = 4000, 100
	for _, shape := range [][]int{{rows, 20000}, {rows, 10000, 100}} {
		rng := rand.New(rand.NewPCG(1, 0))
		e := layout.Entries{Shape: shape, Index: make([][]int32, len(shape))}
		for k := range rows * length {
			e.Index[0] = append(e.Index[0], int32(k/length))
			for mode := 1; mode < len(shape); mode++ {
				e.Index[mode] = append(e.Index[mode], rng.Int32N(int32(shape[mode])))
			}
			e.Values = append(e.Values, rng.NormFloat64())
		}
		slices := layout.NewSlices(nil, e, nil, []int{0}).Mode(0)
		for _, rank := range []int{10, 14, 19, 32, 64} {
			var factors []linalg.Matrix
			for _, size := range shape {
				factors = append(factors, gaussian.Matrix(rng, size, rank))
			}
			listed := normal.Listed{Rows: slices, Gather: slices.Gatherer(factors), Weight: 1, Scale: 1}
			if len(shape) == 2 {
				listed.Other, listed.Index = factors[1], normal.OtherIndex(nil, slices, 1)
			}
			var eq normal.Equations
			run := func(name string, cost float64, update func()) {
				b.Run(fmt.Sprintf("order=%d/rank=%d/%s", len(shape), rank, name), func(b *testing.B) {
					for b.Loop() {
						eq.Reset(rows, rank)
						eq.AddOwn(listed)
						update()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows*length), "ns/entry")
					b.ReportMetric(cost/(rows*length), "counted")
				})
			}
			run("exact", rows*(length*normal.EntryCost(rank)+normal.RowCost(rank)), func() {
				eq.Solve(nil, new(rowsolve.LeastSquares), factors[0], nil)
			})
			it := normal.Iteration{Steps: 2, Typical: linalg.New(rank, rank), Learnt: numbers.Below(rank)}
			linalg.Gram(nil, it.Typical, factors[1])
			run("iterated", normal.IterationCost(rows*length, rows, rank, it.Steps), func() {
				eq.Iterate(nil, it, factors[0])
			})
		}
	}
}
