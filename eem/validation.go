package eem

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/report"
)

// Congruences returns each component's least congruence in a split-half
// validation: between the halves of any split, or a half and the whole.
func Congruences(v *diagnose.Validation) []float64 {
	least := slices.Clone(v.Splits[0].Congruence)
	for _, split := range v.Splits {
		for r := range least {
			least[r] = min(least[r], split.Congruence[r], split.WithWhole[r])
		}
	}
	return least
}

// Verdict says in a sentence how a split-half validation came out.
func Verdict(v *diagnose.Validation) string {
	if v.Trivial {
		return "split-half validation is no evidence at rank 1: one component is the shape that all samples " +
			"have in common, and comes back in any half"
	}
	if v.Valid {
		return fmt.Sprintf("split-half validation passed: the least congruence is %.3f, above %g",
			v.Least, diagnose.Congruent)
	}
	return fmt.Sprintf("split-half validation failed: the least congruence is %.3f, not above %g; "+
		"try a lower rank, more samples, or `exclude` for outliers", v.Least, diagnose.Congruent)
}

// ValidationSection returns the spectra of all halves, drawn over each other,
// and their congruences.
func (c *Components) ValidationSection(v *diagnose.Validation) report.Section {
	figure := c.spectra()
	figure.Name = "split-half"
	figure.Caption = "The excitation (grey) and emission (coloured) spectra of six halves of the samples, " +
		"each fitted on its own. The curves of a sound component coincide."
	congruences := report.Table{
		Caption: "The lesser of the Tucker congruences in excitation and emission.",
		Header:  []string{"Component"},
	}
	for _, split := range v.Splits {
		congruences.Header = append(congruences.Header, split.Names[0]+" with "+split.Names[1])
	}
	congruences.Header = append(congruences.Header, "Least, with the whole too")
	for r, least := range Congruences(v) {
		panel, row := spectraPanel(r), []string{componentName(r)}
		for _, split := range v.Splits {
			row = append(row, fmt.Sprintf("%.3f", split.Congruence[r]))
			for _, half := range split.Models {
				emission := mat.DenseCopyOf(half.Factors[EmissionMode])
				excitation := mat.DenseCopyOf(half.Factors[ExcitationMode])
				toUnitPeak(emission, r)
				toUnitPeak(excitation, r)
				panel.Series = append(panel.Series, c.curves(emission, excitation, r)...)
			}
		}
		figure.Panels[r] = panel
		congruences.Rows = append(congruences.Rows, append(row, fmt.Sprintf("%.3f", least)))
	}
	return report.Section{
		Title:  "Split-half validation",
		Blocks: []report.Block{report.Text("The " + spell.Flags(Verdict(v)) + "."), figure, congruences},
	}
}
