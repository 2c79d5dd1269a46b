package reference

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A selection looks for the set of references that best predicts a sample's held-out data.
//
// The best of many useless references gains something by chance, even on held-out data. So each
// one of a set must lower the held-out loss by a margin: the dispersion times log p + ½ log n, for
// p references and n cells, as in the extended BIC (Chen and Chen 2008). The search is stepwise.
type selection struct {
	whole *regression
	folds []fold
}

// choose returns the amounts of the references that held-out data supports, and zero for
// the others. Every sample has the same seed, so its answer does not depend on its batch.
func (c criterion) choose(design linalg.Matrix, values, weights []float64, seed uint64) []float64 {
	s := &selection{whole: c.regress(design, values, weights)}
	amounts := s.whole.solve(numbers.Below(design.Rows), nil)
	if len(support(amounts)) <= 1 {
		return amounts
	}
	random := rand.New(rand.NewPCG(seed, 0))
	if c.poisson && areCounts(values) {
		s.folds = c.thinCounts(design, values, weights, random)
	} else {
		s.folds = c.dealCells(design, values, weights, random)
	}
	margin := s.dispersion(amounts, values) * math.Log(float64(design.Rows)*math.Sqrt(float64(s.whole.known)))
	// What gains little even on the data that it was fitted to needs no folds to refuse it.
	screening := search{whole: s.whole, loss: s.whole.loss, margin: margin / 2}
	validation := search{whole: s.whole, loss: s.heldOutLoss, margin: margin}
	return validation.run(screening.run(amounts, drops), drops, exchanges)
}

// dispersion estimates the variance of a cell as a multiple of what the loss takes it to be, from
// the fit of all references. For counts it is at least 1, and is more where no mixture fits them.
func (s *selection) dispersion(amounts, values []float64) float64 {
	g := s.whole
	if g.poisson && areCounts(values) {
		freedom := max(g.known-len(support(amounts)), 1)
		meanWeight := floats.Sum(g.weights) / float64(len(g.weights))
		return max(meanWeight, 2*g.loss(amounts)/float64(freedom))
	}
	rounding := 1e-14 * g.loss(make([]float64, len(amounts)))
	return 2 * max(s.heldOutLoss(amounts), rounding) / float64(g.known)
}

// heldOutLoss refits the references that have amounts to each fold, and sums the losses on the rest.
func (s *selection) heldOutLoss(amounts []float64) (loss float64) {
	set := support(amounts)
	for _, f := range s.folds {
		guess := slices.Clone(amounts)
		if f.scale != 1 {
			floats.Scale(1/(1+f.scale), guess)
		}
		refitted := f.training.solve(set, guess)
		floats.Scale(f.scale, refitted)
		loss += f.heldOut.loss(refitted)
	}
	return loss
}
