package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// fill sets the mode's labels and indices. A binned mode with its own extent has a
// slice for every bin, whether or not it occurs. Theirs is the axis of any model.
// The group is the processes that each have some rows of the column.
func (m *tableMode) fill(g *group.Group, c table.Column, own bool, theirs tensor.Axis) (warning string, err error) {
	switch {
	case m.bin.Name == "" && labelsOnlyFirstRows(g, c):
		return "", errors.New("each label stands once, above blank cells, as in a pivot table: " +
			"fill the labels down, or write NA in the cells that have none")
	case m.bin.Name == "":
		return m.fillLabels(c, theirs.Labels)
	case m.bin.Step > 0:
		return m.fillBins(g, len(c.Numbers), func(row int) int64 { return m.bin.SliceOf(c.Numbers[row]) }, own)
	}
	if err := m.checkTimes(g, c, own); err != nil {
		return "", err
	}
	if own && m.bin.Cycle == 0 {
		m.axis.Unfinished = unfinishedBin(g, m.bin, c.Times)
	}
	return m.fillBins(g, len(c.Times), func(row int) int64 {
		if c.Times[row] == table.NoTime {
			return table.NoTime
		}
		return m.bin.Slice(c.Times[row])
	}, own)
}

// labelsOnlyFirstRows reports whether a column begins with a label, and each of its
// several labels occurs once and is followed by a blank.
func labelsOnlyFirstRows(g *group.Group, c table.Column) bool {
	blank := int32(slices.Index(c.Levels, ""))
	if blank < 0 || len(c.Levels) < 3 {
		return false
	}
	isFirst, isLast := g.Rank() == 0, g.Rank() == g.Size()-1
	breaks := len(c.Codes) > 0 && (isFirst && c.Codes[0] == blank || isLast && c.Codes[len(c.Codes)-1] != blank)
	labelled := 0
	for row := 0; row < len(c.Codes) && !breaks; row++ {
		if c.Codes[row] != blank {
			labelled++
			breaks = row+1 < len(c.Codes) && c.Codes[row+1] != blank
		}
	}
	return !g.Any(breaks) && int(g.Total(float64(labelled))) == len(c.Levels)-1
}

// timeRange returns the least and greatest that are not missing, or an empty range.
func timeRange(g *group.Group, times []int64) (least, most int64) {
	least, most = math.MaxInt64, table.NoTime
	for _, t := range times {
		if t != table.NoTime {
			least, most = min(least, t), max(most, t)
		}
	}
	return slices.Min(group.Gather(g, least)), slices.Max(group.Gather(g, most))
}

// unfinishedBin returns the label of the last bin if the times stop early in it, and otherwise "".
// They do if so many of the other bins' times come later in theirs that chance does not explain it.
func unfinishedBin(g *group.Group, bin table.Bin, times []int64) string {
	const leastLacking, chance = 0.05, 0.01
	earliest, latest := timeRange(g, times)
	if earliest >= latest {
		return ""
	}
	last := bin.Slice(latest)
	reached := bin.Elapsed(latest)
	lastStart := bin.Start(last).Unix()
	var inLast, inOthers, later float64
	for _, t := range times {
		switch {
		case t == table.NoTime:
		case t >= lastStart:
			inLast++
		default:
			inOthers++
			if bin.Elapsed(t) > reached {
				later++
			}
		}
	}
	lacking := g.Total(later) / g.Total(inOthers)
	if byChance := math.Pow(1-lacking, g.Total(inLast)); lacking > leastLacking && byChance < chance {
		return bin.Label(last)
	}
	return ""
}

// checkTimes refuses times that lack what the bin needs, and numbers that do not seem to
// count seconds.
func (m *tableMode) checkTimes(g *group.Group, c table.Column, own bool) error {
	if c.Undated && m.bin.NeedsDate() {
		return fmt.Errorf("times of day with no date cannot be binned by %s", m.bin.Name)
	}
	if !c.Numeric {
		return nil
	}
	const latestClock = 2400 // no hour, weekday, month or time such as 1745 is larger
	earliest, latest := timeRange(g, c.Times)
	switch {
	case own && m.bin.NeedsDate() && resembleDays(earliest, latest):
		return fmt.Errorf(
			"numbers are read as seconds, but %d to %d look like days: write them as dates, such as 2020-04-23",
			earliest, latest)
	case earliest >= 0 && earliest < latest && latest <= latestClock && m.bin.Holds(earliest, latest):
		return fmt.Errorf("numbers are read as seconds, so %d to %d all fall in one slice of %s: if they count "+
			"something else, give `modes` the column as %s, or in steps as %[4]s:6",
			earliest, latest, m.bin.Name, m.source)
	}
	return nil
}

// fillBins puts each row in its slice, which is NoTime if its cell is missing.
func (m *tableMode) fillBins(
	g *group.Group, rows int, sliceOf func(row int) int64, own bool,
) (warning string, err error) {
	places := memory.Make[int64](rows)
	defer memory.Release(places)
	pool.For(rows, 5, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			places[row] = sliceOf(row)
		}
	})
	first, size := int64(0), int64(m.bin.Cycle)
	if size == 0 {
		if least, most := timeRange(g, places); least <= most {
			first, size = least, most-least+1
		}
	}
	if size > maxBins {
		return "", fmt.Errorf(
			"from %s to %s there are %d bins of %s, but the limit is %d: check those two, or use longer bins",
			m.bin.Label(first), m.bin.Label(first+size-1), size, m.bin.Name, maxBins)
	}
	if err := memory.Check("the labels of the bins", 64*float64(size)); err != nil {
		return "", err
	}
	m.index = make([]int32, rows)
	used := make([]bool, size+1) // the last stands for a missing cell
	for row, slice := range places {
		m.index[row] = int32(size)
		if slice != table.NoTime {
			m.index[row] = int32(slice - first)
		}
		used[m.index[row]] = true
	}
	return m.labelBins(first, table.Either(g, used), own)
}

// Blank cells form a level with the label noLabel, or blankLabel where that is taken.
const (
	noLabel    = "NA"
	blankLabel = "(blank)"
)

// fillLabels takes a column's labels. Theirs are those of any model that it must match.
func (m *tableMode) fillLabels(c table.Column, theirs []string) (warning string, err error) {
	if m.typed.Codes != nil {
		c.Codes = slices.Clone(c.Codes)
	}
	lookalikes := naming.Lookalikes(c.Levels, theirs)
	if blank := slices.Index(c.Levels, ""); blank >= 0 {
		m.firstBlank = slices.Index(c.Codes, int32(blank)) + 1
		c.Levels = slices.Clone(c.Levels)
		isTaken := slices.Contains(c.Levels, noLabel) || slices.Contains(theirs, blankLabel)
		c.Rename(blank, either(isTaken, blankLabel, noLabel))
	}
	if m.binned.Cycle > 0 { // so that Monday comes before Friday
		cycle := make([]string, m.binned.Cycle)
		for slice := range cycle {
			cycle[slice] = m.binned.Label(int64(slice))
		}
		c.Reorder(cycle)
	}
	if !m.across && m.binned.Name == "" {
		warning, err = orderDates(&c, m.dateOrder, theirs)
	}
	m.axis.Labels, m.index = c.Levels, c.Codes
	m.axis.Coords = coordinates(m.source, m.axis.Labels)
	return cmp.Or(warning, lookalikes), err
}

// coordinates returns a column's labels as places on a scale, unless they seem
// to be identifiers: whole numbers that are unevenly spaced or merely count.
func coordinates(name string, labels []string) []float64 {
	coords := table.Scale(labels)
	if len(coords) < 3 || table.NamesKey(name) {
		return nil
	}
	if slices.ContainsFunc(coords, func(c float64) bool { return c != math.Trunc(c) }) {
		return coords
	}
	step := coords[1] - coords[0]
	for i := range coords[1:] {
		if coords[i+1]-coords[i] != step {
			return nil
		}
	}
	if step == 1 && (coords[0] == 0 || coords[0] == 1) {
		return nil
	}
	return coords
}

// maxBins is a year of seconds, or sixty years of minutes.
const maxBins = 1 << 25

// resembleDays reports whether numbers that span less than a day as seconds are
// a spreadsheet's day numbers, years, or dates such as 20200423.
func resembleDays(low, high int64) bool {
	within := func(from, to int64) bool { return low >= from && high <= to }
	return within(20000, 60000) || within(1800, 2200) ||
		within(18000101, 22001231) && high-low < 1e6 && low%100 <= 31 && low/100%100 <= 12
}

// labelBins names the bins from first on, and warns of a long gap among them.
func (m *tableMode) labelBins(first int64, used []bool, keepEmpty bool) (warning string, err error) {
	size := len(used) - 1
	places := make([]int32, len(used))
	gap, longest, end := 0, 0, 0
	for i := range size {
		gap++
		if used[i] {
			gap = 0
		}
		if gap > longest {
			longest, end = gap, i
		}
		places[i] = int32(len(m.axis.Labels))
		if used[i] || keepEmpty {
			m.axis.Labels = append(m.axis.Labels, m.bin.Label(first+int64(i)))
		}
	}
	if len(m.axis.Labels) == 0 && keepEmpty {
		return "", errors.New("the column holds nothing to bin")
	}
	places[size] = int32(len(m.axis.Labels))
	if used[size] {
		m.axis.Labels = append(m.axis.Labels, noLabel)
	}
	table.Recode(m.index, places)
	m.axis.Coords = table.Scale(m.axis.Labels)
	if keepEmpty && m.bin.Cycle == 0 && longest >= max(10, size/4) {
		warning = fmt.Sprintf("%d of its %d bins lie in one gap, from %s to %s; check for a stray %s",
			longest, size, m.bin.Label(first+int64(end-longest+1)), m.bin.Label(first+int64(end)),
			either(m.bin.Step > 0, "number", "date"))
	}
	return warning, nil
}
