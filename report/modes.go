package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

const (
	maxComponents = 18        // that are drawn one by one
	maxOverlaid   = 6         // series in one panel
	maxColumnBars = 72        // in one panel
	maxMapRows    = shortList // in a heat map of loadings
	leaders       = 10        // labels that stand for a component
	fewLabels     = 12        // which are all named in a scatter plot
	shortList     = 40        // labels that are all shown, in their own order
	maxNumbered   = 500       // slices without labels that are all shown
	maxDotted     = 24        // points that are marked on a line
)

// A mode is one factor of a model, with the way to draw it.
type mode struct {
	axis       tensor.Axis
	index      int
	name       string
	factor     *mat.Dense
	size, rank int
	// low and high are the ends of the factor's bands, or nil.
	low, high *mat.Dense
	// ordered says that the indices follow each other, as wavelengths or days do.
	ordered bool
	// sequence, if not nil, lists them in that order, which need not be the mode's own.
	sequence []int
	// leading holds the indices that stand for each of the first components.
	leading [][]int
	ranking model.Ranking
}

func newMode(m *model.Model, n int, ranking model.Ranking) mode {
	o := mode{axis: m.Axes[n], index: n, name: modeName(m.Axes[n], n), factor: m.Factors[n]}
	o.size, o.rank = o.factor.Dims()
	o.low, o.high = m.Bands.Of(n)
	o.sequence = sequenceOf(o.axis, o.size)
	o.ordered = o.size > 2 && (o.sequence != nil || len(o.axis.Coords) > 0 || o.axis.Bin != "" || o.looksOrdered())
	if m.IndexBase == model.FromZero && len(o.axis.Labels)+len(o.axis.Titles)+len(o.axis.Coords) == 0 {
		o.axis.Coords = floats.Span(make([]float64, o.size+1), 0, float64(o.size))[:o.size] // as the user's files count
	}
	if o.ordered { // it is described by its peaks
		ranking = model.Largest
	}
	o.ranking = m.RankingOf(n, ranking)
	o.leading = m.Leading(n, min(o.rank, maxListed), maxMapRows, o.ranking)
	return o
}

// looksOrdered reports whether a mode with no names, or only numbers or dates
// for names, has loadings that change gradually.
func (m mode) looksOrdered() bool {
	const leastSize, smooth = 12, 0.6 // as the correlation between neighbours
	named := func(label string) bool { return label == "" || label[0] > '9' }
	if m.size < leastSize || len(m.axis.Titles) > 0 || slices.ContainsFunc(m.axis.Labels, named) {
		return false
	}
	var sum, count float64
	for r := range min(m.rank, maxOverlaid) {
		column := m.column(r)
		if c := stat.Correlation(column[1:], column[:m.size-1], nil); numbers.Finite(c) {
			sum += c
			count++
		}
	}
	return sum > smooth*count
}

func (m mode) column(r int) []float64 { return mat.Col(nil, r, m.factor) }

// union returns up to n distinct indices, taking turns among the lists. They
// stay grouped by list.
func union(lists [][]int, n int) []int {
	taken := map[int]bool{}
	parts := make([][]int, len(lists))
	for turn := range n {
		for k, list := range lists {
			if turn < len(list) && !taken[list[turn]] && len(taken) < n {
				taken[list[turn]] = true
				parts[k] = append(parts[k], list[turn])
			}
		}
	}
	return slices.Concat(parts...)
}

// title returns what to call an index. It rounds a coordinate to six figures.
func (m mode) title(i int) string {
	if len(m.axis.Coords) == 0 || len(m.axis.Labels)+len(m.axis.Titles) > 0 {
		return m.axis.Title(i)
	}
	if at := m.axis.Coords[i]; at != math.Round(at) || math.Abs(at) > 1e15 {
		return tidyNumber(strconv.FormatFloat(at, 'g', 6, 64))
	}
	return tidyNumber(strconv.FormatFloat(m.axis.Coords[i], 'f', 0, 64))
}

func (m mode) titles(rows []int) []string {
	titles := make([]string, len(rows))
	for k, i := range rows {
		titles[k] = m.title(i)
	}
	return titles
}

// along returns a panel of series over the mode's indices.
func (m mode) along(title string, y Axis, series ...Series) Lines {
	for k := range series {
		s := &series[k]
		if len(m.axis.Coords) > 0 {
			s.X = m.axis.Coords
		}
		if m.sequence == nil {
			continue
		}
		for _, values := range []*[]float64{&s.Y, &s.Low, &s.High} {
			*values = numbers.Pick(*values, m.sequence)
		}
		if s.Style == Line && m.size <= maxDotted {
			s.Style = LineAndPoints
		}
	}
	return Lines{Title: title, X: AxisOf(m.axis.Select(m.inOrder()), m.index), Y: y, Series: series}
}

// inOrder returns the indices in the order in which they are drawn.
func (m mode) inOrder() []int {
	if m.sequence != nil {
		return m.sequence
	}
	return numbers.Below(m.size)
}

// place returns where an index is drawn, from 0.
func (m mode) place(i int) int {
	if m.sequence != nil {
		return slices.Index(m.sequence, i)
	}
	return i
}

// component returns the panel of one column: a line, columns or bars.
func (m mode) component(r int, title string) Panel {
	switch unnamed := len(m.axis.Labels)+len(m.axis.Titles) == 0; {
	case m.ordered:
		return m.along(title, Axis{Zero: true}, m.series(r, Line))
	case unnamed && m.size <= maxNumbered:
		return m.along(title, Axis{}, m.series(r, Columns))
	}
	bars := Bars{Title: title, X: Axis{Title: m.name}, Color: Color(r + 1)}
	rows := m.leading[r][:min(leaders, len(m.leading[r]))]
	switch {
	case m.size <= shortList:
		rows = m.inOrder()
	case m.ranking == model.Distinctive:
		bars.X.Title += ", most distinctive"
	default:
		bars.X.Title += fmt.Sprintf(", top %d", len(rows))
	}
	all := m.series(r, Columns)
	bars.Values = numbers.Pick(all.Y, rows)
	bars.Low = numbers.Pick(all.Low, rows)
	bars.High = numbers.Pick(all.High, rows)
	bars.Labels = m.titles(rows)
	return bars
}

// overview returns one panel of all the components: lines, columns or a heat map.
func (m mode) overview() Panel {
	if m.rank > maxOverlaid || !m.ordered && m.size*m.rank > maxColumnBars {
		return m.heatMap()
	}
	series := make([]Series, m.rank)
	for r := range series {
		series[r] = Series{Name: strconv.Itoa(r + 1), Y: m.column(r)}
		if !m.ordered {
			series[r].Style = Columns
		}
	}
	return m.along("", Axis{Title: "loading", Zero: true}, series...)
}

// heatMap shows an ordered mode whole, and of another the leading labels.
func (m mode) heatMap() HeatMap {
	components, loading := Axis{Title: "component"}, Axis{Title: "loading", Zero: true}
	if m.ordered {
		x := AxisOf(m.axis.Select(m.inOrder()), m.index)
		if len(m.axis.Coords) > 0 {
			x.Labels = m.titles(numbers.Below(m.size))
		}
		return HeatMap{X: x, Y: components, Z: loading, Values: numbers.PickRows(m.factor, m.inOrder()).T()}
	}
	rows := numbers.Below(min(m.size, maxMapRows))
	y := Axis{Title: m.name}
	if m.size > maxMapRows {
		rows = union(m.leading, maxMapRows*2/3)
		y.Title = m.name + ", leading"
	}
	if len(rows) == 0 {
		rows = []int{0}
	}
	y.Labels = m.titles(rows)
	return HeatMap{X: components, Y: y, Z: loading, Values: numbers.PickRows(m.factor, rows)}
}
