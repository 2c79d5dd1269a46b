package tensorio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// fill sets the mode's labels and indices. A mode of times with its own extent
// has a slice for every bin, whether or not it occurs.
func (m *tableMode) fill(c table.Column, own bool) (warning string, err error) {
	if m.bin.Name == "" {
		return m.fillLabels(c), nil
	}
	if c.Undated && m.bin.NeedsDate() {
		return "", fmt.Errorf("times of day with no date cannot be binned by %s", m.bin.Name)
	}
	earliest, latest := int64(0), int64(-1)
	for _, t := range c.Times {
		if t != table.NoTime && latest < earliest {
			earliest, latest = t, t
		} else if t != table.NoTime {
			earliest, latest = min(earliest, t), max(latest, t)
		}
	}
	if own && c.Numeric && m.bin.NeedsDate() && resembleDays(earliest, latest) {
		return "", fmt.Errorf(
			"numbers are read as seconds, but %d to %d look like days: write them as dates, such as 2020-04-23",
			earliest, latest,
		)
	}
	first, size := int64(0), int64(m.bin.Cycle)
	if size == 0 && latest >= earliest {
		first = m.bin.Slice(earliest)
		size = m.bin.Slice(latest) - first + 1
	}
	if size > maxBins {
		return "", fmt.Errorf(
			"from %s to %s there are %d bins of %s, but the limit is %d: check the dates, or use longer bins",
			m.bin.Label(first), m.bin.Label(first+size-1), size, m.bin.Name, maxBins,
		)
	}
	if err := memory.Check("the labels of the bins", 64*float64(size)); err != nil {
		return "", err
	}
	m.index = make([]int32, len(c.Times))
	used := make([]bool, size+1) // the last stands for a missing time
	for e, t := range c.Times {
		m.index[e] = int32(size)
		if t != table.NoTime {
			m.index[e] = int32(m.bin.Slice(t) - first)
		}
		used[m.index[e]] = true
	}
	return m.labelBins(first, used, own)
}

// maxTypedLabels is the most labels that people may have typed by hand. More are
// taken for a program's keys, in which letter case matters.
const maxTypedLabels = 5000

// noLabel is the label of the level that blank cells form.
const noLabel = "NA"

func (m *tableMode) fillLabels(c table.Column) (warning string) {
	m.axis.Labels, m.index = c.Levels, c.Codes
	if m.typed.Codes != nil {
		m.index = slices.Clone(c.Codes)
	}
	if blank := slices.Index(c.Levels, ""); blank >= 0 {
		labels, places := table.Unite(slices.Replace(slices.Clone(c.Levels), blank, blank+1, noLabel))
		m.axis.Labels, m.firstBlank = labels, slices.Index(m.index, int32(blank))+1
		table.Recode(m.index, places[0])
	}
	m.axis.Coords = coordinates(m.source, m.axis.Labels)
	return lookalikeWarning(c.Levels)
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

func lookalikeWarning(labels []string) string {
	if len(labels) > maxTypedLabels {
		return ""
	}
	if first, second, found := table.Lookalikes(labels); found {
		return fmt.Sprintf("%.40q and %.40q look alike, but are kept apart", first, second)
	}
	return ""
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
		return "", errors.New("the column holds no times")
	}
	places[size] = int32(len(m.axis.Labels))
	if used[size] {
		m.axis.Labels = append(m.axis.Labels, noLabel)
	}
	table.Recode(m.index, places)
	m.axis.Coords = table.Scale(m.axis.Labels)
	if keepEmpty && m.bin.Cycle == 0 && longest >= max(10, size/4) {
		warning = fmt.Sprintf("%d of its %d bins lie in one gap, from %s to %s; check for a stray date",
			longest, size, m.bin.Label(first+int64(end-longest+1)), m.bin.Label(first+int64(end)))
	}
	return warning, nil
}
