package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Ranking says which labels stand for a component. For the zero value, see [Model.RankingOf].
type Ranking string

// The rankings.
const (
	// Largest ranks labels by the magnitude of their loadings.
	Largest Ranking = "largest"
	// Distinctive ranks them by [Model.Distinctiveness].
	Distinctive Ranking = "distinctive"
)

// Check returns an error unless the ranking is known.
func (r Ranking) Check() error {
	if r != "" && r != Largest && r != Distinctive {
		return fmt.Errorf("`leading` is %s or %s, not %q", Largest, Distinctive, string(r))
	}
	return nil
}

// RankingOf returns the ranking that a mode gets when one is asked for. A continuous mode
// is described by its peaks, and so always gets Largest. The default is Distinctive for a
// long list in a model that [Model.AddsAmounts], such as its genes or words, whose most
// common labels would otherwise lead every component. The members of a network are no such list.
func (m *Model) RankingOf(mode int, asked Ranking) Ranking {
	const longList = 200
	axis := m.Axis(mode)
	switch {
	case len(axis.Coords) > 0 || axis.Bin != "" || m.Ranks()[mode] == 1:
		return Largest
	case asked != "":
		return asked
	case m.Shape()[mode] >= longList && m.AddsAmounts() && !slices.Contains(m.Run.United, mode):
		return Distinctive
	}
	return Largest
}

// Leading returns up to n leading indices for each of a mode's first components, the
// foremost first. It leaves out those whose loading, or distinctiveness, is zero. A component
// that has no distinctive label gets its largest.
func (m *Model) Leading(mode, components, n int, asked Ranking) [][]int {
	leaders := numbers.Leading(m.Factors[mode], components, n)
	if m.RankingOf(mode, asked) == Largest {
		return leaders
	}
	for r, distinctive := range numbers.Leading(m.Distinctiveness(mode), components, n) {
		if len(distinctive) > 0 {
			leaders[r] = distinctive
		}
	}
	return leaders
}

// Distinctiveness returns by how much each loading of a mode exceeds the same label's
// largest in any other component, or 0 if it does not. It compares magnitudes, in columns
// of unit norm. If the model [Model.AddsAmounts], it compares their square roots, in
// which a count has the same noise at any size. So a rare gene that one component alone
// has comes before a common one of which it has a little more.
func (m *Model) Distinctiveness(mode int) *mat.Dense {
	magnitude := math.Abs
	if m.AddsAmounts() {
		magnitude = math.Sqrt
	}
	margins := new(mat.Dense)
	margins.Apply(func(_, _ int, loading float64) float64 { return magnitude(loading) }, m.Factors[mode])
	divideColumns(margins, columnNorms(margins))
	for i := range margins.RawMatrix().Rows {
		row := margins.RawRowView(i)
		first := floats.MaxIdx(row)
		largest := row[first]
		row[first] = 0
		margin := largest - floats.Max(row)
		clear(row)
		row[first] = margin
	}
	return margins
}
