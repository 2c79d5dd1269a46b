package model

import (
	"errors"
	"math"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// Remember sets Seen and ZerosKnown from data of the model's shape. A cell was
// seen if it is known or, in data with nothing missing or that is sparse, if it
// is not zero. Seen may share the data's indices.
func (m *Model) Remember(x tensor.Tensor) error {
	if err := m.checkData(x); err != nil {
		return err
	}
	_, observed := x.(*tensor.Observed)
	_, sparse := x.(*tensor.Sparse)
	m.ZerosKnown = sparse || !observed && x.Missing() == 0
	if listed, ok := x.(cellList); ok && !slices.ContainsFunc(x.Values(), math.IsNaN) {
		m.Seen = listed.Cells().Index
		return nil
	}
	seen := tensor.Cells{Index: make([][]int32, len(m.Factors))}
	for index, v := range x.All() {
		if !math.IsNaN(v) && (v != 0 || !m.ZerosKnown) {
			seen.Append(index, v)
		}
	}
	m.Seen = seen.Index
	return nil
}

func (m *Model) checkSeen() error {
	if m.Seen == nil {
		return nil
	}
	unseen := slices.ContainsFunc(m.Seen, func(index []int32) bool { return slices.Contains(index, tensor.Unseen) })
	if unseen || (tensor.Cells{Index: m.Seen}).CheckIndices(m.Shape()) != nil {
		return errors.New("the model's seen cells are damaged")
	}
	return nil
}
