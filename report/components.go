package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
)

const (
	maxListed     = 30 // rows of a table
	rowsPerFigure = 6  // which fit a printed page
	widestRow     = 4  // panels
)

// distinct returns the modes, less those that repeat an earlier one's factor.
func (s *subject) distinct() (modes []mode) {
	for _, m := range s.modes {
		if !slices.ContainsFunc(modes, m.repeats) {
			modes = append(modes, m)
		}
	}
	return modes
}

// repeats reports whether two modes would look the same, as those of symmetric data do.
func (m mode) repeats(o mode) bool {
	const visible = 0.01 // as a share of a column's norm
	if m.size <= 2 || m.size != o.size || m.rank != o.rank || !slices.Equal(m.axis.Labels, o.axis.Labels) ||
		!slices.Equal(m.axis.Coords, o.axis.Coords) {
		return false
	}
	return !slices.ContainsFunc(numbers.Below(m.rank), func(r int) bool {
		return floats.Distance(m.column(r), o.column(r), 2) > visible*floats.Norm(m.column(r), 2)
	})
}

func (s *subject) components() Section {
	modes := s.distinct()
	blocks := s.overviews(modes)
	if s.Kind.HasCore() {
		for _, m := range modes {
			blocks = append(blocks, s.columnsOf(m))
		}
		return Section{"Components", blocks}
	}
	blocks = append(blocks, s.sizes(modes))
	return Section{"Components", append(blocks, s.rows(modes)...)}
}

// rows draws the first CP components one by one, in as many figures as that takes.
func (s *subject) rows(modes []mode) (figures []Block) {
	for components := range slices.Chunk(numbers.Below(min(s.Rank(), maxComponents)), rowsPerFigure) {
		figures = append(figures, s.rowsOf(components, modes))
	}
	return figures
}

// overviews draws all the components of each mode at once. Heat maps, which are
// taller, get a figure of their own.
func (s *subject) overviews(modes []mode) (blocks []Block) {
	curves := Figure{Name: "loadings", Caption: "The loadings, coloured by component."}
	maps := Figure{
		Name:    "loading maps",
		Caption: "The loadings of all the components. Of a long list of labels, each component's leaders are shown.",
	}
	for _, m := range modes {
		switch panel := m.overview().(type) {
		case Lines:
			curves.Panels = append(curves.Panels, panel)
		default:
			maps.Panels = append(maps.Panels, panel)
			maps.Columns = min(len(maps.Panels), 2)
		}
	}
	for _, figure := range []Figure{curves, maps} {
		if len(figure.Panels) > 0 {
			blocks = append(blocks, figure)
		}
	}
	if len(modes) < len(s.modes) {
		blocks = append(blocks, Text("Modes with the same loadings are drawn once."))
	}
	return blocks
}

// sizes lists the weight and share of each CP component, and its leading labels.
func (s *subject) sizes(modes []mode) Table {
	shown := min(s.Rank(), maxListed)
	meaning := "its inner product with the model, over the model's sum of squares."
	if s.AddsAmounts() {
		meaning = "its sum over all cells, over the model's."
	}
	table := Table{
		Caption: "A component's share of the fit is " + meaning + firstOf(shown, s.Rank(), "components"),
		Header:  []string{"Component", "Weight", "Share"},
	}
	for r := range shown {
		table.Rows = append(table.Rows, []string{strconv.Itoa(r + 1), Number(s.Weights[r]), percent(s.shares[0][r])})
	}
	for _, m := range modes[:min(len(modes), widestRow)] {
		if m.ranking == model.Distinctive {
			table.addHighest("Most distinctive in "+m.name, m, 5)
		} else {
			table.addHighest("Largest in "+m.name, m, 3)
		}
	}
	return table
}

// addHighest adds a column of up to n labels to a table of components.
func (t *Table) addHighest(header string, m mode, n int) {
	t.Header = append(t.Header, header)
	for r := range t.Rows {
		t.Rows[r] = append(t.Rows[r], m.highest(r, n))
	}
}

// highest names the peak of a component in an ordered mode, or its n leaders.
func (m mode) highest(r, n int) string {
	if m.ordered {
		n = 1
	}
	names := m.titles(m.leading[r][:min(n, len(m.leading[r]))])
	for k, name := range names {
		names[k] = spell.Short(name, 32)
	}
	return strings.Join(names, ", ")
}

// rowsOf draws a row of panels, one to a mode, for each of some CP components.
func (s *subject) rowsOf(components []int, modes []mode) Figure {
	first, last := components[0]+1, components[len(components)-1]+1
	figure := Figure{
		Name:    fmt.Sprintf("components %d %d", first, last),
		Caption: "Each component's loadings, with its share of the fit.",
		Columns: min(len(modes), widestRow),
	}
	if len(modes) <= 2 && s.Rank() > 3 {
		figure.Columns *= 2
	}
	if last == maxComponents {
		figure.Caption += firstOf(last, s.Rank(), "components")
	}
	for _, r := range components {
		title := componentTitle(r, s.shares[0][r])
		for _, m := range modes {
			figure.Panels = append(figure.Panels, m.component(r, title))
			title = " "
		}
		for len(modes) > widestRow && len(figure.Panels)%widestRow != 0 {
			figure.Panels = append(figure.Panels, nil)
		}
	}
	return figure
}

func componentTitle(r int, share float64) string {
	return fmt.Sprintf("Component %d (%s)", r+1, percent(share))
}

// columnsOf draws the first Tucker components of one mode.
func (s *subject) columnsOf(m mode) Figure {
	shown := min(m.rank, rowsPerFigure)
	figure := Figure{
		Name: "components " + m.name,
		Caption: "The components of " + m.name + ", each with its share of the fit." +
			firstOf(shown, m.rank, "components"),
	}
	for r := range shown {
		figure.Panels = append(figure.Panels, m.component(r, componentTitle(r, s.shares[m.index][r])))
	}
	return figure
}
