package polyad

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// loadCells reads cells of the model o.Like, and says what it understood.
func (s *session) loadCells(source Source, o tensorio.Options) (*tensorio.CellFile, error) {
	switch {
	case source.extension() == ".tns" && o.Like.Treatment().Excluded != nil:
		return nil, fmt.Errorf("%s gives positions, which `exclude` changed in this model: list the cells in a table",
			source)
	case source.extension() == ".tns" && lacksRareLabels(o.Like):
		return nil, fmt.Errorf("%s gives positions, which `min-cells` changed in this model: list the cells in a table",
			source)
	case source.Model != nil:
		return nil, notData(source)
	}
	cells, err := source.readCells(o)
	if err != nil {
		return nil, err
	}
	s.notef("%s: %s", source, cells.Description)
	for _, warning := range cells.Warnings {
		s.warnf("%s: %s", source, warning)
	}
	return cells, nil
}

// loadTestCells is loadCells for the option test.
func (s *session) loadTestCells(source Source, o tensorio.Options) (*tensorio.CellFile, error) {
	return readOther(s, source.String(), o, func(o tensorio.Options) (*tensorio.CellFile, error) {
		return s.loadCells(source, o)
	})
}

func (s *session) warnUnseen(cells tensor.Cells, source Source) {
	unseen := 0
	for e := range cells.Len() {
		if slices.ContainsFunc(cells.Index, func(index []int32) bool { return index[e] == tensor.Unseen }) {
			unseen++
		}
	}
	if unseen > 0 {
		s.warnf("for %d of the cells in %s, the model lacks a label and predicts only its baseline", unseen, source)
	}
}

func isKnown(value float64) bool { return !math.IsNaN(value) }
