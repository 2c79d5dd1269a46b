// Package bootstrap puts bands on the loadings of a CP or NMF model, by fitting it again
// to samples that are drawn with replacement (Kiers 2004).
package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Level is the chance that a band is meant to have of holding the true loading.
const Level = 0.95

const (
	usualResamples = 200
	leastSamples   = 3
	// Below these numbers, bands fall well short of their level. The least and greatest of
	// n refits enclose a further one with the chance (n − 1)/(n + 1).
	enoughResamples = 39
	enoughSamples   = 10
	// stableCongruence is that below which a component does not come back in the refits.
	stableCongruence = 0.85
)

// Options are the choices of [Run].
type Options struct {
	// Samples is the mode that is resampled, from 0.
	Samples int
	// Resamples counts the refits. The default is 200.
	Resamples int
	// Fit holds the options that made the model. Its seed draws the resamples.
	Fit cp.Options
}

// A Result holds bands for [model.Model.Bands], and the doubts about them.
type Result struct {
	Bands    *model.Bands
	Warnings []string
}

// Check returns the error that [Run] would for the data and options, so that it can be
// given before the fit.
func Check(x tensor.Tensor, o Options) error {
	if err := tensor.Check(x); err != nil {
		return err
	}
	if err := cp.CheckRefit(x, o.Samples, o.Fit); err != nil {
		return err
	}
	size := x.Shape()[o.Samples]
	switch {
	case o.Resamples < 0 || o.Resamples == 1:
		return fitting.Refuse("bootstrap", "must be at least 2, not %d", o.Resamples)
	case size < leastSamples:
		return fitting.Refuse("bootstrap", "%s has %s, and it needs %d: choose other `samples`",
			fitting.ModeName(x.Axes(), o.Samples), spell.Count(size, "slice"), leastSamples)
	case len(o.bandedModes(len(x.Shape()))) == 0:
		return fitting.Refuse("bootstrap", "`fix` holds every mode but the samples, so no loading can move")
	}
	return memory.Check("the resamples of `bootstrap`", 8*float64(size)*float64(o.Resamples))
}

// CheckRank refuses a rank at which the components are not determined.
func CheckRank(x tensor.Tensor, rank int, o Options) error {
	if rank > 1 && fitting.Rotates(x, &o.Fit) {
		return fitting.Refuse("bootstrap", "%s; try `nonneg`", fitting.FreeRotation)
	}
	return nil
}

// bandedModes lists the modes whose loadings get bands.
func (o Options) bandedModes(order int) []int {
	return fitting.SweepOrder(nil, append([]int{o.Samples}, o.Fit.Fix...), order)
}

// Run returns bands for a model of x. It matches each refit's components with the model's,
// in order, sign and scale, and takes percentiles of each loading.
func Run(ctx context.Context, x tensor.Tensor, m *model.Model, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Fit.Threads)()
	if err := cmp.Or(m.Validate(), Check(x, o)); err != nil {
		return nil, err
	}
	if m.Kind == model.NMF {
		o.Fit.Constraint |= cp.NonNegative
	}
	if err := CheckRank(x, m.Rank(), o); err != nil {
		return nil, err
	}
	o.Resamples = cmp.Or(o.Resamples, usualResamples)
	refits, err := cp.Refit(ctx, x, m, o.Samples, o.draw(x.Shape()[o.Samples]), o.Fit)
	if err != nil {
		return nil, err
	}
	bands, err := o.bands(m, refits)
	if err != nil {
		return nil, err
	}
	return &Result{Bands: bands, Warnings: o.doubts(m, bands, refits)}, nil
}

// draw returns the slices of each resample, in rising order.
func (o Options) draw(size int) [][]int {
	const stream = 0xb007 // of the seed's
	random := rand.New(rand.NewPCG(cmp.Or(o.Fit.Seed, 1), stream))
	resamples := make([][]int, o.Resamples)
	for k := range resamples {
		drawn := make([]int, size)
		for i := range drawn {
			drawn[i] = random.IntN(size)
		}
		slices.Sort(drawn)
		resamples[k] = drawn
	}
	return resamples
}

func (o Options) doubts(m *model.Model, bands *model.Bands, refits []*model.Model) (doubts []string) {
	if o.Resamples < enoughResamples {
		doubts = append(doubts, fmt.Sprintf("the bands from %d resamples are too narrow; `bootstrap` needs at least %d",
			o.Resamples, enoughResamples))
	}
	if size := m.Shape()[o.Samples]; size < enoughSamples {
		doubts = append(doubts, fmt.Sprintf("%s has only %d `samples`, so the bands are rough",
			fitting.ModeName(m.Axes, o.Samples), size))
	}
	unfinished := 0
	for _, refit := range refits {
		if refit.Run.Stop != model.Converged {
			unfinished++
		}
	}
	if o.Fit.Tol != cp.NoTol && float64(unfinished) > (1-Level)*float64(len(refits)) {
		doubts = append(doubts, fmt.Sprintf("%d of the %d refits stopped at `max-iter`, so the bands may be too narrow",
			unfinished, len(refits)))
	}
	var unstable []int
	for component, congruence := range bands.Congruence {
		if congruence < stableCongruence {
			unstable = append(unstable, component)
		}
	}
	if unstable != nil {
		doubts = append(doubts, fmt.Sprintf("%s changed much between resamples, with a mean congruence below %v: %s",
			spell.Count(len(unstable), "component"), stableCongruence, fitting.Labels(tensor.Axis{}, unstable)))
	}
	return doubts
}
