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

var avx512Table = &Table{
	Name:        "avx512",
	Balance:     24,
	Cache:       1 << 20,
	product64:   Product[float64]{Rows: 24, Cols: 32, lanes: 8, heights: []int{12, 12, 8, 6}, tile: product64AVX512},
	product32:   Product[float32]{Rows: 24, Cols: 64, lanes: 16, heights: []int{12, 12, 8, 6}, tile: product32AVX512},
	panel:       32,
	contract:    contract64AVX512,
	recordPanel: 64,
	accumulate:  accumulate64AVX512,
	gather:      gather64AVX512,
	descend:     descend64AVX512,
	sumSquares:  sumSquares64AVX512,

	extrapolate: extrapolate64AVX512,
	lift:        lift64AVX512,
	rescale:     rescale64AVX512,
	substitute:  substitute64AVX512,
	pivot:       pivot64AVX512,
	transpose:   transpose64AVX2,

	exp:          exp64AVX512,
	log:          log64AVX512,
	quotient:     quotient64AVX512,
	sumLogs:      sumLogs64AVX512,
	dots:         dots64AVX512,
	combine:      combine64AVX512,
	expColumns:   expColumns32AVX512,
	scaleColumns: scaleColumns32AVX512,
	adagrad:      adagrad32AVX512,

	vector:   8,
	evaluate: evaluate64AVX512,
	scatter:  scatter64AVX512,
	adam:     adam64AVX512,
	loss:     loss64AVX512,
}

var avx2Table = &Table{
	Name:        "avx2",
	Balance:     8,
	Cache:       1 << 19,
	product64:   Product[float64]{Rows: 12, Cols: 12, lanes: 4, heights: []int{12, 6, 4}, tile: product64AVX2},
	product32:   Product[float32]{Rows: 12, Cols: 24, lanes: 8, heights: []int{12, 6, 4}, tile: product32AVX2},
	panel:       16,
	contract:    contract64AVX2,
	recordPanel: 32,
	accumulate:  accumulate64AVX2,
	gather:      gather64AVX2,
	descend:     descend64AVX2,
	sumSquares:  sumSquares64AVX2,

	extrapolate: extrapolate64AVX2,
	lift:        lift64AVX2,
	rescale:     rescale64AVX2,
	substitute:  substitute64AVX2,
	pivot:       pivot64AVX2,
	transpose:   transpose64AVX2,

	exp:          exp64AVX2,
	log:          log64AVX2,
	quotient:     quotient64AVX2,
	sumLogs:      sumLogs64AVX2,
	dots:         dots64AVX2,
	combine:      combine64AVX2,
	expColumns:   expColumns32AVX2,
	scaleColumns: scaleColumns32AVX2,
	adagrad:      adagrad32AVX2,

	vector:   4,
	evaluate: evaluate64AVX2,
	scatter:  scatter64AVX2,
	adam:     adam64AVX2,
	loss:     loss64AVX2,
}
