package polyad

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
)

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
			words = append(words, fmt.Sprintf("%s (%.2g)", shorten(m.IndexBase.Title(axis, i)), f.At(i, r)))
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
