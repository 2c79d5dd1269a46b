// Package kernel holds the innermost loops, in one table for each instruction
// set. The assembly is generated from the descriptions in ./gen, and every
// routine has a twin in Go.
//
// The routines take bare pointers and a panel of columns. The methods of
// [Table] check the bounds and loop over panels, so callers see only slices.
// Go cannot preempt assembly, so callers keep each call short.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel
//go:generate go run -C gen . -neon ../kernels_arm64.s -stubs ../kernels_arm64.go -pkg kernel

import (
	"fmt"
	"math"
	"os"
	"strings"
)

// A Table is the set of kernels for one instruction set. The Go table has every
// routine, and each other table overrides some.
type Table struct {
	Name string
	Costs

	product64 Product[float64]
	product32 Product[float32]

	contract64 contraction[float64]
	contract32 contraction[float32]

	widen  func(dst *float64, src *float32, n int)
	narrow func(dst *float32, src *float64, n int, scale, offset float64)

	panel int // the most columns that the routines below take at once

	recordPanel  int // the same for these, in float64
	accumulate64 accumulation[float64]
	accumulate32 accumulation[float32]
	gather64     gathering[float64]
	gather32     gathering[float32]

	descend    func(out, a, b, h *float64, coordinates *Coordinate, rank int) float64
	sumSquares func(x *float64, n int, scale float64) float64

	extrapolate func(out, x, old *float64, n int, beta, floor float64)
	lift        func(out, a, direction *float64, n int, share float64)
	rescale     func(a, direction, lifted, denominator *float64, n int)
	substitute  func(x, l *float64, n, step, rowStep, colStep int)
	pivot       func(row *float64, n int, floor float64)
	transpose   func(dst, src *float64, m, n, ldd, lds int)

	exp, log func(dst, src *float64, n int)
	quotient func(dst, x, m *float64, n int, scale, floor float64)
	sumLogs  func(x, m *float64, n int, floor float64) float64
	dots     func(out, z, a *float64, runs *Run, m, n, ld int, add bool)
	combine  func(out, z, y *float64, runs *Run, m, n, ld int)

	dotRuns    func(out, a, z, z2 *float64, index, index2 *int32, runs *Run, m, n, ld, ahead int, pair, add bool)
	sumRuns    func(out, y, z *float64, index *int32, runs *Run, m, n, ld int)
	spreadRuns func(sums, grad, grad2, y, a, z, z2 *float64, index, index2 *int32, runs *Run, m, n, ld int, pair bool)

	vector   int // how many float64s make a whole one
	evaluate func(m *float64, lookups *Lookup, count, first, end, n, ld, column int, add bool)
	scatter  func(out, y *float64, index *int32, lookups *Lookup, count, first, end, n, ld, column, outBytes int)
	adam     func(g, mean, square *float64, rows *int32, m, n int)
	loss     func(values, slopes, x, m *float64, n, family int, p, scale, weight float64, hasX bool)

	// In float32, a panel has twice the columns.
	expColumns   func(x, peak, sum *float32, m, n, ld int)
	scaleColumns func(dst, x, scale *float32, m, n, ld int)
	adagrad      func(x, h, g *float32, n int, step float32)
}

// Active is the table in use: the one that POLYAD_KERNELS names, or else the
// best that the CPU has. If that variable names none that it has, Err says so.
var Active, Err = choose(os.Getenv("POLYAD_KERNELS")) //nolint:revive // one call sets both

// Supported returns the tables that this CPU can run, the best first.
func Supported() []*Table { return append(vectorTables(), goTable) }

func choose(name string) (*Table, error) {
	var names []string
	for _, t := range Supported() {
		if name == "" || strings.EqualFold(name, t.Name) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return Supported()[0], fmt.Errorf("POLYAD_KERNELS is %q, but this CPU has only: %s",
		name, strings.Join(names, ", "))
}

// overridden returns a copy of t under another name, with the changes that override makes.
func (t *Table) overridden(name string, override func(*Table)) *Table {
	changed := *t
	changed.Name = name
	override(&changed)
	return &changed
}

var goTable = &Table{
	Name: "go",
	Costs: Costs{
		Balance:    2,
		SingleFrom: math.Inf(1),
		Cache:      1 << 19,
		FetchFrom:  1 << 21,
		// Five times AVX2's, which is about what BenchmarkCosts finds for each.
		ProductCost: Cost{0.5, 0.1},
		RecordCost:  Cost{2.5, 0.2},
		CellCost:    Cost{12.5, 0.75},
		SolveCost:   Cost{3.5, 0.1},
	},

	product64:    Product[float64]{Rows: 6, Cols: 64, lanes: 64, heights: []int{6}, tile: productGo[float64]},
	product32:    Product[float32]{Rows: 6, Cols: 64, lanes: 64, heights: []int{6}, tile: productGo[float32]},
	panel:        goPanel,
	contract64:   contraction[float64]{goPanel, contractGo[float64]},
	contract32:   contraction[float32]{goPanel, contractGo[float32]},
	widen:        widenGo,
	narrow:       narrowGo,
	recordPanel:  goPanel,
	accumulate64: accumulateGo[float64],
	accumulate32: accumulateGo[float32],
	gather64:     gatherGo[float64],
	gather32:     gatherGo[float32],
	descend:      descendGo,
	sumSquares:   sumSquaresGo,

	extrapolate: extrapolateGo,
	lift:        liftGo,
	rescale:     rescaleGo,
	substitute:  substituteGo,
	pivot:       pivotGo,
	transpose:   transposeGo,

	exp:          expGo,
	log:          logGo,
	quotient:     quotientGo,
	sumLogs:      sumLogsGo,
	dots:         dotsGo,
	combine:      combineGo,
	expColumns:   expColumnsGo,
	scaleColumns: scaleColumnsGo,
	adagrad:      adagradGo,

	dotRuns:    dotRunsGo,
	sumRuns:    sumRunsGo,
	spreadRuns: spreadRunsGo,

	vector:   1,
	evaluate: evaluateGo,
	scatter:  scatterGo,
	adam:     adamGo,
	loss:     lossGo,
}
