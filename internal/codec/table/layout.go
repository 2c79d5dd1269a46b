package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A layout says which edges of a grid hold labels.
type layout struct{ header, rowLabels bool }

// layout follows the user's answers, and otherwise what the edges and their corner
// show. Where an edge could be either labels or data, it asks.
func (g *grid) layout(header, rowLabels Answer) (layout, error) {
	corner := g.top.Cells[0]
	if g.width() == 1 {
		return layout{header == Yes || header == "" && g.corner.words > 0, rowLabels == Yes}, nil
	}
	top, side := g.edges()
	l := layout{
		header:    header == Yes || header == "" && top.isText(),
		rowLabels: rowLabels == Yes || rowLabels == "" && side.isText(),
	}
	if g.corner.numbers == 0 && header != No && rowLabels != No && g.rows > 0 && l != (layout{true, true}) {
		if g.cornerHeadsBoth(l, top, side) {
			return layout{true, true}, nil
		}
		if g.corner.words > 0 && l == (layout{}) {
			return l, fmt.Errorf(
				"%.40q stands before a row and a column of numbers: pass `header=yes|no` and `row-labels=yes|no`",
				corner)
		}
	}
	top.startsInCorner = g.corner.numbers > 0 && !l.rowLabels
	side.startsInCorner = g.corner.numbers > 0 && !l.header
	side.named = l.header
	if top.startsInCorner && side.startsInCorner && g.isSymmetric() {
		return l, nil // such as distances from points along a line
	}
	if !l.header && header == "" && top.mayBeLabels() {
		return l, errTopInDoubt(g.withCorner(top, g.top.Cells[1:]))
	}
	if !l.rowLabels && rowLabels == "" && side.mayBeLabels() {
		return l, errSideInDoubt(g.withCorner(side, g.sideLabels()))
	}
	return l, nil
}

// withCorner returns the cells of an edge as a reader of the file sees them.
func (g *grid) withCorner(e *edge, cells []string) []string {
	if e.startsInCorner {
		return slices.Concat(g.top.Cells[:1], cells)
	}
	return cells
}

// edges returns the first row and column, without their corner.
func (g *grid) edges() (top, side *edge) {
	width := g.width()
	newEdge := func(cells *edgeCells, l lines) *edge {
		e := &edge{
			lines:   l,
			words:   cells.words,
			numbers: cells.numbers,
			unlike:  cells.areUnlike(&g.body),
			name:    g.top.Cells[0],
			start:   g.values[0],
		}
		if cells.parser.sawSeconds && !g.body.sawSeconds { // times beside other numbers are labels
			e.words += e.numbers
		}
		return e
	}
	top = newEdge(&g.topCells, lines{values: g.values[1:], count: 1 + g.rows, length: width - 1, step: 1, gap: width})
	side = newEdge(&g.sideCells, lines{values: g.values[width:], count: width, length: g.rows, step: width, gap: 1})
	return top, side
}

// cornerHeadsBoth reports whether a corner that is no number shows that both edges are
// labels, although not both are known to be.
func (g *grid) cornerHeadsBoth(known layout, top, side *edge) bool {
	isBlank := g.top.Cells[0] == ""
	switch {
	case known.header:
		return isBlank && areDistinct(g.sideLabels())
	case known.rowLabels:
		return (isBlank || headsIDs(g.top.Cells[0])) && areDistinct(g.top.Cells[1:])
	}
	across, down := top.line(0), side.line(0)
	if isBlank && countsFrom(across, 0) && (countsFrom(down, 0) || len(across) > 1 && areKeys(down)) {
		return true // as pandas writes a frame whose columns have no names
	}
	return isScale(across) && isScale(down) && (g.corner.words > 0 || isBlank && min(len(across), len(down)) > 2)
}

// headsIDs reports whether a corner can only be the heading of a column of ids, as "#OTU ID"
// and "gene_id" are, and not the label of a row, as "COVID" may be.
func headsIDs(corner string) bool {
	words := strings.FieldsFunc(corner, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(words) > 0 && strings.EqualFold(words[len(words)-1], "id") && len(corner) > len("id")
}

func areDistinct(cells []string) bool { return !slices.Contains(cells, "") && AllDistinct(cells) }

// isSymmetric reports whether the grid is square, and its first two rows are its first
// two columns.
func (g *grid) isSymmetric() bool {
	n := g.width()
	if n != 1+g.rows {
		return false
	}
	for i := range 2 {
		for j := range n {
			if g.values[i*n+j] != g.values[j*n+i] {
				return false
			}
		}
	}
	return true
}
