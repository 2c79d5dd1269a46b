package tensor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// storages hold the 2×3×2 tensor whose cells are 1 to 12 in row-major order.
func storages() map[string]tensor.Storage {
	return map[string]tensor.Storage{
		"float32":              {Float32: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
		"column-major":         {Float64: []float64{1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12}, ColumnMajor: true},
		"column-major float32": {Float32: []float32{1, 7, 3, 9, 5, 11, 2, 8, 4, 10, 6, 12}, ColumnMajor: true},
	}
}

func TestEveryStorageIsReadWhereItLies(t *testing.T) {
	for name, cells := range storages() {
		x := testkit.Must(tensor.NewDenseOver([]int{2, 3, 2}, cells))
		for index, v := range x.All() {
			if want := float64(6*index[0] + 2*index[1] + index[2] + 1); v != want || x.At(index...) != want {
				t.Errorf("%s: cell %v is %v and %v, not %v", name, index, v, x.At(index...), want)
			}
		}
		some := make([]float64, 4)
		x.CopyValues(some, 3)
		place, value := tensor.FirstWhere(x, func(v float64) bool { return v > 4 })
		if !slices.Equal(some, []float64{4, 5, 6, 7}) || place != 4 || value != 5 {
			t.Errorf("%s: copied %v, and found %v at %d", name, some, value, place)
		}
		if tensor.Len(x) != 12 || x.Sum() != 78 || math.Abs(x.Norm()-math.Sqrt(650)) > 1e-13 || x.Missing() != 0 {
			t.Errorf("%s: sum %v, norm %v", name, x.Sum(), x.Norm())
		}
		if now := x.Storage(); now.ColumnMajor != cells.ColumnMajor || len(now.Float32) != len(cells.Float32) {
			t.Errorf("%s: reading converted the cells", name)
		}
	}
}

func TestWritingLeavesTheCallersStorageAlone(t *testing.T) {
	for name, cells := range storages() {
		x := testkit.Must(tensor.NewDenseOver([]int{2, 3, 2}, cells))
		view := x.View()
		x.Set(0.1, 0, 0, 1)
		x.Values()[2] = 0.2
		if want := []float64{1, 0.1, 0.2, 4, 5, 6, 7, 8, 9, 10, 11, 12}; !slices.Equal(x.Values(), want) {
			t.Errorf("%s: the values are %v", name, x.Values())
		}
		if x.At(0, 1, 0) != 0.2 || view.Sum() != 78 {
			t.Errorf("%s: the cell is %v, and the storage sums to %v", name, x.At(0, 1, 0), view.Sum())
		}
	}
}

func TestStorageMustHoldEveryCellOnce(t *testing.T) {
	for _, cells := range []tensor.Storage{
		{}, {Float32: []float32{1}}, {Float64: []float64{1}, Float32: []float32{1}},
	} {
		if _, err := tensor.NewDenseOver([]int{2}, cells); err == nil {
			t.Errorf("%+v was accepted for two cells", cells)
		}
	}
}
