// Package diagnose says how many components a CP model or a nonnegative matrix
// factorisation should have, and whether they can be trusted.
//
// [Ranks] gathers the evidence and suggests a rank. [CoreConsistency] and
// [SplitHalf] test one model. Leverage, residuals and outliers are methods of
// [model.Model].
package diagnose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of [Ranks]. The zero value of each is its default.
type Options struct {
	// Options apply to every fit. A matrix with the constraint [cp.NonNegative] is
	// NMF. There are five starts by default, and unless Tol is set, each ends
	// once it only creeps.
	cp.Options
	// Samples is the mode that split-half validation divides.
	Samples int
}

func (o *Options) checkNoStart() error {
	if o.Start != nil || len(o.Fix) > 0 {
		return fitting.Refuse("init", "a given start has one rank, so ranks cannot be compared")
	}
	return nil
}

// A Candidate is the evidence on one rank. A figure that does not apply is NaN.
type Candidate struct {
	Rank int
	// Model is the best start's, and Fit is 1 − its relative error.
	Model *model.Model
	Fit   float64
	// CoreConsistency is as [CoreConsistency] gives it.
	CoreConsistency float64
	// HoldOutError is the relative error on cells that were hidden from another fit.
	HoldOutError float64
	// Similarity is the factor match score of the best start with the others, at
	// the upper median: a few starts in local minima do not lower it. Starts with a far
	// greater error are left out.
	Similarity float64
	// SplitHalf is the least congruence between the components of the odd and the
	// even samples.
	SplitHalf float64
	// Cophenetic measures, for NMF, how far the starts agree on the groups of the
	// shorter mode: see [cluster.Consensus].
	Cophenetic float64
	// Degenerate says that two components mostly cancel, or that one is zero.
	Degenerate bool

	// constraintCost is the part of the squared error that is due to constraints, and not to the rank.
	constraintCost float64
	// losses are those of the hidden cells.
	losses []float64
	// rest is the model of the other cells.
	rest *model.Model
	// halfErrors are those of the halves' models.
	halfErrors []float64
	refitted   bool
}

// Evidence is what [Ranks] finds.
type Evidence struct {
	Candidates []Candidate
	// Singular holds the leading singular values of each mode's unfolding, as
	// shares of the data's norm, with 0 for missing cells.
	Singular [][]float64
	// Suggested is the rank to use, and Reason a sentence that says why.
	Suggested int
	Reason    string
	// Conflicts has a sentence for each piece of evidence that points elsewhere,
	// and Omitted for each diagnostic that does not apply.
	Conflicts, Omitted []string
	// Outliers lists the slices that stand out from the suggested model. Conflicts names them.
	Outliers []Outliers
}

// With no ranks given, Ranks tries this many at a time, up to mostRanks.
const rankBatch, mostRanks = 8, 32

// Ranks fits each rank from several starts, and suggests one. With no ranks it
// tries 1 to 8, and goes on, up to 32, while the evidence asks for more.
func Ranks(ctx context.Context, x tensor.Tensor, ranks []int, o Options) (_ *Evidence, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	o.ExpandNonNegative()
	if err := cmp.Or(tensor.Check(x), o.checkNoStart()); err != nil {
		return nil, err
	}
	if err := tensor.CheckMode(o.Samples, len(x.Shape())); err != nil {
		return nil, fitting.Blame("samples", err)
	}
	o.Weights, _, err = fitting.AlignWeights(o.Weights, x)
	if err != nil {
		return nil, err
	}
	s := &study{surveyor: newSurveyor(x, independent(o.Options)), x: x, samples: o.Samples}
	chosen, err := s.search(ctx, ranks)
	if err != nil {
		return nil, err
	}
	if err := s.lookPastOutliers(ctx, ranks, chosen); err != nil {
		return nil, err
	}
	if len(s.Outliers) > 0 {
		s.Conflicts = append(s.Conflicts,
			"These slices stand out, and if they are faulty, `exclude` leaves them out: "+s.describeOutliers()+".")
	}
	s.Singular, err = singularValues(x, s.Options, s.Candidates[len(s.Candidates)-1].Rank+2)
	return &s.Evidence, err
}

// search tries some ranks or, if there are none, as many as it pays to. It returns the
// place of the candidate that it suggests.
func (s *study) search(ctx context.Context, ranks []int) (chosen int, err error) {
	if len(ranks) > 0 {
		if err := s.add(ctx, slices.Compact(slices.Sorted(slices.Values(ranks)))); err != nil {
			return 0, err
		}
		chosen, _ = s.suggest()
		return chosen, nil
	}
	limit := min(mostRanks, largestRank(s.x.Shape(), s.Options))
	for more := true; more && len(s.Candidates) < limit; {
		var batch []int
		for r := len(s.Candidates) + 1; r <= limit && len(batch) < rankBatch; r++ {
			batch = append(batch, r)
		}
		if err := s.add(ctx, batch); err != nil {
			return 0, err
		}
		chosen, more = s.suggest()
	}
	return chosen, nil
}

// largestRank returns the most components that the shape lets a fit tell apart.
func largestRank(shape []int, o cp.Options) int {
	cells, rows := tensor.Size(shape), 1.0
	limit := cells / float64(slices.Max(shape))
	for mode, size := range shape {
		rows += float64(size - 1)
		if (o.Constraint|o.Constraints[mode])&cp.Orthogonal != 0 {
			limit = min(limit, float64(size))
		}
	}
	if len(shape) > 2 {
		limit = min(limit, math.Ceil(cells/rows))
	}
	return int(min(limit, model.MaxRank))
}
