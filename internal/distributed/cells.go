package distributed

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/tensor"
)

// listed is a tensor that lists its cells by position.
type listed interface{ Cells() tensor.Cells }

// Len returns the number of cells that all processes list. It is collective.
func Len(x tensor.Tensor) int { return int(Group(x).Total(float64(tensor.Len(x)))) }

// Contains reports whether any process lists a value that passes a test. It is collective.
func Contains(x tensor.Tensor, test func(float64) bool) bool {
	own, split := Local(x)
	place, _ := tensor.FirstWhere(own, test)
	return split.All().Any(place >= 0)
}

// Position spells the place in the whole tensor of cell k of those that a process lists.
func Position(own tensor.Tensor, split *group.Split, k int) string {
	index := slices.Clone(own.Shape())
	if x, ok := own.(listed); ok {
		x.Cells().At(k, index)
	} else {
		tensor.Unravel(index, own.Shape(), k)
	}
	if split != nil {
		index[split.Mode] += split.First
	}
	return tensor.FormatIndex(index)
}

// ValuesAt returns the values of x at some cells, with NaN where a label is
// [tensor.Unseen]. It is collective, and all processes give the same cells.
func ValuesAt(x tensor.Tensor, cells tensor.Cells) []float64 {
	b, shared := x.(*Tensor)
	values, index := make([]float64, cells.Len()), make([]int, len(cells.Index))
	for e := range values {
		cells.At(e, index)
		switch {
		case slices.Contains(index, tensor.Unseen):
			values[e] = math.NaN()
		case !shared || b.holds(index):
			values[e] = x.At(index...)
		}
	}
	return Group(x).Sum(values)
}

// Hide is [tensor.Hide]. It passes over the cells that other processes hold.
func Hide(x tensor.Tensor, cells tensor.Cells) (tensor.Tensor, error) {
	b, shared := x.(*Tensor)
	if !shared {
		return tensor.Hide(x, cells)
	}
	held := cells.Filter(func(index []int, _ float64) bool {
		holds := b.holds(index)
		index[b.split.Mode] -= b.split.First
		return holds
	})
	own, err := tensor.Hide(b.own, held)
	return With(x, own), err
}

// Whole gives every process all of x, as a tensor that lists its known cells. It is
// collective. A tensor that is not shared is returned as it is.
func Whole(x tensor.Tensor) (whole tensor.Tensor, err error) {
	if Group(x) == nil {
		return x, nil
	}
	cells := tensor.Cells{Index: make([][]int32, len(x.Shape()))}
	for index, value := range x.All() {
		cells.Append(index, value)
	}
	cells = group.Merge(Group(x), cells, func(a, b tensor.Cells) tensor.Cells {
		for mode, index := range b.Index {
			a.Index[mode] = append(a.Index[mode], index...)
		}
		a.Values = append(a.Values, b.Values...)
		return a
	})
	if Is[*tensor.Sparse](x) {
		whole, err = tensor.AdoptSparse(x.Shape(), cells)
	} else {
		whole, err = tensor.AdoptObserved(x.Shape(), cells)
	}
	if err != nil {
		return nil, err
	}
	copy(whole.Axes(), x.Axes())
	if Is[*tensor.Dense](x) {
		return tensor.ToDense(whole)
	}
	return whole, nil
}
