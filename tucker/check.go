package tucker

import (
	"fmt"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// withoutDefaults clears the options that only spell out a default, as those of a
// replayed fit do, so that a method with no use for them does not refuse them.
func withoutDefaults(o Options) Options {
	if o.Tol == driver.DefaultTol && o.Method != SGD {
		o.Tol = 0
	}
	if o.MaxIter == driver.DefaultMaxIter {
		o.MaxIter = 0
	}
	if o.Init == "auto" {
		o.Init = ""
	}
	return o
}

// settle fills in the defaults, and refuses options that do not suit the data's shape.
func (j *job) settle() error {
	switch {
	case j.Init != "" && j.Init != Random && j.Init != SVD:
		return fitting.Refuse("init", "%q is neither %s nor %s", j.Init, Random, SVD)
	case j.Error != 0 && !(j.Error >= LeastError && j.Error < 1):
		return fitting.Refuse("error", "must be at least %g and below 1, not %v", LeastError, j.Error)
	}
	j.shortenNonNegative()
	shape := j.Data.WholeShape()
	if err := j.settleRanks(shape); err != nil {
		return err
	}
	if err := j.chooseMethod(); err != nil {
		return err
	}
	if j.Resume != nil && j.ranks == nil {
		j.ranks = j.Resume.Ranks()
	}
	return j.checkStart(shape)
}

// shortenNonNegative states the constraints, which the table limits to nonnegativity,
// by NonNegative and NonNegativeModes. A Tucker model records them in that form.
func (j *job) shortenNonNegative() {
	j.ExpandNonNegative()
	j.NonNegative = j.Constraint.Has(option.NonNegative)
	for _, mode := range slices.Sorted(maps.Keys(j.Constraints)) {
		if j.Constraints[mode].Has(option.NonNegative) {
			j.NonNegativeModes = append(j.NonNegativeModes, mode)
		}
	}
	j.Constraint, j.Constraints = 0, nil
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
		j.Warnings = append(j.Warnings, fmt.Sprintf("the core is reduced from %s to %s, which loses nothing: "+
			"a rank cannot exceed its mode's size or the product of the other ranks",
			tensor.FormatShape(asked), tensor.FormatShape(j.ranks)))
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
		return j.Gives(mode) && j.Given().Ranks()[mode] == asked[mode] &&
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
		if float64(rank) > others && !given(mode) && j.scoring == nil && !j.Coupling.Covers(mode) {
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
	return nil
}

func (j *job) nonNegative(mode int) bool {
	return !j.Fixes(mode) && j.ConstraintOf(mode).Has(option.NonNegative)
}
