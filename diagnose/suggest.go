package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/tensor"
)

const (
	// Consistent is the core consistency below which a model is in doubt (Bro and Kiers 2003).
	Consistent = 50
	// Similar is the least similarity at which starts agree.
	Similar = 0.9
	// fairlyCongruent is the congruence below which loadings are not alike at all
	// (Lorenzo-Seva and ten Berge 2006).
	fairlyCongruent = 0.85
	// exact is the error that leaves nothing to explain.
	exact = 1e-6
	// cliff is the share of one component's gain below which the next is a scrap.
	cliff = 0.02
)

// suggest settles the rank. It returns that candidate's place, and whether higher ranks
// are worth a try.
//
// It first finds the last rank that fits more than noise. If the data ends
// there, that is the answer. Real data seldom does, and then the answer is the
// highest rank that passes every test.
func (s *study) suggest() (chosen int, more bool) {
	all, last := s.Candidates, s.lastUseful()
	top := len(all) - 1
	chosen = last
	switch c := all[last]; {
	case 1-c.Fit < exact:
		s.Reason = fmt.Sprintf("Rank %d is the lowest that fits the data exactly.", c.Rank)
	case last < top && s.endsAt(last) && c.losses == nil:
		s.Reason = fmt.Sprintf("Rank %d is the last that fits more than noise would.", c.Rank)
	case last < top && s.endsAt(last):
		s.Reason = fmt.Sprintf("Rank %d is the last that fits more than noise: "+
			"further components do not predict hidden cells clearly better.", c.Rank)
	default:
		chosen, more = s.lastSound(last)
	}
	s.Suggested = all[chosen].Rank
	s.Conflicts = s.conflicts(chosen)
	return chosen, more && last == top
}

// endsAt reports whether the last candidate that fits more than noise can be believed.
// Weak components upset one test or another, so it takes two to say no.
func (s *study) endsAt(k int) bool {
	c := s.Candidates[k]
	doubts := len(s.faults(k))
	if c.SplitHalf < fairlyCongruent {
		doubts++
	}
	return !c.Degenerate && doubts < 2
}

// predictsBetter reports whether a candidate predicts the hidden cells clearly better than
// all below it.
func (s *study) predictsBetter(k int) bool {
	best := s.bestPredictor(k)
	return k > 0 && best >= 0 && excess(s.Candidates[k].losses, s.Candidates[best].losses) < -2
}

// supported reports whether the starts, the halves and the hidden cells all bear a
// candidate out. Then no other single measure may veto it.
func (s *study) supported(k int) bool {
	c := s.Candidates[k]
	return !(c.Similarity < Similar) && c.SplitHalf >= Congruent && s.predictsBetter(k)
}

// unsupported reports whether nothing bears a candidate's new component out: the halves
// disagree, the hidden cells gain nothing clear, and it gains less than twice what the next
// one does, or noise could. Noise that is uneven gives such components.
func (s *study) unsupported(k int) bool {
	c := s.Candidates[k]
	if k == 0 || c.losses == nil {
		return false
	}
	next := s.noiseGain(c)
	if k+1 < len(s.Candidates) {
		next = max(next, s.gain(k+1))
	}
	return c.SplitHalf < fairlyCongruent && !s.predictsBetter(k) && s.gain(k) < 2*next
}

// lastUseful returns the last candidate that fits more than noise.
func (s *study) lastUseful() (last int) {
	all := s.Candidates
	if k := slices.IndexFunc(all, func(c Candidate) bool { return 1-c.Fit < exact }); k >= 0 {
		return k
	}
	_, sparse := s.x.(*tensor.Sparse)
	if best := s.bestPredictor(len(all)); best >= 0 && (sparse || !leastSquares(s.Options) || len(s.Symmetric) > 0) {
		// The noise is uneven, so take the least rank within a standard error of the best.
		return slices.IndexFunc(all, func(c Candidate) bool { return excess(c.losses, all[best].losses) <= 1 })
	}
	for k := 1; k < len(all); k++ {
		least := s.noiseGain(all[k])
		if all[k].Similarity < Similar {
			least *= 2 // uneven noise gives more, but not alike in every start
		}
		// A rank may also gain what the fit of the one before left undone.
		sinceLast := (all[last].residual() - all[k].residual()) / float64(all[k].Rank-all[last].Rank)
		best := s.bestPredictor(k)
		predictsWorse := best >= 0 && excess(all[k].losses, all[best].losses) >= 2
		if min(s.gain(k), sinceLast) > least && !predictsWorse && !s.unsupported(k) {
			last = k
		}
	}
	return last
}

// bestPredictor returns which of the first n candidates has the least hold-out
// loss, or −1 if there is no hold-out.
func (s *study) bestPredictor(n int) int {
	if s.Candidates[0].losses == nil {
		return -1
	}
	best := 0
	for k, c := range s.Candidates[:n] {
		if excess(c.losses, s.Candidates[best].losses) < 0 {
			best = k
		}
	}
	return best
}

// residual returns the squared error that only further components could remove.
func (c Candidate) residual() float64 { return (1-c.Fit)*(1-c.Fit) - c.constraintCost }

// gain returns what each of a candidate's new components takes off the squared error.
func (s *study) gain(k int) float64 {
	var before Candidate
	for _, c := range s.Candidates[:k] {
		if c.residual() < before.residual() { // and not stuck in a poor minimum
			before = c
		}
	}
	return (before.residual() - s.Candidates[k].residual()) / float64(s.Candidates[k].Rank-before.Rank)
}

// noiseGain returns the most that a component could gain from noise as large as
// a model's residual. That is σ²(Σ√size)², the squared spectral norm of Gaussian
// noise, with a tenth added for chance.
func (s *study) noiseGain(c Candidate) float64 {
	freedom, norm := tensor.Size(s.x.Shape())-s.x.Missing()-float64(c.Rank), 0.0
	for _, size := range s.x.Shape() {
		freedom, norm = freedom-float64(c.Rank*(size-1)), norm+math.Sqrt(float64(size))
	}
	return 1.1 * norm * norm * c.residual() / max(freedom, 0)
}

// levelsOff reports whether a candidate's new component is a scrap beside the one before.
// The first holds any level, and all that the samples have in common, so a second that
// passes its tests is no scrap.
func (s *study) levelsOff(k int) bool {
	if s.supported(k) || k == 1 && s.faults(k) == nil && (s.hidesNoCells || s.predictsBetter(k)) {
		return false
	}
	all, gain, before := s.Candidates, s.gain(k), s.gain(k-1)
	return gain < cliff*before && gain < all[k].residual() && before > all[k-1].residual()
}

// lastSound returns the highest candidate up to last that has no fault and comes
// before the fit levels off, and whether a higher one still might.
func (s *study) lastSound(last int) (chosen int, more bool) {
	all, end := s.Candidates, last
	for k := last; k > 0 && !s.supported(k); k-- {
		if s.levelsOff(k) {
			end = k - 1
		}
	}
	for chosen = end; chosen > 0 && s.objections(chosen) != nil; {
		chosen--
	}
	rank := all[chosen].Rank
	switch {
	case s.objections(chosen) != nil:
		s.Reason = fmt.Sprintf("No rank that was tried gives a sound model, and %d is the lowest.", rank)
	case rank == 1 && last > 0:
		s.Reason = fmt.Sprintf("The data holds more than one component, but gives no sound model of them: "+
			"at rank %d, %s. Rank 1 passes these tests by construction, which is no evidence for it.",
			all[1].Rank, cmp.Or(strings.Join(s.objections(1), " and "), "the fit gains next to nothing"))
	case chosen < end:
		s.Reason = fmt.Sprintf("Rank %d is the highest with a sound model: at rank %d, %s.",
			rank, all[chosen+1].Rank, strings.Join(s.objections(chosen+1), " and "))
	case end < last:
		s.Reason = fmt.Sprintf("Rank %d gives a sound model, and the fit levels off there: "+
			"another component explains only %.2g%% of the data.", rank, 100*s.gain(end+1))
	default:
		s.Reason = fmt.Sprintf("Rank %d gives a sound model, and is the highest tried.", rank)
	}
	// Too few components of like size differ from start to start, but have a consistent core.
	tooFew := all[last].CoreConsistency >= Consistent && !all[last].Degenerate && s.predictsBetter(last)
	return chosen, end == last && (last-chosen < rankBatch/2 || tooFew)
}

// objections lists the reasons not to suggest a candidate.
func (s *study) objections(k int) []string {
	switch faults := s.faults(k); {
	case s.supported(k) && !s.Candidates[k].Degenerate:
		return nil
	case faults == nil && s.unsupported(k):
		return []string{"neither the halves nor the hidden cells bear the new component out"}
	default:
		return faults
	}
}

// faults lists the tests that a candidate's model fails.
func (s *study) faults(k int) (faults []string) {
	c := s.Candidates[k]
	if c.Degenerate {
		faults = append(faults, "components cancel or vanish")
	}
	// With more components than a mode has indices, even a true model has a poor core.
	if c.CoreConsistency < Consistent && c.Rank <= slices.Min(s.x.Shape()) {
		faults = append(faults, fmt.Sprintf("core consistency is only %d", int(c.CoreConsistency)))
	}
	if c.Similarity < Similar {
		faults = append(faults, fmt.Sprintf("the starts disagree (similarity %.2f)", c.Similarity))
	}
	return faults
}

func (s *study) conflicts(chosen int) (conflicts []string) {
	all, c := s.Candidates, s.Candidates[chosen]
	if faults := s.faults(chosen); faults != nil {
		conflicts = append(conflicts, fmt.Sprintf("At rank %d, %s.", c.Rank, strings.Join(faults, " and ")))
	}
	if c.SplitHalf < Congruent {
		conflicts = append(
			conflicts,
			fmt.Sprintf("At rank %d, the two halves of the samples give different components (congruence %.2f).",
				c.Rank, c.SplitHalf),
		)
	}
	if best := s.bestPredictor(len(all)); best >= 0 && 1-c.Fit >= exact && excess(c.losses, all[best].losses) > 2 {
		conflicts = append(
			conflicts,
			fmt.Sprintf("Rank %d predicts hidden cells better, so it may suit prediction.", all[best].Rank),
		)
	}
	if chosen == 0 && c.Rank > 1 {
		conflicts = append(conflicts, "Lower ranks were not tried, and may be enough.")
	}
	if chosen == len(all)-1 && 1-c.Fit >= exact {
		conflicts = append(conflicts, "Higher ranks were not tried, and may be better.")
	}
	return conflicts
}

// sentence gives a message a capital and a full stop.
func sentence(message string) string { return strings.ToUpper(message[:1]) + message[1:] + "." }
