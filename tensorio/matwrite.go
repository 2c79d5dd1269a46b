package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// modelVariable names a model in a MAT-file.
const modelVariable = "M"

// isSparseMatrix reports whether MATLAB's own sparse class suits a tensor.
// Other listed tensors become an sptensor.
func (t TensorOutline) isSparseMatrix() bool { return t.Listed && !t.Observed && len(t.Shape) == 2 }

func matHolds(x TensorOutline, o WriteOptions) error {
	bytes := x.bytes(o.elementType().Size())
	switch {
	case x.Listed && o.elementType() != rawarray.Float64:
		return errors.New("MATLAB's sparse arrays hold only float64")
	case x.isSparseMatrix():
		bytes = 12*float64(x.Entries) + 4*float64(x.Shape[1])
	case x.Listed:
		bytes = 8 * float64(x.Entries) * float64(len(x.Shape)+1)
	}
	switch {
	case o.Var == matMetadata:
		return fmt.Errorf("the name %s is kept for axes; choose another", matMetadata)
	case o.MATVersion == 4 && o.Compress:
		return errors.New("MAT-files of version 4 have no compression")
	case o.MATVersion == 4 && x.Observed:
		return errors.New("MAT-files of version 4 cannot say that unlisted cells are missing")
	case o.MATVersion == 4:
		if err := matfile.CheckVersion4(len(x.Shape), o.elementType()); err != nil {
			return err
		}
	case o.MATVersion != 0 && o.MATVersion != 5:
		return fmt.Errorf("%s must be 4 or 5, not %d", flagMATVersion, o.MATVersion)
	}
	if err := matfile.CheckVariable(cmp.Or(o.Var, defaultVariable), o.elementType(), bytes); err != nil || !x.Listed {
		return err
	}
	return memory.Check("putting it in MATLAB's order", 2*bytes)
}

func writeMAT(w io.Writer, x tensor.Tensor, o WriteOptions) error {
	a, err := matArray(x)
	if err != nil {
		return err
	}
	a.Name, a.Type = cmp.Or(o.Var, defaultVariable), o.elementType()
	return writeMATFile(w, a, tensorMetadata(x, a.Name), o)
}

func matArray(x tensor.Tensor) (*matfile.Array, error) {
	shape := x.Shape()
	sparse, listed := x.(listedTensor)
	if !listed {
		a := matDense(shape, nil)
		a.Tensor = x.(*tensor.Dense)
		return a, nil
	}
	cells := sparse.Cells()
	if Outline(x).isSparseMatrix() {
		byColumns := tensor.Cells{
			Index:  [][]int32{slices.Clone(cells.Index[1]), slices.Clone(cells.Index[0])},
			Values: slices.Clone(cells.Values),
		}
		_, err := byColumns.Merge([]int{shape[1], shape[0]}, tensor.Sum)
		return &matfile.Array{
			Header: matfile.Header{Class: matfile.Sparse, Shape: shape},
			Index:  [2][]int32{byColumns.Index[1], byColumns.Index[0]}, Values: byColumns.Values,
		}, err
	}
	subs := memory.Make[float64](cells.Len() * len(shape))
	for mode, index := range cells.Index {
		for e, i := range index {
			subs[e*len(shape)+mode] = float64(i) + 1
		}
	}
	return matfile.NewObject(
		"sptensor",
		[]string{"subs", "vals", "size"},
		matfile.NewNumeric(subs, cells.Len(), len(shape)),
		matfile.NewNumeric(cells.Values, cells.Len(), 1),
		matSize(shape),
	), nil
}

// matDense makes a column of a vector.
func matDense(shape []int, values []float64) *matfile.Array {
	if len(shape) == 1 {
		shape = []int{shape[0], 1}
	}
	return matfile.NewNumeric(values, shape...)
}

func matSize(shape []int) *matfile.Array {
	return matfile.NewNumeric(numbers.Convert[float64](shape), 1, len(shape))
}

func matHoldsModel(m ModelOutline) error {
	if slices.Contains(m.Shape, 0) {
		return errors.New("this form needs a factor for every mode; use .npz")
	}
	return cmp.Or(multilinearOnly(m), matfile.CheckVariable(modelVariable, rawarray.Float64, m.bytes()))
}

func writeMATModel(w io.Writer, m *model.Model) error {
	factors := make([]*matfile.Array, len(m.Factors))
	for mode, f := range m.Factors {
		factors[mode] = matDense(native.MatrixValues(f))
	}
	u := matfile.NewCell(factors...)
	a := matfile.NewObject("ktensor", []string{"lambda", "u"}, matfile.NewNumeric(m.Weights, len(m.Weights), 1), u)
	if m.Kind.HasCore() {
		shape := m.Core.Shape()
		core := matfile.NewObject("tensor", []string{"data", "size"}, matDense(shape, m.Core.Values()), matSize(shape))
		a = matfile.NewObject("ttensor", []string{"core", "u"}, core, u)
	}
	a.Name = modelVariable
	meta := native.Describe(m)
	meta.Variable, meta.Run = a.Name, nil
	meta.Bands = nil
	return writeMATFile(w, a, meta, WriteOptions{})
}

func writeMATFile(w io.Writer, a *matfile.Array, meta *metadata, o WriteOptions) error {
	arrays := []*matfile.Array{a}
	if meta != nil {
		text, err := meta.Encode()
		if err != nil {
			return err
		}
		arrays = append(arrays, matfile.NewText(string(text)))
		arrays[1].Name = matMetadata
	}
	if o.MATVersion == 4 {
		return matfile.Write4(w, arrays...)
	}
	return matfile.Write5(w, o.Compress, arrays...)
}
