package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// objectReader returns the reader of a MATLAB class, or nil. The first four are
// the Tensor Toolbox's, and dataset is the DataSet Object of chemometrics.
func objectReader(class string) func(*matfile.Array) (*contents, error) {
	return map[string]func(*matfile.Array) (*contents, error){
		"tensor": readTensorObject, "sptensor": readSptensorObject, "ktensor": readKtensorObject,
		"ttensor": readTtensorObject, "dataset": readDatasetObject,
	}[class]
}

// objectShape returns the shape of the tensor that an object stands for, as far
// as it can be told without checking the object.
func objectShape(a *matfile.Array) []int {
	shape, _ := statedShape(a)
	if factors := a.Field("u"); factors != nil {
		for _, f := range factors.Elements {
			shape = append(shape, f.Shape[0])
		}
	} else if data := a.Field("data"); len(shape) == 0 && data != nil {
		shape = data.Shape
	}
	return arrayShape(shape)
}

// statedShape is to be trusted over the data's, from which MATLAB drops
// trailing modes of size 1.
func statedShape(a *matfile.Array) ([]int, error) {
	shape, err := wholeNumbers[int]("its size", a.Field("size").Numbers(), 0, 1, 0)
	return shape, cmp.Or(err, tensor.CheckShape(shape))
}

func withoutUnitModes(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(size int) bool { return size == 1 })
}

func readTensorObject(a *matfile.Array) (*contents, error) {
	shape, err := statedShape(a)
	if err != nil {
		return nil, err
	}
	data, err := denseField(a, "data")
	if err != nil {
		return nil, err
	}
	if !slices.Equal(withoutUnitModes(shape), withoutUnitModes(data.Shape())) {
		return nil, fmt.Errorf("its size is %s, but its data are %s",
			tensor.FormatShape(shape), tensor.FormatShape(data.Shape()))
	}
	return storedContents(shape, data.Storage())
}

// denseField returns a field that holds an array or a tensor object, in full.
func denseField(a *matfile.Array, name string) (*tensor.Dense, error) {
	c, err := matContents(a.Field(name))
	switch {
	case err != nil:
		return nil, err
	case c.dense != nil:
		return c.dense, nil
	case c.list != nil:
		x, err := tensor.NewSparse(c.list.shape, c.list.Cells)
		if err != nil {
			return nil, err
		}
		return tensor.ToDense(x)
	}
	return c.model.Dense()
}

func readSptensorObject(a *matfile.Array) (*contents, error) {
	shape, err := statedShape(a)
	if err != nil {
		return nil, err
	}
	subs, vals := a.Field("subs"), a.Field("vals")
	if vals != nil && vals.Complex {
		return matContents(vals)
	}
	l := &cellList{
		shape:  shape,
		absent: AbsentZero,
		Cells:  tensor.Cells{Index: make([][]int32, len(shape)), Values: vals.Numbers()},
	}
	if subs == nil || len(subs.Numbers()) != len(l.Values)*len(shape) ||
		len(l.Values) > 0 && subs.Shape[0] != len(l.Values) {
		return nil, errors.New("its subs, vals and size do not agree with each other")
	}
	for mode := range shape {
		l.Index[mode], err = wholeNumbers[int32]("its subs", subs.Numbers(), mode, len(shape), 1)
		if err != nil {
			return nil, err
		}
	}
	return &contents{list: l}, nil
}

func objectFactors(a *matfile.Array) (factors []*mat.Dense, err error) {
	if a.Field("u").Len() == 0 {
		return nil, errors.New("it has no factors")
	}
	for mode, f := range a.Field("u").Elements {
		if len(f.Shape) != 2 || len(f.Numbers()) == 0 {
			return nil, fmt.Errorf("the factor of mode %d is not a full matrix of real numbers", mode+1)
		}
		factors = append(factors, mat.NewDense(f.Shape[0], f.Shape[1], f.Numbers()))
	}
	return factors, nil
}

func readKtensorObject(a *matfile.Array) (*contents, error) {
	factors, err := objectFactors(a)
	if err != nil {
		return nil, err
	}
	weights := a.Field("lambda").Numbers()
	if weights == nil {
		return nil, errors.New("its lambda is not a vector of real numbers")
	}
	m, err := model.NewCP(weights, factors...)
	return &contents{model: m}, err
}

func readTtensorObject(a *matfile.Array) (*contents, error) {
	factors, err := objectFactors(a)
	if err != nil {
		return nil, err
	}
	core, err := denseField(a, "core")
	if err != nil {
		return nil, err
	}
	m, err := model.NewTucker(core, factors...)
	return &contents{model: m}, err
}

// readDatasetObject keeps, as the toolboxes that use the class do, only the
// indices that the object includes.
func readDatasetObject(a *matfile.Array) (*contents, error) {
	x, err := denseField(a, "data")
	if err != nil {
		return nil, err
	}
	c, shape := new(contents), slices.Clone(x.Shape())
	cells, axes := x.Storage(), make([]tensor.Axis, len(shape))
	var excluded []string
	for mode, size := range shape {
		axes[mode] = datasetAxis(a, mode, size)
		kept, err := datasetIncluded(a, mode, size)
		if err != nil {
			return nil, err
		}
		if len(kept) == size {
			continue
		}
		excluded = append(excluded, fmt.Sprintf("%d of %d in mode %d", size-len(kept), size, mode+1))
		axes[mode] = axes[mode].Select(kept)
		if axes[mode].Labels == nil && axes[mode].Coords == nil {
			for _, i := range kept {
				axes[mode].Labels = append(axes[mode].Labels, strconv.Itoa(i+1))
			}
		}
		run := int(tensor.Size(shape[mode+1:]))
		cells.Float64 = keepSlices(cells.Float64, size, run, kept)
		cells.Float32 = keepSlices(cells.Float32, size, run, kept)
		shape[mode] = len(kept)
	}
	if len(excluded) > 0 {
		c.warnings = []string{
			fmt.Sprintf("left out what the dataset marks as excluded (%s); `var` %s.data reads it all",
				strings.Join(excluded, ", "), printable(cmp.Or(a.Name, "NAME"))),
		}
	}
	c.dense, err = tensor.NewDenseOver(shape, cells)
	if err != nil {
		return nil, err
	}
	return c, setAxes(c.dense, axes)
}

// A dataset's label, axisscale and title have a row for each mode: the thing
// itself, and then its name.
func datasetAxis(a *matfile.Array, mode, size int) tensor.Axis {
	axis := tensor.Axis{Name: a.Field("title").Cell(mode, 0).Text()}
	if labels := a.Field("label").Cell(mode, 0).Strings(); len(labels) == size && slices.Max(labels) != "" {
		axis.Labels = labels
	}
	// Beside labels, numbers that neither rise nor fall are serial numbers.
	coords := a.Field("axisscale").Cell(mode, 0).Numbers()
	falling := slices.IsSortedFunc(coords, func(a, b float64) int { return cmp.Compare(b, a) })
	if len(coords) == size && numbers.AllFinite(coords) && (axis.Labels == nil || slices.IsSorted(coords) || falling) {
		quantity, unit, _ := strings.Cut(a.Field("axisscale").Cell(mode, 1).Text(), "/") // as in "Wavelength/nm"
		axis.Name = cmp.Or(axis.Name, quantity)
		axis.Coords, axis.Unit = coords, unit
	}
	return axis
}

func datasetIncluded(a *matfile.Array, mode, size int) ([]int, error) {
	include := cmp.Or(a.Field("include"), a.Field("includ")).Cell(mode, 0)
	if include == nil {
		all := make([]int, size)
		for i := range all {
			all[i] = i
		}
		return all, nil
	}
	kept, err := wholeNumbers[int]("its include field", include.Numbers(), 0, 1, 1)
	if err != nil {
		return nil, err
	}
	slices.Sort(kept)
	if len(kept) == 0 || kept[len(kept)-1] >= size {
		return nil, fmt.Errorf("its include field must list some of 1 to %d for mode %d", size, mode+1)
	}
	return slices.Compact(kept), nil
}

// keepSlices keeps, in place, some rising indices of a mode of that size and
// stride.
func keepSlices[T any](values []T, size, stride int, kept []int) []T {
	result := values[:0]
	for block := range slices.Chunk(values, size*stride) {
		for _, i := range kept {
			result = append(result, block[i*stride:(i+1)*stride]...)
		}
	}
	return result
}
