// Package distributed has the tensor of which each process holds some slices.
//
// Its functions take any tensor, and treat one that is whole as held by a single
// process. Those that say so are collective: every process must call them.
package distributed

import (
	"iter"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/tensor"
)

// A Tensor stands for the whole, and has its shape, axes and indices. It lists only the
// cells of this process's slices.
type Tensor struct {
	own   tensor.Tensor
	split *group.Split
	axes  []tensor.Axis
}

// New returns the tensor of which this process holds own.
func New(own tensor.Tensor, split *group.Split) *Tensor {
	return &Tensor{own, split, make([]tensor.Axis, len(split.Shape))}
}

// Local returns the slices of x that this process holds, and how x is shared.
func Local(x tensor.Tensor) (own tensor.Tensor, split *group.Split) {
	if b, ok := x.(*Tensor); ok {
		return b.own, b.split
	}
	return x, nil
}

// With returns the tensor that is shared as x is, and of which this process holds own.
func With(x, own tensor.Tensor) tensor.Tensor {
	if b, ok := x.(*Tensor); ok {
		return &Tensor{own, b.split, slices.Clone(b.axes)}
	}
	return own
}

// Convert returns x with each process's slices in another form, such as [tensor.ToDense] gives.
func Convert[Kind tensor.Tensor](x tensor.Tensor, to func(tensor.Tensor) (Kind, error)) (tensor.Tensor, error) {
	own, _ := Local(x)
	converted, err := to(own)
	if err != nil {
		return nil, err
	}
	return With(x, converted), nil
}

// Group returns the processes that share x, or nil if it is whole.
func Group(x tensor.Tensor) *group.Group {
	_, split := Local(x)
	return split.All()
}

// Is reports whether x is of a kind, such as *tensor.Sparse.
func Is[Kind tensor.Tensor](x tensor.Tensor) bool {
	own, _ := Local(x)
	_, is := own.(Kind)
	return is
}

// Sharing marks it as a tensor that [tensor.Check] accepts.
func (x *Tensor) Sharing() *group.Split { return x.split }

// Shape returns the whole tensor's shape.
func (x *Tensor) Shape() []int { return x.split.Shape }

// Axes returns the whole tensor's axes.
func (x *Tensor) Axes() []tensor.Axis { return x.axes }

// SetAxis names a mode of the whole tensor.
func (x *Tensor) SetAxis(mode int, axis tensor.Axis) error {
	if err := tensor.CheckAxis(axis, mode, x.Shape()); err != nil {
		return err
	}
	x.axes[mode] = axis
	return nil
}

// Len returns the number of cells that this process lists.
func (x *Tensor) Len() int { return tensor.Len(x.own) }

// Values returns their values.
func (x *Tensor) Values() []float64 { return x.own.Values() }

// All yields them, with their indices in the whole tensor.
func (x *Tensor) All() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		index := make([]int, len(x.axes))
		for own, value := range x.own.All() {
			copy(index, own)
			index[x.split.Mode] += x.split.First
			if !yield(index, value) {
				return
			}
		}
	}
}

// At returns one cell, or NaN if another process holds it.
func (x *Tensor) At(index ...int) float64 {
	if !x.holds(index) {
		return math.NaN()
	}
	var room [tensor.MaxOrder]int
	own := append(room[:0], index...)
	own[x.split.Mode] -= x.split.First
	return x.own.At(own...)
}

func (x *Tensor) holds(index []int) bool {
	slice := index[x.split.Mode] - x.split.First
	return slice >= 0 && slice < x.own.Shape()[x.split.Mode]
}

// Missing counts the whole tensor's missing cells. It is collective.
func (x *Tensor) Missing() float64 { return x.split.Group.Total(x.own.Missing()) }

// Norm returns the whole tensor's norm. It is collective.
func (x *Tensor) Norm() float64 { return x.split.Group.Norm(x.own.Norm()) }

// Sum adds the whole tensor's cells. It is collective.
func (x *Tensor) Sum() float64 { return x.split.Group.Total(x.own.Sum()) }
