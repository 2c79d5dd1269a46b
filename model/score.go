package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/tensor"
)

// A Score says how far predictions are from known values.
type Score struct {
	// Count is the number of cells scored. It includes those that have an
	// [tensor.Unseen] index, which Unseen counts.
	Count, Unseen int
	// RMSE and MAE are the root mean square and the mean absolute error.
	RMSE, MAE float64
	// MAPE is the mean of |error / truth| over the truths that are not zero, as
	// a fraction. It is NaN if there are none.
	MAPE float64
}

// Score compares the model's predictions with the cells' values, leaving out
// those that are missing.
func (m *Model) Score(cells tensor.Cells) (Score, error) {
	predicted, err := m.Predict(cells)
	if err != nil {
		return Score{}, err
	}
	return NewScore(cells, predicted)
}

// NewScore is [Model.Score] for predictions from any source.
func NewScore(cells tensor.Cells, predicted []float64) (Score, error) {
	if len(cells.Values) != len(predicted) {
		return Score{}, fmt.Errorf("there are %d values for %d cells to score", len(cells.Values), len(predicted))
	}
	var s Score
	nonzero := 0.0
	residuals := make([]float64, 0, len(predicted))
	for e, truth := range cells.Values {
		if math.IsNaN(truth) {
			continue
		}
		if math.IsInf(truth, 0) {
			return Score{}, fmt.Errorf("cell %d of those to score is infinite", e+1)
		}
		residuals = append(residuals, predicted[e]-truth)
		if truth != 0 {
			s.MAPE += math.Abs((predicted[e] - truth) / truth)
			nonzero++
		}
		if slices.ContainsFunc(cells.Index, func(indices []int32) bool { return indices[e] == tensor.Unseen }) {
			s.Unseen++
		}
	}
	s.Count = len(residuals)
	if s.Count == 0 {
		return Score{}, errors.New("there is no known value to score")
	}
	s.RMSE = floats.Norm(residuals, 2) / math.Sqrt(float64(s.Count))
	s.MAE = floats.Norm(residuals, 1) / float64(s.Count)
	s.MAPE /= nonzero
	return s, nil
}

// Coverage returns the share of the values, leaving out those that are missing,
// that lie within their bounds.
func Coverage(values, low, high []float64) float64 {
	var known, within float64
	for e, v := range values {
		if !math.IsNaN(v) {
			known++
		}
		if low[e] <= v && v <= high[e] {
			within++
		}
	}
	return within / known
}
