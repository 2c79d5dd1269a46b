package tensor

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/group"
)

// Limits on a tensor's shape.
const (
	MaxOrder = 16
	MaxSize  = math.MaxInt32
)

// A Tensor is a [*Dense], [*Sparse] or [*Observed]. Any other type is refused.
type Tensor interface {
	// Shape returns the size of each mode.
	Shape() []int
	// Axes returns one axis for each mode.
	Axes() []Axis
	// SetAxis names a mode and its indices.
	SetAxis(mode int, axis Axis) error
	// Values returns the listed cells' values, in row-major order.
	Values() []float64
	// All yields the listed cells in that order. It reuses the index slice.
	All() iter.Seq2[[]int, float64]
	// At returns one cell: NaN if it is missing.
	At(index ...int) float64
	// Missing counts the missing cells, as a float because a sparse tensor can
	// have more than 2⁶³.
	Missing() float64
	// Norm returns the Frobenius norm of the cells that are not missing.
	Norm() float64
	// Sum adds the cells that are not missing.
	Sum() float64
}

// frame is what the three kinds share.
type frame struct {
	shape []int
	axes  []Axis
}

func newFrame(shape []int) (frame, error) {
	if err := CheckShape(shape); err != nil {
		return frame{}, err
	}
	return frame{shape: slices.Clone(shape), axes: make([]Axis, len(shape))}, nil
}

// Shape returns the size of each mode.
func (f *frame) Shape() []int { return f.shape }

// Axes returns one axis for each mode.
func (f *frame) Axes() []Axis { return f.axes }

// SetAxis names a mode and its indices.
func (f *frame) SetAxis(mode int, axis Axis) error {
	if err := CheckAxis(axis, mode, f.shape); err != nil {
		return err
	}
	f.axes[mode] = axis
	return nil
}

// Check returns an error if x is nil, holds a nil pointer, is a zero value that no
// constructor made, or is none of the three kinds, as a type that embeds one is not.
func Check(x Tensor) error {
	switch x.(type) {
	case nil:
		return errNoData
	case *Dense, *Sparse, *Observed, shard:
	default:
		return fmt.Errorf("a tensor must be a *tensor.Dense, *tensor.Sparse or *tensor.Observed, not a %T", x)
	}
	if reflect.ValueOf(x).IsNil() || len(x.Shape()) == 0 {
		return errNoData
	}
	return nil
}

// A shard is one process's part of a tensor, which only this module can make.
type shard interface{ Sharing() *group.Split }

var errNoData = errors.New("there is no data")

// CheckShape returns an error if no tensor can have that shape. A vector, of
// order 1, is a tensor so that products can return one; models need order 2.
func CheckShape(shape []int) error {
	if len(shape) < 1 || len(shape) > MaxOrder {
		return fmt.Errorf("a tensor has 1 to %d modes, not %d", MaxOrder, len(shape))
	}
	for mode, size := range shape {
		if size < 1 || size > MaxSize {
			return fmt.Errorf("mode %d has size %d, outside 1 to %d", mode+1, size, MaxSize)
		}
	}
	return nil
}

// CheckMode returns an error if a tensor of that order has no such mode.
func CheckMode(mode, order int) error {
	if mode < 0 || mode >= order {
		return fmt.Errorf("there is no mode %d: the modes are 1 to %d", mode+1, order)
	}
	return nil
}

// CheckModes returns an error unless modes are distinct modes of that order.
func CheckModes(modes []int, order int) error {
	for k, mode := range modes {
		if err := CheckMode(mode, order); err != nil {
			return err
		}
		if slices.Contains(modes[:k], mode) {
			return fmt.Errorf("mode %d is listed twice", mode+1)
		}
	}
	return nil
}

// Unravel fills index with the position of cell n, in row-major order, of a
// shape, and returns it.
func Unravel(index, shape []int, n int) []int {
	for mode, size := range slices.Backward(shape) {
		n, index[mode] = n/size, n%size
	}
	return index
}

// Size returns the number of cells of a shape, as a float so that it cannot
// overflow.
func Size(shape []int) float64 {
	cells := 1.0
	for _, size := range shape {
		cells *= float64(size)
	}
	return cells
}

// FormatShape spells a shape, as in "5×201×61".
func FormatShape(shape []int) string { return join(shape, 0, "×") }

// FormatIndex spells a cell's position counting from 1, as in "(2, 1, 5)".
func FormatIndex(index []int) string { return "(" + join(index, 1, ", ") + ")" }

func join(numbers []int, add int, separator string) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n + add)
	}
	return strings.Join(words, separator)
}

// checkWithMode returns an error unless x is a valid tensor that has the mode.
func checkWithMode(x Tensor, mode int) error {
	if err := Check(x); err != nil {
		return err
	}
	return CheckMode(mode, len(x.Shape()))
}
