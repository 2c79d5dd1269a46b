//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func vectorTables() []*Table {
	x := cpu.X86
	if !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL {
		return []*Table{avx512Table, avx2Table}
	}
	return []*Table{avx2Table}
}

var avx2Table = goTable.overridden("avx2", func(t *Table) {
	t.Costs = Costs{
		Balance:     8,
		SingleFrom:  12,
		Cache:       1 << 19,
		FetchFrom:   1 << 19,
		ProductCost: Cost{0.1, 0.02},
		RecordCost:  Cost{0.5, 0.04},
		CellCost:    Cost{2.5, 0.15},
		SolveCost:   Cost{0.7, 0.02},
	}

	t.product64 = Product[float64]{Rows: 12, Cols: 12, lanes: 4, heights: []int{12, 6, 4}, tile: product64AVX2}
	t.product32 = Product[float32]{Rows: 12, Cols: 24, lanes: 8, heights: []int{12, 6, 4}, tile: product32AVX2}
	t.panel = 16
	t.contract64 = contraction[float64]{16, contract64AVX2}
	t.contract32 = contraction[float32]{32, contract32AVX2}
	t.widen = widen64AVX2
	t.narrow = narrow64AVX2
	t.recordPanel = 32
	t.accumulate64 = accumulate64AVX2
	t.accumulate32 = accumulate32AVX2
	t.gather64 = gather64AVX2
	t.gather32 = gather32AVX2
	t.descend = descend64AVX2
	t.sumSquares = sumSquares64AVX2

	t.extrapolate = extrapolate64AVX2
	t.lift = lift64AVX2
	t.rescale = rescale64AVX2
	t.substitute = substitute64AVX2
	t.pivot = pivot64AVX2
	t.transpose = transpose64AVX2

	t.exp = exp64AVX2
	t.log = log64AVX2
	t.quotient = quotient64AVX2
	t.sumLogs = sumLogs64AVX2
	t.dots = dots64AVX2
	t.combine = combine64AVX2
	t.expColumns = expColumns32AVX2
	t.scaleColumns = scaleColumns32AVX2
	t.adagrad = adagrad32AVX2

	t.dotRuns = dotRuns64AVX2
	t.sumRuns = sumRuns64AVX2
	t.spreadRuns = spreadRuns64AVX2

	t.vector = 4
	t.evaluate = evaluate64AVX2
	t.scatter = scatter64AVX2
	t.adam = adam64AVX2
	t.loss = loss64AVX2
})

var avx512Table = avx2Table.overridden("avx512", func(t *Table) {
	t.Balance = 24
	t.SingleFrom = 24
	t.Cache = 1 << 20
	t.FetchFrom = 1 << 22

	t.product64 = Product[float64]{Rows: 24, Cols: 32, lanes: 8, heights: []int{12, 12, 8, 6}, tile: product64AVX512}
	t.product32 = Product[float32]{Rows: 24, Cols: 64, lanes: 16, heights: []int{12, 12, 8, 6}, tile: product32AVX512}
	t.panel = 32
	t.contract64 = contraction[float64]{32, contract64AVX512}
	t.contract32 = contraction[float32]{64, contract32AVX512}
	t.widen = widen64AVX512
	t.narrow = narrow64AVX512
	t.recordPanel = 64
	t.accumulate64 = accumulate64AVX512
	t.accumulate32 = accumulate32AVX512
	t.gather64 = gather64AVX512
	t.gather32 = gather32AVX512
	t.descend = descend64AVX512
	t.sumSquares = sumSquares64AVX512

	t.extrapolate = extrapolate64AVX512
	t.lift = lift64AVX512
	t.rescale = rescale64AVX512
	t.substitute = substitute64AVX512
	t.pivot = pivot64AVX512

	t.exp = exp64AVX512
	t.log = log64AVX512
	t.quotient = quotient64AVX512
	t.sumLogs = sumLogs64AVX512
	t.dots = dots64AVX512
	t.combine = combine64AVX512
	t.expColumns = expColumns32AVX512
	t.scaleColumns = scaleColumns32AVX512
	t.adagrad = adagrad32AVX512

	t.dotRuns = dotRuns64AVX512
	t.sumRuns = sumRuns64AVX512
	t.spreadRuns = spreadRuns64AVX512

	t.vector = 8
	t.evaluate = evaluate64AVX512
	t.scatter = scatter64AVX512
	t.adam = adam64AVX512
	t.loss = loss64AVX512
})
