package polyad

import (
	"context"
	"time"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/tensor"
)

// An nmfFit is one run of an NMF request.
type nmfFit struct {
	request       *NMF
	x             tensor.Tensor
	rank          int // 0 until it is chosen
	options       nmf.Options
	consensusMode int
	clusters      *clusterStep // or nil
	samples       int
	result        *nmf.Result
}

// prepare takes the replayed run's rank and options, if there is one, as the
// request changes them.
func (f *nmfFit) prepare(j *fitJob) (err error) {
	r, o := f.request, &f.options
	if j.replayed != nil && !j.resumesRefit() {
		f.rank, *o, err = nmf.Replay(j.replayed)
		if err != nil {
			return err
		}
	}
	override(&o.Adaptive, r.Adaptive)
	if err := r.applyFitting(&o.Options, j); err != nil {
		return err
	}
	f.x = j.data.Tensor
	if f.rank == 0 && o.Start != nil {
		f.rank = len(o.Start.Weights)
	}
	f.rank = r.Rank.or(f.rank)
	if r.Rank == Auto && !r.Resume {
		f.rank = 0
	}
	f.clusters, err = r.Clustering.plan(j)
	if err != nil {
		return err
	}
	o.KeepStarts = r.Consensus != ""
	if o.KeepStarts {
		o.Starts = valueOr(r.Starts, consensusStarts)
		f.consensusMode, err = r.Consensus.find("consensus", f.x.Axes())
	}
	return err
}

// planResampling comes last, since the resamples are fitted with the final options.
func (f *nmfFit) planResampling(j *fitJob) (err error) {
	o := f.asCP()
	if f.options.KeepStarts && f.request.Starts == nil { // those of the consensus are not for each resample
		o.Starts = 0
	}
	f.samples, err = f.request.Resampling.plan(j, 0, f.rank, o)
	return err
}

// asCP returns the options of the same fit as a CP.
func (f *nmfFit) asCP() cp.Options {
	o := f.options.Options
	o.Constraint |= cp.NonNegative
	return o
}

func (f *nmfFit) run(ctx context.Context, j *fitJob) (*fitted, error) {
	began := time.Now()
	choice, probes, err := f.settleRank(ctx)
	if err != nil {
		return nil, err
	}
	searched := time.Since(began)
	f.result, err = nmf.Fit(ctx, f.x, f.rank, f.options)
	if f.result == nil {
		return nil, err
	}
	j.result.Details = f.result
	out, err := fittedCP(f.result.Result, err)
	if f.options.Loss == cp.Poisson && !isPenalised(f.options.Options) {
		divergence := f.result.Objective
		out.add(object{}, func(p *page) { p.linef("Kullback-Leibler divergence %.10g.", divergence) }, nil)
	}
	if f.options.Adaptive {
		addSweepProbes(out, f.result.Probes)
	}
	if err == nil {
		out.afterSaving(func() error { return f.request.saveFactors(j.session, f.result) })
	}
	if err == nil && f.clusters != nil {
		out.afterSaving(func() error { return f.clusters.run(ctx, j.session, out) })
	}
	if f.options.KeepStarts {
		f.addConsensus(ctx, out)
	}
	if probes != nil {
		out.setup += searched
		addRankProbes(out, f.rank, probes)
	}
	j.addRankChoice(out, choice)
	return out, err
}

// isPenalised reports whether a fit's objective is more than its loss.
func isPenalised(o cp.Options) bool {
	return o.L2 > 0 || o.L1 > 0 || o.AnyConstraint().Has(cp.L1|cp.Smooth)
}

// settleRank chooses the rank, unless there is one: by the adaptive search's probes,
// or else as for any CP model.
func (f *nmfFit) settleRank(ctx context.Context) (choice *rankChoice, probes []nmf.RankProbe, err error) {
	if f.rank != 0 {
		return nil, nil, nil
	}
	if f.options.Adaptive || len(f.x.Shape()) != 2 {
		f.rank, probes, err = nmf.ChooseRank(ctx, f.x, f.options)
		return nil, probes, err
	}
	choice, err = chooseRank(ctx, f.x, f.asCP(), f.samples)
	if err == nil {
		f.rank = choice.evidence.Suggested
	}
	return choice, nil, err
}

func (f *nmfFit) addConsensus(ctx context.Context, out *fitted) {
	consensus, err := cluster.NewConsensus(ctx, f.result.Starts, f.consensusMode)
	if err != nil { // the model is worth keeping even if the consensus does not fit in memory
		out.warnings = append(out.warnings, "no consensus: "+err.Error())
		return
	}
	starts, mode, cophenetic := len(f.result.Starts), f.consensusMode, consensus.Cophenetic
	facts := object{"consensus": object{"mode": mode + 1, "starts": starts, "cophenetic": defined(cophenetic)}}
	out.add(facts, func(p *page) {
		p.linef("Consensus of %d starts on %s: cophenetic correlation %.4f.",
			starts, modeName(out.model.Axes, mode), cophenetic)
	}, nil)
}

func addSweepProbes(f *fitted, sweeps []int) {
	f.add(object{"probes": append([]int{}, sweeps...)}, func(p *page) {
		if len(sweeps) > 0 {
			p.linef("The search made %s, from sweep %d to %d.",
				spell.Count(len(sweeps), "probe"), sweeps[0], sweeps[len(sweeps)-1])
		}
	}, nil)
}

func addRankProbes(f *fitted, chosen int, probes []nmf.RankProbe) {
	var ranks []object
	for _, probe := range probes {
		ranks = append(ranks, object{"rank": probe.Rank, "error": defined(probe.Error), "score": defined(probe.Score)})
	}
	f.add(object{"ranks": ranks}, func(p *page) {
		p.gap()
		p.linef("Chose rank %d, which has the least score:", chosen)
		p.row("Rank", "Error", "Score")
		for _, probe := range probes {
			p.row(probe.Rank, probe.Error, probe.Score)
		}
	}, nil)
}
