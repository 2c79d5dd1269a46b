package kg

import "math"

// The default weight of N3 falls during a fit. The first weight is trained until the
// validation MRR stalls, and then a weaker one goes on from there, for as long as each gains.
// The best epoch is kept, so the result is never worse on validation than the first weight's.

// weakening divides the weight at each stall.
const weakening = 4

// firstN3 returns the default weight of the first epochs. A row that fewer facts pin down
// needs a stronger one: the rule gives about what Lacroix et al. found best on
// WN18RR (0.1 at two facts an entity) and on FB15k-237 (0.05 at nineteen).
// With times the penalty has twice the terms, and a fact that recurs is evidence
// for itself, so a far weaker one serves: they found 0.01 or less on ICEWS.
func (g *graph) firstN3() float64 {
	weight := min(0.1, 0.2*math.Sqrt(float64(len(g.entities))/float64(len(g.facts))))
	if g.times.dated() {
		weight /= 12
	}
	return max(0.001, math.Round(1000*weight)/1000)
}

// A schedule says, from a history of the best objective, which weight of N3 comes next
// and whether the fit is over. It has no state, so a resumed fit follows it too.
type schedule struct {
	first float64
	// weakens says that a stall lowers the weight. Otherwise it ends the fit.
	weakens  bool
	tol      float64
	patience int
}

func (p *problem) newSchedule(o Options) schedule {
	s := schedule{first: o.N3, tol: o.Tol, patience: o.Patience}
	if o.N3 == 0 {
		s.first = p.graph.firstN3()
		// On its training triples, a fit always gains from a weaker penalty.
		s.weakens = p.validation != nil && p.validation.counts.InTraining < p.validation.counts.Count
	}
	return s
}

// after returns the weight of the epoch that follows a history, and whether the fit has converged.
func (s schedule) after(history []float64) (n3 float64, converged bool) {
	n3 = s.first
	changed := 0 // the last epoch of the weight before, from 0
	for now := range history {
		then := now - s.patience
		if then < changed || history[then]-history[now] > max(s.tol, 0)*(1-history[then]) {
			continue
		}
		neverGained := changed > 0 && then == changed
		if !s.weakens || neverGained {
			return n3, s.tol != NoTol
		}
		n3 /= weakening
		changed = now
	}
	return n3, false
}
