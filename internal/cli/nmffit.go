package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// An nmfFit is one run of the command.
type nmfFit struct {
	*nmfFlags
	job     *fitJob
	rank    int // 0 until it is chosen
	options nmf.Options
	mode    int // of the consensus

	result     *nmf.Result
	ranks      []nmf.RankProbe
	cophenetic float64
	// saveErr is from saving W and H. It waits until the model is saved.
	saveErr error
}

// prepare takes the replayed run's rank and options, if there is one, as the
// flags change them.
func (f *nmfFit) prepare() (err error) {
	o := &f.options
	if f.job.replayed != nil {
		var rank int
		rank, *o, err = nmf.Replay(f.job.replayed)
		if err != nil {
			return err
		}
		if !f.nmfFlags.rank.auto() || f.job.resume {
			f.rank = cmp.Or(f.rank, rank)
		}
	}
	given(f.set, "adaptive", &o.Adaptive, f.adaptive)
	if err := cmp.Or(f.losses.apply(f.set, &o.Options), f.override(&o.Options, f.job)); err != nil {
		return err
	}
	if f.rank == 0 && o.Start != nil && !f.nmfFlags.rank.auto() {
		f.rank = len(o.Start.Weights)
	}
	o.KeepStarts = f.consensus != ""
	if o.KeepStarts {
		f.mode, err = findMode("consensus", f.consensus, f.job.data.Tensor.Axes())
		if err != nil {
			return err
		}
		o.Starts = cmp.Or(f.starts, consensusStarts)
	}
	return f.eachFactorFile(func(path string, mode int) error {
		shape := slices.Clone(f.job.data.Tensor.Shape())
		shape[min(1-mode, len(shape)-1)] = max(f.rank, 1)
		return f.job.checkTensorOutput(path, tensorio.TensorOutline{Shape: shape}, writeFlags{})
	})
}

func (f *nmfFit) run(ctx context.Context) (_ fitted, err error) {
	x, began := f.job.data.Tensor, time.Now()
	var choice rankChoice
	o := f.options.Options
	if f.rank == 0 && !f.options.Adaptive && len(x.Shape()) == 2 {
		o.Constraint |= cp.NonNegative
		f.rank, err = choice.make(ctx, x, o)
	} else if f.rank == 0 {
		f.rank, f.ranks, err = nmf.ChooseRank(ctx, x, f.options)
	}
	if err != nil {
		return fitted{}, err
	}
	searched := time.Since(began)
	f.result, err = nmf.Fit(ctx, x, f.rank, f.options)
	if f.result == nil {
		return fitted{}, err
	}
	if err == nil {
		f.saveErr = f.saveFactors()
	}
	out, err := fittedCP(f.result.Result, err)
	if f.options.KeepStarts {
		// The model is worth keeping even if the consensus does not fit in memory.
		if consensus, err := cluster.NewConsensus(ctx, f.result.Starts, f.mode); err != nil {
			out.warnings, f.options.KeepStarts = append(out.warnings, "no consensus: "+err.Error()), false
		} else {
			f.cophenetic = consensus.Cophenetic
		}
	}
	out.solve, out.extra, out.describe = out.solve+searched, f.object(), f.describe
	choice.addTo(&out)
	return out, err
}

func (f *nmfFit) object() object {
	result := object{}
	if f.options.Adaptive {
		result["probes"] = append([]int{}, f.result.Probes...)
	}
	if f.options.KeepStarts {
		result["consensus"] = object{
			"mode":       f.mode + 1,
			"starts":     len(f.result.Starts),
			"cophenetic": defined(f.cophenetic),
		}
	}
	var ranks []object
	for _, probe := range f.ranks {
		ranks = append(ranks, object{"rank": probe.Rank, "error": defined(probe.Error), "score": defined(probe.Score)})
		result["ranks"] = ranks
	}
	return result
}

func (f *nmfFit) describe(p *page) {
	if f.options.Loss == cp.Poisson && f.options.L2 == 0 {
		p.linef("Kullback-Leibler divergence %.10g.", f.result.Objective)
	}
	if probes := f.result.Probes; len(probes) > 0 {
		p.linef("The search made %s, from sweep %d to %d.",
			spell.Count(len(probes), "probe"), probes[0], probes[len(probes)-1])
	}
	if f.options.KeepStarts {
		p.linef("Consensus of %d starts on %s: cophenetic correlation %.4f.",
			len(f.result.Starts), modeName(f.result.Model.Axes, f.mode), f.cophenetic)
	}
	if len(f.ranks) > 0 {
		p.row()
		p.linef("Chose rank %d, which has the least score:", f.rank)
		p.row("Rank", "Error", "Score")
		for _, probe := range f.ranks {
			p.row(probe.Rank, probe.Error, probe.Score)
		}
	}
}

// eachFactorFile calls use with the paths of W and H that were given, and the
// mode of the data that each describes.
func (f *nmfFlags) eachFactorFile(use func(path string, mode int) error) error {
	for mode, path := range []string{f.saveW, f.saveH} {
		if path == "" {
			continue
		}
		if err := use(path, mode); err != nil {
			return err
		}
	}
	return nil
}

func (f *nmfFit) saveFactors() error {
	components := tensor.Axis{Name: "component"}
	for r := range f.rank {
		components.Labels = append(components.Labels, "component "+strconv.Itoa(r+1))
	}
	return f.eachFactorFile(func(path string, mode int) error {
		factor := f.result.W
		if mode == 1 {
			factor = f.result.H
		}
		x, err := tensor.FromMatrix(factor)
		if err != nil {
			return err
		}
		if err := cmp.Or(x.SetAxis(mode, f.result.Model.Axes[mode]), x.SetAxis(1-mode, components)); err != nil {
			return err
		}
		return tensorio.Write(path, x, tensorio.WriteOptions{})
	})
}
