package reference

import (
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// An unfolding gives the slices of one mode, each with all its cells, the last mode's fastest.
// Listed data stays so until a slice is asked for.
type unfolding struct {
	length int
	dense  []float64
	// places and values hold each slice's listed cells, and absent is the value of the others.
	places [][]int
	values [][]float64
	absent float64
}

// unfold returns nil for a nil tensor.
func unfold(x tensor.Tensor, mode int) *unfolding {
	if x == nil {
		return nil
	}
	shape := x.Shape()
	u := &unfolding{length: int(tensor.Size(shape)) / shape[mode]}
	if _, listed := x.(fitting.Listed); listed {
		u.places = make([][]int, shape[mode])
		u.values = make([][]float64, shape[mode])
	} else {
		u.dense = make([]float64, shape[mode]*u.length)
	}
	if _, observed := x.(*tensor.Observed); observed {
		u.absent = math.NaN()
	}
	for index, v := range x.All() {
		slice, place := index[mode], 0
		for other, i := range index {
			if other != mode {
				place = place*shape[other] + i
			}
		}
		if u.dense != nil {
			u.dense[slice*u.length+place] = v
		} else {
			u.places[slice] = append(u.places[slice], place)
			u.values[slice] = append(u.values[slice], v)
		}
	}
	return u
}

// slice returns values that the caller must not change, or nil for a nil unfolding.
func (u *unfolding) slice(i int) []float64 {
	if u == nil {
		return nil
	}
	if u.dense != nil {
		return u.dense[i*u.length:][:u.length]
	}
	values := slices.Repeat([]float64{u.absent}, u.length)
	for k, place := range u.places[i] {
		values[place] = u.values[i][k]
	}
	return values
}
