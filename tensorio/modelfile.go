package tensorio

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// modelArrays lists the arrays of the native model file. Both the reader and
// the writer follow it, so a new array needs only its line here. Everything
// else is in the metadata.
func modelArrays(m *model.Model, prefix string) []storedArray {
	modes := make([]int, len(m.Factors))
	for mode := range modes {
		modes[mode] = mode
	}
	arrays := slices.Concat(
		[]storedArray{storedVector(prefix+"weights", &m.Weights)},
		[]storedArray{storedTensor(prefix+"core", &m.Core)},
		storedByMode(prefix+factorKey, modes, &m.Factors, storedMatrix),
		storedByMode(prefix+"offsets", modes, &m.Offsets, storedVector),
	)
	for k := range m.Sides {
		arrays = append(arrays, storedMatrix(prefix+"side"+strconv.Itoa(k+1), &m.Sides[k].Factor))
	}
	arrays = append(arrays, storedByMode(prefix+"seen", modes, &m.Seen, storedIndices)...)
	arrays = append(arrays, storedMatrix(prefix+"trips", &m.Trips), storedMatrix(prefix+"passes", &m.Passes))
	if d := m.Draws; d != nil {
		arrays = append(
			arrays,
			storedVector(prefix+"draws_weights", &d.Weights),
			storedVector(prefix+"draws_noise", &d.Noise),
		)
		arrays = append(arrays, storedByMode(prefix+"draws_"+factorKey, modes, &d.Factors, storedSingles)...)
	}
	if m.Run != nil {
		arrays = append(arrays, storedVector(prefix+"state", &m.Run.State))
	}
	if p := m.Preprocessing; p != nil {
		arrays = append(arrays, storedByMode(prefix+"center", p.Center, &p.Means, storedVector)...)
		arrays = append(arrays, storedByMode(prefix+"scale", p.Scale, &p.Scales, storedVector)...)
	}
	if m.Run != nil && m.Run.Start != nil {
		arrays = append(arrays, modelArrays(m.Run.Start, prefix+"start_")...)
	}
	return arrays
}

const factorKey = "mode"

// A storedArray ties a key of the file to a field of a model.
type storedArray struct {
	key     string
	element rawarray.Type
	// get returns no values for an empty field, which the file leaves out.
	get func() (shape []int, values []float64)
	set func(shape []int, values []float64) error
}

func storedVector(key string, field *[]float64) storedArray {
	return storedArray{key, rawarray.Float64,
		func() ([]int, []float64) { return []int{len(*field)}, *field },
		func(shape []int, values []float64) error {
			*field = values
			if longModes(shape) > 1 {
				return errors.New("not a vector")
			}
			return nil
		},
	}
}

func storedMatrix(key string, field **mat.Dense) storedArray {
	return storedArray{key, rawarray.Float64,
		func() ([]int, []float64) { return matrixValues(*field) },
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

func storedIndices(key string, field *[]int32) storedArray {
	return storedArray{key, rawarray.Int32,
		func() ([]int, []float64) { return []int{len(*field)}, convertNumbers[float64](*field) },
		func(_ []int, values []float64) error {
			*field = convertNumbers[int32](values)
			if !slices.Equal(convertNumbers[float64](*field), values) {
				return errors.New("not indices")
			}
			return nil
		},
	}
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

// matrixValues returns a matrix, which may be nil, in row-major order.
func matrixValues(m *mat.Dense) (shape []int, values []float64) {
	if m == nil {
		return nil, nil
	}
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		raw = mat.DenseCopyOf(m).RawMatrix()
	}
	return []int{raw.Rows, raw.Cols}, raw.Data[:raw.Rows*raw.Cols]
}

func writeModelFile(w io.Writer, m *model.Model) error {
	archive := npy.NewWriter(w, false)
	for _, array := range modelArrays(m, "") {
		if shape, values := array.get(); len(values) > 0 {
			archive.Array(array.key, rawarray.Layout{Type: array.element, Shape: shape}, values)
		}
	}
	return closeNPZ(archive, modelMetadata(m))
}

// readModelFile reads a native file or, if meta is nil, just arrays of the same
// names, as numpy.savez writes them.
func readModelFile(archive npy.Archive, meta *metadata) (*model.Model, error) {
	m := emptyModel(model.CP, max(2, highestFactor(archive)))
	if meta != nil {
		m = meta.model()
	} else if archive.Find("core") != nil {
		m.Kind = model.Tucker
	}
	for _, array := range modelArrays(m, "") {
		member := archive.Find(array.key)
		if member == nil {
			continue
		}
		values, err := member.Values()
		if err != nil {
			return nil, err
		}
		if err := array.set(member.Shape, values); err != nil {
			return nil, fmt.Errorf("array %q: %w", array.key, err)
		}
	}
	if m.Kind != model.Tucker && m.Weights == nil {
		m.Weights = slices.Repeat([]float64{1}, m.Rank())
	}
	return m, validateStart(m)
}

func emptyModel(kind model.Kind, order int) *model.Model {
	return &model.Model{Kind: kind, Factors: make([]*mat.Dense, order), Axes: make([]tensor.Axis, order)}
}

// validateStart is Validate for a model that may leave modes out.
func validateStart(m *model.Model) error {
	if !slices.Contains(m.Factors, nil) {
		return m.Validate()
	}
	if m.Rank() == 0 {
		return errors.New("the model has no factors")
	}
	whole := emptyModel(m.Kind, len(m.Factors))
	whole.Weights, whole.Core = m.Weights, m.Core
	for mode, f := range m.Factors {
		rank := m.Rank()
		if m.Core != nil && mode < len(m.Core.Shape()) {
			rank = m.Core.Shape()[mode]
		}
		whole.Factors[mode] = f
		if f == nil {
			whole.Factors[mode] = mat.NewDense(1, rank, nil)
		}
	}
	return whole.Validate()
}

// highestFactor returns the largest N for which there is a matrix modeN, or 0.
func highestFactor(archive npy.Archive) int {
	highest := 0
	for _, member := range archive {
		if len(member.Shape) == 2 {
			highest = max(highest, factorNumber(member.Name))
		}
	}
	return highest
}

// factorNumber returns the N of the key modeN, or 0.
func factorNumber(key string) int {
	digits, isFactor := strings.CutPrefix(key, factorKey)
	if n, err := strconv.Atoi(digits); isFactor && err == nil && n > 0 && n <= tensor.MaxOrder {
		return n
	}
	return 0
}
