package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

type tuckerFlags struct {
	ranks       []int
	error, step float64
	fitFlags
}

func tuckerCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tucker DATA --rank R1,R2,… | --error E",
		Short: "Fit a Tucker model, or compress a tensor to a chosen error",
		Long: `Fit a Tucker model: a small core, multiplied by a factor in every mode. Give the
core's size with --rank, or let --error choose one that is sure to meet it.

With every cell known, --rank uses higher-order orthogonal iteration (hooi) and
--error the sequentially truncated HOSVD (st-hosvd). --method hosvd with neither
gives the full HOSVD.

Missing cells, weights, side matrices and --nonneg use alternating least squares
(als). Except for --nonneg alone, it learns its penalty from the data unless --l2
gives one. A slice with no observation is estimated from its side matrices.`,
		Example: `  polyad tucker example:fluorescence --rank 3,4,3 -o model.npz
  polyad tucker example:fluorescence --error 0.05
  polyad tucker example:fluorescence --rank 3 --nonneg --json`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
	}
	var f tuckerFlags
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		set.VarP((*sizes)(&f.ranks), "rank", "r", "the core's `SIZES`: one for each mode, or one for all")
		set.Float64Var(&f.error, "error", 0, "choose ranks for which the relative error is at most `E`")
		set.Float64Var(&f.step, "step", 0, "the `LENGTH` of sgd's first steps (default 0.1)")
	})
	f.register(cmd, except("constraint", "l1", "smoothness", "zero-weight"))
	reword(cmd, map[string]string{
		"method": "the algorithm's `NAME`: auto, hooi, hosvd, st-hosvd, als or sgd",
		"l2":     "a fixed `PENALTY` on the squares of the core and factors; 0 is plain least squares",
	})
	job := newFitJob(s, cmd, except("symmetric"))
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(job, args[0]) }
	return cmd
}

func (f *tuckerFlags) run(job *fitJob, path string) error {
	if err := f.check(job); err != nil {
		return err
	}
	if err := job.read(model.Tucker, path, f.threads); err != nil {
		return err
	}
	ranks, options, err := f.options(job)
	if err != nil {
		return err
	}
	x := job.data.Tensor
	outline := tensorio.ModelOutline{
		Kind:         model.Tucker,
		Shape:        x.Shape(),
		Preprocessed: !options.Preprocess.IsZero(),
		Center:       options.Preprocess.Center,
	}
	for mode, size := range x.Shape() {
		if len(ranks) == 1 || len(ranks) == len(x.Shape()) {
			outline.Ranks = append(outline.Ranks, min(ranks[mode%len(ranks)], size))
		}
	}
	return job.run(
		outline, func(ctx context.Context) (fitted, error) { return fittedTucker(tucker.Fit(ctx, x, ranks, options)) },
	)
}

func (f *tuckerFlags) check(job *fitJob) error {
	switch sized := f.set.Changed("rank") || f.set.Changed("error"); {
	case !sized && !job.replays() && !f.set.Changed("method"):
		return usagef("--rank or --error is required")
	case f.set.Changed("error") && f.error == 0:
		return usagef("--error must be above 0; --method hosvd alone keeps everything")
	case f.set.Changed("step") && !(f.step > 0):
		return usagef("--step must be above 0")
	case f.l2 < 0:
		return usagef("--l2 must be 0 or more")
	}
	return f.fitFlags.check()
}

// options returns the replayed run's ranks and options, if there is one, as the
// flags change them.
func (f *tuckerFlags) options(job *fitJob) (ranks []int, o tucker.Options, err error) {
	if job.replayed != nil {
		ranks, o, err = tucker.Replay(job.replayed)
		if err != nil {
			return nil, o, err
		}
	}
	if f.set.Changed("rank") || f.set.Changed("error") {
		ranks, o.Error = f.ranks, f.error
	}
	c := cp.Options{
		Method:          cp.Method(o.Method),
		Preprocess:      o.Preprocess,
		Sides:           o.Sides,
		Similar:         o.Similar,
		Init:            cp.Init(o.Init),
		Start:           o.Start,
		Fix:             o.Fix,
		Order:           o.Order,
		Starts:          o.Starts,
		Seed:            o.Seed,
		Tol:             o.Tol,
		TargetError:     o.TargetError,
		TargetObjective: o.TargetObjective,
		MaxIter:         o.MaxIter,
		Threads:         o.Threads,
	}
	if err := f.override(&c, job); err != nil {
		return nil, o, err
	}
	o.Method, o.Preprocess, o.Weights, o.Sides, o.Similar = tucker.Method(
		c.Method,
	), c.Preprocess, c.Weights, c.Sides, c.Similar
	o.Init, o.Start, o.Fix, o.Order, o.Starts, o.Seed = tucker.Init(c.Init), c.Start, c.Fix, c.Order, c.Starts, c.Seed
	o.Tol, o.TargetError, o.TargetObjective, o.MaxIter, o.Threads = c.Tol, c.TargetError, c.TargetObjective, c.MaxIter, c.Threads
	o.Progress, o.Checkpoint, o.CheckpointEvery, o.Resume = c.Progress, c.Checkpoint, c.CheckpointEvery, c.Resume
	given(f.set, "nonneg", &o.NonNegative, c.Constraint == cp.NonNegative)
	given(f.set, "nonneg", &o.NonNegativeModes, slices.Sorted(maps.Keys(c.Constraints)))
	given(f.set, "l2", &o.L2, cmp.Or(f.l2, tucker.NoL2))
	given(f.set, "step", &o.Step, f.step)
	return ranks, o, nil
}

// fittedTucker adapts what the package tucker returns.
func fittedTucker(r *tucker.Result, err error) (fitted, error) {
	if r == nil {
		return fitted{}, err
	}
	ratio := tucker.Compression(r.Model)
	return fitted{
		model: r.Model, missing: r.Missing, warnings: r.Warnings, setup: r.Setup, solve: r.Solve,
		extra: object{"compression": ratio},
		describe: func(p *page) {
			p.linef("Core %s. Compression ratio %.4g: the tensor's cells for each number in the model.",
				tensor.FormatShape(r.Model.Ranks()), ratio)
			p.columns(r.Model)
		},
	}, err
}

// columns describes the first columns of each factor of a Tucker model by where
// they are largest.
func (p *page) columns(m *model.Model) {
	const shown = 3
	for mode, rank := range m.Ranks() {
		p.row()
		p.linef("Factor of %s, %s", modeName(m.Axes, mode), spell.Count(rank, "column"))
		for r, described := range loadings(m, mode, min(rank, shown)) {
			p.row("  "+strconv.Itoa(r+1), described)
		}
	}
}
