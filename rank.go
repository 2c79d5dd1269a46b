package polyad

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// ChooseRank weighs the evidence for each rank, and suggests one. It is the command rank.
type ChooseRank struct {
	Data Source
	// Ranks lists the ranks to try, and ranges of them such as "1-6".
	Ranks []string
	// Samples is the mode that split-half validation divides.
	Samples Mode
	// Model is [model.CP], by default, or [model.PARAFAC2].
	Model model.Kind
	Fitting
	Reading
	Drawing
}

var rankCommand = Command{
	Name:    "rank",
	Purpose: "Weigh the evidence for each rank, and suggest one",
	Description: "Fit CP or PARAFAC2 models of several ranks, or with `nonneg` on a matrix NMF, " +
		"and suggest a rank.\n\n" +
		"The evidence is the fit, the error on hidden cells, core consistency, how alike the starts end, and " +
		"how alike the components of two halves of the samples are. Give the constraints, loss and " +
		"preprocessing that the final fit will have.",
	New: func() Request { return new(ChooseRank) },
}

func (r *ChooseRank) declare(set *optionSet) {
	declareData(set, &r.Data)
	set.group = GroupFitting
	set.add(&r.Ranks, "ranks", "the `RANKS` to try, as in 1-6 or 2,4,8 (default from 1, for as long as it pays)")
	set.add(&r.Samples, "samples", "the `MODE` that split-half validation divides").byDefault(ModeAt(0))
	addChoice(set, &r.Model, "model", "the kind of model", model.CP, model.PARAFAC2).byDefault(model.CP)
	r.Fitting.declare(set)
	r.Reading.declare(set)
	r.Drawing.declare(set)
	set.withhold("draws", "fix", "target-error", "target-objective")
	set.reword("starts", "fit each rank from `N` starts").byDefault(5)
	set.reword("tol", "run each fit until sweeps gain less than this `SHARE` (default until it only creeps)")
	set.reword("max-iter", "run at most `N` sweeps").byDefault(200)
}

func (r *ChooseRank) run(ctx context.Context, s *session) error {
	ranks, err := parseRanks(r.Ranks)
	if err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, Saving{Drawing: r.Drawing}, r.Threads)
	j.reader.unequalLengths = r.Model == model.PARAFAC2
	if err := j.readTensor(model.CP); err != nil {
		return err
	}
	began := time.Now()
	o := diagnose.Options{Options: r.defaultsFor(j)}
	o.Samples, err = cmp.Or(r.Samples, ModeAt(0)).find("samples", j.data.Tensor.Axes())
	if err != nil {
		return err
	}
	if err := r.applyFitting(&o.Options, j); err != nil {
		return err
	}
	x := j.data.Tensor
	e, err := rankSearch(r.Model)(ctx, x, ranks, o)
	if err != nil {
		return err
	}
	s.result.Evidence = e
	facts := evidenceFacts(e)
	facts["shape"] = x.Shape()
	facts["missing"] = x.Missing()
	facts["seconds"] = object{"read": j.readTime.Seconds(), "solve": time.Since(began).Seconds()}
	s.summarise(facts, func(p *page) { p.evidence(e) })
	if !r.draws() && !s.host.Illustrate {
		return nil
	}
	return s.savePage(r.Drawing, &report.Page{
		Title:    pageTitle(r.Data),
		Subtitle: "Suggested rank: " + strconv.Itoa(e.Suggested),
		Sections: []report.Section{e.Section()},
		Command:  s.commandLine(nil, false),
	})
}

// parseRanks reads ranks and ranges of them.
func parseRanks(words []string) (ranks []int, err error) {
	for _, word := range words {
		from, to, isRange := strings.Cut(strings.NewReplacer("–", "-", ":", "-", " ", "").Replace(word), "-")
		if !isRange {
			to = from
		}
		low, _ := strconv.Atoi(from) // 0 is refused
		high, _ := strconv.Atoi(to)
		if low < 1 || high < low || high > model.MaxRank {
			return nil, usagef("`ranks` takes ranks from 1 to %d, as in 1-6 or 2,4,8, not %q", model.MaxRank, word)
		}
		for rank := low; rank <= high; rank++ {
			ranks = append(ranks, rank)
		}
	}
	return ranks, nil
}
