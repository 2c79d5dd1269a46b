package tucker

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A fixed penalty acts on factors in the basis that makes it least, which a model in
// standard form no longer has. So the model records the penalty in its own basis, and
// new samples get the scores that the fit would have given them.

// penaltyRoots returns a model's record of the fixed penalty, if there is one, given
// each factor's link.
func (e *general) penaltyRoots(links []linalg.Matrix) [][]float64 {
	if e.problem.Ridge == 0 {
		return nil
	}
	roots := make([][]float64, len(links))
	for mode, rows := range e.compactShape() {
		root := links[mode].Clone()
		linalg.Scale(root, math.Sqrt(e.problem.Ridge/float64(rows)))
		roots[mode] = root.Data
	}
	return roots
}

// scoresUnderPenalty reports whether new samples are projected on a model that records
// a fixed penalty.
func (j *job) scoresUnderPenalty() bool {
	if j.scoring == nil || j.scoring.Run == nil || len(j.scoring.Run.PenaltyRoots) != len(j.ranks) {
		return false
	}
	for mode, root := range j.scoring.Run.PenaltyRoots {
		if len(root) != j.ranks[mode]*j.ranks[mode] {
			return false
		}
	}
	return true
}

// scoringPenalty returns that penalty for a mode's rows in the engine's units, or an
// empty matrix.
func (j *job) scoringPenalty(mode int) linalg.Matrix {
	if !j.scoresUnderPenalty() {
		return linalg.Matrix{}
	}
	run, rank := j.scoring.Run, j.ranks[mode]
	_, size := unitRMS(linalg.View(j.scoring.Factors[mode]))
	root := linalg.Wrap(rank, rank, run.PenaltyRoots[mode]).Clone()
	linalg.Scale(root, size*run.DataNorm/j.Data.Norm)
	return linalg.NewProduct(transA, root, root)
}
