package travel

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// The tensor's modes. The slots of history come first, and then the recent ones.
const (
	linkMode = iota
	driverMode
	slotMode
	modes
)

// sideWeight is how much each side matrix counts beside the tensor.
const sideWeight = 0.1

// outlying is how many standard deviations make an outlier.
const outlying = 3

// shortestPass stands in for times that were rounded to zero.
const shortestPass = 0.1

func slotAxis(slots int, zone string) tensor.Axis {
	axis := tensor.Axis{Name: "slot", Zone: zone}
	for _, half := range []string{"history", "recent"} {
		for slot := range slots {
			minute := slot * day / slots / 60
			axis.Labels = append(axis.Labels, fmt.Sprintf("%s %02d:%02d", half, minute/60, minute%60))
		}
	}
	return axis
}

// tensors finds the offsets, and returns what they leave of the log times, with
// the side matrices.
func (h *history) tensors() (x *tensor.Observed, sides []tensor.Side, err error) {
	cells, err := h.cells()
	if err != nil {
		return nil, nil, err
	}
	features := standardised(h.Links.Features)
	traffic, err := h.traffic(cells)
	if err != nil {
		return nil, nil, err
	}
	described, err := featureMatrix(features, len(h.Links.IDs))
	if err != nil {
		return nil, nil, err
	}
	for mode, side := range []*tensor.Dense{linkMode: described, slotMode: traffic} {
		if side != nil && side.Norm() > 0 {
			sides = append(sides, tensor.Side{Modes: []int{mode}, Data: side, Weight: sideWeight})
		}
	}
	shape := []int{len(h.axes[linkMode].Labels), len(h.axes[driverMode].Labels), 2 * h.Slots}
	h.offsets, h.undriven = removeOffsets(cells, shape, h.fitted, features)
	limitOutliers(cells.Values)
	x, err = tensor.NewObserved(shape, cells)
	if err != nil {
		return nil, nil, err
	}
	if x.Norm() == 0 { // every time is the same, and a fit needs something to fit
		floats.AddConst(1e-12, x.Values())
	}
	copy(x.Axes(), h.axes)
	return x, sides, nil
}

// limitOutliers draws in the rare long stops, on which least squares would spend
// its components.
func limitOutliers(residuals []float64) {
	limit := outlying * floats.Norm(residuals, 2) / math.Sqrt(float64(len(residuals)))
	for e, v := range residuals {
		residuals[e] = min(max(v, -limit), limit)
	}
}

// precisions weighs each cell by the inverse of its link's variance. Otherwise the
// fit would take the waits at one traffic light for a pattern, since other links
// are steady.
func precisions(x *tensor.Observed) (tensor.Tensor, error) {
	const priorCells = 5 // for which the variance of all links counts
	links := x.Cells().Index[linkMode]
	t := newTally(x.Shape()[linkMode])
	overall := x.Norm() * x.Norm() / float64(len(links))
	for e, v := range x.Values() {
		t.add(links[e], v*v/overall)
	}
	weights := make([]float64, len(links))
	for e, link := range links {
		weights[e] = (t.counts[link] + priorCells) / (t.sums[link] + priorCells)
	}
	// The fit need not copy weights whose largest is 1, and packs short ones.
	largest := floats.Max(weights)
	for e, w := range weights {
		weights[e] = float64(float32(w / largest))
	}
	return tensor.WithValues(x, weights)
}

// cells lists the log time of every pass, trip by trip. A pass is recent if it
// lies in the last day, and the same time of the day before is in the history.
func (h *history) cells() (tensor.Cells, error) {
	cells, err := tensor.NewCells(modes, float64(countPasses(h.fitted)))
	if err != nil {
		return cells, err
	}
	recent := max(lastEnd(h.fitted)-day, (&Trips{List: h.fitted}).Start()+day)
	for _, trip := range h.fitted {
		for _, p := range trip.Passes {
			slot := slotOf(p.Enter, h.Slots)
			if p.Enter > recent {
				slot += h.Slots
			}
			cells.Append([]int{int(p.Link), int(trip.Driver), slot}, logSeconds(p))
		}
	}
	return cells, nil
}

func logSeconds(p Pass) float64 { return math.Log(max(p.Seconds, shortestPass)) }

// traffic returns log(1 + passes a day) in each slot and region, less the region's
// mean.
func (h *history) traffic(cells tensor.Cells) (*tensor.Dense, error) {
	regionOf, names := h.Links.regions()
	x, err := tensor.NewDense([]int{2 * h.Slots, len(names)}, nil)
	if err != nil {
		return nil, fmt.Errorf("the traffic by slot and region: %w; give the links regions, or use fewer `slots`", err)
	}
	x.Axes()[1] = tensor.Axis{Name: "region", Labels: names}
	counts, e := x.Values(), 0
	days := map[[2]int64]bool{}
	for _, trip := range h.fitted {
		for _, p := range trip.Passes {
			slot := cells.Index[slotMode][e]
			counts[int(slot)*len(names)+regionOf[p.Link]]++
			if p == trip.Passes[0] {
				days[[2]int64{int64(slot), midnight(p.Enter)}] = true
			}
			e++
		}
	}
	seen, means := make([]float64, 2*h.Slots), make([]float64, len(names))
	for slotAndDay := range days {
		seen[slotAndDay[0]]++
	}
	for slot, row := range slices.Collect(slices.Chunk(counts, len(names))) {
		for region, count := range row {
			row[region] = math.Log1p(count / max(seen[slot], 1))
		}
		floats.AddScaled(means, 1/float64(len(seen)), row)
	}
	for row := range slices.Chunk(counts, len(names)) {
		floats.Sub(row, means)
	}
	return x, nil
}

// regions numbers each link's region, and names them.
func (l *Links) regions() (regionOf []int, names []string) {
	indexOf := map[string]int{}
	for link, name := range l.IDs {
		name = "link " + name
		if l.Regions != nil && l.Regions[link] != "" {
			name = l.Regions[link]
		}
		if _, known := indexOf[name]; !known {
			indexOf[name] = len(names)
			names = append(names, name)
		}
		regionOf = append(regionOf, indexOf[name])
	}
	return regionOf, names
}

// standardised returns the features that vary, with mean 0 and deviation 1, and 0
// where they are not known. Positive ones are taken as logarithms first, since
// time is length over speed.
func standardised(features []Feature) (varying []Feature) {
	for _, f := range features {
		values := slices.Clone(f.Values)
		if !slices.ContainsFunc(values, func(v float64) bool { return v <= 0 }) {
			for i, v := range values {
				values[i] = math.Log(v)
			}
		}
		known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		if len(known) == 0 || slices.Min(known) == slices.Max(known) {
			continue
		}
		mean, deviation := stat.PopMeanStdDev(known, nil)
		for i, v := range values {
			values[i] = numbers.ZeroIfNaN((v - mean) / deviation)
		}
		varying = append(varying, Feature{f.Name, values})
	}
	return varying
}

// featureMatrix returns nil if there are no features.
func featureMatrix(features []Feature, links int) (*tensor.Dense, error) {
	if len(features) == 0 {
		return nil, nil
	}
	y, err := tensor.NewDense([]int{links, len(features)}, nil)
	if err != nil {
		return nil, err
	}
	for k, f := range features {
		for link, v := range f.Values {
			y.Values()[link*len(features)+k] = v
		}
	}
	y.Axes()[1] = tensor.Axis{Name: "feature", Labels: featureNames(features)}
	return y, nil
}
