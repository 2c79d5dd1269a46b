package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

type rankFlags struct {
	fitFlags
	losses  lossFlags
	ranks   []string
	samples string
	offsets bool
}

func rankCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rank DATA [--ranks 1-6]",
		Short: "Weigh the evidence for each rank, and suggest one",
		Long: `Fit CP models of several ranks, or with --nonneg on a matrix NMF, and suggest a rank.

The evidence is the fit, the error on hidden cells, core consistency, how alike the
starts end, and how alike the components of two halves of the samples are. Give the
constraints, loss and preprocessing that the final fit will have.`,
		Example: `  polyad rank example:fluorescence --ranks 1-5
  polyad rank example:fluorescence --ranks 2,3,4 --nonneg --report rank.html`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
	}
	var f rankFlags
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		set.StringSliceVar(
			&f.ranks, "ranks", nil, "the `RANKS` to try, as in 1-6 or 2,4,8 (default from 1, for as long as it pays)",
		)
		set.StringVar(&f.samples, "samples", "1", "the `MODE` that split-half validation divides")
		offsetsVar(set, &f.offsets)
		f.losses.define(set)
	})
	f.register(cmd, except("starts", "tol", "max-iter", "fix", "target-error", "target-objective"))
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		set.IntVar(&f.starts, "starts", 5, "fit each rank from `N` starts")
		set.Float64Var(
			&f.tol, "tol", 0, "run each fit until sweeps gain less than this `SHARE` (default until it only creeps)",
		)
		set.IntVar(&f.maxIter, "max-iter", 200, "run at most `N` sweeps")
	})
	job := newFitJob(s, cmd, except("output", "test", "checkpoint", "resume", "replay"))
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(job, args[0]) }
	return cmd
}

// parseRanks reads ranks and ranges of them.
func parseRanks(words []string) (ranks []int, err error) {
	for _, word := range words {
		from, to, isRange := strings.Cut(strings.NewReplacer("–", "-", ":", "-", " ", "").Replace(word), "-")
		if !isRange {
			to = from
		}
		lo, hi := rankValue(from).number(), rankValue(to).number()
		if lo < 1 || hi < lo || hi > model.MaxRank {
			return nil, usagef("--ranks takes ranks from 1 to %d, as in 1-6 or 2,4,8, not %q", model.MaxRank, word)
		}
		for rank := lo; rank <= hi; rank++ {
			ranks = append(ranks, rank)
		}
	}
	return ranks, nil
}

func (f *rankFlags) run(job *fitJob, path string) error {
	ranks, err := parseRanks(f.ranks)
	if err := cmp.Or(err, f.check()); err != nil {
		return err
	}
	if err := job.read(model.CP, path, f.threads); err != nil {
		return err
	}
	x, began := job.data.Tensor, time.Now()
	samples, err := findMode("samples", f.samples, x.Axes())
	if err != nil {
		return err
	}
	o := diagnose.Options{Samples: samples, Options: cp.Options{Offsets: f.offsets}}
	if err := cmp.Or(
		f.losses.apply(f.set, &o.Options),
		f.override(&o.Options, job),
		job.checkOutput(anyModel(model.CP)),
	); err != nil {
		return err
	}
	job.progress = job.newProgress()
	e, err := diagnose.Ranks(job.cmd.Context(), job.data.Tensor, ranks, o)
	job.progress.clear()
	if err != nil {
		return err
	}
	result := evidenceObject(e)
	result["missing"] = x.Missing()
	result["shape"], result["seconds"] = x.Shape(), object{
		"read":  job.readTime.Seconds(),
		"solve": time.Since(began).Seconds(),
	}
	if err := job.print(result, func(p *page) { p.evidence(e) }); err != nil || !job.pages.wanted() {
		return err
	}
	return job.pages.save(job.session, &report.Page{
		Title: filepath.Base(path), Subtitle: "Suggested rank: " + strconv.Itoa(e.Suggested),
		Sections: []report.Section{e.Section()}, Command: commandLine(job.cmd, nil),
	})
}

func evidenceObject(e *diagnose.Evidence) object {
	var ranks []object
	for _, c := range e.Candidates {
		ranks = append(ranks, object{
			"rank":             c.Rank,
			"fit":              defined(c.Fit),
			"core_consistency": defined(c.CoreConsistency),
			"holdout_error":    defined(c.HoldOutError),
			"similarity": defined(
				c.Similarity,
			),
			"split_half": defined(c.SplitHalf),
			"cophenetic": defined(c.Cophenetic),
			"degenerate": c.Degenerate,
		})
	}
	return object{
		"suggested": e.Suggested, "reason": e.Reason, "ranks": ranks, "singular_values": e.Singular,
		"conflicts": append([]string{}, e.Conflicts...), "omitted": append([]string{}, e.Omitted...),
	}
}

func (p *page) evidence(e *diagnose.Evidence) {
	table := e.Table()
	p.row()
	for _, row := range slices.Insert(table.Rows, 0, table.Header) {
		cells := make([]any, len(row))
		for k, cell := range row {
			cells[k] = cell
		}
		p.row(cells...)
	}
	p.row()
	p.linef("Singular values, as shares of the data's norm:")
	for mode, values := range e.Singular {
		cells := []any{"  " + modeName(e.Candidates[0].Model.Axes, mode)}
		for _, v := range values[:min(len(values), 10)] {
			cells = append(cells, strconv.FormatFloat(v, 'f', 4, 64))
		}
		p.row(cells...)
	}
	p.row()
	for _, reason := range e.Omitted {
		p.row(reason)
	}
	p.verdict(e)
}

func (p *page) verdict(e *diagnose.Evidence) {
	p.linef("Suggested rank: %d. %s", e.Suggested, e.Reason)
	for _, conflict := range e.Conflicts {
		p.linef("Caution: %s", conflict)
	}
}
