package travel

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// DefaultInterval is the probability with which an estimate's bounds hold a trip's time.
const DefaultInterval = 0.9

// WithInterval returns an estimator whose bounds hold a trip's time with that probability.
func (e *Estimator) WithInterval(probability float64) (*Estimator, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	if !(probability > 0 && probability < 1) {
		return nil, fitting.Refuse("interval", "must be between 0 and 1, not %g", probability)
	}
	changed := *e
	changed.interval = probability
	return &changed, nil
}

// bounds returns those of a route's estimate, or zeros if the errors are too few to give them.
func (c calibration) bounds(r *route, seconds float64) (low, high float64) {
	errors := c.Usual
	if r.informed() {
		errors = c.Informed
	}
	const rounding = 1e-9
	outside := int(float64(len(errors)+1)*(1-r.interval)/2 + rounding) // at each end
	if outside == 0 {
		return 0, 0
	}
	spread := r.spread.of(r)
	low = seconds * math.Exp(spread*errors[outside-1])
	high = seconds * math.Exp(spread*errors[len(errors)-outside])
	return min(low, seconds), max(high, seconds)
}

// A spread says roughly how a path's log time varies. Only its proportions between
// paths matter, since the calibration sets its scale.
type spread struct {
	// shared is the variance that all passes of a trip have in common.
	shared float64
	// links holds the squared deviations of each link's fitted passes.
	links []weighted
	// newLink and newDriver are the variances that one with no trips adds.
	newLink, newDriver float64
}

func (e *Estimator) newSpread() spread {
	s := spread{
		links:     make([]weighted, e.Shape()[linkMode]),
		newLink:   stat.PopVariance(e.Offsets[linkMode], nil),
		newDriver: stat.PopVariance(e.Offsets[driverMode], nil),
	}
	var products, pairs float64
	for passes := range e.fittedPasses {
		var trip weighted
		for _, p := range passes {
			d := deviation(float64(p.seconds), float64(p.expected))
			trip.add(1, d)
			s.links[p.link].add(1, d*d)
		}
		products += square(trip.sum) - trip.squares
		pairs += trip.weight * (trip.weight - 1)
	}
	s.shared = max(products, 0) / max(pairs, 1)
	return s
}

// of returns the standard deviation of a route's log time. A link's time is the mean of
// its n passes, so its own error adds 1/n of their variance.
func (s spread) of(r *route) float64 {
	const priorPasses = 5 // for which the variance of all links counts
	variance, whole := s.shared, floats.Sum(r.usual)
	if r.driver == tensor.Unseen {
		variance += s.newDriver
	}
	for k, link := range r.links {
		var passes weighted
		if link != tensor.Unseen {
			passes = s.links[link]
		}
		own := max(passes.mean(r.noise, priorPasses)-s.shared, leastNoise)
		if passes.weight == 0 {
			own += s.newLink
		} else {
			own *= 1 + 1/passes.weight
		}
		variance += own * square(r.usual[k]/whole)
	}
	return math.Sqrt(variance)
}
