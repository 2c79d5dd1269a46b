package cp

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// The default strengths of the penalties that a constraint turns on.
const defaultL1, defaultSmoothness = 0.1, 1

// settle fills in the defaults, and refuses options that do not suit a shape.
func (o *Options) settle(shape, ranks []int) error {
	if err := o.settleGibbs(); err != nil {
		return err
	}
	o.Method, o.Init, o.Seed = cmp.Or(o.Method, Auto), cmp.Or(o.Init, Rehearsed), cmp.Or(o.Seed, 1)
	o.Tol, o.MaxIter = cmp.Or(o.Tol, driver.DefaultTol), cmp.Or(o.MaxIter, driver.DefaultMaxIter)
	if len(ranks) == 0 {
		return fitting.Refuse("rank", "none is given")
	}
	for _, rank := range ranks {
		if rank < 1 || rank > model.MaxRank {
			return fitting.Refuse("rank", "must be from 1 to %d, not %d", model.MaxRank, rank)
		}
		if err := o.checkStart(shape, rank); err != nil {
			return err
		}
	}
	return cmp.Or(
		o.control().Check(),
		o.Method.check(),
		o.settleLoss(),
		o.checkWeights(),
		o.checkModes(len(shape)),
		fitting.NotNegative(
			"l2", o.L2,
		),
		fitting.NotNegative("l1", o.L1),
		fitting.NotNegative("smoothness", o.Smoothness),
	)
}

func (o *Options) checkWeights() error {
	switch {
	case o.needsWeights && o.Weights == nil:
		return fitting.Refuse("weights", "the replayed fit had weights, which must be given again")
	case !(o.ZeroWeight >= 0 && o.ZeroWeight <= 1):
		return fitting.Refuse("zero-weight", "must be above 0 and at most 1, not %v", o.ZeroWeight)
	case o.ZeroWeight != 0 && o.Weights != nil:
		return fitting.Refuse("zero-weight", "cannot be combined with weights")
	}
	return nil
}

func (o *Options) checkStart(shape []int, rank int) error {
	start := o.Start
	switch {
	case o.Init != Rehearsed && o.Init != Random && o.Init != SVD:
		return fitting.Refuse("init", "%q is not %s, %s or %s", o.Init, Rehearsed, Random, SVD)
	case start == nil:
		return nil
	case start.Kind == model.Tucker:
		return fitting.Refuse("init", "the start is a Tucker model")
	case start.Weights != nil && len(start.Weights) != rank:
		return fitting.Refuse("init", "the start has rank %d, not %d", len(start.Weights), rank)
	case !numbers.AllFinite(start.Weights):
		return fitting.Refuse("init", "the start's weights are not finite")
	}
	return fitting.CheckStart(start, shape, slices.Repeat([]int{rank}, len(shape)))
}

func (o *Options) checkModes(order int) error {
	for _, mode := range o.Fix {
		if o.Constraints[mode] != 0 {
			return fitting.Refuse("constraint", "mode %d is fixed", mode+1)
		}
	}
	return cmp.Or(
		fitting.CheckSweep(o.Order, o.Fix, o.given(), order),
		fitting.Blame("constraint", tensor.CheckModes(slices.Sorted(maps.Keys(o.Constraints)), order)),
	)
}

// given returns the model from which the fit starts, if there is one.
func (o *Options) given() *model.Model { return cmp.Or(o.Resume, o.Start) }

// constraints returns each mode's constraint: none if it is fixed.
func (o *Options) constraints(shape []int, rank int) ([]Constraint, error) {
	all, union := make([]Constraint, len(shape)), Constraint(0)
	free := fitting.SweepOrder(o.Order, o.Fix, len(shape))
	for _, mode := range free {
		c := o.Constraint | o.Constraints[mode]
		switch {
		case c >= L1<<1:
			return nil, fitting.Refuse("constraint", "%d is not a constraint", c)
		case bits.OnesCount8(uint8(c&shapes)) > 1:
			return nil, fitting.Refuse("constraint", "mode %d cannot be %v at once", mode+1, c&shapes)
		case c.has(Orthogonal) && shape[mode] < rank:
			return nil, fitting.Refuse("constraint", "mode %d has size %d, so it cannot have %d orthogonal columns",
				mode+1, shape[mode], rank)
		}
		all[mode], union = c, union|c
	}
	for _, mode := range free {
		if o.L1 > 0 && !union.has(L1) && !all[mode].has(sized) {
			all[mode] |= L1
		}
	}
	if o.Smoothness > 0 && !union.has(Smooth) {
		return nil, fitting.Refuse("smoothness", "no mode has the constraint smooth")
	}
	if len(o.Fix) == 0 && carrier(all, free) < 0 {
		return nil, fitting.Refuse("constraint",
			"not every mode can be a simplex: one must carry the components' sizes")
	}
	return all, nil
}
