package travel

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/tensor"
)

// offsets are what each link, driver and slot adds to the mean log time. Five
// components could not hold the lengths of a city's links as well as their traffic.
type offsets struct {
	mean   float64
	byMode [modes][]float64
}

// removeOffsets fits offsets to the cells of some trips by backfitting, and
// subtracts them. It also counts the links that have no cell.
func removeOffsets(cells tensor.Cells, shape []int, trips []Trip, features []Feature) (o offsets, undriven int) {
	const rounds = 4
	o.mean = stat.Mean(cells.Values, nil)
	floats.AddConst(-o.mean, cells.Values)
	for mode, size := range shape {
		o.byMode[mode] = make([]float64, size)
	}
	for range rounds {
		for _, mode := range []int{linkMode, slotMode, driverMode} {
			index, t := cells.Index[mode], newTally(shape[mode])
			addOffsets(cells.Values, index, 1, o.byMode[mode])
			if mode == driverMode {
				t.addTrips(trips, cells.Values)
			} else {
				t.addAll(index, cells.Values)
			}
			prior := make([]float64, shape[mode])
			if mode == linkMode {
				prior = t.regression(features)
				undriven = t.empty()
			}
			o.byMode[mode] = t.shrunkMeans(prior)
			addOffsets(cells.Values, index, -1, o.byMode[mode])
		}
	}
	return o, undriven
}

func addOffsets(values []float64, index []int32, sign float64, offsets []float64) {
	for e, i := range index {
		values[e] += sign * offsets[i]
	}
}

// A tally sums values by group.
type tally struct {
	counts, sums []float64
	squares      float64
}

func newTally(groups int) *tally {
	return &tally{counts: make([]float64, groups), sums: make([]float64, groups)}
}

func (t *tally) add(group int32, v float64) {
	t.counts[group]++
	t.sums[group] += v
	t.squares += v * v
}

func (t *tally) addAll(index []int32, values []float64) {
	for e, group := range index {
		t.add(group, values[e])
	}
}

// addTrips adds each trip's mean to its driver. A trip's passes share its luck with
// the traffic, so they are one piece of evidence about the driver, not many.
func (t *tally) addTrips(trips []Trip, values []float64) {
	for _, trip := range trips {
		n := len(trip.Passes)
		t.add(trip.Driver, stat.Mean(values[:n], nil))
		values = values[n:]
	}
}

func (t *tally) empty() int { return floats.Count(func(n float64) bool { return n == 0 }, t.counts) }

// shrunkMeans draws each group's mean toward its prior, by the ratio of the
// variances within and between groups that the method of moments gives. Where no
// group has two values, there is no noise to be seen, and means stand.
func (t *tally) shrunkMeans(prior []float64) []float64 {
	within := t.squares
	between := 0.0
	groups := float64(len(t.counts) - t.empty())
	for g, n := range t.counts {
		if n > 0 {
			gap := t.sums[g] - n*prior[g]
			within, between = within-t.sums[g]*t.sums[g]/n, between+gap*gap/n
		}
	}
	const tiny = 1e-12
	total := floats.Sum(t.counts)
	within = max(within/max(total-groups, 1), tiny)
	worth := within / max((between-groups*within)/total, tiny)
	means := make([]float64, len(prior))
	for g, n := range t.counts {
		means[g] = (t.sums[g] + worth*prior[g]) / (n + worth)
	}
	return means
}

// regression returns the ridge regression of the groups' means on standardised
// features, at every group.
func (t *tally) regression(features []Feature) []float64 {
	const ridge = 0.1
	columns := [][]float64{slices.Repeat([]float64{1}, len(t.counts))}
	for _, f := range features {
		columns = append(columns, f.Values)
	}
	problem := normal.NewRow(len(columns))
	x := make([]float64, len(columns))
	for g, n := range t.counts {
		for k, column := range columns {
			x[k] = column[g]
		}
		if n > 0 {
			problem.Add(x, t.sums[g]/n, 1)
		}
	}
	fitted := make([]float64, len(t.counts))
	for k, slope := range problem.SolveRidge(slices.Repeat([]float64{ridge}, len(columns))) {
		floats.AddScaled(fitted, slope, columns[k])
	}
	return fitted
}
