package condition

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/report"
)

// How many components a page shows, of those with the strongest effects.
const (
	drawnComponents  = 12
	listedComponents = 30
)

// Symbol returns the measure's usual sign.
func (m Measure) Symbol() string {
	return map[Measure]string{AUC: "AUC", EtaSquared: "η²", Correlation: "r"}[m]
}

// Strongest returns up to n components, those of the strongest effects, in their own order.
func (r *Relation) Strongest(n int) []int {
	components := numbers.Below(len(r.Effects))
	slices.SortStableFunc(components, func(a, b int) int {
		return cmp.Compare(math.Abs(r.Effects[b].Size), math.Abs(r.Effects[a].Size))
	})
	return slices.Sorted(slices.Values(components[:min(n, len(components))]))
}

// Table lists the effects of up to n components, the strongest.
func (r *Relation) Table(n int) report.Table {
	t := report.Table{
		Caption: fmt.Sprintf("The p-values are from %s of %s, and are corrected for testing %s.",
			spell.Count(r.Permutations, "permutation"), spell.Count(len(r.Condition.Known()), "value"),
			spell.Count(len(r.Effects), "component")),
		Header: []string{"Component", r.Measure.Symbol(), "p"},
	}
	if r.Condition.Levels != nil {
		t.Header = append(t.Header, "Highest in")
	}
	for _, component := range r.Strongest(n) {
		effect := r.Effects[component]
		row := []string{strconv.Itoa(component + 1), fmt.Sprintf("%.3f", effect.Size), fmt.Sprintf("%.4f", effect.P)}
		if r.Condition.Levels != nil {
			row = append(row, spell.Short(effect.Highest, 32))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Section returns what a report says of the relation. Add it to a page with
// [report.Page.Insert].
func (r *Relation) Section() report.Section {
	figure := report.Figure{
		Name:    "scores by " + r.Condition.Name,
		Caption: "Each sample's score, and beside them the group's mean with its standard error.",
	}
	panel := r.groupPanel
	if r.Condition.Levels == nil {
		figure.Caption = "Each sample's score, with the line of least squares."
		panel = r.numberPanel
	}
	if len(r.Effects) > drawnComponents {
		figure.Caption += fmt.Sprintf(" The %d components of the strongest effects are shown.", drawnComponents)
	}
	for _, component := range r.Strongest(drawnComponents) {
		effect := r.Effects[component]
		lines := panel(component)
		lines.Title = fmt.Sprintf("Component %d: %s %.2f, p %.2g",
			component+1, r.Measure.Symbol(), effect.Size, effect.P)
		lines.X.Title = r.Condition.Name
		lines.Y.Title = "score"
		figure.Panels = append(figure.Panels, lines)
	}
	blocks := []report.Block{figure, r.Table(listedComponents)}
	if r.Condition.Levels != nil {
		blocks = append(blocks, r.meansTable())
	}
	return report.Section{Title: "Scores by " + r.Condition.Name, Blocks: blocks}
}

// groupPanel spreads each group's scores across a strip, with their mean to its right.
func (r *Relation) groupPanel(component int) report.Lines {
	const stripLeft, stripWidth, meanAt = -0.28, 0.4, 0.26
	groups := r.Effects[component].Groups
	panel := report.Lines{X: report.Axis{Labels: r.Condition.Levels, Min: 0.5, Max: float64(len(groups)) + 0.5}}
	for level, group := range groups {
		centre := float64(level + 1)
		strip := report.Series{Style: report.Points, Color: report.Color(level + 1)}
		for k, i := range group.Members {
			_, across := math.Modf(0.5 + float64(k)*math.Phi) // multiples of φ fill an interval evenly
			strip.X = append(strip.X, centre+stripLeft+stripWidth*across)
			strip.Y = append(strip.Y, r.Scores.At(i, component))
		}
		panel.Series = append(panel.Series, strip, report.Series{
			X:     []float64{centre + meanAt},
			Y:     []float64{group.Mean},
			Low:   []float64{group.Mean - group.Error},
			High:  []float64{group.Mean + group.Error},
			Style: report.Points,
			Color: report.Black,
		})
	}
	return panel
}

func (r *Relation) numberPanel(component int) report.Lines {
	known := r.Condition.Known()
	x := numbers.Pick(r.Condition.Values, known)
	y := numbers.Pick(mat.Col(nil, component, r.Scores), known)
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	least, most := slices.Min(x), slices.Max(x)
	return report.Lines{Series: []report.Series{
		{X: []float64{least, most}, Y: []float64{intercept + slope*least, intercept + slope*most}, Color: report.Grey},
		{X: x, Y: y, Style: report.Points, Color: report.Color(component + 1)},
	}}
}

func (r *Relation) meansTable() report.Table {
	const mostColumns = 6
	t := report.Table{Caption: "Mean score ± standard error.", Header: []string{"Group", "Size"}}
	for _, group := range r.Effects[0].Groups {
		t.Rows = append(t.Rows, []string{group.Name, strconv.Itoa(len(group.Members))})
	}
	for _, component := range r.Strongest(mostColumns) {
		t.Header = append(t.Header, fmt.Sprint("Component ", component+1))
		for level, group := range r.Effects[component].Groups {
			mean, spread := numbers.Rounded(group.Mean, 3), numbers.Rounded(group.Error, 2)
			t.Rows[level] = append(t.Rows[level], report.Number(mean)+" ± "+report.Number(spread))
		}
	}
	return t
}
