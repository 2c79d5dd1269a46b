package polyad

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// NMF factors a matrix into two nonnegative ones. Its details are a *nmf.Result.
type NMF struct {
	Data Source
	// Shards lists further .tns or Parquet files that hold more of the same matrix.
	Shards   []string
	Rank     Rank
	Adaptive *bool
	// Consensus is the mode on whose groups the starts' agreement is measured.
	Consensus Mode
	Fitting
	Refitting
	Reading
	Saving
	Resampling
	SaveW, SaveH string
	Clustering
}

// consensusStarts is in the range that Brunet et al. (2004) found enough.
const consensusStarts = 30

var nmfCommand = Command{
	Name:    "nmf",
	Purpose: "Factor a matrix into two nonnegative ones",
	Description: "Factor a matrix as X ≈ W·H, with no negative value in either factor. " +
		"The summary shows the leading rows and columns of each component: for word counts, its topic.\n\n" +
		"The loss is frobenius or, for counts, kl. Missing cells are left out. `init=svd`, or nndsvd, is the " +
		"NNDSVD start. The command project scores new rows, and `cluster` groups rows or columns.\n\n" +
		"For F rows, `adaptive` runs from F to 2F sweeps of multiplicative updates, and stops where more " +
		"no longer pay. With `rank=auto` it searches for the rank as well.",
	New: func() Request { return new(NMF) },
}

func (r *NMF) declare(set *optionSet) {
	declareData(set, &r.Data)
	declareShards(set, &r.Shards)
	r.Rank.declare(set)
	set.add(&r.Adaptive, "adaptive", "search for the number of sweeps, in place of `tol` and `max-iter`")
	set.add(&r.Consensus, "consensus", "measure how far the starts, 30 by default, agree on the groups of a `MODE`")
	r.Fitting.declare(set)
	r.Refitting.declare(set)
	r.Reading.declare(set)
	r.Saving.declare(set)
	r.Resampling.declare(set, "the rows")
	set.output(&r.SaveW, "save-w", "save W, rows × rank, in `FILE`")
	set.output(&r.SaveH, "save-h", "save H, rank × columns, in `FILE`")
	r.Clustering.declare(set)
	set.withhold("offsets", "draws", "nonneg", "clr", "center")
}

func (r *NMF) check() error {
	switch {
	case r.Consensus != "" && valueOr(r.Starts, consensusStarts) == 1:
		return usagef("`consensus` needs at least two `starts`")
	case r.Bootstrap != nil && valueOr(r.Adaptive, false):
		return usagef("`bootstrap` needs a fit that converges, which `adaptive` stops early")
	case r.Consensus != "" && r.Checkpoint != nil:
		return usagef("`consensus` makes no `checkpoint`")
	}
	return r.requireRank(r.Rank, r.Saving)
}

func (r *NMF) run(ctx context.Context, s *session) error {
	if err := r.check(); err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	j.reader.shards = r.Shards
	if err := j.readInPlace(model.NMF); err != nil {
		return err
	}
	fit := &nmfFit{request: r, x: j.data.Tensor}
	if err := fit.prepare(j); err != nil {
		return err
	}
	if err := r.checkFactorFiles(s, fit.x.Shape(), fit.rank); err != nil {
		return err
	}
	if done, err := r.Refitting.run(ctx, j, r.refit(s), r.Rank, &fit.options.Options); done {
		return err
	}
	if err := fit.planResampling(j); err != nil {
		return err
	}
	outline := outlineOfFit(model.NMF, fit.x, []int{max(fit.rank, 1)}, fit.options.Options)
	return j.fit(ctx, outline, func() (*fitted, error) { return fit.run(ctx, j) })
}

// factorFiles returns the paths of W and H, which describe the data's two modes.
func (r *NMF) factorFiles() []string { return []string{r.SaveW, r.SaveH} }

func (r *NMF) checkFactorFiles(s *session, shape []int, rank int) error {
	if len(shape) != 2 {
		return nil // the fit refuses it
	}
	for mode, path := range r.factorFiles() {
		outline := tensorio.TensorOutline{Shape: slices.Clone(shape)}
		outline.Shape[1-mode] = max(rank, 1)
		if err := s.checkTensorOutput(path, outline, usualStorage); err != nil {
			return err
		}
	}
	return nil
}

func (r *NMF) saveFactors(s *session, result *nmf.Result) error {
	components := tensor.Axis{Name: "component"}
	for k := range result.Model.Rank() {
		components.Labels = append(components.Labels, "component "+strconv.Itoa(k+1))
	}
	save := func(mode int, factor *mat.Dense) error {
		path := r.factorFiles()[mode]
		if path == "" || !s.leads() {
			return nil
		}
		x, err := tensor.FromMatrix(factor)
		if err != nil {
			return err
		}
		if err := cmp.Or(x.SetAxis(mode, result.Model.Axes[mode]), x.SetAxis(1-mode, components)); err != nil {
			return err
		}
		if err := tensorio.Write(path, x, usualStorage); err != nil {
			return err
		}
		s.savedf("Saved %c in %s.", "WH"[mode], path)
		return nil
	}
	return cmp.Or(save(0, result.W), save(1, result.H))
}
