package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

type cpFlags struct {
	rank    rankValue
	draws   int
	offsets bool
	fitFlags
	losses lossFlags
	// defaults are a field's own options, which flags change, and explain adds
	// its results to those of the fit.
	defaults cp.Options
	explain  func(context.Context, *cp.Result, *fitted) error
	// samples is the mode that --rank auto splits in halves.
	samples int
}

func (f *cpFlags) register(cmd *cobra.Command, filters ...filter) {
	groupFitting.add(cmd, f.rank.define)
	groupFitting.add(cmd, f.losses.define, filters...)
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		offsetsVar(set, &f.offsets)
		set.IntVar(
			&f.draws,
			"draws",
			0,
			"keep `N` posterior draws of the method gibbs (default 20 to 200, by the model's size)",
		)
	}, filters...)
	f.fitFlags.register(cmd, filters...)
}

func offsetsVar(set *pflag.FlagSet, offsets *bool) {
	set.BoolVar(offsets, "offsets", false, "add a mean, and an offset for each index of each mode")
}

func cpCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cp DATA --rank R",
		Aliases: []string{"parafac"},
		Short:   "Fit a CP (PARAFAC) model",
		Long: `Fit a CP (PARAFAC) model: a sum of R components, each a weight times one vector
for every mode. The summary shows where each component is largest in each mode.

Missing cells are left out of the fit. The methods are
` + methodNames() + `.

With -o NAME.npz, an interrupted fit is kept in NAME.partial.npz for --resume.`,
		Example: `  polyad cp example:fluorescence --rank 3 -o model.npz
  polyad cp example:fluorescence --rank 3 --nonneg --constraint emission=unimodal
  polyad cp example:fluorescence --rank 3 --center sample --init svd --json
  polyad cp example:fluorescence --replay model.npz --seed 2 -o second.npz`,
		ValidArgsFunction: completeData,
	}
	var f cpFlags
	f.register(cmd)
	job := newFitJob(s, cmd)
	job.takeShards(func(path string) error { return f.run(job, path) })
	return cmd
}

func methodNames() string {
	var names []string
	for _, method := range cp.Methods() {
		names = append(names, string(method))
	}
	return strings.Join(names, ", ")
}

func (f *cpFlags) run(job *fitJob, path string) error {
	if err := cmp.Or(f.requireRank(job), f.check()); err != nil {
		return err
	}
	if err := job.read(model.CP, path, f.threads); err != nil {
		return err
	}
	return f.fit(job)
}

func (f *cpFlags) check() error { return cmp.Or(f.rank.check(f.set), f.fitFlags.check()) }

// fit fits the data that the job has read.
func (f *cpFlags) fit(job *fitJob) error {
	rank, options, err := f.options(job)
	if err != nil {
		return err
	}
	x := job.data.Tensor
	outline := tensorio.ModelOutline{
		Kind:         model.CP,
		Shape:        x.Shape(),
		Ranks:        []int{max(rank, 1)},
		Preprocessed: !options.Preprocess.IsZero(),
	}
	outline.Offsets, outline.Draws = options.Offsets, options.Method == cp.Gibbs
	outline.Center = options.Preprocess.Center
	if options.Loss != nil {
		outline.Link = options.Loss.Domain().Link
	}
	return job.run(outline, func(ctx context.Context) (fitted, error) {
		choice := rankChoice{samples: f.samples}
		if f.rank.auto() && !job.resume {
			rank, err = choice.make(ctx, x, options)
			if err != nil {
				return fitted{}, err
			}
		}
		result, err := cp.Fit(ctx, x, rank, options)
		done, err := fittedCP(result, err)
		choice.addTo(&done)
		if err == nil && f.explain != nil {
			err = f.explain(ctx, result, &done)
		}
		return done, err
	})
}

// options returns the replayed run's rank and options, if there is one, as the
// flags change them.
func (f *cpFlags) options(job *fitJob) (rank int, o cp.Options, err error) {
	o = f.defaults
	if job.replayed != nil {
		rank, o, err = cp.Replay(job.replayed)
		if err != nil {
			return 0, o, err
		}
	}
	rank = cmp.Or(f.rank.number(), rank)
	given(f.set, "offsets", &o.Offsets, f.offsets)
	given(f.set, "draws", &o.Draws, f.draws)
	if err := f.losses.apply(f.set, &o); err != nil {
		return 0, o, err
	}
	err = f.override(&o, job)
	if rank == 0 && o.Start != nil {
		rank = len(o.Start.Weights)
	}
	return rank, o, err
}
