package travel

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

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
