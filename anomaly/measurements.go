package anomaly

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/model"
)

// amongMeasurements judges cells by their residuals, fibres by their squared residuals
// and by repeated values, and slices as a report does.
func (c *comparison) amongMeasurements(ctx context.Context) (found []Anomaly, err error) {
	shape := c.data.Shape()
	sizes := c.standardResiduals()
	standOut(sizes, func(e int, score float64) { found = append(found, c.cell(e, score)) })
	for mode := range shape {
		found = append(found, c.amongFibres(mode, sizes)...)
	}
	fits, err := c.model.SliceFits(ctx, c.data)
	if err != nil {
		return nil, err
	}
	inner := slices.Clone(found)
	for mode, fit := range fits {
		for _, outlier := range fit.Outliers() {
			if a, ok := c.slice(mode, outlier, inner); ok {
				found = append(found, a)
			}
		}
	}
	return found, nil
}

// standardResiduals returns the size of each residual over the noise there, which is a
// product of one scale for each of the cell's slices.
func (c *comparison) standardResiduals() []float64 {
	const (
		rounds     = 3
		clip       = 3    // bounds what an outlier adds to a scale
		priorCells = 10   // draws the scales of small slices toward 1
		resolution = 1e-3 // of the data's size: less may be the fit's tolerance
	)
	sizes := make([]float64, len(c.expected))
	for e, v := range c.cells.Values {
		sizes[e] = math.Abs(v - c.expected[e])
	}
	n := float64(len(sizes))
	floor := resolution*floats.Norm(c.cells.Values, 2)/math.Sqrt(n) + math.SmallestNonzeroFloat64
	noise := slices.Repeat([]float64{floats.Sum(sizes)/n + floor}, len(sizes))
	for range rounds {
		for mode, index := range c.cells.Index {
			sums := slices.Repeat([]float64{priorCells}, c.data.Shape()[mode])
			cells := slices.Clone(sums)
			for e, i := range index {
				sums[i] += min(sizes[e]/noise[e], clip) * math.Sqrt(math.Pi/2)
				cells[i]++
			}
			for e, i := range index {
				noise[e] = max(noise[e]*sums[i]/cells[i], floor)
			}
		}
	}
	floats.Div(sizes, noise)
	return sizes
}

func (c *comparison) amongFibres(mode int, sizes []float64) (found []Anomaly) {
	p := newPartition(c.data.Shape(), mode)
	places := p.assign(c.cells)
	fibres := make([]fibre, len(p.keys))
	for e, place := range places {
		fibres[place].add(c.cells.Values[e], c.expected[e], sizes[e])
	}
	misfits := make([]float64, len(fibres))
	repeats := make([]float64, len(fibres))
	for k, f := range fibres {
		misfits[k] = f.misfit()
		repeats[k] = f.longestRun
	}
	report := func(k int, score float64, reason Reason) {
		f := &fibres[k]
		found = append(found, Anomaly{p.where(k), f.observed / f.cells, f.expected / f.cells, score, reason})
	}
	standOut(repeats, func(k int, score float64) { report(k, score, Stuck) })
	standOut(misfits, func(k int, score float64) { report(k, score, fibres[k].reason()) })
	return found
}

// A fibre gathers the sums of some cells, in their order.
type fibre struct {
	cells, observed, expected, absolute float64
	// squares sums the squared standard residuals, of which worst is the largest.
	squares, worst float64
	// last is the latest value, and run how often it has been repeated.
	last, run, longestRun float64
}

func (f *fibre) add(observed, expected, size float64) {
	if f.cells > 0 && observed == f.last {
		f.run++
	} else {
		f.run = 0
	}
	f.last = observed
	f.longestRun = max(f.longestRun, f.run)
	f.cells++
	f.observed += observed
	f.expected += expected
	f.absolute += math.Abs(observed - expected)
	f.squares += size * size
	f.worst = max(f.worst, size*size)
}

// misfit is Fisher's normal form of χ², without the worst cell, which is judged by itself.
func (f *fibre) misfit() float64 {
	return math.Sqrt(2*max(0, f.squares-f.worst)) - math.Sqrt(2*(f.cells-1))
}

func (f *fibre) reason() Reason {
	if math.Abs(f.observed-f.expected) < f.absolute/2 {
		return Misfit
	}
	return direction(f.observed, f.expected)
}

// slice describes a slice that fits poorly. It reports false if the two worst of the
// anomalies within it hold half of its squared residual.
func (c *comparison) slice(mode int, outlier model.Outlier, inner []Anomaly) (Anomaly, bool) {
	const mostInner = 2
	a := Anomaly{Where: slices.Repeat([]int{All}, len(c.cells.Index)), Score: outlier.Score}
	a.Where[mode] = outlier.Index
	if !outlier.Misfit {
		return a, false
	}
	inner = slices.DeleteFunc(slices.Clone(inner), func(b Anomaly) bool { return !a.contains(b) })
	inner = distinct(inner, false)
	inner = inner[:min(len(inner), mostInner)]
	var whole fibre
	explained := 0.0
	cell := Anomaly{Where: make([]int, len(a.Where))}
	for e, i := range c.cells.Index[mode] {
		if int(i) != outlier.Index {
			continue
		}
		residual := c.cells.Values[e] - c.expected[e]
		whole.add(c.cells.Values[e], c.expected[e], residual)
		c.cells.At(e, cell.Where)
		if slices.ContainsFunc(inner, func(b Anomaly) bool { return b.contains(cell) }) {
			explained += residual * residual
		}
	}
	a.Observed = whole.observed / whole.cells
	a.Expected = whole.expected / whole.cells
	a.Reason = whole.reason()
	return a, explained < whole.squares/2
}
