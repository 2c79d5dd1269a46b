package polyad

import (
	"context"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A cpFit is the CP fit of data that a job has read.
type cpFit struct {
	rank       Rank
	given      Fitting
	resampling Resampling
	// refitting is nil for a field, whose fit of fixed references is an ordinary one.
	refitting *Refitting
	// defaults are a field's own options, which the request changes, and explain adds
	// the field's findings to those of the fit.
	defaults cp.Options
	explain  func(context.Context, *cp.Result, *fitted) error
	// samples is the mode of the samples, unless the request names another.
	samples int
}

// options returns the replayed run's rank and options, if there is one, as the
// request changes them.
func (c cpFit) options(j *fitJob) (rank int, o cp.Options, err error) {
	o = c.defaults
	if j.replayed != nil && !j.resumesRefit() {
		rank, o, err = cp.Replay(j.replayed)
		if err != nil {
			return 0, o, err
		}
	}
	err = c.given.applyFitting(&o, j)
	if rank == 0 && o.Start != nil {
		rank = len(o.Start.Weights)
	}
	return c.rank.or(rank), o, err
}

func (c cpFit) run(ctx context.Context, j *fitJob) error {
	rank, o, err := c.options(j)
	if err != nil {
		return err
	}
	if c.refitting != nil {
		if done, err := c.refitting.run(ctx, j, refit{kind: model.CP}, c.rank, &o); done {
			return err
		}
	}
	samples, err := c.resampling.plan(j, c.samples, rank, o)
	if err != nil {
		return err
	}
	x := j.data.Tensor
	return j.fit(ctx, outlineOfFit(model.CP, x, []int{max(rank, 1)}, o), func() (*fitted, error) {
		var choice *rankChoice
		if c.rank == Auto && !j.Resume {
			choice, err = chooseRank(ctx, x, o, samples)
			if err != nil {
				return nil, err
			}
			rank = choice.evidence.Suggested
		}
		result, err := cp.Fit(ctx, x, rank, o)
		f, err := fittedCP(result, err)
		if f == nil {
			return nil, err
		}
		j.result.Details = result
		j.addRankChoice(f, choice)
		if err == nil && c.explain != nil {
			f.afterSaving(func() error { return c.explain(ctx, result, f) })
		}
		return f, err
	})
}

// outlineOfFit says what a fit will save, so that the output can be checked before it.
func outlineOfFit(kind model.Kind, x tensor.Tensor, ranks []int, o cp.Options) tensorio.ModelOutline {
	outline := tensorio.ModelOutline{
		Kind:         kind,
		Shape:        x.Shape(),
		Ranks:        ranks,
		Offsets:      o.Offsets,
		Draws:        o.Method == cp.Gibbs,
		Preprocessed: !o.Preprocess.IsZero(),
		Center:       o.Preprocess.Center,
		Normalise:    o.Preprocess.Normalise,
		CLR:          o.Preprocess.CLR,
	}
	if o.Loss != nil {
		outline.Link = o.Loss.Domain().Link
	}
	return outline
}
