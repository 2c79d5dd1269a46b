package complete

import (
	"cmp"
	"math"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// An update fits the data from an earlier model, with the choices that made it, as far as
// the options leave them open. It hides no cells, since that model may have seen them.

// keepEarlierChoices takes the place of the search.
func (t *tuner) keepEarlierChoices() error {
	rank, was, err := cp.Replay(t.earlier)
	switch {
	case err != nil || t.earlier.Validate() != nil:
		return fitting.Refuse("init", "needs a CP model that polyad fitted to data of the same modes; "+
			"cp takes any other start")
	case t.earlier.SeenCount() > 0 && t.earlier.ZerosKnown != t.clicks:
		return fitting.Refuse("init", "of the model and the data, one takes unlisted cells for zero and the "+
			"other for missing; `absent` says which they are")
	case t.Rank != 0 && t.Rank != rank:
		return fitting.Refuse("rank", "the model of `init` has rank %d", rank)
	}
	t.best = Trial{Rank: rank, Options: t.withChoicesOf(was), RMSE: math.NaN()}
	if t.Clicks != nil {
		t.best.Clicks = *t.Clicks
		return nil
	}
	t.best.Clicks, err = ClicksOf(t.earlier)
	return err
}

// update makes the fit. Its model does not keep its start, or each day's would hold
// those of all the days before.
func (t *tuner) update() (*cp.Result, error) {
	o := t.finalOptions()
	o.MaxIter = cmp.Or(t.Fit.MaxIter, t.updateSweeps(o))
	o.Tol = cmp.Or(t.Fit.Tol, cp.NoTol) // predictions settle long before the objective does
	o.Starts = cmp.Or(t.Fit.Starts, 1)
	o.Start = t.earlier
	if save := o.Checkpoint; save != nil {
		o.Checkpoint = func(m *model.Model) error {
			m.Run.Start = nil
			return save(m)
		}
	}
	r, stopped := t.fitUnder(t.x, t.best.Rank, o, t.best.Clicks)
	if r != nil {
		r.Run.Start = nil
	}
	return r, stopped
}

// updateSweeps returns the length of an update, given the options of a fit from a random start.
func (t *tuner) updateSweeps(afresh cp.Options) int {
	const shorter = 6
	switch {
	case t.clicks:
		return clickSweeps(afresh) / 2
	case afresh.Method == cp.Gibbs && t.isLarge():
		return briefSweeps + briefSweeps/2
	}
	return afresh.MaxIter * max(afresh.Starts, 1) / shorter
}

// withChoicesOf returns the options, with those of an earlier fit where they are left open.
func (t *tuner) withChoicesOf(was cp.Options) cp.Options {
	o := t.Fit
	if o.Method == cp.Auto && o.Loss == nil && t.free(L2) && t.free(ZeroWeight) { // those may need another
		o.Method = cmp.Or(was.Method, cp.Auto)
	}
	if o.Loss == nil {
		o.Loss, o.NeedsLoss = was.Loss, was.NeedsLoss
	}
	if t.free(L2) && o.Method != cp.Gibbs {
		o.L2 = was.L2
	}
	if t.free(Offsets) {
		o.Offsets = was.Offsets
	}
	if t.free(Smooth) {
		o.Constraint, o.Constraints = was.Constraint, was.Constraints
	}
	if t.free(Transform) {
		o.Preprocess.Transform = was.Preprocess.Transform
	}
	if t.free(ZeroWeight) {
		o.ZeroWeight = was.ZeroWeight
	}
	if !o.Preprocess.NamesModes() {
		transform := o.Preprocess.Transform
		o.Preprocess = was.Preprocess
		o.Preprocess.Transform = transform
	}
	o.L1 = cmp.Or(o.L1, was.L1)
	o.Smoothness = cmp.Or(o.Smoothness, was.Smoothness)
	// A model keeps no weights or matrices, so the fit asks for those that are not given again.
	o.NeedsWeights = was.NeedsWeights
	if len(o.Sides)+len(o.Similar) == 0 {
		o.Sides, o.Similar = was.Sides, was.Similar
	}
	return o
}
