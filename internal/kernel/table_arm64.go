//go:build !purego

package kernel

// Go itself needs NEON of every arm64 CPU.
func vectorTables() []*Table { return []*Table{neonTable} }

var neonTable = goTable.overridden("neon", func(t *Table) {
	// These were not timed. They are AVX2's, with each cost for a column scaled by the time that
	// bench/mca finds on a Neoverse V2 at 3 GHz, over that of BenchmarkCosts on a Zen 3.
	t.Costs = Costs{
		Balance:     8,
		SingleFrom:  12,
		Cache:       1 << 20,
		FetchFrom:   1 << 22,
		ProductCost: Cost{0.1, 0.021},
		RecordCost:  Cost{0.5, 0.07},
		CellCost:    Cost{2.5, 0.17},
		SolveCost:   Cost{0.7, 0.02},
	}

	t.product64 = Product[float64]{Rows: 24, Cols: 8, lanes: 2, heights: []int{12, 12, 8, 6}, tile: product64NEON}
	t.product32 = Product[float32]{Rows: 24, Cols: 16, lanes: 4, heights: []int{12, 12, 8, 6}, tile: product32NEON}
	t.panel = 16
	t.contract64 = contraction[float64]{16, contract64NEON}
	t.contract32 = contraction[float32]{32, contract32NEON}
	t.widen = widen64NEON
	t.narrow = narrow64NEON
	t.recordPanel = 32
	t.accumulate64 = accumulate64NEON
	t.accumulate32 = accumulate32NEON
	t.gather64 = gather64NEON
	t.gather32 = gather32NEON
	t.descend = descend64NEON
	t.sumSquares = sumSquares64NEON

	t.extrapolate = extrapolate64NEON
	t.lift = lift64NEON
	t.rescale = rescale64NEON
	t.substitute = substitute64NEON
	t.pivot = pivot64NEON
	t.transpose = transpose64NEON

	t.exp = exp64NEON
	t.log = log64NEON
	t.quotient = quotient64NEON
	t.sumLogs = sumLogs64NEON
	t.dots = dots64NEON
	t.combine = combine64NEON
	t.expColumns = expColumns32NEON
	t.scaleColumns = scaleColumns32NEON
	t.adagrad = adagrad32NEON

	t.dotRuns = dotRuns64NEON
	t.sumRuns = sumRuns64NEON
	t.spreadRuns = spreadRuns64NEON

	t.vector = 2
	t.evaluate = evaluate64NEON
	t.scatter = scatter64NEON
	t.adam = adam64NEON
	t.loss = loss64NEON
})
