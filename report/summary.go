package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func (s *subject) summary(warnings []string) Section {
	var sizes []string
	for _, m := range s.modes {
		sizes = append(sizes, fmt.Sprintf("%s (%d)", m.name, m.size))
	}
	facts := [][]string{{"Modes", strings.Join(sizes, " × ")}}
	if s.data != nil && s.data.Missing() > 0 {
		facts = append(facts, []string{"Missing cells", percent(s.data.Missing() / tensor.Size(s.Shape()))})
	}
	if s.Preprocessing != nil {
		facts = append(facts, []string{"Preprocessing", s.steps()})
	}
	if run := s.Run; run != nil {
		share, whole := run.Explains()
		fit := fmt.Sprintf("%.5g (%.2f%% of the %s explained)", run.Error, 100*share, whole)
		facts = append(facts,
			[]string{"Relative error", fit},
			[]string{"Loss and method", run.Loss + ", " + run.Method},
			[]string{"Sweeps", fmt.Sprintf("%d (%s)", run.Sweeps, run.Stop)},
		)
		for _, repair := range run.Repairs {
			facts = append(facts, []string{"Repair", spell.Flags(repair.String())})
		}
	}
	least, pair := s.Degeneracy()
	if pair[0] >= 0 {
		congruence := fmt.Sprintf("%s, of components %d and %d (below %s is degenerate)",
			Number(math.Round(100*least)/100), pair[0]+1, pair[1]+1, Number(model.Degenerate))
		facts = append(facts, []string{"Least congruence", congruence})
	}
	blocks := []Block{Table{Rows: facts}}
	for _, warning := range slices.Concat(warnings, s.doubts(least, pair, warnings)) {
		blocks = append(blocks, Warning(spell.Flags(warning)))
	}
	return Section{"Summary", blocks}
}

// doubts returns the warnings that the model calls for, beyond those given already.
func (s *subject) doubts(congruence float64, pair [2]int, given []string) (doubts []string) {
	add := func(doubt, rest string) {
		if !slices.ContainsFunc(given, func(warning string) bool { return strings.Contains(warning, doubt) }) {
			doubts = append(doubts, doubt+rest)
		}
	}
	if congruence < model.Degenerate {
		add(spell.Degenerate(pair), ": they largely cancel each other, and mean nothing on their own; "+
			"try a lower rank, nonnegativity or an orthogonal mode")
	}
	// A sampler runs all of its sweeps.
	if s.Run != nil && (s.Run.Stop == model.MaxIter && s.Draws == nil || s.Run.Stop == model.Interrupted) {
		add(spell.Unconverged, " before it was stopped")
	}
	return doubts
}

func (s *subject) steps() string {
	var steps []string
	for _, n := range s.Preprocessing.Normalise {
		steps = append(steps, "normalised along "+s.modes[n].name)
	}
	if transform := s.Preprocessing.Transform; transform != "" {
		steps = append(steps, transform)
	}
	for _, n := range s.Preprocessing.CLR {
		steps = append(steps, "centred log-ratios along "+s.modes[n].name)
	}
	for _, n := range s.Preprocessing.Center {
		steps = append(steps, "centred across "+s.modes[n].name)
	}
	for _, n := range s.Preprocessing.Scale {
		steps = append(steps, "scaled within "+s.modes[n].name)
	}
	return strings.Join(steps, ", ")
}
