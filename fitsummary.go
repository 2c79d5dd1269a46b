package polyad

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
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

// modes describes each mode's size and range.
func (p *page) modes(shape []int, axes []tensor.Axis, base model.IndexBase) {
	p.gap()
	p.row("Mode", "Name", "Size", "Range")
	for mode, size := range shape {
		axis := axes[mode]
		span := fmt.Sprintf("%s … %s %s",
			shorten(base.Title(axis, 0)), shorten(base.Title(axis, max(size-1, 0))), axis.Unit)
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
