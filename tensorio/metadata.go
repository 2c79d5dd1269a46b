package tensorio

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// metadata is the JSON that holds, in a .npz or .mat file, all but the arrays.
type metadata = native.Metadata

// tensorMetadata returns nil if the array alone says everything.
func tensorMetadata(x tensor.Tensor, variable string) *metadata {
	meta := native.New(native.TensorKind, x.Shape())
	meta.Variable = variable
	meta.Axes = x.Axes()
	if _, ok := x.(*tensor.Observed); ok {
		meta.Absent = string(AbsentMissing)
	} else if !slices.ContainsFunc(x.Axes(), func(a tensor.Axis) bool { return !reflect.ValueOf(a).IsZero() }) {
		return nil
	}
	return meta
}

// annotate adds what the metadata, which may be nil, knows of a variable.
func (c *contents) annotate(meta *metadata, variable string) error {
	if meta == nil || meta.Variable != variable {
		return nil
	}
	var shape []int
	switch {
	case c.dense != nil:
		shape = c.dense.Shape()
	case c.list != nil:
		shape = c.list.shape
	default:
		shape = c.model.Shape()
	}
	switch {
	case !slices.Equal(shape, meta.Shape) || len(meta.Axes) != len(shape):
		c.warnings = append(c.warnings, "the stored axes are for an array of another shape, and were left out")
	case c.dense != nil:
		return setAxes(c.dense, meta.Axes)
	case c.list != nil:
		c.list.axes = meta.Axes
		c.list.absent = cmp.Or(Absent(meta.Absent), c.list.absent)
		return checkAxes(meta.Axes, shape)
	default:
		c.model.Axes = meta.Axes
		c.model.IndexBase = meta.IndexBase
		if meta.Kind == model.NMF {
			c.model.Kind = model.NMF
		}
		return c.model.Validate()
	}
	return nil
}

func checkAxes(axes []tensor.Axis, shape []int) error {
	for mode, axis := range axes {
		if err := axis.Check(shape[mode]); err != nil {
			return fmt.Errorf("mode %d: %w", mode+1, err)
		}
	}
	return nil
}
