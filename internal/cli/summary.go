package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// How much a summary shows.
const (
	shownComponents = 20
	shownLabels     = 5
	shownRunes      = 32
)

func (p *page) fit(r *model.Run) {
	p.linef("Fit %.6f, error %.6g: the model explains %.2f%% of the sum of squares.", 1-r.Error, r.Error, 100*(1-r.Error*r.Error))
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
		p.linef("Sampled for %s (method %s, %s loss).", counted(r.Sweeps, "sweep"), r.Method, r.Loss)
		return
	}
	ended := map[model.Stop]string{model.Converged: "Converged", model.MaxIter: "Stopped at --max-iter", model.Interrupted: "Interrupted"}
	p.linef("%s after %s (method %s, %s loss).", ended[r.Stop], counted(r.Sweeps, "sweep"), r.Method, r.Loss)
}

// components describes each component by where it is largest in each mode.
func (p *page) components(m *model.Model) {
	if kg.IsGraph(m) { // the coordinates of an embedding mean little on their own
		return
	}
	for r, weight := range m.Weights[:min(len(m.Weights), shownComponents)] {
		p.row()
		p.linef("Component %d, weight %.6g", r+1, weight)
		for mode, factor := range m.Factors {
			if factor != nil && weight != 0 {
				p.row("  "+modeName(m.Axes, mode), loadings(factor.ColView(r), m.Axes[mode], m.IndexBase))
			}
		}
	}
	if rest := m.Weights[min(len(m.Weights), shownComponents):]; len(rest) > 0 {
		p.row()
		p.linef("Not shown: %s, of weight %.6g to %.6g.", counted(len(rest), "component"), slices.Max(rest), slices.Min(rest))
	}
}

// loadings gives a column's peak on a continuous axis, and otherwise its
// leading labels.
func loadings(column mat.Vector, axis tensor.Axis, base model.IndexBase) string {
	top := leading(column, shownLabels)
	if len(top) > 0 && len(axis.Coords) > 0 && len(axis.Labels) == 0 {
		return strings.TrimSpace(fmt.Sprintf("peak at %.6g %s", axis.Coords[top[0]], axis.Unit))
	}
	var words []string
	for _, i := range top {
		words = append(words, fmt.Sprintf("%s (%.2g)", shorten(title(axis, i, base)), column.AtVec(i)))
	}
	return strings.Join(words, ", ")
}

// leading returns the places of the n entries of largest magnitude, largest
// first, without those that are negligible beside it.
func leading(column mat.Vector, n int) []int {
	const negligible = 0.01
	size := func(i int) float64 { return math.Abs(column.AtVec(i)) }
	floor := negligible * mat.Norm(column, math.Inf(1))
	var top []int
	for i := range column.Len() {
		if size(i) <= floor {
			continue
		}
		top = append(top, i)
		slices.SortStableFunc(top, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
		if len(top) > n {
			top, floor = top[:n], size(top[n-1])
		}
	}
	return top
}

// title returns what to call an index: where it has no name, its number as
// the user's files count.
func title(axis tensor.Axis, i int, base model.IndexBase) string {
	if base == model.FromZero && len(axis.Labels)+len(axis.Titles)+len(axis.Coords) == 0 {
		return strconv.Itoa(i)
	}
	return axis.Title(i)
}

func shorten(label string) string {
	if runes := []rune(label); len(runes) > shownRunes {
		return string(runes[:shownRunes-1]) + "…"
	}
	return label
}

func modeName(axes []tensor.Axis, mode int) string {
	return cmp.Or(shorten(axes[mode].Name), "mode "+strconv.Itoa(mode+1))
}

// modes describes each mode's size and range.
func (p *page) modes(shape []int, axes []tensor.Axis, base model.IndexBase) {
	p.row()
	p.row("Mode", "Name", "Size", "Range")
	for mode, size := range shape {
		axis := axes[mode]
		span := fmt.Sprintf("%s … %s %s", shorten(title(axis, 0, base)), shorten(title(axis, max(size-1, 0), base)), axis.Unit)
		p.row(mode+1, cmp.Or(shorten(axis.Name), "-"), size, strings.TrimSpace(span))
	}
}

// score describes how well a model predicts known cells.
func (p *page) score(s model.Score) { p.row(scoreSentence(s)) }

func scoreSentence(s model.Score) string {
	line := fmt.Sprintf("Test on %s: RMSE %.6g, MAE %.6g", counted(s.Count, "cell"), s.RMSE, s.MAE)
	if !math.IsNaN(s.MAPE) {
		line += fmt.Sprintf(", MAPE %.4g%%", 100*s.MAPE)
	}
	return line + "."
}

func scoreObject(s model.Score) object {
	return object{"count": s.Count, "unseen": s.Unseen, "rmse": defined(s.RMSE), "mae": defined(s.MAE), "mape": defined(s.MAPE)}
}

// modelObject returns what --json says of any model.
func modelObject(m *model.Model) object {
	result := object{"model": m.Kind, "shape": m.Shape(), "rank": len(m.Weights), "weights": m.Weights}
	if m.Kind == model.Tucker {
		result["rank"] = m.Ranks()
		delete(result, "weights")
	}
	if m.Draws != nil {
		result["draws"] = m.Draws.Count()
	}
	if r := m.Run; r != nil {
		result["loss"], result["method"], result["sweeps"], result["stop"] = r.Loss, r.Method, r.Sweeps, r.Stop
		result["fit"], result["error"], result["objective"] = defined(1-r.Error), defined(r.Error), defined(r.Objective)
		if r.LogLikelihood != nil {
			result["log_likelihood"] = defined(*r.LogLikelihood)
		}
	}
	return result
}
