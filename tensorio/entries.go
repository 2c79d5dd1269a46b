package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// Entries are cells in memory, listed as a coordinate file lists them: in any order, and
// perhaps with repeats and zeros. Unlike in a tensor, the options can still say what those
// mean. They are never changed.
type Entries struct {
	Shape []int
	// Axes is empty, or has one axis for each mode.
	Axes []tensor.Axis
	tensor.Cells
	// Absent is what the other cells are, unless the options say otherwise. The default is zero.
	Absent Absent
}

// FromEntries is [Load] for entries in memory.
func FromEntries(e *Entries, o Options) (*Input, error) {
	c, err := e.contents(o)
	if err != nil {
		return nil, err
	}
	if len(e.Values) != e.Len() {
		return nil, errors.New("its entries have no values")
	}
	return c.input(memoryFormat, o)
}

// CellsOfEntries is [ReadCells] for entries in memory, which need no values.
func CellsOfEntries(e *Entries, o Options) (*CellFile, error) {
	c, err := e.contents(o)
	if err != nil {
		return nil, err
	}
	return c.cellFile(o)
}

func (e *Entries) contents(o Options) (*contents, error) {
	if err := cmp.Or(e.check(), o.check(), o.flags().refuse("entries in memory")); err != nil {
		return nil, err
	}
	return e.copy(), nil
}

func (e *Entries) check() error {
	if err := cmp.Or(tensor.CheckShape(e.Shape), oneOf("`absent`", e.Absent, AbsentZero, AbsentMissing)); err != nil {
		return err
	}
	if len(e.Index) != len(e.Shape) || len(e.Axes) > 0 && len(e.Axes) != len(e.Shape) {
		return fmt.Errorf("a %s tensor needs indices for each mode, and axes for all or none",
			tensor.FormatShape(e.Shape))
	}
	for mode, index := range e.Index {
		if len(index) != len(e.Index[0]) || e.Values != nil && len(index) != len(e.Values) {
			return errors.New("its lists of indices and values differ in length")
		}
		outside := func(i int32) bool { return i < 0 || int(i) >= e.Shape[mode] }
		if at := slices.IndexFunc(index, outside); at >= 0 {
			return fmt.Errorf("it has the index %d, where they run from 0 to %d", index[at], e.Shape[mode]-1)
		}
	}
	return nil
}

// copy returns the entries as if a reader had found them. Its list is sorted and merged in place.
func (e *Entries) copy() *contents {
	list := &cellList{shape: slices.Clone(e.Shape), absent: cmp.Or(e.Absent, AbsentZero)}
	list.axes = append(list.axes, e.Axes...)
	list.Values = slices.Clone(e.Values)
	for _, index := range e.Index {
		list.Index = append(list.Index, slices.Clone(index))
	}
	return &contents{list: list}
}
