package descent

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A probe is a step length with the objective and its slope there.
type probe struct{ length, value, slope float64 }

// search moves the trial point along the projected direction until it meets the
// strong Wolfe conditions (Nocedal and Wright, section 3.5), or else to the best
// point found. It reports whether that is better than the present one.
func (m *Method) search(length float64) bool {
	const mostProbes, armijo, firstShare = 20, 1e-4, 0.2
	start := probe{0, m.at.report.Objective, m.slope(m.at)}
	if !(start.slope < 0) {
		return false
	}
	if !(length > 0) {
		length = firstShare * math.Sqrt(m.dot(m.at.x, m.at.x)/m.dot(m.direction, m.direction))
	}
	noise := m.at.report.Noise
	best, bound := start, probe{length: math.Inf(1)} // a minimum lies between them
	for range mostProbes {
		p := m.probe(length)
		flat := math.Abs(p.slope) <= -m.rule.flatness()*start.slope
		// Where the gain is lost in rounding, the slope still tells (Hager and Zhang 2005).
		switch better := p.value <= min(best.value, start.value+armijo*length*start.slope); {
		case flat && (better || p.value <= start.value+noise && -length*start.slope < 10*noise):
			return true
		case !better || math.IsNaN(p.slope):
			bound = p
		case p.slope*(bound.length-best.length) > 0:
			best, bound = p, best
		default:
			best = p
		}
		length = next(start, best, bound)
		if -length*start.slope < 1e-3*noise {
			break
		}
	}
	return best.length > 0 && m.probe(best.length).value < start.value
}

// next returns where the cubic through two probes is least, kept clear of them.
func next(start, best, bound probe) float64 {
	if math.IsInf(bound.length, 1) {
		if guess := cubic(start, best); guess > best.length {
			return min(max(guess, 1.2*best.length), 5*best.length)
		}
		return 4 * best.length
	}
	share := (cubic(best, bound) - best.length) / (bound.length - best.length)
	if math.IsNaN(share) {
		share = 0
	}
	return best.length + min(max(share, 0.1), 0.9)*(bound.length-best.length)
}

func cubic(a, b probe) float64 {
	d1 := a.slope + b.slope - 3*(a.value-b.value)/(a.length-b.length)
	d2 := math.Copysign(math.Sqrt(d1*d1-a.slope*b.slope), b.length-a.length)
	return b.length - (b.length-a.length)*(b.slope+d2-d1)/(b.slope-a.slope+2*d2)
}

// probe evaluates the trial point at a step length.
func (m *Method) probe(length float64) probe {
	m.addScaled(m.trial.x, m.at.x, length, m.direction)
	m.eachBounded(Projected, func(_ Variable, _, lo, hi int) {
		x := m.trial.x[lo:hi]
		kernel.Active.Extrapolate(x, x, x, 0, 0)
	})
	m.evaluate(m.trial)
	return probe{length, m.trial.report.Objective, m.slope(m.trial)}
}

// slope returns the derivative along the projected path at one of its points.
func (m *Method) slope(p *point) float64 {
	slope := 0.0
	m.each(func(v Variable, first, end int) {
		slope += v.Group.Total(m.pool.Sum(end-first, elementCost, func(lo, hi int) (sum float64) {
			x := p.x[first:][lo:hi]
			gradient := p.gradient[first:][lo:hi]
			direction := m.direction[first:][lo:hi]
			if v.Bound != Projected {
				return floats.Dot(gradient, direction)
			}
			for k, word := range memory.Words(direction) {
				sum += gradient[k] * math.Float64frombits(unless(x[k] == 0, direction[k] < 0, word))
			}
			return sum
		}))
	})
	return slope
}
