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
