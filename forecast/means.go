package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// Means returns the model's mean cell in each slice of the time mode, past and to come.
// That of a slice which was missing is NaN.
func (r *Result) Means(time int) (past, future []float64) {
	past = sliceMeans(r.Past, time)
	for t, mean := range past {
		if mean == 0 && r.Missing > 0 {
			past[t] = math.NaN()
		}
	}
	return past, sliceMeans(r.Model, time)
}

func sliceMeans(m *model.Model, mode int) []float64 {
	ofComponents := slices.Clone(m.Weights)
	for other, f := range m.Factors {
		if other != mode {
			floats.Mul(ofComponents, linalg.ColumnMeans(linalg.View(f)))
		}
	}
	var ofSlices mat.VecDense
	ofSlices.MulVec(m.Factors[mode], mat.NewVecDense(m.Rank(), ofComponents))
	return ofSlices.RawVector().Data
}
