package diagnose

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A study gathers evidence.
type study struct {
	// hidesNoCells says that the kind of model has no hold-out test.
	hidesNoCells bool
	surveyor
	Evidence
	x       tensor.Tensor
	samples int
}

// add gathers the evidence on some rising ranks. Their starts share passes over the data
// unless they would outweigh it. Then the ranks go one by one.
func (s *study) add(ctx context.Context, ranks []int) error {
	const small = 1 << 22
	rows, components, largest := 0.0, 0.0, 0.0
	for _, size := range s.x.Shape() {
		rows += float64(size)
	}
	for _, rank := range ranks {
		largest = float64(min(rank, model.MaxRank))
		components += largest
	}
	together, fitted := len(ranks), components
	if rows*components*float64(s.Starts) > max(small, float64(tensor.Len(s.x))) {
		together, fitted = 1, largest
	}
	err := s.checkMemory(rows*components, rows*fitted)
	for first := 0; first < len(ranks) && err == nil; first += together {
		var added []Candidate
		added, err = s.gather(ctx, ranks[first:][:together])
		s.Candidates = append(s.Candidates, added...)
	}
	if err != nil {
		return err
	}
	return s.refitContradictions(ctx)
}

// checkMemory refuses a study before its first fit, given how many numbers are in the
// models that it keeps, and in one start of those that it fits at once.
func (s *study) checkMemory(kept, fitted float64) error {
	const copies, entryBytes, indexBytes = 8, 40, 20 // of a start's factors; of a half or hold-out, with its layout
	need := 8 * (kept + copies*fitted*float64(s.Starts))
	if s.compresses {
		need = 8 * (kept + 2*fitted*float64(s.Starts))
	}
	if _, listed := s.x.(fitting.Listed); listed {
		need += float64(tensor.Len(s.x)) * float64(entryBytes+indexBytes*len(s.x.Shape()))
	}
	return memory.Check("the fits of these ranks", need)
}

// gather returns the evidence on ranks whose fits run together.
func (s *study) gather(ctx context.Context, ranks []int) ([]Candidate, error) {
	added, hidden := make([]Candidate, len(ranks)), make([]Candidate, len(ranks))
	holdOut := sync.OnceValue(func() error { return s.addHoldOut(ctx, hidden, ranks) })
	// Parts of a fit to a core are too small to share, so two fits run at once unless threads are limited.
	if s.compresses && s.Threads != 1 && !pool.Limited() {
		var wait sync.WaitGroup
		wait.Go(func() { _ = pool.Try(func() { _ = holdOut() }) }) // the call below repeats its error or panic
		defer wait.Wait()
	}
	starts, err := s.fit(ctx, s.x, ranks, true)
	if err != nil {
		return nil, err
	}
	for k, models := range starts {
		added[k] = newCandidate(models[0])
		c := &added[k]
		if err := cmp.Or(
			s.note(s.addConsistency(ctx, c)),
			s.note(s.addSimilarity(c, models)),
			s.note(s.addConsensus(ctx, c, models)),
		); err != nil {
			return nil, err
		}
	}
	err = cmp.Or(s.note(s.addSplitHalf(ctx, added)), s.note(holdOut()))
	for k, h := range hidden {
		if h.losses != nil {
			added[k].HoldOutError = h.HoldOutError
			added[k].losses = h.losses
			added[k].rest = h.rest
		}
	}
	return added, err
}

// newCandidate returns the evidence that a model gives by itself.
func newCandidate(best *model.Model) Candidate {
	least, _ := best.Degeneracy()
	none := math.NaN()
	return Candidate{
		Rank:            best.Rank(),
		Model:           best,
		Fit:             1 - best.Run.Error,
		Degenerate:      least < model.Degenerate || slices.Contains(best.Weights, 0),
		CoreConsistency: none,
		HoldOutError:    none,
		Similarity:      none,
		SplitHalf:       none,
		Cophenetic:      none,
	}
}

// note keeps the reason why a diagnostic does not apply, and returns other errors.
func (s *study) note(err error) error {
	if !errors.Is(err, ErrNotApplicable) {
		return err
	}
	if reason := sentence(err.Error()); !slices.Contains(s.Omitted, reason) {
		s.Omitted = append(s.Omitted, reason)
	}
	return nil
}

func (s *study) addConsistency(ctx context.Context, c *Candidate) error {
	if !leastSquares(s.Options) || !slices.Equal(c.Model.Shape(), s.x.Shape()) {
		return notApplicable("core consistency", "it needs plain least squares")
	}
	consistency, err := CoreConsistency(ctx, s.x, c.Model)
	if err == nil {
		c.CoreConsistency = consistency
	}
	return err
}

func (s *study) addSimilarity(c *Candidate, starts []*model.Model) error {
	switch {
	case len(starts) < 2:
		return notApplicable("agreement between starts", "there is only one")
	case fitting.Rotates(s.x, &s.Options):
		return notApplicable("agreement between starts", fitting.FreeRotation)
	}
	var scores []float64
	for _, other := range starts[1:] {
		// A start that has lost a large component says nothing of whether the best is unique.
		if leastSquares(s.Options) && clearlyWorse(other.Run.Error, 1-c.Fit) {
			continue
		}
		match, err := model.Compare(c.Model, other, model.CompareOptions{})
		if err != nil {
			return err
		}
		scores = append(scores, match.Score)
	}
	if len(scores) == 0 {
		return notApplicable("agreement between starts at some ranks", "the others stopped far above the best")
	}
	slices.Sort(scores)
	c.Similarity = scores[len(scores)/2]
	return nil
}

func (s *study) addConsensus(ctx context.Context, c *Candidate, starts []*model.Model) error {
	const mostGrouped = 2000 // the time is quadratic
	shape := s.x.Shape()
	switch {
	case len(shape) > 2 || s.Constraint&cp.NonNegative == 0 || len(starts) < 2 || c.Rank == 1:
		return nil
	case slices.Min(shape) > mostGrouped || slices.Min(shape) < 3:
		return notApplicable("the cophenetic correlation", "it needs a mode of size 3 to %d", mostGrouped)
	}
	consensus, err := cluster.NewConsensus(ctx, starts, slices.Index(shape, slices.Min(shape)))
	if err == nil {
		c.Cophenetic = consensus.Cophenetic
	}
	return err
}

func (s *study) addHoldOut(ctx context.Context, candidates []Candidate, ranks []int) error {
	h, err := newHoldOut(s.x, s.Options)
	if err != nil {
		return err
	}
	models, err := s.fewerStarts().fit(ctx, h.train, ranks, true)
	for k := 0; k < len(models) && err == nil; k++ {
		c := &candidates[k]
		c.rest = models[k][0]
		c.HoldOutError, c.losses, err = h.score(models[k][0], s.Loss)
	}
	return err
}

func (s *study) addSplitHalf(ctx context.Context, candidates []Candidate) error {
	if err := canSplit(s.x, s.samples, s.Options); err != nil {
		return err
	}
	var whole []*model.Model
	for _, c := range candidates {
		whole = append(whole, c.Model)
	}
	found, err := s.fewerStarts().split(ctx, s.x, whole, s.samples, splits[0])
	for k, split := range found {
		candidates[k].SplitHalf = slices.Min(split.Congruence)
		candidates[k].halfErrors = []float64{split.Models[0].Run.Error, split.Models[1].Run.Error}
	}
	return err
}

// fewerStarts suits the fits of which only the best start counts. The first is from
// singular vectors, unless those of a long sparse mode would cost more than the fits.
func (s *study) fewerStarts() surveyor {
	const longest = 1 << 12
	fewer := s.surveyor
	fewer.Starts = min(s.Starts, 2)
	fewer.Progress = nil
	fewer.Init = cp.SVD
	if _, listed := s.x.(fitting.Listed); listed && slices.Max(s.x.Shape()) > longest {
		fewer.Init = cmp.Or(s.Init, cp.Random)
	}
	return fewer
}
