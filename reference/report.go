package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
)

// How much a page draws and lists.
const (
	drawnProfiles = 12
	drawnShares   = 40
	listedSamples = 200
)

// Shown is how many of a component's nearest references are listed.
const Shown = 3

// Sections returns what a report says of the amounts. Add them with [report.Page.Insert].
func (r *Result) Sections() []report.Section {
	uses := r.Uses()
	if len(uses) == 0 {
		return []report.Section{{Title: "Components", Blocks: []report.Block{report.Text("Every amount is zero.")}}}
	}
	return []report.Section{
		{Title: "Amounts", Blocks: []report.Block{r.shareFigure(uses), r.useTable(uses), r.sampleTable()}},
		{Title: "Components", Blocks: []report.Block{r.profileFigure(uses)}},
	}
}

func (r *Result) shareFigure(uses []Use) report.Figure {
	uses = uses[:min(len(uses), drawnShares)]
	samples, _ := r.Amounts.Dims()
	percents := mat.NewDense(len(uses), samples, nil)
	for i := range samples {
		shares := r.Shares(i)
		for k, use := range uses {
			percents.Set(k, i, math.Round(100*shares[use.Component]))
		}
	}
	names := make([]string, len(uses))
	for k, use := range uses {
		names[k] = use.Name
	}
	panel := report.HeatMap{
		X:      report.AxisOf(r.Model.Axes[r.Samples], r.Samples),
		Y:      report.Axis{Labels: names},
		Z:      report.Axis{Title: "share (%)", Zero: true},
		Values: percents,
	}
	return report.Figure{
		Name:    "amounts",
		Caption: "The share of each sample that the leading references account for.",
		Panels:  []report.Panel{panel},
	}
}

func (r *Result) useTable(uses []Use) report.Table {
	t := report.Table{Header: []string{"Reference", "Samples", "Amount", "Share"}}
	if r.Selected {
		t.Caption = "Each sample has only the references that held-out data supports."
	}
	for _, use := range uses {
		row := []string{use.Name, fmt.Sprint(use.Samples), report.Number(use.Amount), percent(use.Share)}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (r *Result) sampleTable() report.Table {
	t := report.Table{
		Caption: "A low cosine between a sample and its model points to something that the library lacks.",
		Header:  []string{"Sample", "Cosine", "Leading references"},
	}
	if len(r.Cosines) > listedSamples {
		t.Caption += fmt.Sprintf(" The first %d of %d samples are shown.", listedSamples, len(r.Cosines))
	}
	for i, cosine := range r.Cosines[:min(len(r.Cosines), listedSamples)] {
		row := []string{r.Model.Axes[r.Samples].Title(i), fmt.Sprintf("%.4f", cosine), r.Describe(i)}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Describe spells a sample's leading references with their shares.
func (r *Result) Describe(sample int) string {
	const shown = 6
	shares := r.Shares(sample)
	leading := support(shares)
	slices.SortStableFunc(leading, func(a, b int) int { return cmp.Compare(shares[b], shares[a]) })
	var words []string
	for _, k := range leading[:min(len(leading), shown)] {
		words = append(words, r.Model.Run.References[k]+" "+percent(shares[k]))
	}
	if more := len(leading) - shown; more > 0 {
		words = append(words, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(words, ", ")
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// profileFigure draws the free components, and then the references that are used most.
func (r *Result) profileFigure(uses []Use) report.Figure {
	known := r.Model.Rank() - r.Free
	free := slices.DeleteFunc(slices.Clone(uses), func(use Use) bool { return use.Component < known })
	fixed := slices.DeleteFunc(slices.Clone(uses), func(use Use) bool { return use.Component >= known })
	modes := numbers.BelowExcept(len(r.Model.Factors), r.Samples)
	figure := report.Figure{Name: "profiles", Caption: "The profiles of the leading components.", Columns: 2}
	for _, use := range slices.Concat(free, fixed)[:min(len(uses), drawnProfiles)] {
		for _, mode := range modes {
			profile := report.Series{Y: mat.Col(nil, use.Component, r.Model.Factors[mode]), Color: 1}
			figure.Panels = append(figure.Panels, profilePanel(use.Name, r.Model.Axes[mode], mode, profile))
		}
	}
	return figure
}

// profilePanel draws curves over coordinates, and columns over labels.
func profilePanel(title string, axis tensor.Axis, mode int, profiles ...report.Series) report.Panel {
	const mostColumns = 200
	for k, profile := range profiles {
		profiles[k].X = axis.Coords
		if axis.Coords == nil && len(profile.Y) <= mostColumns {
			profiles[k].Style = report.Columns
		}
	}
	return report.Lines{Title: title, X: report.AxisOf(axis, mode), Series: profiles}
}

// Page returns a report that draws each component beside its nearest reference.
func (n *Naming) Page(subtitle string) *report.Page {
	var summary []report.Block
	for _, warning := range n.Warnings {
		summary = append(summary, report.Warning(warning))
	}
	nearest := report.Table{
		Caption: "The congruence is the cosine between two profiles, or the product of those in several modes.",
		Header:  []string{"Component", "Reference", "Congruence", "Next"},
	}
	for c, name := range n.Components.Names {
		best := n.Matches[c][0]
		nearest.Rows = append(nearest.Rows,
			[]string{name, n.References.Names[best.Reference], fmt.Sprintf("%.4f", best.Congruence), n.RunnersUp(c)})
	}
	return &report.Page{Title: "Nearest references", Subtitle: subtitle, Sections: []report.Section{
		{Title: "Summary", Blocks: append(summary, nearest)},
		{Title: "Profiles", Blocks: []report.Block{n.figure()}},
	}}
}

// RunnersUp spells the references that follow a component's nearest.
func (n *Naming) RunnersUp(component int) string {
	var words []string
	for _, match := range n.Matches[component][1:min(Shown, len(n.References.Names))] {
		words = append(words, fmt.Sprintf("%s (%.4f)", n.References.Names[match.Reference], match.Congruence))
	}
	return strings.Join(words, ", ")
}

func (n *Naming) figure() report.Figure {
	modes := n.References.Modes()
	figure := report.Figure{
		Name:    "nearest",
		Caption: "The leading components (coloured) and their nearest references (grey), scaled to the same norm.",
		Columns: len(modes),
	}
	for c, name := range n.Components.Names[:min(len(n.Matches), drawnProfiles)] {
		best := n.Matches[c][0]
		for k, mode := range modes {
			own, known := n.unitProfiles(mode, c, best.Reference)
			floats.Scale(math.Copysign(1, floats.Dot(own, known)), own)
			title := fmt.Sprintf("%s and %s: %.3f", name, n.References.Names[best.Reference], best.Congruences[k])
			figure.Panels = append(figure.Panels, profilePanel(title, n.Components.Axes[mode], mode,
				report.Series{Y: known, Color: report.Grey}, report.Series{Y: own, Color: report.Color(c + 1)}))
		}
	}
	return figure
}

// Key returns the section that names the components of a model that [Fit] made. For any other
// model it is empty.
func Key(m *model.Model) report.Section {
	if !Fitted(m) {
		return report.Section{}
	}
	t := report.Table{Header: []string{"Component", "Reference"}}
	for k, name := range m.Run.References {
		t.Rows = append(t.Rows, []string{fmt.Sprint(k + 1), name})
	}
	return report.Section{Title: "References", Blocks: []report.Block{t}}
}
