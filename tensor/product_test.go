package tensor_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestHadamardAndInner(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := drawShape(t, 1)
		x, y := drawTensor(t, shape, holed), drawTensor(t, shape, holed)
		want := 0.0
		z := testkit.Must(tensor.Hadamard(x, y))
		checkCells(t, z, shape, func(index []int) float64 {
			v := x.At(index...) * y.At(index...)
			if !math.IsNaN(v) {
				want += v
			}
			return v
		})
		if got := testkit.Must(tensor.Inner(x, y)); got != want || z.Sum() != want {
			t.Fatalf("inner product %g and sum %g, want %g", got, z.Sum(), want)
		}
	})
}

func TestTimesMatrixAndVector(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := drawTensor(t, drawShape(t, 2), complete)
		mode, rows := drawMode(t, x), rapid.IntRange(1, 20).Draw(t, "rows")
		a := drawMatrix(t, x.Shape()[mode], rows).T()
		naive := func(index []int) (sum float64) {
			for i := range x.Shape()[mode] {
				sum += a.At(index[mode], i) * x.At(with(index, mode, i)...)
			}
			return sum
		}
		y := testkit.Must(tensor.TimesMatrix(x, mode, a))
		checkKind(t, y, x)
		checkCells(t, y, with(x.Shape(), mode, rows), naive)
		if axis := y.Axes()[mode]; axis.Name != x.Axes()[mode].Name || axis.Labels != nil {
			t.Fatalf("axis %v", axis)
		}
		z := testkit.Must(tensor.TimesVector(x, mode, mat.Row(nil, 0, a)))
		checkKind(t, z, x)
		checkCells(t, z, without(x.Shape(), mode), func(index []int) float64 { return naive(inserted(index, mode, 0)) })
	})
}

func TestTimesTensor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 3), 0, 2)
		left, shared, right := sizes.Draw(t, "left"), sizes.Draw(t, "shared"), sizes.Draw(t, "right")
		if len(left)+len(shared) == 0 || len(shared)+len(right) == 0 || len(left)+len(right) == 0 {
			t.Skip("a number is not a tensor")
		}
		x := drawTensor(t, slices.Concat(left, shared), complete)
		y := drawTensor(t, slices.Concat(shared, right), complete)
		// Move x's shared modes to the front, and y's to the back.
		modes := []int{0, 1, 2, 3}
		l, s, r := len(left), len(shared), len(right)
		px := testkit.Must(tensor.Permute(x, slices.Concat(modes[l:l+s], modes[:l])...))
		py := testkit.Must(tensor.Permute(y, slices.Concat(modes[s:s+r], modes[:s])...))
		z := testkit.Must(tensor.TimesTensor(px, py, modes[:s], modes[r:r+s]))
		checkCells(t, z, slices.Concat(left, right), func(index []int) (sum float64) {
			for _, k := range eachCell(shared) {
				sum += x.At(slices.Concat(index[:l], k)...) * y.At(slices.Concat(k, index[l:])...)
			}
			return sum
		})
	})
}

func TestKhatriRaoAndKronecker(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape, rank := drawShape(t, 1), rapid.IntRange(1, 2).Draw(t, "rank")
		var factors []mat.Matrix
		for _, size := range shape {
			factors = append(factors, drawMatrix(t, size, rank))
		}
		rows, cols := eachCell(shape), eachCell(slices.Repeat([]int{rank}, len(shape)))
		entry := func(row, col []int) float64 {
			v := 1.0
			for k, f := range factors {
				v *= f.At(row[k], col[k])
			}
			return v
		}
		checkCells(
			t,
			testkit.Must(tensor.FromMatrix(testkit.Must(tensor.Kronecker(factors...)))),
			[]int{len(rows), len(cols)},
			func(index []int) float64 { return entry(rows[index[0]], cols[index[1]]) },
		)
		checkCells(
			t,
			testkit.Must(tensor.FromMatrix(testkit.Must(tensor.KhatriRao(factors...)))),
			[]int{len(rows), rank},
			func(index []int) float64 { return entry(rows[index[0]], slices.Repeat(index[1:], len(shape))) },
		)
	})
}
