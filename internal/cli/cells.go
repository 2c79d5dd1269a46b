package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// loadCells reads cells of the model o.Like, and says what it understood.
func (s *session) loadCells(path string, o tensorio.Options) (*tensorio.CellFile, error) {
	if _, format := splitExtension(path); lacksSlices(o.Like) && strings.HasPrefix(strings.ToLower(format), ".tns") {
		return nil, fmt.Errorf("%s gives positions, which --exclude changed in this model: list the cells in a table",
			path)
	}
	s.inputs = append(s.inputs, path)
	cells, err := tensorio.ReadCells(path, o)
	if err != nil {
		return nil, err
	}
	s.notef("%s: %s", path, cells.Description)
	return cells, nil
}

func (s *session) warnUnseen(cells tensor.Cells, path string) {
	unseen := 0
	for e := range cells.Len() {
		if slices.ContainsFunc(cells.Index, func(index []int32) bool { return index[e] == tensor.Unseen }) {
			unseen++
		}
	}
	if unseen > 0 {
		s.warn(
			fmt.Sprintf("for %d of the cells in %s, the model lacks a label and predicts only its baseline",
				unseen, path),
		)
	}
}

// optionsFor returns the options for a file that goes with data, which was read
// from dataPath. A file of the same format is read with the same flags.
func (f *inputFlags) optionsFor(path, dataPath string, data *tensorio.Input) (tensorio.Options, error) {
	o, err := f.options()
	_, format := splitExtension(path)
	if _, dataFormat := splitExtension(dataPath); format != dataFormat {
		o = tensorio.Options{Missing: o.Missing, Threads: o.Threads}
	}
	o.Like, o.FreeModes, o.Shape, o.Absent, o.Repeats = frameOf(data), nil, nil, "", ""
	return o, err
}

// choose returns the cells that are wanted, at the indices that wanted leaves them.
func choose(cells tensor.Cells, wanted func(index []int, value float64) bool) tensor.Cells {
	chosen := tensor.Cells{Index: make([][]int32, len(cells.Index))}
	for index, value := range cells.All() {
		if wanted(index, value) {
			chosen.Append(index, value)
		}
	}
	return chosen
}

func hasKnownValue(cells *tensorio.CellFile) bool {
	return slices.ContainsFunc(cells.Values, func(v float64) bool { return !math.IsNaN(v) })
}

// frameOf returns a model with no components that has the shape, axes and
// index base of data, so that test cells can be read before the fit.
func frameOf(data *tensorio.Input) *model.Model {
	m := &model.Model{Axes: data.Tensor.Axes(), IndexBase: data.IndexBase}
	for _, size := range data.Tensor.Shape() {
		factor := new(mat.Dense)
		factor.SetRawMatrix(blas64.General{Rows: size})
		m.Factors = append(m.Factors, factor)
	}
	return m
}
