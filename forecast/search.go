package forecast

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A setting holds all that the back-test chooses.
type setting struct {
	structure
	// separately gives each component its own average of rules.
	separately bool
	adjustment
}

// A search changes one choice at a time, and keeps the change if the back-test gains.
type search struct {
	*history
	// origins are the times from which the back-test forecasts, each for horizon slices.
	origins []int
	horizon int

	// shared is the blend that suits a first model of the whole history. A back-test's
	// own past would often be too short to show the period.
	shared blend

	fits    map[trialFit]*decomposition
	futures map[trialFuture]continuation
	losses  map[setting]float64
	best    setting
	err     error
}

type trialFit struct {
	origin int
	structure
}

type trialFuture struct {
	trialFit
	separately bool
}

const (
	trialSweeps = 40
	firstRank   = 12
	searchRank  = 16 // the most at which the other choices are made
	largestRank = 128
	// leastGain is the fall in the loss, which is a logarithm, that a change must bring.
	leastGain = 0.002
)

func newSearch(h *history) (*search, error) {
	const mostOrigins = 3
	s := &search{
		history: h,
		fits:    map[trialFit]*decomposition{},
		futures: map[trialFuture]continuation{},
		losses:  map[setting]float64{},
	}
	active := h.active(len(h.slices))
	if len(active) < fewestSlices {
		return nil, errors.New("a forecast needs three slices that are neither missing nor all zero")
	}
	s.horizon = max(1, min(h.Ahead, (active[len(active)-1]-active[1])/3))
	earliest := max(active[1]+1, active[min(len(active)-1, (3*len(active)+3)/4)])
	for k := len(active) - 1; k >= 0 && len(s.origins) < mostOrigins; k-- {
		origin := active[k] + 1 - s.horizon
		if len(s.origins) == 0 || origin >= earliest && active[k] < s.origins[len(s.origins)-1] {
			s.origins = append(s.origins, origin)
		}
	}
	return s, nil
}

func (s *search) choose(ctx context.Context) (setting, error) {
	first := structure{rank: cmp.Or(s.Rank, min(firstRank, s.rankLimit())), halfLife: math.Inf(1)}
	d, err := s.decompose(ctx, len(s.slices), first, s.trialOptions())
	if err != nil {
		return setting{}, err
	}
	s.shared = d.sharedBlend(s.horizon)
	s.best.rank = cmp.Or(s.Rank, min(4, s.rankLimit()))
	s.best.halfLife = cmp.Or(s.HalfLife, math.Inf(1))
	if s.counts {
		s.best.smoothing = 0.1
		s.best.recency = 0.5
		s.best.activityRule = activityRule{decay: 1.5, once: true, pooled: true}
	}
	s.chooseWithoutFitting(ctx)
	s.raiseRank(ctx, min(searchRank, s.rankLimit()))
	if s.counts {
		s.try(ctx, func(c *setting) { c.damped = true })
	}
	if s.HalfLife == 0 {
		s.chooseHalfLife(ctx)
	}
	s.chooseWithoutFitting(ctx)
	s.raiseRank(ctx, s.rankLimit())
	s.lowerRank(ctx)
	s.chooseWithoutFitting(ctx)
	return s.best, s.err
}

// try keeps a change of the best setting, and reports true, if it lowers the loss.
func (s *search) try(ctx context.Context, change func(*setting)) bool {
	changed := s.best
	change(&changed)
	gain := leastGain
	switch {
	case changed.rank < s.best.rank:
		gain = -leastGain // the smaller model wins a tie
	case changed.rank > s.best.rank: // and a larger one costs time
		gain = leastGain * max(1, float64(changed.rank)/8)
	}
	if !(s.loss(ctx, changed) < s.loss(ctx, s.best)-gain) {
		return false
	}
	s.best = changed
	return true
}

func (s *search) chooseWithoutFitting(ctx context.Context) {
	s.try(ctx, func(c *setting) { c.separately = !c.separately })
	if !s.counts {
		return
	}
	s.try(ctx, func(c *setting) { c.pooled = !c.pooled })
	s.try(ctx, func(c *setting) { c.once = !c.once })
	for _, decay := range decays {
		s.try(ctx, func(c *setting) { c.decay = decay })
	}
	for _, recency := range []float64{0, 0.25, 0.5, 0.75, 1} {
		s.try(ctx, func(c *setting) { c.recency = recency })
	}
	for _, smoothing := range []float64{0, 0.03, 0.1, 0.2, 0.4, 0.7, 1} {
		s.try(ctx, func(c *setting) { c.smoothing = smoothing })
	}
}

// raiseRank doubles the rank while that gains. A small rank is also tried fourfold,
// since a fit with too few components is erratic.
func (s *search) raiseRank(ctx context.Context, limit int) {
	times := func(factor int) func(*setting) {
		return func(c *setting) { c.rank = min(factor*c.rank, limit) }
	}
	for gains := s.Rank == 0; gains && s.best.rank < limit; {
		gains = s.try(ctx, times(2)) || s.best.rank <= searchRank && s.try(ctx, times(4))
	}
}

// lowerRank drops components from a small model while that does not lose.
func (s *search) lowerRank(ctx context.Context) {
	for gains := s.Rank == 0 && s.best.rank < searchRank; gains && s.best.rank > 1; {
		gains = s.try(ctx, func(c *setting) { c.rank-- })
	}
}

// rankLimit is the least of three bounds: the rank that can fit any data of this shape, that
// which leaves a few known cells for each parameter, and that which holes make slow.
func (s *search) rankLimit() int {
	const cellsForParameter, holeProducts, alwaysTried = 3, 2e7, 12
	shape := s.data.Shape()
	var known, holes, rows float64
	for _, t := range s.active(len(s.slices)) {
		known += s.knownCells(t)
		holes += s.sliceSize - s.knownCells(t)
	}
	for _, size := range shape {
		rows += float64(size)
	}
	limit := min(largestRank, tensor.Size(shape)/float64(slices.Max(shape)))
	limit = min(limit, max(2, known/rows/cellsForParameter))
	limit = min(limit, max(alwaysTried, math.Sqrt(holeProducts/min(holes, known))))
	if s.counts {
		limit = min(limit, largestRank/2)
	}
	return int(limit)
}

// chooseHalfLife shortens the half-life until two in a row fail to gain.
func (s *search) chooseHalfLife(ctx context.Context) {
	failures := 0
	halfLife := math.Exp2(math.Floor(math.Log2(float64(len(s.slices)) / 3)))
	for ; halfLife >= 0.5 && failures < 2; halfLife /= 2 {
		failures++
		if s.try(ctx, func(c *setting) { c.halfLife = halfLife }) {
			failures = 0
		}
	}
}

// loss returns a setting's loss in the back-test, or NaN once there is an error.
//
// Under least squares it is the logarithm of the forecast's error, plus that of the error
// that would be left if the time factor were known. Without the second, a day that no rule
// could foresee would be blamed on the rank. The second stops counting at a fifth of the first.
func (s *search) loss(ctx context.Context, c setting) float64 {
	if loss, done := s.losses[c]; done {
		return loss
	}
	var loss, missed, undescribed float64
	for _, origin := range s.origins {
		var m *model.Model
		if s.err == nil {
			m, s.err = s.forecastFrom(ctx, origin, c)
		}
		switch {
		case s.err != nil:
			return math.NaN()
		case s.counts:
			loss += s.eventLoss(m, origin) / float64(len(s.origins))
		default:
			missed += s.squaredError(m, origin)
			undescribed += s.fits[trialFit{origin, c.structure}].projectionError(origin, origin+s.horizon)
		}
	}
	if !s.counts {
		rounding := 1e-10 * s.data.Norm() * s.data.Norm()
		loss = math.Log(missed+rounding) + math.Log(min(max(undescribed, missed/5), missed)+rounding)
	}
	s.losses[c] = loss
	return loss
}

func (s *search) trialOptions() cp.Options {
	o := s.Fit
	o.Starts = 1
	o.MaxIter = trialSweeps
	o.Progress = nil
	o.Checkpoint = nil
	return o
}

// forecastFrom forecasts the slices from an origin on, having seen only those before it.
func (s *search) forecastFrom(ctx context.Context, origin int, c setting) (_ *model.Model, err error) {
	fit := trialFit{origin, c.structure}
	if s.fits[fit] == nil {
		s.fits[fit], err = s.decompose(ctx, origin, c.structure, s.trialOptions())
		if err != nil {
			return nil, err
		}
	}
	future := trialFuture{fit, c.separately}
	if _, done := s.futures[future]; !done {
		s.futures[future] = s.fits[fit].continued(s.horizon, s.shared, c.separately)
	}
	return s.fits[fit].forecast(s.futures[future], c.adjustment), nil
}
