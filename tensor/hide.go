package tensor

import (
	"math"
	"slices"
)

// Hide returns a copy of x in which the cells are missing, for hold-out. It
// ignores their values, and cells with an [Unseen] index. A [Stream] gives another stream.
func Hide(x Tensor, cells Cells) (Tensor, error) {
	if err := Check(x); err != nil {
		return nil, err
	}
	if err := cells.CheckIndices(x.Shape()); err != nil {
		return nil, err
	}
	hidden := func(yield func([]int) bool) {
		index := make([]int, len(cells.Index))
		for e := range cells.Len() {
			if !slices.Contains(cells.At(e, index), Unseen) && !yield(index) {
				return
			}
		}
	}
	if IsStreamed(x) {
		return x.(*Dense).hideInStream(hidden), nil
	}
	old, ok := cellsOf(x)
	if !ok {
		y, err := Clone(x)
		if err != nil {
			return nil, err
		}
		for index := range hidden {
			y.(*Dense).Set(math.NaN(), index...)
		}
		return y, nil
	}
	kept, err := old.copyWithRoom(float64(cells.Len()))
	if err != nil {
		return nil, err
	}
	_, sparse := x.(*Sparse)
	for index := range hidden {
		if e, ok := old.find(index); ok {
			kept.Values[e] = math.NaN()
		} else if sparse {
			kept.Append(index, math.NaN())
		}
	}
	return listedLike(x, frameOf(x), kept)
}
