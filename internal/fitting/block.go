package fitting

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/tensor"
)

// A Block stands for a tensor of which this process holds some slices. It has the
// whole tensor's shape and axes, and the values of those slices.
type Block struct {
	tensor.Tensor
	Split *group.Split
	axes  []tensor.Axis
}

// NewBlock returns the block of a process's slices.
func NewBlock(own tensor.Tensor, split *group.Split) *Block {
	return &Block{own, split, make([]tensor.Axis, len(split.Shape))}
}

// Sharing marks a block as a tensor that [tensor.Check] accepts.
func (b *Block) Sharing() *group.Split { return b.Split }

// Shape returns the whole tensor's shape.
func (b *Block) Shape() []int { return b.Split.Shape }

// Len returns the number of cells that this process lists.
func (b *Block) Len() int { return tensor.Len(b.Tensor) }

// Axes returns the whole tensor's axes.
func (b *Block) Axes() []tensor.Axis { return b.axes }

// SetAxis names a mode of the whole tensor.
func (b *Block) SetAxis(mode int, axis tensor.Axis) error {
	if err := tensor.CheckMode(mode, len(b.axes)); err != nil {
		return err
	}
	if err := axis.Check(b.Shape()[mode]); err != nil {
		return fmt.Errorf("mode %d: %w", mode+1, err)
	}
	b.axes[mode] = axis
	return nil
}

// unwrap returns the slices that this process holds, and how x is shared.
func unwrap(x tensor.Tensor) (tensor.Tensor, *group.Split) {
	if b, ok := x.(*Block); ok {
		return b.Tensor, b.Split
	}
	return x, nil
}

// FirstWhere is [tensor.FirstWhere] for the slices that this process holds.
func FirstWhere(x tensor.Tensor, test func(float64) bool) (place int, value float64) {
	own, _ := unwrap(x)
	return tensor.FirstWhere(own, test)
}

// Position spells the place in x of its listed cell k.
func Position(x tensor.Tensor, k int) string {
	x, split := unwrap(x)
	return position(x, split, k)
}

func position(own tensor.Tensor, split *group.Split, k int) string {
	index := slices.Clone(own.Shape())
	if listed, ok := own.(Listed); ok {
		listed.Cells().At(k, index)
	} else {
		tensor.Unravel(index, own.Shape(), k)
	}
	if split != nil {
		index[split.Mode] += split.First
	}
	return tensor.FormatIndex(index)
}
