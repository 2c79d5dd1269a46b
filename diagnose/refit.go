package diagnose

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// refitContradictions gathers the evidence again for each rank at which the fits contradict
// each other. One of them has then stopped in a poor minimum, most often without a weak
// component, and the others show it the way.
func (s *study) refitContradictions(ctx context.Context) error {
	// Only under plain least squares is the error what the fits minimise.
	if !leastSquares(s.Options) || coupled(s.Options) || s.Method == cp.Gibbs {
		return nil
	}
	for k := range s.Candidates {
		c := &s.Candidates[k]
		if c.refitted || !s.skipsAComponent(k) && !s.partsDisagree(k) {
			continue
		}
		hinted := *s
		hinted.hints = s.hintsFor(k)
		again, err := hinted.gather(ctx, []int{c.Rank})
		if err != nil {
			return err
		}
		if !clearlyWorse(1-again[0].Fit, 1-c.Fit) {
			*c = again[0]
		}
		c.refitted = true
	}
	return nil
}

// hintsFor returns a candidate's own models, that of the rank below, from whose residual a
// component can grow, and that of the first higher rank that is far better.
func (s *study) hintsFor(k int) []*model.Model {
	c := s.Candidates[k]
	hints := []*model.Model{c.Model}
	if c.rest != nil {
		hints = append(hints, c.rest)
	}
	if k > 0 {
		hints = append(hints, s.Candidates[k-1].Model)
	}
	for _, higher := range s.Candidates[k+1:] {
		if c.residual()-higher.residual() > 2*max(s.gain(k), s.noiseGain(higher)) {
			return append(hints, higher.Model)
		}
	}
	return hints
}

// tryHints puts a fit from a hint before some starts, if it is clearly better than their best.
// A small gain does not count: a hint has seen the hidden cells and the other half, and so a
// fit from it is biased toward them.
func (s surveyor) tryHints(ctx context.Context, x tensor.Tensor, starts []*model.Model) ([]*model.Model, error) {
	for _, hint := range s.hints {
		o := brief(s.Options, 0)
		o.Starts = 1
		o.Init = ""
		o.Start, o.Order = startFrom(hint, starts[0].Rank(), starts[0].Shape())
		r, err := cp.Fit(ctx, x, starts[0].Rank(), o)
		if err != nil {
			return nil, err
		}
		if clearlyWorse(starts[0].Run.Error, r.Error) {
			starts = slices.Insert(starts, 0, r.Model)
		}
	}
	return starts, nil
}

// startFrom returns a model's leading components as a start for data of some shape. Any
// that it lacks are zero, which a fit draws afresh. A mode of another size is left out, and
// comes first in the order of the sweeps.
func startFrom(m *model.Model, rank int, shape []int) (start *model.Model, order []int) {
	start = &model.Model{Kind: model.CP, Weights: make([]float64, rank), Factors: make([]*mat.Dense, len(shape))}
	copy(start.Weights, m.Weights)
	for mode, size := range m.Shape() {
		if size != shape[mode] {
			order = slices.Insert(order, 0, mode)
			continue
		}
		start.Factors[mode] = mat.NewDense(size, rank, nil)
		start.Factors[mode].Copy(m.Factors[mode])
		order = append(order, mode)
	}
	return start, order
}

// clearlyWorse reports whether one relative error is far above another, and is more than
// an exact fit that was stopped early leaves.
func clearlyWorse(a, b float64) bool {
	const ratio, nearlyExact = 1.3, 1e-4
	return a > max(ratio*b, nearlyExact)
}

// skipsAComponent reports whether a higher rank has found one that is worth far more than
// what this rank added.
func (s *study) skipsAComponent(k int) bool {
	if k == 0 || s.Candidates[k].residual() < exact*exact {
		return false
	}
	own := s.gain(k)
	onlyNoise := own < s.noiseGain(s.Candidates[k])
	for above := k + 1; above < len(s.Candidates); above++ {
		c, gain := s.Candidates[above], s.gain(above)
		if gain > 2*own && (gain > c.residual() || onlyNoise && gain > 2*s.noiseGain(c)) {
			return true
		}
	}
	return false
}

// partsDisagree reports whether the fit to all of the data and those to parts of it have
// very different errors, at a rank on which the suggestion turns.
func (s *study) partsDisagree(k int) bool {
	c, last := s.Candidates[k], s.lastUseful()
	if k != last && k != last+1 {
		return false
	}
	whole := 1 - c.Fit
	halvesFail := c.SplitHalf < Congruent && slices.ContainsFunc(c.halfErrors, func(half float64) bool {
		return clearlyWorse(half, whole)
	})
	if halvesFail || c.rest == nil {
		return halvesFail
	}
	return clearlyWorse(c.rest.Run.Error, whole) || clearlyWorse(whole, c.rest.Run.Error)
}
