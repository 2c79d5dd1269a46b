package tensorio

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

var npyFormat = &format{
	name: "npy", noun: "a NumPy array", extensions: []string{".npy"},
	signature: func(head []byte) bool { return bytes.HasPrefix(head, []byte(npy.Magic)) },
	read:      readNPY,
	write:     writeNPY, writeFlags: []flag{flagType, flagFortran}, everyCell: true,
	holds: func(x TensorOutline, _ WriteOptions) error {
		if !x.Listed {
			return nil
		}
		if err := memory.Check("as a full array it", 8*tensor.Size(x.Shape)); err != nil {
			return fmt.Errorf("%w; .tns and .npz keep it sparse", err)
		}
		return nil
	},
}

func readNPY(s *source, o Options) (*contents, error) {
	h, err := npy.ReadHeader(s.stream)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(h.CheckReal(), tensor.CheckShape(arrayShape(h.Shape))); err != nil {
		return nil, err
	}
	if s.plain != nil {
		return s.readArray(h.Layout, h.Length, o)
	}
	cells, err := h.Load(s.stream)
	if err == nil {
		err = rawarray.Drain(s.stream)
	}
	if err != nil {
		return nil, err
	}
	return storedContents(h.Shape, cells, string(h.Type))
}

func writeNPY(w io.Writer, x tensor.Tensor, o WriteOptions) error {
	full, err := tensor.ToDense(x)
	if err != nil {
		return err
	}
	return npy.WriteTensor(w, o.layout(x.Shape()), full)
}

// arrayShape makes a vector of a scalar.
func arrayShape(shape []int) []int {
	if len(shape) == 0 {
		return []int{1}
	}
	return shape
}

func storedContents(shape []int, cells tensor.Storage, notes ...string) (*contents, error) {
	x, err := tensor.NewDenseOver(arrayShape(shape), cells)
	return &contents{dense: x, notes: notes}, err
}

func (o WriteOptions) elementType() rawarray.Type {
	return cmp.Or(rawarray.Type(o.Type), rawarray.Float64)
}

func (o WriteOptions) layout(shape []int) rawarray.Layout {
	return rawarray.Layout{Type: o.elementType(), ColumnMajor: o.Fortran, Shape: shape}
}
