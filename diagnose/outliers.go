package diagnose

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Outliers are slices of one mode that stand in the way of a sound model.
type Outliers struct {
	Mode    int
	Indices []int
	Kind    OutlierKind
}

// An OutlierKind says how slices stand out.
type OutlierKind string

// The kinds.
const (
	// Misfit slices are fitted far worse than the others.
	Misfit OutlierKind = "misfit"
	// Influential samples take a component for themselves.
	Influential OutlierKind = "influential"
	// NoisyEdge slices lie at an end of an axis, and are far noisier than those further in.
	NoisyEdge OutlierKind = "noisy-edge"
)

// describe names the slices in a clause.
func (o Outliers) describe(axes []tensor.Axis) string {
	how := map[OutlierKind]string{
		Misfit:      "fitted far worse than the rest",
		Influential: "given a component of its own",
		NoisyEdge:   "a noisy edge",
	}
	return fmt.Sprintf("%s of %s (%s)",
		fitting.Labels(axes[o.Mode], o.Indices), fitting.ModeName(axes, o.Mode), how[o.Kind])
}

func (s *study) describeOutliers() string {
	var clauses []string
	for _, o := range s.Outliers {
		clauses = append(clauses, o.describe(s.Candidates[0].Model.Axes))
	}
	return strings.Join(clauses, "; ")
}

// findOutliers looks for them in the suggested model, and returns the share of its squared
// error that they hold. Samples may also have taken the
// component that the next rank adds, if that is more than noise.
func (s *study) findOutliers(ctx context.Context, chosen int) (share float64, err error) {
	c := s.Candidates[chosen]
	_, sparse := s.x.(*tensor.Sparse) // whose slices differ by orders of magnitude
	if sparse || !leastSquares(s.Options) || !slices.Equal(c.Model.Shape(), s.x.Shape()) || 1-c.Fit < exact {
		return 0, nil
	}
	fits, err := c.Model.SliceFits(ctx, s.x)
	if err != nil {
		return 0, err
	}
	for mode, fit := range fits {
		var edge, misfits []int
		if mode != s.samples && len(s.x.Axes()[mode].Coords) > 0 {
			edge = noisyEdges(fit)
		}
		for _, o := range fit.Outliers() {
			if o.Misfit && !slices.Contains(edge, o.Index) {
				misfits = append(misfits, o.Index)
			}
		}
		s.addOutliers(mode, edge, NoisyEdge)
		s.addOutliers(mode, misfits, Misfit)
		share = max(share, errorShare(fit, slices.Concat(edge, misfits)))
	}
	var influential []int
	for _, c := range s.Candidates[chosen : max(chosen, min(chosen+1, s.lastUseful()))+1] {
		leverage, err := c.Model.Leverage(s.samples)
		if err != nil {
			return 0, err
		}
		influential = append(influential, takeComponents(leverage)...)
	}
	s.addOutliers(s.samples, slices.Compact(slices.Sorted(slices.Values(influential))), Influential)
	return share, nil
}

// errorShare returns the share of the squared error that some slices hold.
func errorShare(fit model.SliceFit, indices []int) float64 {
	norms := make([]float64, len(fit.Count))
	for i, count := range fit.Count {
		norms[i] = fit.Residual[i] * math.Sqrt(count)
	}
	return math.Pow(floats.Norm(numbers.Pick(norms, indices), 2)/floats.Norm(norms, 2), 2)
}

func (s *study) addOutliers(mode int, indices []int, kind OutlierKind) {
	if len(indices) > 0 {
		s.Outliers = append(s.Outliers, Outliers{Mode: mode, Indices: indices, Kind: kind})
	}
}

// takeComponents returns the influential slices that have a component nearly to themselves.
func takeComponents(leverage []float64) (indices []int) {
	const nearlyAll = 0.9
	for _, o := range (model.SliceFit{Leverage: leverage}).Outliers() {
		if leverage[o.Index] > nearlyAll {
			indices = append(indices, o.Index)
		}
	}
	return indices
}

// noisyEdges returns the runs of slices at either end of a mode whose residuals are over
// twice the median of the third of the mode at that end, and of the whole mode. Noise
// often grows with the signal, so a slice must be judged beside its neighbours.
func noisyEdges(fit model.SliceFit) (edges []int) {
	const shortest, ratio = 12, 2
	known := slices.DeleteFunc(numbers.Below(len(fit.Count)), func(i int) bool { return fit.Count[i] == 0 })
	if len(known) < shortest {
		return nil
	}
	median := func(indices []int) float64 {
		residuals := numbers.Pick(fit.Residual, indices)
		slices.Sort(residuals)
		return stat.Quantile(0.5, stat.Empirical, residuals, nil)
	}
	for range 2 {
		end := known[:len(known)/3]
		limit := ratio * max(median(end), median(known))
		edges = append(edges, end[:slices.IndexFunc(end, func(i int) bool { return fit.Residual[i] <= limit })]...)
		slices.Reverse(known)
	}
	slices.Sort(edges)
	return edges
}

// lookPastOutliers finds them. If they may hide components, since they hold most of the
// error or only rank 1 is sound, it studies the data without them, and takes over that
// study's rank if it is higher.
func (s *study) lookPastOutliers(ctx context.Context, ranks []int, chosen int) error {
	const most = 0.5
	share, err := s.findOutliers(ctx, chosen)
	mayHide := len(s.Outliers) > 0 && (s.Suggested == 1 || share > most)
	if err != nil || !mayHide || coupled(s.Options) || len(s.Symmetric) > 0 {
		return err
	}
	rest := s.x
	for mode, size := range s.x.Shape() {
		kept := slices.DeleteFunc(numbers.Below(size), func(i int) bool {
			return slices.ContainsFunc(s.Outliers, func(o Outliers) bool {
				return o.Mode == mode && slices.Contains(o.Indices, i)
			})
		})
		rest, err = tensor.Select(rest, mode, kept)
		if err != nil {
			return err
		}
	}
	if rest.Norm() == 0 {
		return nil
	}
	trimmed := &study{surveyor: s.surveyor, x: rest, samples: s.samples}
	if _, err := trimmed.search(ctx, ranks); err != nil || trimmed.Suggested <= s.Suggested {
		return err
	}
	s.Reason = fmt.Sprintf("That is without the slices that stand out, which hide all but %s. %s",
		spell.Count(s.Suggested, "component"), trimmed.Reason)
	s.Suggested = trimmed.Suggested
	s.Conflicts = trimmed.Conflicts
	return nil
}
