package tensor

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// maxSymmetric bounds the work, which grows as the factorial of the modes.
const maxSymmetric = 5

// CheckSymmetric returns an error unless those modes of a shape can be exchanged.
func CheckSymmetric(shape, modes []int) error {
	if err := CheckModes(modes, len(shape)); err != nil {
		return err
	}
	if len(modes) < 2 || len(modes) > maxSymmetric {
		return fmt.Errorf("it takes from 2 to %d modes, not %d", maxSymmetric, len(modes))
	}
	for _, mode := range modes {
		if shape[mode] != shape[modes[0]] {
			return fmt.Errorf("mode %d has size %d, but mode %d has size %d",
				modes[0]+1, shape[modes[0]], mode+1, shape[mode])
		}
	}
	return nil
}

// Mirrored returns the cells under every exchange of those modes, which must
// pass [CheckSymmetric]: first as they are, and so on. Repeats are kept.
func (c Cells) Mirrored(modes []int) Cells {
	all := Cells{Index: make([][]int32, len(c.Index))}
	for _, order := range exchanges(len(c.Index), modes) {
		for mode, from := range order {
			all.Index[mode] = append(all.Index[mode], c.Index[from]...)
		}
		all.Values = append(all.Values, c.Values...)
	}
	return all
}

// exchanges lists the orders of a tensor's modes that move only those given.
func exchanges(order int, modes []int) (orders [][]int) {
	for _, p := range combin.Permutations(len(modes), len(modes)) {
		moved := make([]int, order)
		for mode := range moved {
			moved[mode] = mode
			if slices.Contains(modes, mode) {
				moved[mode] = modes[p[slices.Index(modes, mode)]]
			}
		}
		orders = append(orders, moved)
	}
	return orders
}

// Symmetrize returns a tensor that stays the same when those modes are exchanged.
// If x's known cells agree with their mirror cells, to rounding, it reports that
// x was so already. Otherwise it adds them, X + Xᵀ, so that each event counts in
// both directions, or for [Observed] data averages them.
//
// A cell that is missing takes its mirror's value, unless it is needed for a sum
// or x is [Sparse], where the mirror may only be an unlisted zero.
func Symmetrize(x Tensor, modes []int) (symmetric Tensor, already bool, err error) {
	if err := CheckSymmetric(x.Shape(), modes); err != nil {
		return nil, false, err
	}
	m := mirror{x: x, orders: exchanges(len(x.Shape()), modes)}
	already = m.agrees()
	switch x := x.(type) {
	case *Sparse:
		symmetric, err = AdoptSparse(x.Shape(), m.cells(x.Cells(), modes, already, false))
	case *Observed:
		symmetric, err = AdoptObserved(x.Shape(), m.cells(x.Cells(), modes, true, true))
	default:
		values := make([]float64, 0, len(x.Values()))
		for index := range x.All() {
			values = append(values, m.combine(index, already, already))
		}
		symmetric, err = WithValues(x, values)
	}
	if err != nil {
		return nil, false, err
	}
	copy(symmetric.Axes(), x.Axes())
	return symmetric, already, nil
}

// A mirror reads a cell together with its mirror cells.
type mirror struct {
	x      Tensor
	orders [][]int
	index  []int
	values []float64
}

// at returns their values, ascending and with NaN first, so that all of them sum alike.
func (m *mirror) at(index []int) []float64 {
	m.values = m.values[:0]
	for _, order := range m.orders {
		m.index = m.index[:0]
		for _, from := range order {
			m.index = append(m.index, index[from])
		}
		m.values = append(m.values, m.x.At(m.index...))
	}
	slices.Sort(m.values)
	return m.values
}

func (m *mirror) agrees() bool {
	const rounding = 1e-6 // of single precision, with room for a sum
	floor := 1e-12 * m.x.Norm()
	for index := range m.x.All() {
		v := slices.DeleteFunc(m.at(index), math.IsNaN)
		if len(v) > 1 && v[len(v)-1]-v[0] > max(rounding*math.Abs(v[0]), floor) {
			return false
		}
	}
	return true
}

func (m *mirror) combine(index []int, average, skipMissing bool) (sum float64) {
	values := m.at(index)
	if skipMissing {
		values = slices.DeleteFunc(values, math.IsNaN)
	}
	if average && len(values) > 0 && values[0] == values[len(values)-1] {
		return values[0]
	}
	for _, v := range values {
		sum += v
	}
	if average {
		return sum / float64(len(values))
	}
	return sum
}

// cells returns the listed cells and their mirrors, once each, combined.
func (m *mirror) cells(listed Cells, modes []int, average, skipMissing bool) Cells {
	all := listed.Mirrored(modes)
	index := make([]int, len(listed.Index))
	_, _ = all.Merge(m.x.Shape(), First) // they lie within the shape
	for e := range all.Values {
		all.Values[e] = m.combine(all.At(e, index), average, skipMissing)
	}
	return all
}

// SumMirrors returns cells with the values that [Symmetrize] would sum for them,
// were they written over x. So held-out links are scored as the rest were fitted.
// A cell with an [Unseen] index keeps its value.
func SumMirrors(x Tensor, c Cells, modes []int) (Cells, error) {
	if err := CheckSymmetric(x.Shape(), modes); err != nil {
		return c, err
	}
	placed := c.Filter(func(index []int, _ float64) bool { return !slices.Contains(index, Unseen) })
	over, err := AdoptObserved(x.Shape(), placed)
	if err != nil {
		return c, err
	}
	m := mirror{x: overlay{x, over}, orders: exchanges(len(c.Index), modes)}
	summed := Cells{Index: c.Index}
	for index, v := range c.All() {
		if !slices.Contains(index, Unseen) && !math.IsNaN(v) {
			v = m.combine(index, false, true)
		}
		summed.Values = append(summed.Values, v)
	}
	return summed, nil
}

// An overlay answers At from the cells on top, where they are known.
type overlay struct {
	Tensor
	top *Observed
}

func (o overlay) At(index ...int) float64 {
	if v := o.top.At(index...); !math.IsNaN(v) {
		return v
	}
	return o.Tensor.At(index...)
}
