package tucker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// check refuses options that are out of range for a tensor of that order.
func (o *Options) check(order int) error {
	switch {
	case !slices.Contains([]Method{"", Auto, HOSVD, STHOSVD, HOOI, ALS, SGD}, o.Method):
		return fitting.Refuse("method", "%q is none of auto, hosvd, st-hosvd, hooi, als and sgd", o.Method)
	case o.Init != "" && o.Init != Random && o.Init != SVD:
		return fitting.Refuse("init", "%q is neither %s nor %s", o.Init, Random, SVD)
	case o.Error != 0 && !(o.Error >= LeastError && o.Error < 1):
		return fitting.Refuse("error", "must be at least %g and below 1, not %v", LeastError, o.Error)
	case o.needsWeights && o.Weights == nil:
		return fitting.Refuse("weights", "the replayed fit had weights, which must be given again")
	case o.L2 == NoL2 && len(o.Similar) > 0:
		return fitting.Refuse("similar", "similarities shape the penalty, so `l2` cannot be 0")
	case o.Step != 0 && o.Method != SGD:
		return fitting.Refuse("step", "only the method sgd has a step")
	case o.L2 != NoL2 && fitting.NotNegative("l2", o.L2) != nil:
		return fitting.NotNegative("l2", o.L2)
	}
	for _, mode := range o.NonNegativeModes {
		if slices.Contains(o.Fix, mode) {
			return fitting.Refuse("nonneg", "mode %d is fixed", mode+1)
		}
	}
	return cmp.Or(
		fitting.NotNegative("step", o.Step),
		fitting.Blame("nonneg", tensor.CheckModes(o.NonNegativeModes, order)),
	)
}

// settleRanks gives every mode a rank that it can have, unless Error is to.
func (j *job) settleRanks(shape []int) error {
	switch {
	case len(j.ranks) > 0 && j.Error != 0:
		return fitting.Refuse("error", "it chooses the ranks, so they cannot be given too")
	case j.Error != 0:
		j.ranks = nil
		return nil
	case len(j.ranks) == 0 && (j.Method == HOSVD || j.Method == STHOSVD):
		j.ranks = j.possible(shape, shape)
		if slices.Max(j.ranks) > model.MaxRank {
			return fitting.Refuse("rank", "a full HOSVD would need more than %d in a mode; give ranks or `error`",
				model.MaxRank)
		}
		return nil
	case len(j.ranks) == 0:
		return fitting.Refuse("rank", "give ranks, or the largest `error` to allow")
	case len(j.ranks) == 1:
		j.ranks = slices.Repeat(j.ranks, len(shape))
	case len(j.ranks) != len(shape):
		return fitting.Refuse("rank", "give one rank, or one for each of the %d modes, not %d",
			len(shape), len(j.ranks))
	}
	if slices.Min(j.ranks) < 1 {
		return checkRanks(j.ranks)
	}
	asked := j.ranks
	j.ranks = j.possible(shape, asked)
	if !slices.Equal(j.ranks, asked) {
		j.warnings = append(
			j.warnings,
			fmt.Sprintf(
				"the core is reduced from %s to %s, which loses nothing: a rank cannot exceed its mode's size or the product of the other ranks",
				tensor.FormatShape(asked), tensor.FormatShape(j.ranks),
			),
		)
	}
	return checkRanks(j.ranks)
}

func checkRanks(ranks []int) error {
	for mode, rank := range ranks {
		if rank < 1 || rank > model.MaxRank {
			return fitting.Refuse("rank", "must be from 1 to %d, but is %d in mode %d", model.MaxRank, rank, mode+1)
		}
	}
	return nil
}

// possible returns the largest ranks, up to those asked for, that a model of that
// shape can use. A side matrix can use more of a mode's columns than the core,
// and a factor that is given keeps its own.
func (j *job) possible(shape, asked []int) []int {
	ranks := slices.Clone(asked)
	given := func(mode int) bool {
		return j.gives(mode) && j.given().Ranks()[mode] == asked[mode] &&
			(j.scoring != nil || asked[mode] <= shape[mode])
	}
	for mode, size := range shape {
		if !given(mode) && j.scoring == nil {
			ranks[mode] = min(ranks[mode], size)
		}
	}
	// At most one rank can exceed the product of the others.
	for mode, rank := range ranks {
		others := tensor.Size(slices.Delete(slices.Clone(ranks), mode, mode+1))
		if float64(rank) > others && !given(mode) && j.scoring == nil && !j.coupling.Covers(mode) {
			ranks[mode] = int(others)
		}
	}
	return ranks
}

func (j *job) checkStart(shape []int) error {
	if j.Resume != nil && j.Resume.Kind != model.Tucker {
		return fitting.Refuse("resume", "that is not a Tucker model")
	}
	if err := fitting.CheckStart(j.Start, shape, j.ranks); err != nil {
		return err
	}
	if j.Start != nil && j.Start.Core != nil && !slices.Contains(j.Start.Factors, nil) {
		if _, err := model.NewTucker(j.Start.Core, j.Start.Factors...); err != nil {
			return fitting.Blame("init", err)
		}
	}
	return fitting.CheckSweep(j.Order, j.Fix, j.given(), len(shape))
}

// given returns the model from which the fit starts, if there is one.
func (o *Options) given() *model.Model { return cmp.Or(o.Resume, o.Start) }

// gives reports whether that model has a mode's factor.
func (o *Options) gives(mode int) bool {
	m := o.given()
	return m != nil && mode < len(m.Factors) && m.Factors[mode] != nil
}

func (o *Options) fixes(mode int) bool { return slices.Contains(o.Fix, mode) }

func (o *Options) nonNegative(mode int) bool {
	return o.NonNegative && !o.fixes(mode) || slices.Contains(o.NonNegativeModes, mode)
}
