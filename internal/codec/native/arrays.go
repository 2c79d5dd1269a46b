package native

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// modelArrays lists the arrays of the native model file. Both the reader and
// the writer follow it, so a new array needs only its line here. Everything
// else is in the metadata, or among the records.
func modelArrays(m *model.Model, prefix string) []storedArray {
	modes := numbers.Below(len(m.Factors))
	arrays := slices.Concat(
		[]storedArray{storedVector(prefix+"weights", &m.Weights)},
		[]storedArray{storedTensor(prefix+"core", &m.Core)},
		[]storedArray{storedTensor(prefix+"profiles", &m.Profiles)},
		storedByMode(prefix+factorKey, modes, &m.Factors, storedMatrix),
		storedByMode(prefix+"offsets", modes, &m.Offsets, storedVector),
	)
	for k := range m.Sides {
		arrays = append(arrays, storedMatrix(prefix+"side"+strconv.Itoa(k+1), &m.Sides[k].Factor))
	}
	if d := m.Draws; d != nil {
		arrays = append(arrays, storedVector(prefix+"draws_weights", &d.Weights))
		arrays = append(arrays, storedVector(prefix+"draws_noise", &d.Noise))
		arrays = append(arrays, storedByMode(prefix+"draws_"+factorKey, modes, &d.Factors, storedSingles)...)
	}
	if b := m.Bands; b != nil {
		arrays = append(arrays, storedByMode(prefix+"low", modes, &b.Low, storedMatrix)...)
		arrays = append(arrays, storedByMode(prefix+"high", modes, &b.High, storedMatrix)...)
	}
	if m.Run != nil {
		arrays = append(arrays, storedVector(prefix+"state", &m.Run.State))
	}
	if p := m.Preprocessing; p != nil {
		arrays = append(arrays, storedFibres(prefix+"totals", &p.Totals)...)
		arrays = append(arrays, storedFibres(prefix+"log_means", &p.LogMeans)...)
		arrays = append(arrays, storedByMode(prefix+"center", p.Center, &p.Means, storedVector)...)
		arrays = append(arrays, storedByMode(prefix+"scale", p.Scale, &p.Scales, storedVector)...)
	}
	return arrays
}

const factorKey = "mode"

// withStarts yields a model and then each start within it, with the prefix that
// the keys of its arrays have.
func withStarts(m *model.Model) iter.Seq2[string, *model.Model] {
	return func(yield func(string, *model.Model) bool) {
		for prefix, at := "", m; at != nil && yield(prefix, at) && at.Run != nil; at = at.Run.Start {
			prefix += "start_"
		}
	}
}

// A storedArray ties a key of the file to a field of a model.
type storedArray struct {
	key     string
	element rawarray.Type
	// get returns no values for an empty field, which the file leaves out.
	get func() (shape []int, values []float64)
	set func(shape []int, values []float64) error
}

func (a storedArray) write(archive *npy.Writer) {
	if shape, values := a.get(); len(values) > 0 {
		archive.Array(a.key, rawarray.Layout{Type: a.element, Shape: shape}, values)
	}
}

// read leaves the field as it is if the archive lacks the array.
func (a storedArray) read(archive npy.Archive) error {
	member := archive.Find(a.key)
	if member == nil {
		return nil
	}
	values, err := member.Values()
	if err != nil {
		return err
	}
	if err := a.set(member.Shape, values); err != nil {
		return fmt.Errorf("array %q: %w", a.key, err)
	}
	return nil
}

func storedVector(key string, field *[]float64) storedArray {
	return storedArray{key, rawarray.Float64,
		func() ([]int, []float64) { return []int{len(*field)}, *field },
		func(shape []int, values []float64) error {
			*field = values
			if len(values) > 0 && len(shape) > 0 && slices.Max(shape) != len(values) {
				return errors.New("not a vector")
			}
			return nil
		},
	}
}

// storedFibres stores values under the key, and which fibres have them beside it.
func storedFibres(key string, field *model.FibreValues) []storedArray {
	fibres := storedArray{key + "_fibres", rawarray.Float64,
		func() ([]int, []float64) { return []int{len(field.Fibres)}, numbers.Convert[float64](field.Fibres) },
		func(_ []int, values []float64) error {
			field.Fibres = numbers.Convert[int](values)
			return nil
		},
	}
	return []storedArray{storedVector(key, &field.Values), fibres}
}

func storedMatrix(key string, field **mat.Dense) storedArray {
	return storedArray{key, rawarray.Float64,
		func() ([]int, []float64) { return MatrixValues(*field) },
		func(shape []int, values []float64) error {
			if len(shape) != 2 || len(values) == 0 {
				return errors.New("not a matrix of size × rank")
			}
			*field = mat.NewDense(shape[0], shape[1], values)
			return nil
		},
	}
}

func storedSingles(key string, field **mat.Dense) storedArray {
	array := storedMatrix(key, field)
	array.element = rawarray.Float32
	return array
}

func storedTensor(key string, field **tensor.Dense) storedArray {
	return storedArray{key, rawarray.Float64,
		func() ([]int, []float64) {
			if *field == nil {
				return nil, nil
			}
			return (*field).Shape(), (*field).Values()
		},
		func(shape []int, values []float64) (err error) {
			*field, err = tensor.NewDense(shape, values)
			return err
		},
	}
}

// storedByMode stores element k of a field under the key followed by the number
// of modes[k]. The field stays nil if the file has none of them.
func storedByMode[T any](key string, modes []int, field *[]T, stored func(string, *T) storedArray) []storedArray {
	elements := make([]T, len(modes))
	copy(elements, *field)
	arrays := make([]storedArray, len(modes))
	for k, mode := range modes {
		element := stored(key+strconv.Itoa(mode+1), &elements[k])
		arrays[k] = storedArray{element.key, element.element, element.get, func(shape []int, values []float64) error {
			*field = elements
			return element.set(shape, values)
		}}
	}
	return arrays
}

// MatrixValues returns a matrix, which may be nil, in row-major order.
func MatrixValues(m *mat.Dense) (shape []int, values []float64) {
	if m == nil {
		return nil, nil
	}
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		raw = mat.DenseCopyOf(m).RawMatrix()
	}
	return []int{raw.Rows, raw.Cols}, raw.Data[:raw.Rows*raw.Cols]
}
