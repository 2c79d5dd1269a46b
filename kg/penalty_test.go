package kg

import "testing"

func TestThePenaltyWeakensAtEachStallUntilThatGainsNothing(t *testing.T) {
	// The best 1 − MRR stalls in epochs 3 and 4, gains in 5, and stalls from then on.
	history := []float64{0.9, 0.8, 0.8, 0.8, 0.7, 0.7, 0.7, 0.7, 0.7}
	for name, c := range map[string]struct {
		schedule schedule
		weights  []float64 // of each epoch
		stops    bool      // after the last of them
	}{
		"the default":    {schedule{16, true, DefaultTol, 2}, []float64{16, 16, 16, 16, 4, 4, 4, 1, 1}, true},
		"a given weight": {schedule{16, false, DefaultTol, 2}, []float64{16, 16, 16, 16}, true},
		"no tolerance":   {schedule{16, true, NoTol, 2}, []float64{16, 16, 16, 16, 4, 4, 4, 1, 1}, false},
	} {
		for epoch, want := range c.weights {
			if got, converged := c.schedule.after(history[:epoch]); got != want || converged {
				t.Errorf("%s: epoch %d has the weight %g, want %g; converged: %t", name, epoch+1, got, want, converged)
			}
		}
		if _, converged := c.schedule.after(history[:len(c.weights)]); converged != c.stops {
			t.Errorf("%s: converged is %t at the end", name, converged)
		}
	}
}
