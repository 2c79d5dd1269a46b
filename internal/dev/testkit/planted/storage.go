package planted

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// Stored returns a copy of x that lies in memory as float32s, in column-major order, both or neither.
func Stored(x *tensor.Dense, single, columnMajor bool) *tensor.Dense {
	order := numbers.Below(len(x.Shape()))
	if columnMajor {
		slices.Reverse(order)
	}
	permuted := testkit.Must(tensor.Permute(x.View(), order...))
	cells := tensor.Storage{Float64: permuted.Values(), ColumnMajor: columnMajor}
	if single {
		for _, v := range cells.Float64 {
			cells.Float32 = append(cells.Float32, float32(v))
		}
		cells.Float64 = nil
	}
	return testkit.Must(tensor.NewDenseOver(x.Shape(), cells))
}

// Streamed returns a tensor over a stream of x's cells, in either order.
func Streamed(x *tensor.Dense, columnMajor bool) *tensor.Dense {
	return Stored(x, false, columnMajor).Changed(func([]float64, int) {})
}
