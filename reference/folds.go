package reference

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

const foldCount = 10

// A fold is a part of a sample that is held out, and the rest.
type fold struct {
	training, heldOut *regression
	// scale takes amounts in the training data to those in the data that is held out.
	scale float64
}

// thinCounts deals each single count to a fold at random. Poisson counts that are so thinned
// are independent Poisson counts, and each fold still has every cell.
func (c criterion) thinCounts(design linalg.Matrix, counts, weights []float64, random *rand.Rand) []fold {
	folds := make([]fold, foldCount)
	left := slices.Clone(counts)
	for k := range folds {
		heldOut := slices.Clone(left)
		for i, n := range left {
			if n > 0 && k < foldCount-1 {
				heldOut[i] = distuv.Binomial{N: n, P: 1 / float64(foldCount-k), Src: random}.Rand()
			}
		}
		floats.Sub(left, heldOut)
		training := floats.SubTo(make([]float64, len(counts)), counts, heldOut)
		folds[k] = fold{
			training: c.regress(design, training, weights),
			heldOut:  c.regress(design, heldOut, weights),
			scale:    1.0 / (foldCount - 1),
		}
	}
	return folds
}

// dealCells deals whole cells to the folds, for values that are not counts.
func (c criterion) dealCells(design linalg.Matrix, values, weights []float64, random *rand.Rand) []fold {
	folds := make([]fold, foldCount)
	order := random.Perm(len(values))
	for k := range folds {
		training, heldOut := slices.Clone(values), slices.Clone(values)
		for place, i := range order {
			if place%foldCount == k {
				training[i] = math.NaN()
			} else {
				heldOut[i] = math.NaN()
			}
		}
		folds[k] = fold{c.regress(design, training, weights), c.regress(design, heldOut, weights), 1}
	}
	return folds
}

// areCounts allows for missing values.
func areCounts(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool {
		v = numbers.ZeroIfNaN(v)
		return v < 0 || v != math.Floor(v)
	})
}
