package tensor_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestPermute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 1), holed)
		order := drawOrder(t, len(x.Shape()))
		y := testkit.Must(tensor.Permute(x, order...))
		checkKind(t, y, x)
		for k, mode := range order {
			if y.Axes()[k].Name != x.Axes()[mode].Name || y.Shape()[k] != x.Shape()[mode] {
				t.Fatalf("mode %d is %v", k, y.Axes()[k])
			}
		}
		checkCells(t, x, x.Shape(), func(index []int) float64 { return y.At(picked(index, order)...) })
	})
}

func TestUnfoldAndFold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 1), holed)
		mode := drawMode(t, x)
		columns := eachCell(without(x.Shape(), mode))
		u := testkit.Must(tensor.Unfold(x, mode))
		checkCells(t, u, []int{x.Shape()[mode], len(columns)}, func(index []int) float64 {
			return x.At(inserted(columns[index[1]], mode, index[0])...)
		})
		y := testkit.Must(tensor.Fold(u, mode, x.Shape()))
		checkKind(t, y, x)
		checkCells(t, y, x.Shape(), cellOf(x))
		if y.Axes()[mode].Name != x.Axes()[mode].Name {
			t.Fatalf("axes %v", y.Axes())
		}
	})
}

func TestReshapeKeepsTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 1), holed)
		cells := eachCell(x.Shape())
		y := testkit.Must(tensor.Reshape(x, len(cells)))
		checkCells(t, y, []int{len(cells)}, func(index []int) float64 { return x.At(cells[index[0]]...) })
	})
}

func TestSelectAndSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 2), holed)
		mode := drawMode(t, x)
		indices := rapid.SliceOfN(rapid.IntRange(0, x.Shape()[mode]-1), 1, 5).Draw(t, "indices")
		y := testkit.Must(tensor.Select(x, mode, indices))
		checkKind(t, y, x)
		checkCells(t, y, with(x.Shape(), mode, len(indices)), func(index []int) float64 {
			return x.At(with(index, mode, indices[index[mode]])...)
		})
		if y.Axes()[mode].Label(0) != x.Axes()[mode].Label(indices[0]) {
			t.Fatalf("labels %v", y.Axes()[mode])
		}
		checkCells(
			t,
			testkit.Must(tensor.Slice(x, mode, indices[0])),
			without(x.Shape(), mode),
			func(index []int) float64 {
				return x.At(inserted(index, mode, indices[0])...)
			},
		)
	})
}

func TestConversionsKeepEveryCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 1), holed)
		for _, y := range []tensor.Tensor{
			testkit.Must(tensor.ToDense(x)), testkit.Must(tensor.ToSparse(x)),
			testkit.Must(tensor.ToObserved(x)), testkit.Must(tensor.Clone(x)),
		} {
			checkCells(t, y, x.Shape(), cellOf(x))
			if y.Missing() != x.Missing() || y.Axes()[0].Name != "m0" {
				t.Fatalf("%T has %g missing and axes %v", y, y.Missing(), y.Axes())
			}
		}
	})
}

func TestHide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 1), holed)
		before := testkit.Must(tensor.ToDense(testkit.Must(tensor.Clone(x))))
		hidden := rapid.SliceOfN(rapid.SampledFrom(eachCell(x.Shape())), 0, 9).Draw(t, "hidden")
		cells := testkit.Must(tensor.NewCells(len(x.Shape()), 0))
		for _, index := range hidden {
			cells.Append(index, 7)
		}
		cells.Append(slices.Repeat([]int{tensor.Unseen}, len(x.Shape())), 7)
		y := testkit.Must(tensor.Hide(x, cells))
		checkKind(t, y, x)
		checkCells(t, x, x.Shape(), cellOf(before))
		for _, index := range hidden {
			before.Set(math.NaN(), index...)
		}
		checkCells(t, y, x.Shape(), cellOf(before))
	})
}

func TestHugeSparseTensorsStaySparse(t *testing.T) {
	const n = tensor.MaxSize
	x := testkit.Must(tensor.NewSparse([]int{n, n, n, 2}, tensor.Cells{
		Index: [][]int32{{0, n - 1}, {5, 1}, {n - 1, 0}, {1, 0}}, Values: []float64{3, 4},
	}))
	for name, c := range map[string]struct {
		y    tensor.Tensor
		want []float64
	}{
		"permute":      {testkit.Must(tensor.Permute(x, 3, 2, 1, 0)), []float64{4, 3}},
		"slice":        {testkit.Must(tensor.Slice(x, 1, 5)), []float64{3}},
		"times vector": {testkit.Must(tensor.TimesVector(x, 3, []float64{10, 100})), []float64{300, 40}},
		"times tensor": {testkit.Must(tensor.TimesTensor(x, x, []int{0, 1}, []int{0, 1})), []float64{16, 9}},
		"outer":        {testkit.Must(tensor.Outer(x, x)), []float64{9, 12, 12, 16}},
		"hadamard":     {testkit.Must(tensor.Hadamard(x, x)), []float64{9, 16}},
	} {
		if !slices.Equal(c.y.Values(), c.want) {
			t.Errorf("%s lists %v, want %v", name, c.y.Values(), c.want)
		}
	}
	if _, err := tensor.ToDense(x); err == nil {
		t.Error("a dense copy was not refused")
	}
	if _, err := tensor.Unfold(x, 3); err == nil {
		t.Error("an unfolding with 10²⁸ columns was not refused")
	}
}
