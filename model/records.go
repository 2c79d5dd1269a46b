package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// Detached describes the records of a model that was read without them.
type Detached struct {
	// Digest is the SHA-256 of the records, in hexadecimal, by which they are known.
	Digest string `json:"digest"`
	// Names lists their arrays, such as "seen1" and "trips". It is empty if only the
	// model's start had records.
	Names []string `json:"names"`
	// SeenCount is the number of cells that were seen.
	SeenCount int `json:"seen_count,omitempty"`
	// File is where they were looked for, if anywhere.
	File string `json:"-"`
	// Deferred says that they are in that file, from which package recommend reads
	// only what a list needs.
	Deferred bool `json:"-"`
}

// ErrNoRecords says that a model was read without records that a call needs.
var ErrNoRecords = errors.New("the model's records of its data are not at hand")

// CheckRecords returns an error that wraps [ErrNoRecords], and asks for the data,
// if the model was read without its records.
func (m *Model) CheckRecords() error {
	if m.Detached == nil || len(m.Detached.Names) == 0 || m.Seen != nil || len(m.Records) > 0 {
		return nil
	}
	const cure = "give the data that it was fitted to with `seen`"
	if m.Detached.File == "" {
		return fmt.Errorf("%w: %s", ErrNoRecords, cure)
	}
	return fmt.Errorf("%w: %s, or put them back in %s", ErrNoRecords, cure, m.Detached.File)
}

// SeenCount returns how many cells the model has seen, even if it was read without
// them, or 0 if it never knew.
func (m *Model) SeenCount() int {
	if m.Seen == nil && m.Detached != nil {
		return m.Detached.SeenCount
	}
	return tensor.Cells{Index: m.Seen}.Len()
}

// HadRecord reports whether the model has a record of that name, or was read
// without it.
func (m *Model) HadRecord(name string) bool {
	return m.Records[name] != nil || m.Detached != nil && slices.Contains(m.Detached.Names, name)
}

// Forget drops the records of the data, as for a model of other samples.
func (m *Model) Forget() {
	m.Seen = nil
	m.SeenMean = nil
	m.Records = nil
	m.Detached = nil
}

// Remember sets Seen, SeenMean and ZerosKnown from data of the model's shape. A cell
// was seen if it is known or, in data with nothing missing or that is sparse, if it
// is not zero. Seen may share the data's indices.
func (m *Model) Remember(x tensor.Tensor) error {
	x, err := m.InOrder(x)
	if err != nil {
		return err
	}
	m.Detached = nil
	_, observed := x.(*tensor.Observed)
	_, sparse := x.(*tensor.Sparse)
	m.ZerosKnown = sparse || !observed && x.Missing() == 0
	m.SeenMean = nil
	if !m.ZerosKnown {
		m.SeenMean = meanOfKnown(x.Values())
	}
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

// meanOfKnown returns nil if the values that are not missing have no finite mean.
func meanOfKnown(values []float64) *float64 {
	sum := 0.0
	for _, v := range values {
		sum += numbers.ZeroIfNaN(v)
	}
	mean := sum / float64(len(values)-numbers.CountNaN(values))
	if !numbers.Finite(mean) {
		return nil
	}
	return &mean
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
