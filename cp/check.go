package cp

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// The default strengths of the penalties that a constraint turns on.
const defaultL1, defaultSmoothness = 0.1, 1

// settle fills in the defaults, and refuses options that do not suit the data's shape.
func (j *job) settle() (err error) {
	shape := j.Data.WholeShape()
	j.ExpandNonNegative()
	if j.Method == Gibbs { // its starts are chains, which run all of their sweeps
		j.Tol = NoTol
		j.Starts = cmp.Or(j.Starts, 1)
	}
	j.Method = cmp.Or(j.Method, Auto)
	j.Init = cmp.Or(j.Init, Rehearsed)
	j.Tol = cmp.Or(j.Tol, driver.DefaultTol)
	j.MaxIter = cmp.Or(j.MaxIter, driver.DefaultMaxIter)
	if err := cmp.Or(j.checkRanks(shape), j.settleLoss()); err != nil {
		return err
	}
	if err := j.settleProjection(); err != nil {
		return err
	}
	j.constraints, err = j.constraintsByMode(shape, j.rank())
	if err != nil {
		return err
	}
	return j.checkSymmetric(shape)
}

func (j *job) checkRanks(shape []int) error {
	if j.Start != nil && j.Start.Kind.HasCore() { // which has no rank to offer
		return fitting.Refuse("init", "the start is a Tucker model")
	}
	if len(j.ranks) == 0 {
		return fitting.Refuse("rank", "none is given")
	}
	for _, rank := range j.ranks {
		if rank < 1 || rank > model.MaxRank {
			return fitting.Refuse("rank", "must be from 1 to %d, not %d", model.MaxRank, rank)
		}
		if err := j.checkStart(shape, rank); err != nil {
			return err
		}
	}
	return nil
}

// ridge returns the weight of the L2 penalty.
func (j *job) ridge() float64 { return max(j.L2, 0) }

func (j *job) checkStart(shape []int, rank int) error {
	start := j.Start
	switch {
	case j.Init != Rehearsed && j.Init != Random && j.Init != SVD:
		return fitting.Refuse("init", "%q is not %s, %s or %s", j.Init, Rehearsed, Random, SVD)
	case start == nil:
		return nil
	case start.Weights != nil && len(start.Weights) != rank:
		return fitting.Refuse("init", "the start has rank %d, not %d", len(start.Weights), rank)
	case !numbers.AllFinite(start.Weights):
		return fitting.Refuse("init", "the start's weights are not finite")
	}
	return fitting.CheckStart(start, shape, slices.Repeat([]int{rank}, len(shape)))
}

// constraintsByMode returns each mode's constraint: none if it is fixed.
func (j *job) constraintsByMode(shape []int, rank int) ([]Constraint, error) {
	all := make([]Constraint, len(shape))
	var union Constraint
	free := j.FreeModes
	for _, mode := range free {
		c := j.ConstraintOf(mode)
		switch {
		case bits.OnesCount8(uint8(c&shapes)) > 1:
			return nil, fitting.Refuse("constraint", "mode %d cannot be %v at once", mode+1, c&shapes)
		case c.Has(Orthogonal) && shape[mode] < rank:
			return nil, fitting.Refuse("constraint", "mode %d has size %d, so it cannot have %d orthogonal columns",
				mode+1, shape[mode], rank)
		}
		all[mode], union = c, union|c
	}
	for _, mode := range free {
		if j.L1 > 0 && !union.Has(L1) && !all[mode].Has(sized) {
			all[mode] |= L1
		}
	}
	if j.Smoothness > 0 && !union.Has(Smooth) {
		return nil, fitting.Refuse("smoothness", "no mode has the constraint smooth")
	}
	if len(j.Fix) == 0 && carrier(all, free) < 0 {
		return nil, fitting.Refuse("constraint",
			"not every mode can be a simplex: one must carry the components' sizes")
	}
	return all, nil
}
