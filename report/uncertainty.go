package report

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// uncertainty says how the model's bands were made, and how stable each component is. It
// draws the bands too, if the page will not have its own section of components.
func (s *subject) uncertainty(drawsBands bool) Section {
	b := s.Bands
	if b == nil {
		return Section{}
	}
	blocks := []Block{Text(fmt.Sprintf(
		"The bands and whiskers on the loadings are %.0f%% intervals, each for one loading. They come from %d fits "+
			"to resamples of %s, whose components were matched with the model's.",
		100*b.Level, b.Resamples, s.modes[b.Samples].name))}
	banded := slices.DeleteFunc(s.distinct(), func(m mode) bool { return m.low == nil })
	if drawsBands && len(banded) > 0 {
		blocks = append(blocks, Text("Here the loadings have the norms and signs that they have in the model's file."))
		blocks = append(blocks, s.rows(banded)...)
	}
	shown := min(s.Rank(), maxListed)
	table := Table{
		Caption: "How alike each component and its refits are, as the mean product of their cosines." +
			firstOf(shown, s.Rank(), "components"),
		Header: []string{"Component", "Congruence"},
	}
	for r, congruence := range b.Congruence[:shown] {
		table.Rows = append(table.Rows, []string{strconv.Itoa(r + 1), fmt.Sprintf("%.3f", congruence)})
	}
	return Section{"Uncertainty", append(blocks, table)}
}

// series returns a component's loadings, with their bands if they have any.
func (m mode) series(r int, style Style) Series {
	s := Series{Y: m.column(r), Color: Color(r + 1), Style: style}
	if m.low != nil {
		s.Low = mat.Col(nil, r, m.low)
		s.High = mat.Col(nil, r, m.high)
	}
	return s
}
