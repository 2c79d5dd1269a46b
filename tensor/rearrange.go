package tensor

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// Permute returns x with its modes reordered: mode k is x's mode order[k].
func Permute[T Tensor](x T, order ...int) (T, error) { return as[T](permute(x, order)) }

// Reshape returns x's cells, in the same row-major order, under another shape
// and without axes.
func Reshape[T Tensor](x T, shape ...int) (T, error) {
	y, err := Clone(x)
	if err == nil {
		y, err = reshape(y, shape)
	}
	return as[T](y, err)
}

// Unfold returns the tensor of order 2 whose rows are the slices of a mode. See
// also [Dense.Matrix].
func Unfold[T Tensor](x T, mode int) (T, error) { return as[T](unfold(x, mode)) }

// Fold undoes [Unfold], given the tensor's shape.
func Fold[T Tensor](unfolding T, mode int, shape []int) (T, error) {
	return as[T](fold(unfolding, mode, shape))
}

// Select returns the slices of a mode that are listed, in that order.
func Select[T Tensor](x T, mode int, indices []int) (T, error) {
	return as[T](selectSlices(x, mode, indices))
}

// Slice returns slice i of a mode, which has one mode fewer than x.
func Slice[T Tensor](x T, mode, i int) (T, error) {
	y, err := selectSlices(x, mode, []int{i})
	if err == nil {
		y, err = dropMode(y, mode)
	}
	return as[T](y, err)
}

// as gives a result the static type of the operand whose kind it has.
func as[T Tensor](x Tensor, err error) (result T, _ error) {
	if err != nil {
		return result, err
	}
	return x.(T), nil
}

func (f frame) pick(modes []int) frame {
	return frame{numbers.Pick(f.shape, modes), numbers.Pick(f.axes, modes)}
}

func permute(x Tensor, order []int) (Tensor, error) {
	if err := Check(x); err != nil {
		return nil, err
	}
	if err := CheckModes(order, len(x.Shape())); err != nil {
		return nil, err
	}
	if len(order) != len(x.Shape()) {
		return nil, fmt.Errorf("the new order lists %d modes, but the tensor has %d", len(order), len(x.Shape()))
	}
	f := frameOf(x).pick(order)
	if old, ok := cellsOf(x); ok {
		cells, err := Cells{numbers.Pick(old.Index, order), old.Values}.copyWithRoom(0)
		if err != nil {
			return nil, err
		}
		return listedLike(x, f, cells)
	}
	y, err := zeros(f)
	if err != nil {
		return nil, err
	}
	transpose(y, x.Values(), numbers.Pick(strides(x.Shape()), order))
	return y, nil
}

// strides returns how far apart in storage the indices of each mode lie.
func strides(shape []int) []int {
	s := make([]int, len(shape))
	for mode := range s {
		s[mode] = numbers.Product(shape[mode+1:])
	}
	return s
}

// transpose fills y from values in which its modes have the given strides.
func transpose(y *Dense, values []float64, strides []int) {
	last := len(y.shape) - 1
	size, stride := y.shape[last], strides[last]
	pool.For(len(y.values)/size, float64(20+2*size), func(lo, hi int) {
		for fibre := lo; fibre < hi; fibre++ {
			from, rest := 0, fibre
			for mode, n := range slices.Backward(y.shape[:last]) {
				from, rest = from+rest%n*strides[mode], rest/n
			}
			to := y.values[fibre*size:][:size]
			for i := range to {
				to[i] = values[from+i*stride]
			}
		}
	})
}

// reshape is Reshape, but shares x's values.
func reshape(x Tensor, shape []int) (Tensor, error) {
	const mostCells = 1 << 62
	f, err := newFrame(shape)
	if err != nil {
		return nil, err
	}
	if Size(x.Shape()) > mostCells || Size(shape) > mostCells || numbers.Product(x.Shape()) != numbers.Product(shape) {
		return nil, fmt.Errorf("a %s tensor cannot be reshaped to %s", FormatShape(x.Shape()), FormatShape(shape))
	}
	if _, ok := x.(*Dense); ok {
		return &Dense{frame: f, values: x.Values()}, nil
	}
	cells, err := NewCells(len(shape), float64(len(x.Values())))
	if err != nil {
		return nil, err
	}
	old, index := frameOf(x), make([]int, len(shape))
	for from, v := range x.All() {
		cells.Append(Unravel(index, shape, old.offset(from)), v)
	}
	return listedLike(x, f, cells)
}

func unfold(x Tensor, mode int) (Tensor, error) {
	others := numbers.BelowExcept(len(x.Shape()), mode)
	y, err := permute(x, append([]int{mode}, others...))
	if err != nil {
		return nil, err
	}
	columns := Size(y.Shape()[1:])
	if columns > MaxSize {
		return nil, fmt.Errorf("the unfolding would have %.3g columns, above the limit of %d", columns, MaxSize)
	}
	y, err = reshape(y, []int{x.Shape()[mode], int(columns)})
	if err != nil {
		return nil, err
	}
	return y, y.SetAxis(0, x.Axes()[mode])
}

func fold(unfolding Tensor, mode int, shape []int) (Tensor, error) {
	if err := CheckMode(mode, len(shape)); err != nil {
		return nil, err
	}
	if s := unfolding.Shape(); len(s) != 2 || s[0] != shape[mode] {
		return nil, fmt.Errorf("%s is not the shape of an unfolding of %s in mode %d",
			FormatShape(s), FormatShape(shape), mode+1)
	}
	others := numbers.BelowExcept(len(shape), mode)
	y, err := reshape(unfolding, numbers.Pick(shape, append([]int{mode}, others...)))
	if err != nil {
		return nil, err
	}
	y.Axes()[0] = unfolding.Axes()[0]
	return permute(y, slices.Insert(numbers.BelowExcept(len(shape), 0), mode, 0))
}

func selectSlices(x Tensor, mode int, indices []int) (Tensor, error) {
	if err := checkWithMode(x, mode); err != nil {
		return nil, err
	}
	f := frameOf(x)
	size := f.shape[mode]
	for _, i := range indices {
		if i < 0 || i >= size {
			return nil, fmt.Errorf("mode %d has no index %d: its indices are 1 to %d", mode+1, i+1, size)
		}
	}
	f.shape[mode] = len(indices)
	f.axes[mode] = f.axes[mode].Select(indices)
	if old, ok := cellsOf(x); ok {
		cells, err := old.selectSlices(mode, indices)
		if err != nil {
			return nil, err
		}
		return listedLike(x, f, cells)
	}
	y, err := zeros(f)
	if err != nil {
		return nil, err
	}
	run, to := numbers.Product(f.shape[mode+1:]), y.values
	for block := range slices.Chunk(x.Values(), size*run) {
		for _, i := range indices {
			to = to[copy(to, block[i*run:][:run]):]
		}
	}
	return y, nil
}

func (c Cells) selectSlices(mode int, indices []int) (Cells, error) {
	places := make(map[int][]int, len(indices))
	for k, i := range indices {
		places[i] = append(places[i], k)
	}
	n := 0
	for _, i := range c.Index[mode] {
		n += len(places[int(i)])
	}
	selected, err := NewCells(len(c.Index), float64(n))
	if err != nil {
		return Cells{}, err
	}
	for index, v := range c.All() {
		for _, k := range places[index[mode]] {
			index[mode] = k
			selected.Append(index, v)
		}
	}
	return selected, nil
}

// dropMode removes a mode of size 1, sharing x's storage.
func dropMode(x Tensor, mode int) (Tensor, error) {
	others := numbers.BelowExcept(len(x.Shape()), mode)
	f := frameOf(x).pick(others)
	if err := CheckShape(f.shape); err != nil {
		return nil, err
	}
	if cells, ok := cellsOf(x); ok {
		return listedLike(x, f, Cells{numbers.Pick(cells.Index, others), cells.Values})
	}
	return &Dense{frame: f, values: x.Values()}, nil
}
