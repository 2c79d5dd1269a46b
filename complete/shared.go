package complete

import (
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Several processes that share the data do not search: they fit the model whose choices
// are given, or are those of an earlier model.

// checkGiven refuses to tune data that processes share, and names the first choice that is left open.
func (t *tuner) checkGiven() error {
	const advice = "is chosen on a single process only: give it, or `replay` a model that was tuned on a sample"
	sparse := distributed.Is[*tensor.Sparse](t.x)
	switch {
	case distributed.Group(t.x) == nil, t.earlier != nil:
		return nil
	case sparse && t.Clicks == nil:
		return fitting.Refuse("replay", "the damping and contexts of clicks are chosen on a single process only: "+
			"give a model that was tuned on a sample, or use cp")
	case t.Rank == 0:
		return fitting.Refuse("rank", advice)
	case t.free(L2) && t.Fit.Method != cp.Gibbs: // which the fit refuses
		return fitting.Refuse("l2", advice)
	case !sparse:
		return nil
	case t.free(Transform):
		return fitting.Refuse("transform", advice)
	case t.free(ZeroWeight):
		return fitting.Refuse("zero-weight", advice)
	case t.Fit.Loss == cp.Poisson && t.Fit.Method == cp.Auto:
		return fitting.Refuse("method", advice)
	}
	return nil
}

// sharesClicks reports whether the data is clicks that processes share. None are hidden
// then, since judging a user's list takes all of that user's cells.
func (t *tuner) sharesClicks() bool {
	return distributed.Group(t.x) != nil && distributed.Is[*tensor.Sparse](t.x)
}

// remember has a model keep which cells of x it has seen, unless processes share too many to gather.
func remember(m *model.Model, x tensor.Tensor) error {
	x = fitting.ToRemember(x)
	if distributed.Group(x) != nil {
		return nil
	}
	return m.Remember(x)
}
