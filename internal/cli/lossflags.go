package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
)

// lossFlags choose the loss, and steer the stochastic methods.
type lossFlags struct {
	loss  cp.Loss
	step  float64
	batch int
}

func (f *lossFlags) define(set *pflag.FlagSet) {
	names := strings.Join(cp.LossNames(), ", ")
	parsedVar(set, "loss", "the `LOSS`: "+names+"; kl is poisson (default gaussian)", func(text string) (err error) {
		f.loss, err = cp.ParseLoss(text)
		return err
	})
	set.Float64Var(
		&f.step,
		"step",
		0,
		"the first steps of sgd and adam, as a `SHARE` of a factor's typical element (default 0.03)",
	)
	set.IntVar(&f.batch, "batch", 0, "take `N` cells in each step of sgd and adam (default by the data's size)")
}

func (f *lossFlags) apply(set *pflag.FlagSet, o *cp.Options) error {
	switch {
	case set.Changed("step") && !(f.step > 0):
		return usagef("--step must be above 0")
	case set.Changed("batch") && f.batch < 1:
		return usagef("--batch must be at least 1")
	}
	given(set, "loss", &o.Loss, f.loss)
	given(set, "step", &o.Step, f.step)
	given(set, "batch", &o.Batch, f.batch)
	return nil
}
