package tensor

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// listed is what Sparse and Observed share: distinct cells in row-major order.
type listed struct {
	frame
	cells Cells
}

func newListed(shape []int, cells Cells, rule Repeats) (listed, error) {
	f, err := newFrame(shape)
	if err != nil {
		return listed{}, err
	}
	if _, err := cells.Merge(shape, rule); err != nil {
		return listed{}, err
	}
	return listed{f, cells}, nil
}

// borrowOrCopy returns the cells themselves if a constructor would leave them as
// they are, and otherwise a copy.
func (c Cells) borrowOrCopy(shape []int, dropped func(float64) bool) (Cells, error) {
	if err := cmp.Or(CheckShape(shape), c.check(shape)); err != nil {
		return Cells{}, err
	}
	if c.leastStep() <= 0 || c.hasValue(dropped) {
		return c.copyWithRoom(0)
	}
	// With no spare capacity, an append cannot write into the caller's arrays.
	borrowed := Cells{Values: slices.Clip(c.Values)}
	for _, index := range c.Index {
		borrowed.Index = append(borrowed.Index, slices.Clip(index))
	}
	return borrowed, nil
}

// Cells returns the listed cells, in row-major order.
func (x *listed) Cells() Cells { return x.cells }

// Values returns the listed cells' values.
func (x *listed) Values() []float64 { return x.cells.Values }

// All yields the listed cells in row-major order. It reuses the index slice.
func (x *listed) All() iter.Seq2[[]int, float64] { return x.cells.All() }

// Norm returns the Frobenius norm of the cells that are not missing.
func (x *listed) Norm() float64 { return norm(x.cells.Values) }

// Sum adds the cells that are not missing.
func (x *listed) Sum() float64 { return sum(x.cells.Values) }

func (x *listed) at(index []int, unlisted float64) float64 {
	x.mustHold(index)
	if e, ok := x.cells.find(index); ok {
		return x.cells.Values[e]
	}
	return unlisted
}

// Sparse lists the cells of a tensor that are not zero. A listed NaN is a
// missing value.
type Sparse struct {
	listed
}

// NewSparse returns a tensor of the cells, with repeated ones summed and zeros
// dropped. It never changes their slices: it borrows them if they are in row-major
// order with nothing to sum or drop, and otherwise works on a copy.
func NewSparse(shape []int, cells Cells) (*Sparse, error) {
	cells, err := cells.borrowOrCopy(shape, isZero)
	if err != nil {
		return nil, err
	}
	return AdoptSparse(shape, cells)
}

// AdoptSparse is [NewSparse] for cells that the caller gives up. It sorts them in
// place, and so needs no memory for a copy.
func AdoptSparse(shape []int, cells Cells) (*Sparse, error) {
	l, err := newListed(shape, cells, Sum)
	if err != nil {
		return nil, err
	}
	l.cells.drop(isZero)
	return &Sparse{l}, nil
}

// At returns one cell. It panics if there is no such cell.
func (x *Sparse) At(index ...int) float64 { return x.at(index, 0) }

// Missing counts the cells that are NaN.
func (x *Sparse) Missing() float64 { return countNaN(x.cells.Values) }

// Observed lists the cells of a tensor that are known. The rest are missing.
type Observed struct {
	listed
}

// NewObserved returns a tensor of the cells, with NaN dropped and repeated ones
// averaged. Like [NewSparse], it never changes their slices.
func NewObserved(shape []int, cells Cells) (*Observed, error) {
	cells, err := cells.borrowOrCopy(shape, math.IsNaN)
	if err != nil {
		return nil, err
	}
	return AdoptObserved(shape, cells)
}

// AdoptObserved is [NewObserved] for cells that the caller gives up. It sorts them
// in place.
func AdoptObserved(shape []int, cells Cells) (*Observed, error) {
	if err := cells.check(shape); err != nil {
		return nil, err
	}
	cells.drop(math.IsNaN)
	l, err := newListed(shape, cells, Mean)
	if err != nil {
		return nil, err
	}
	return &Observed{l}, nil
}

// At returns one cell, or NaN if it is not listed. It panics if there is no
// such cell.
func (x *Observed) At(index ...int) float64 { return x.at(index, math.NaN()) }

// Missing counts the cells that are not listed.
func (x *Observed) Missing() float64 { return Size(x.shape) - float64(x.cells.Len()) }
