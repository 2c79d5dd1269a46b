package polyad

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
)

// A rankChoice is how the rank Auto was settled.
type rankChoice struct {
	evidence *diagnose.Evidence
	took     time.Duration
}

// rankSearch returns the function that weighs the ranks of a kind of model.
func rankSearch(
	kind model.Kind,
) func(context.Context, tensor.Tensor, []int, diagnose.Options) (*diagnose.Evidence, error) {
	if kind == model.PARAFAC2 {
		return diagnose.PARAFAC2Ranks
	}
	return diagnose.Ranks
}

// chooseRank weighs the ranks for a fit with those options. Split-half validation
// divides the mode samples.
func chooseRank(ctx context.Context, x tensor.Tensor, o cp.Options, samples int) (*rankChoice, error) {
	return chooseRankOf(ctx, model.CP, x, o, samples)
}

// chooseRankOf is chooseRank for any kind of model.
func chooseRankOf(
	ctx context.Context, kind model.Kind, x tensor.Tensor, o cp.Options, samples int,
) (*rankChoice, error) {
	began := time.Now()
	// These are meant for the fit that follows.
	o.Starts = 0
	o.Tol = 0
	o.MaxIter = 0
	e, err := rankSearch(kind)(ctx, x, nil, diagnose.Options{Options: o, Samples: samples})
	if err != nil {
		return nil, err
	}
	return &rankChoice{evidence: e, took: time.Since(began)}, nil
}

// addRankChoice adds the evidence to a fit's findings, unless choice is nil.
func (s *session) addRankChoice(f *fitted, choice *rankChoice) {
	if choice == nil {
		return
	}
	e := choice.evidence
	s.result.Evidence = e
	f.setup += choice.took
	sections := func() []report.Section { return []report.Section{e.Section()} }
	f.add(evidenceFacts(e), func(p *page) { p.verdict(e) }, sections)
}

func evidenceFacts(e *diagnose.Evidence) object {
	var ranks []object
	for _, c := range e.Candidates {
		ranks = append(ranks, object{
			"rank":             c.Rank,
			"fit":              defined(c.Fit),
			"core_consistency": defined(c.CoreConsistency),
			"holdout_error":    defined(c.HoldOutError),
			"similarity":       defined(c.Similarity),
			"split_half":       defined(c.SplitHalf),
			"cophenetic":       defined(c.Cophenetic),
			"degenerate":       c.Degenerate,
		})
	}
	outliers := []object{}
	for _, o := range e.Outliers {
		axis := e.Candidates[0].Model.Axes[o.Mode]
		var labels []string
		for _, i := range o.Indices {
			labels = append(labels, axis.Label(i))
		}
		outliers = append(outliers, object{"mode": o.Mode + 1, "labels": labels, "kind": o.Kind})
	}
	return object{
		"outliers":        outliers,
		"suggested":       e.Suggested,
		"reason":          e.Reason,
		"ranks":           ranks,
		"singular_values": e.Singular,
		"conflicts":       append([]string{}, e.Conflicts...),
		"omitted":         append([]string{}, e.Omitted...),
	}
}

func (p *page) evidence(e *diagnose.Evidence) {
	const shownValues = 10
	table := e.Table()
	p.gap()
	p.lines = slices.Concat(p.lines, [][]string{table.Header}, table.Rows)
	p.gap()
	p.linef("Singular values, as shares of the data's norm:")
	for mode, values := range e.Singular {
		cells := []any{"  " + modeName(e.Candidates[0].Model.Axes, mode)}
		for _, v := range values[:min(len(values), shownValues)] {
			cells = append(cells, fmt.Sprintf("%.4f", v))
		}
		p.row(cells...)
	}
	p.gap()
	for _, reason := range e.Omitted {
		p.row(p.spell(reason))
	}
	p.verdict(e)
}

func (p *page) verdict(e *diagnose.Evidence) {
	p.linef("Suggested rank: %d. %s", e.Suggested, p.spell(e.Reason))
	for _, conflict := range e.Conflicts {
		p.linef("Caution: %s", p.spell(conflict))
	}
}
