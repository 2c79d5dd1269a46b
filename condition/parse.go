package condition

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// unknownWords say that there is no value. Most are the terms of the sequence archives (INSDC),
// which may go on after a colon, as in "missing: not provided".
var unknownWords = []string{
	"unknown", "missing", "not applicable", "not available", "not collected", "not provided", "restricted access",
}

// IsUnknown reports whether a cell gives no group: it is blank, NA, "not provided" or the like.
// But "none" is a group, as for a treatment.
func IsUnknown(cell string) bool {
	cell = strings.ToLower(cell)
	term, _, _ := strings.Cut(cell, ":")
	return table.IsMissing(cell) && cell != "none" || slices.Contains(unknownWords, term)
}

// Parse reads a column of a table. Text is a category, and so are numbers that may be only
// the codes of groups. Other numbers are a number. See [IsUnknown] for cells with no value.
func Parse(name string, cells []string) Condition {
	if slices.ContainsFunc(cells, func(cell string) bool { return table.IsText(cell) && !IsUnknown(cell) }) {
		return Category(name, cells)
	}
	c := Condition{Name: name, Values: make([]float64, len(cells))}
	counts := map[float64]int{}
	cells = slices.Clone(cells)
	for i, cell := range cells {
		if value, ok := table.Number(cell); ok {
			c.Values[i] = value
			counts[value]++
		} else {
			c.Values[i] = math.NaN()
			cells[i] = ""
		}
	}
	if mayBeCodes(counts) {
		return Category(name, cells)
	}
	return c
}

// mayBeCodes reports whether the counted numbers are two, or a few that count up from 0 or 1
// and all repeat. Those may number sites or clusters, between which a correlation would miss
// any difference. If they are grades instead, the test of groups is still sound.
func mayBeCodes(counts map[float64]int) bool {
	const mostCodes = 12
	if len(counts) <= 2 {
		return true
	}
	first := 1
	if counts[0] > 0 {
		first = 0
	}
	isRare := func(k int) bool { return counts[float64(first+k)] < 2 }
	return len(counts) <= mostCodes && !slices.ContainsFunc(numbers.Below(len(counts)), isRare)
}

// Category returns the condition that puts each sample in the group that is named, even
// by a number. See [IsUnknown] for cells with no value.
func Category(name string, groups []string) Condition {
	c := Condition{Name: name, Values: slices.Repeat([]float64{math.NaN()}, len(groups))}
	var known []int
	for i, group := range groups {
		if !IsUnknown(group) {
			known = append(known, i)
		}
	}
	levels, places := table.Unite(numbers.Pick(groups, known))
	c.Levels = levels
	for k, i := range known {
		c.Values[i] = float64(places[0][k])
	}
	return c
}

// Doubts says why a category's groups may not be the ones that were meant. Letter case is kept,
// since it tells genotypes such as Aa and aa apart.
func (c Condition) Doubts() (doubts []string) {
	if warning := naming.Lookalikes(c.Levels); warning != "" {
		doubts = append(doubts, warning)
	}
	words := slices.DeleteFunc(slices.Clone(c.Levels), func(level string) bool { return !table.IsText(level) })
	if numeric := len(c.Levels) - len(words); len(words) > 0 && numeric > max(2, len(words)) {
		doubts = append(doubts, fmt.Sprintf(
			"its numbers are taken for groups, since it also holds %s; write NA where there is no number",
			table.List(words)))
	}
	return doubts
}
