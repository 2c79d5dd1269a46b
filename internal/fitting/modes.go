package fitting

import (
	"cmp"
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// CheckStart refuses a start, if there is one, whose factors do not suit a shape
// and ranks. It may leave modes out.
func CheckStart(start *model.Model, shape, ranks []int) error {
	if start == nil {
		return nil
	}
	if len(start.Factors) != len(shape) {
		return Refuse("init", "the start has %d modes, but the data has %d", len(start.Factors), len(shape))
	}
	for mode, f := range start.Factors {
		if f == nil {
			continue
		}
		if rows, cols := f.Dims(); rows != shape[mode] || cols != ranks[mode] {
			return Refuse("init", "the start's factor for mode %d is %d×%d, not %d×%d",
				mode+1, rows, cols, shape[mode], ranks[mode])
		}
		for i := range shape[mode] {
			if !numbers.AllFinite(f.RawRowView(i)) {
				return Refuse("init", "row %d of the start's factor for mode %d is not finite", i+1, mode+1)
			}
		}
	}
	return nil
}

// checkModes refuses options that name modes wrongly.
func (j *Job) checkModes(modes int) error {
	for _, mode := range j.Fix {
		if j.Constraints[mode] != 0 {
			return Refuse("constraint", "mode %d is fixed", mode+1)
		}
		if slices.Contains(j.NonNegativeModes, mode) {
			return Refuse("nonneg", "mode %d is fixed", mode+1)
		}
	}
	return cmp.Or(
		CheckSweep(j.Order, j.Fix, j.Given(), modes),
		Blame("constraint", tensor.CheckModes(slices.Sorted(maps.Keys(j.Constraints)), modes)),
		Blame("nonneg", tensor.CheckModes(j.NonNegativeModes, modes)),
	)
}

// CheckSweep refuses an order of updates that forgets a mode, and fixed modes for
// which the given model has no factor.
func CheckSweep(order, fix []int, given *model.Model, modes int) error {
	if err := tensor.CheckModes(fix, modes); err != nil {
		return Blame("fix", err)
	}
	if err := tensor.CheckModes(order, modes); err != nil {
		return Blame("order", err)
	}
	for mode := range modes {
		switch fixed := slices.Contains(fix, mode); {
		case fixed && (given == nil || mode >= len(given.Factors) || given.Factors[mode] == nil):
			return Refuse("fix", "mode %d needs a factor from `init`", mode+1)
		case !fixed && len(order) > 0 && !slices.Contains(order, mode):
			return Refuse("order", "mode %d is neither listed nor fixed", mode+1)
		}
	}
	return nil
}

// SweepOrder returns the modes that are not fixed, in the order of their updates.
func SweepOrder(order, fix []int, modes int) []int {
	order = slices.Clone(order)
	for mode := range modes {
		if !slices.Contains(order, mode) {
			order = append(order, mode)
		}
	}
	return slices.DeleteFunc(order, func(mode int) bool { return slices.Contains(fix, mode) })
}
