package cp

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// Judge returns the warnings about a run's finished model.
func (j *job) Judge(run *driver.Run, m *model.Model) []string {
	warnings := slices.Concat(
		j.engine.warnings(),
		j.Coverage.Warnings(m.Axes, j.Fix, j.estimates, "side matrices or constraints"),
	)
	if m.Draws != nil { // its components are only a summary
		return warnings
	}
	if flaw := componentFlaw(j.unwrap(run).Method, m); flaw != "" {
		warnings = append(warnings, flaw)
	} else if j.ranAway(m) {
		warnings = append(warnings, fmt.Sprintf(
			"the largest weight is %.0f times the data's norm: the model has grown where cells are missing, "+
				"and its predictions there may be far off; try a lower rank or `l2`",
			slices.Max(m.Weights)/j.wholeNorm()))
	}
	return append(warnings, j.mixtureWarnings(m)...)
}

// ranAway reports whether a model that was left as it ended has grown into the missing
// cells. Its weights tell that if they are the components' sizes in the data's units.
func (j *job) ranAway(m *model.Model) bool {
	weightsAreSizes := j.loss().Domain().Link == model.Identity && len(j.Fix) == 0 &&
		!slices.ContainsFunc(j.constraints, func(c Constraint) bool { return c.Has(Simplex) })
	return weightsAreSizes && j.Data.Missing() > 0 && slices.Max(m.Weights) > attainable.growth*j.wholeNorm()
}

// mixtureWarnings tells of simplex modes whose rows escape the constraint: a column that
// is nearly zero, under a large weight, is hardly bound by the rows' sums.
func (j *job) mixtureWarnings(m *model.Model) (warnings []string) {
	const leastMean = 1e-3
	for mode, c := range j.constraints {
		if !c.Has(Simplex) || j.projected != nil {
			continue
		}
		sums := linalg.ColumnSums(nil, linalg.View(m.Factors[mode]))
		heaviest := floats.MaxIdx(m.Weights)
		if sums[heaviest] < leastMean*float64(m.Shape()[mode]) {
			warnings = append(warnings, fmt.Sprintf(
				"the slices of %s are not mixtures that sum to one: component %d fits them with shares "+
					"near zero and a large weight; scale them to one total, or use `nonneg` alone",
				fitting.ModeName(m.Axes, mode), heaviest+1))
		}
	}
	return warnings
}

// componentFlaw says what is most wrong with a model's components, if anything is.
func componentFlaw(madeBy driver.Method, m *model.Model) string {
	dead := floats.Count(func(w float64) bool { return w == 0 }, m.Weights)
	congruence, pair := m.Degeneracy()
	method, canTell := madeBy.(interface{ Singular() bool })
	switch {
	case dead == m.Rank():
		return "the model is zero: no component fits the data under these constraints and penalties"
	case congruence < model.Degenerate:
		return fmt.Sprintf("%s: they mostly cancel (congruence %.3f) "+
			"and mean nothing on their own; try a lower rank, `nonneg`, `l2` or an orthogonal mode",
			spell.Degenerate(pair), congruence)
	case dead > 0:
		return fmt.Sprintf("%d of the %d components are zero; try a lower rank or a weaker penalty", dead, m.Rank())
	case canTell && method.Singular():
		return "some components could not be told apart, so the solution of least norm was taken; try a lower rank"
	}
	return ""
}
