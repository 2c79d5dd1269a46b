package nmf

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

// A RankProbe is a rank that ChooseRank tried.
type RankProbe struct {
	Rank  int
	Error float64
	// Score is the logarithm of the loss, plus what components fitted to noise
	// alone could have taken off it. The least wins.
	Score float64
}

const (
	// The search doubles the rank at least this far, since many components of like
	// size can each pass for noise until most of them are in the model.
	lookAhead = 32
	// resolved is the share of the loss at rank 1 below which probes, which are
	// not fitted tightly, cannot be told apart.
	resolved = 1e-5
	probeTol = 1e-4
)

// ChooseRank searches, below the matrix's smaller side, for the rank at which
// another component no longer pays. It doubles the rank to bracket that, tries
// ranks inside the bracket, and moves the end that each one beats. It returns the
// probes too, by rank.
//
// A component pays if it takes more off the loss than one fitted to noise would.
// The probes use the loss, penalties, weights and preprocessing of o, with the
// default method and the SVD start.
func ChooseRank(ctx context.Context, x tensor.Tensor, o Options) (rank int, probes []RankProbe, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if o.Start != nil || o.Resume != nil {
		return 0, nil, fitting.Refuse("rank", "the starting model has a rank already")
	}
	s := rankSearch{x: x}
	s.options, err = o.forProbes().forCP(x)
	if err != nil {
		return 0, nil, err
	}
	for next := 1; next > 0; next = s.next() {
		if err := s.try(ctx, next); err != nil {
			return 0, nil, err
		}
	}
	return s.probes[s.best()].Rank, s.probes, nil
}

func (o Options) forProbes() Options {
	o.Adaptive, o.Method, o.Init, o.Starts = false, cp.Auto, cp.SVD, 1
	o.Step, o.Batch = 0, 0
	o.Tol, o.MaxIter, o.TargetError, o.TargetObjective, o.Checkpoint = probeTol, 0, 0, nil, nil
	return o
}

type rankSearch struct {
	x       tensor.Tensor
	options cp.Options
	probes  []RankProbe // by rank
	floor   float64
}

func (s *rankSearch) try(ctx context.Context, rank int) error {
	r, err := cp.Fit(ctx, s.x, rank, s.options)
	if err != nil {
		return err
	}
	loss := r.History[len(r.History)-1]
	if rank == 1 {
		s.floor = max(resolved*loss, 1e-14)
	}
	shape := s.x.Shape()
	known, score := 1-r.Missing/tensor.Size(shape), math.Log(max(loss, s.floor))
	for k := 2; k <= rank; k++ {
		score += math.Log1p(noiseShare(shape[0]-k, shape[1]-k) / known)
	}
	s.probes = append(s.probes, RankProbe{rank, r.Error, score})
	slices.SortFunc(s.probes, func(a, b RankProbe) int { return cmp.Compare(a.Rank, b.Rank) })
	return nil
}

// noiseShare returns the share of the sum of squares of white noise of that shape
// that a component must explain to be worth keeping: Gavish and Donoho's (2014)
// optimal threshold for a singular value, squared.
func noiseShare(rows, cols int) float64 {
	short, long := float64(min(rows, cols)), float64(max(rows, cols))
	beta := short / long
	return (2*(beta+1) + 8*beta/(beta+1+math.Sqrt(beta*beta+14*beta+1))) / short
}

// best returns the place of the probe with the least score.
func (s *rankSearch) best() int {
	return slices.Index(
		s.probes, slices.MinFunc(s.probes, func(a, b RankProbe) int { return cmp.Compare(a.Score, b.Score) }),
	)
}

// next returns the rank to try next, or 0 once the best has beaten both its neighbours.
func (s *rankSearch) next() int {
	at, last := s.best(), len(s.probes)-1
	best, top := s.probes[at].Rank, s.probes[last].Rank
	if limit := min(slices.Min(s.x.Shape())-1, model.MaxRank); top < limit && (top < lookAhead || at == last) {
		return min(2*top, limit)
	}
	below, above := best-s.probes[max(at-1, 0)].Rank, s.probes[min(at+1, last)].Rank-best
	switch {
	case max(below, above) <= 1:
		return 0
	case above > below:
		return best + above/2
	}
	return best - below/2
}
