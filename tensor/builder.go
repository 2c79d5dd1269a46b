package tensor

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/naming"
)

// A Builder makes a labelled tensor from records, each a value with a label for
// every mode. A mode's labels keep the order in which they first appear, and as in
// a table, 7.0 is the label 7.
type Builder struct {
	names  []string
	labels []*labelList
	cells  Cells
}

// A labelList numbers labels as they come.
type labelList struct {
	list  []string
	index map[string]int32
}

func (l *labelList) indexOf(label string) int32 {
	label = naming.Plain(label)
	i, known := l.index[label]
	if !known {
		i = int32(len(l.list))
		l.index[label] = i
		l.list = append(l.list, label)
	}
	return i
}

// NewBuilder returns a builder with a mode for each name.
func NewBuilder(names ...string) *Builder {
	b := &Builder{names: slices.Clone(names), cells: Cells{Index: make([][]int32, len(names))}}
	for range names {
		b.labels = append(b.labels, &labelList{index: map[string]int32{}})
	}
	return b
}

// SameLabels gives some modes one list of labels, as for the senders and receivers
// of a network. Call it before the first record.
func (b *Builder) SameLabels(modes ...int) error {
	if err := CheckModes(modes, len(b.names)); err != nil {
		return err
	}
	if b.cells.Len() > 0 {
		return errors.New("modes must be given the same labels before the first record is added")
	}
	for _, mode := range modes {
		joined := b.labels[mode]
		for other := range b.labels {
			if b.labels[other] == joined {
				b.labels[other] = b.labels[modes[0]]
			}
		}
	}
	return nil
}

// Add adds a record. A value of NaN is missing. A record that is refused leaves the
// builder as it was.
func (b *Builder) Add(value float64, labels ...string) error {
	record := len(b.cells.Values) + 1
	if len(labels) != len(b.names) {
		return fmt.Errorf("record %d has %d labels, but there are %d modes", record, len(labels), len(b.names))
	}
	if math.IsInf(value, 0) {
		return fmt.Errorf("record %d has an infinite value", record)
	}
	for mode, label := range labels {
		b.cells.Index[mode] = append(b.cells.Index[mode], b.labels[mode].indexOf(label))
	}
	b.cells.Values = append(b.cells.Values, value)
	return nil
}

// Sparse returns the records so far as a tensor whose other cells are zero, as for
// counts. It sums the records of one cell.
func (b *Builder) Sparse() (*Sparse, error) { return build(b, NewSparse) }

// Observed returns the records so far as a tensor whose other cells are missing, as
// for ratings. It averages the records of one cell.
func (b *Builder) Observed() (*Observed, error) { return build(b, NewObserved) }

// build copies the records, so that more can be added afterwards.
func build[T Tensor](b *Builder, construct func([]int, Cells) (T, error)) (none T, err error) {
	if b.cells.Len() == 0 {
		return none, errors.New("there are no records")
	}
	cells, err := b.cells.copyWithRoom(0)
	if err != nil {
		return none, err
	}
	shape := make([]int, len(b.names))
	for mode, labels := range b.labels {
		shape[mode] = len(labels.list)
	}
	x, err := construct(shape, cells)
	if err != nil {
		return none, err
	}
	for mode, name := range b.names {
		if err := x.SetAxis(mode, Axis{Name: name, Labels: slices.Clone(b.labels[mode].list)}); err != nil {
			return none, err
		}
	}
	return x, nil
}
