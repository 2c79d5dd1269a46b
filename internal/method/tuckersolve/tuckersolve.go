// Package tuckersolve fits Tucker models whose factors need not be orthonormal: to
// tensors with missing or weighted cells, under nonnegativity, and to several
// tensors that share factors.
//
// Each tensor is a term with a core of its own, and a side matrix is a term of
// two modes. A sweep solves the row problems of each factor, summed over the
// terms that share it, and then each core's normal equations.
//
// Both come from two projections. The right sides project the weighted values on
// the factors. The matrices project the weights on the factors' moments, whose row
// i holds the R(R+1)/2 distinct elements of aᵢᵀaᵢ. So an entry costs one short sum
// of vectors, where its row of a core's design matrix would cost (ΠR)².
//
// The penalty is either a fixed ridge or learnt from the data, by variational
// Bayes (Bishop, ICANN 1999, for matrices; Zhao, Zhang and Cichocki, arXiv
// 1505.02343, for Tucker models). Then a moment also holds its row's posterior
// covariance, and the noise and priors are estimated after every update.
//
// Processes may share a single term. Each then solves its own rows of the cut mode's
// factor. They sum the equations of the other factors and of the core, and all solve those.
package tuckersolve

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Problem is what to fit. Fits only read it.
type Problem struct {
	Pool *pool.Pool
	// Split says which rows of the cut mode this process has, in its term, starts and models.
	// SGD, sides and graphs need it to be nil.
	Split *group.Split
	// Terms starts with the main tensor, whose modes have the first factors.
	Terms   []Term
	Factors []Factor
	// Order lists the factors that a sweep updates.
	Order []int
	// Learn estimates the penalty. Otherwise the objective is the sum of each
	// term's Weight·(mean squared error + Ridge·‖core‖²), and of Ridge times each
	// factor's mean squared row.
	Learn bool
	Ridge float64
}

// A Term is a tensor, scaled so that its weights and its weighted squares both
// have a mean of 1 over the observed cells.
type Term struct {
	// Factors holds the factor of each mode.
	Factors []int
	// Values projects weight·value, with zeros where cells are missing.
	Values layout.Projector
	// A cell's weight is Base plus its value in Weights, which may be nil.
	Base    float64
	Weights layout.Projector
	// Count is the number of observed cells.
	Count float64
	// Weight is how much the term counts beside the main one, whose own is 1.
	Weight float64
	// NonNegative and Fixed apply to the core.
	NonNegative, Fixed bool
	// Cells is needed only by SGD.
	Cells Cells
}

// Cells lists a term's observed cells, before they are multiplied by Scale. The
// weights, if there are any, have a mean of 1.
type Cells struct {
	layout.Entries
	Weights []float64
	Scale   float64
}

// A Factor says what holds for a factor, besides the data.
type Factor struct {
	NonNegative bool
	// Similar, if not nil, draws rows together.
	Similar *Graph
	// Like, if it has rows, gives the prior, in place of the factor's own.
	Like linalg.Matrix
	// Penalty, if it has rows, takes the place of the ridge: a row a costs a·Penalty·aᵀ.
	Penalty linalg.Matrix
}

// A Start holds a matrix for each factor, with elements of about 1, and the
// row-major values of each core, or nil. A fit takes them over.
type Start struct {
	Factors []linalg.Matrix
	Cores   [][]float64
}

// Bytes is about how much memory a term's normal equations take, given the sizes
// and ranks of its modes, where it has Weights.
func Bytes(shape, ranks []int, threads int) float64 {
	moments, packed, cells := 0.0, 1.0, 1.0
	for mode, rank := range ranks {
		moments += 3 * float64(shape[mode]) * float64(linalg.TriangleSize(rank))
		packed, cells = packed*float64(linalg.TriangleSize(rank)), cells*float64(rank)
	}
	tables := 0.0
	for _, rank := range ranks {
		tables += cells * cells / float64(2*rank*rank)
	}
	return 8 * (moments + tables + float64(threads+1)*packed)
}
