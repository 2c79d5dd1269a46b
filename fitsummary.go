package polyad

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func (p *page) fit(r *model.Run) {
	share, whole := r.Explains()
	p.linef("Fit %.6f, error %.6g: the model explains %.2f%% of the %s.", 1-r.Error, r.Error, 100*share, whole)
}

// run describes how well a model fits and how its fit ended.
func (p *page) run(r *model.Run) {
	if !math.IsNaN(r.Error) {
		p.fit(r)
	}
	if r.LogLikelihood != nil {
		p.linef("Log-likelihood %.10g.", *r.LogLikelihood)
	}
	if r.Method == string(cp.Gibbs) && r.Stop == model.MaxIter {
		p.linef("Sampled for %s (method %s, %s loss).", spell.Count(r.Sweeps, "sweep"), r.Method, r.Loss)
		return
	}
	ended := map[model.Stop]string{
		model.Converged:   "Converged",
		model.MaxIter:     p.spell("Stopped at `max-iter`"),
		model.Interrupted: "Interrupted",
	}
	p.linef("%s after %s (method %s, %s loss).", ended[r.Stop], spell.Count(r.Sweeps, "sweep"), r.Method, r.Loss)
	for _, repair := range r.Repairs {
		p.linef("%s", p.spell(repair.String()))
	}
}

// components describes each component by its leading labels in each mode.
func (p *page) components(m *model.Model) {
	if kg.IsGraph(m) { // the coordinates of an embedding mean little on their own
		return
	}
	shown := min(len(m.Weights), shownComponents)
	described := make([][]string, len(m.Factors))
	var distinctive []string
	for mode := range described {
		described[mode] = loadings(m, mode, shown, p.ranking)
		if shown > 0 && m.RankingOf(mode, p.ranking) == model.Distinctive {
			distinctive = append(distinctive, modeName(m.Axes, mode))
		}
	}
	if distinctive != nil {
		p.linef("Labels of %s are ranked by how distinctive they are, and with `leading=largest` by size.",
			strings.Join(distinctive, " and "))
	}
	amounts := make([]string, shown)
	if m.AddsAmounts() { // then weights, which are norms, do not tell the components' sizes
		shares, _ := m.Shares(0) // or none, if there is no memory to find them
		for r, share := range shares[:min(len(shares), shown)] {
			amounts[r] = fmt.Sprintf(", %.1f%% of the total", 100*share)
		}
	}
	for r, weight := range m.Weights[:shown] {
		p.gap()
		p.linef("Component %d, weight %.6g%s", r+1, weight, amounts[r])
		for mode := range described {
			if weight != 0 {
				p.row("  "+modeName(m.Axes, mode), described[mode][r])
			}
		}
	}
	if rest := m.Weights[shown:]; len(rest) > 0 {
		p.gap()
		p.linef("Not shown: %s, of weight %.6g to %.6g.",
			spell.Count(len(rest), "component"), slices.Max(rest), slices.Min(rest))
	}
}

// loadings describes the first columns of a mode's factor: each by its peak on a
// continuous axis, and otherwise by its leading labels.
func loadings(m *model.Model, mode, columns int, ranking model.Ranking) []string {
	f, axis := m.Factors[mode], m.Axes[mode]
	described := make([]string, columns)
	leaders := leading(f, columns, shownLabels)
	if m.RankingOf(mode, ranking) == model.Distinctive {
		leaders = m.Leading(mode, columns, shownLabels, ranking)
	}
	for r, top := range leaders {
		if len(top) > 0 && len(axis.Coords) > 0 && len(axis.Labels) == 0 {
			described[r] = strings.TrimSpace(fmt.Sprintf("peak at %.6g %s", axis.Coords[top[0]], axis.Unit))
			continue
		}
		var words []string
		for _, i := range top {
			words = append(words, fmt.Sprintf("%s (%.2g)", shorten(title(axis, i, m.IndexBase)), f.At(i, r)))
		}
		described[r] = strings.Join(words, ", ")
	}
	return described
}

// leading is numbers.Leading without the rows that are negligible beside the first.
func leading(f *mat.Dense, columns, n int) [][]int {
	const negligible = 0.01
	all := numbers.Leading(f, columns, n)
	for r, top := range all {
		isNegligible := func(i int) bool { return math.Abs(f.At(i, r)) <= negligible*math.Abs(f.At(top[0], r)) }
		all[r] = slices.DeleteFunc(top, isNegligible)
	}
	return all
}

// modes describes each mode's size and range.
func (p *page) modes(shape []int, axes []tensor.Axis, base model.IndexBase) {
	p.gap()
	p.row("Mode", "Name", "Size", "Range")
	for mode, size := range shape {
		axis := axes[mode]
		span := fmt.Sprintf("%s … %s %s",
			shorten(title(axis, 0, base)), shorten(title(axis, max(size-1, 0), base)), axis.Unit)
		p.row(mode+1, cmp.Or(shorten(axis.Name), "-"), size, strings.TrimSpace(span))
	}
}

func scoreSentence(s model.Score) string {
	line := fmt.Sprintf("Test on %s: RMSE %.6g, MAE %.6g", spell.Count(s.Count, "cell"), s.RMSE, s.MAE)
	if !math.IsNaN(s.MAPE) {
		line += fmt.Sprintf(", MAPE %.4g%%", 100*s.MAPE)
	}
	return line + "."
}

func scoreFacts(s model.Score) object {
	return object{
		"count":  s.Count,
		"unseen": s.Unseen,
		"rmse":   defined(s.RMSE),
		"mae":    defined(s.MAE),
		"mape":   defined(s.MAPE),
	}
}

// modelFacts returns what a summary says of any model.
func modelFacts(m *model.Model) object {
	facts := object{"model": m.Kind, "shape": m.Shape(), "rank": len(m.Weights), "weights": m.Weights}
	if m.Kind.HasCore() {
		facts["rank"] = m.Ranks()
		delete(facts, "weights")
	}
	if m.Kind == model.CP || m.Kind == model.NMF || m.Kind == model.PARAFAC2 {
		facts["shares"], _ = m.Shares(0) // or null, if there is no memory to find them
	}
	if m.Bands != nil {
		facts["bootstrap"] = bandFacts(m.Bands)
	}
	if m.Draws != nil {
		facts["draws"] = m.Draws.Count()
	}
	r := m.Run
	if r == nil {
		return facts
	}
	explained, whole := r.Explains()
	maps.Copy(facts, object{
		"explained":    defined(explained),
		"explained_of": whole,
		"loss":         r.Loss,
		"method":       r.Method,
		"sweeps":       r.Sweeps,
		"stop":         r.Stop,
		"fit":          defined(1 - r.Error),
		"error":        defined(r.Error),
		"objective":    defined(r.Objective),
	})
	if r.LogLikelihood != nil {
		facts["log_likelihood"] = defined(*r.LogLikelihood)
	}
	if r.Repairs != nil {
		facts["repairs"] = r.Repairs
	}
	return facts
}
