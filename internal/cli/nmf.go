package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

type nmfFlags struct {
	rank                    rankValue
	consensus, saveW, saveH string
	adaptive                bool
	fitFlags
	losses lossFlags
}

// consensusStarts is in the range that Brunet et al. (2004) found enough.
const consensusStarts = 30

func nmfCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nmf DATA --rank R",
		Short: "Factor a matrix into two nonnegative ones",
		Long: `Factor a matrix as X ≈ W·H, with no negative value in either factor. The summary
shows the leading rows and columns of each component: for word counts, its topic.

The loss is frobenius or, for counts, kl. Missing cells are left out. --init svd, or
nndsvd, is the NNDSVD start. "polyad project" scores new rows, and "polyad cluster"
groups rows or columns.

For F rows, --adaptive runs from F to 2F sweeps of multiplicative updates, and stops
where more no longer pay. With --rank auto it searches for the rank as well.`,
		Example: `  polyad nmf example:grades --rank 6 -o grades.npz
  polyad nmf example:grades --rank 6 --loss kl --init nndsvd --save-w w.csv --save-h h.csv
  polyad nmf example:grades --rank auto --adaptive
  polyad nmf example:grades --rank 6 --consensus student --starts 10`,
		ValidArgsFunction: completeData,
	}
	var f nmfFlags
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		f.rank.define(set)
		set.BoolVar(&f.adaptive, "adaptive", false, "search for the number of sweeps, in place of --tol and --max-iter")
		set.StringVar(
			&f.consensus, "consensus", "", "measure how far the starts, 30 by default, agree on the groups of a `MODE`",
		)
	})
	groupFitting.add(cmd, f.losses.define)
	f.register(cmd, except("nonneg", "center"))
	job := newFitJob(s, cmd)
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.saveW, "save-w", "save W, rows × rank, in `FILE`")
		outputVar(set, &f.saveH, "save-h", "save H, rank × columns, in `FILE`")
	})
	job.takeShards(func(path string) error { return f.run(job, path) })
	return cmd
}

func (f *nmfFlags) check(job *fitJob) error {
	if strings.EqualFold(f.init, "nndsvd") {
		f.init = string(cp.SVD)
	}
	switch {
	case f.consensus != "" && f.starts == 1:
		return usagef("--consensus needs at least two --starts")
	case f.consensus != "" && f.set.Changed("checkpoint"):
		return usagef("--consensus makes no --checkpoint")
	}
	return cmp.Or(f.requireRank(job), f.rank.check(f.set), f.fitFlags.check())
}

func (f *nmfFlags) run(job *fitJob, path string) error {
	if err := f.check(job); err != nil {
		return err
	}
	if err := job.read(model.NMF, path, f.threads); err != nil {
		return err
	}
	fit := nmfFit{nmfFlags: f, job: job, rank: f.rank.number()}
	if err := fit.prepare(); err != nil {
		return err
	}
	outline := tensorio.ModelOutline{
		Kind:         model.NMF,
		Shape:        job.data.Tensor.Shape(),
		Preprocessed: !fit.options.Preprocess.IsZero(),
	}
	if fit.rank > 0 {
		outline.Ranks = []int{fit.rank}
	}
	if err := cmp.Or(job.run(outline, fit.run), fit.saveErr); err != nil {
		return err
	}
	return f.eachFactorFile(func(path string, mode int) error {
		job.notef("Saved %c in %s.", "WH"[mode], path)
		return nil
	})
}
