package model

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// Bounds are the least and the largest value that data can take, such as one star and five.
type Bounds struct {
	Low float64 `json:"low"`
	// High is nil for counts, which have no largest.
	High *float64 `json:"high,omitempty"`
}

// Clip returns the nearest value within the bounds, which may be nil.
func (b *Bounds) Clip(value float64) float64 {
	switch {
	case b == nil:
		return value
	case b.High == nil:
		return max(value, b.Low)
	}
	return max(min(value, *b.High), b.Low)
}

// BoundsOf returns the bounds that a tensor's known values show: the ends of a scale of a
// few evenly spaced levels, or zero for counts. Measurements have none.
func BoundsOf(x tensor.Tensor) *Bounds {
	const mostLevels = 21 // as from 0 to 10 in halves
	g := distributed.Group(x)
	values := x.Values()
	uses := map[float64]int{}
	counts := true
	for _, v := range values {
		if math.IsNaN(v) {
			continue
		}
		counts = counts && v >= 0 && v == math.Trunc(v)
		if len(uses) <= mostLevels {
			uses[v]++
		} else if !counts {
			break
		}
	}
	counts = !g.Any(!counts)
	uses = group.Merge(g, uses, func(all, more map[float64]int) map[float64]int {
		for level, n := range more {
			all[level] += n
		}
		return all
	})
	levels := slices.Sorted(maps.Keys(uses))
	known := int(g.Total(float64(len(values) - numbers.CountNaN(values))))
	switch {
	case len(levels) <= mostLevels && isScale(levels, uses, known):
		return &Bounds{Low: levels[0], High: &levels[len(levels)-1]}
	case counts && known > 0:
		return &Bounds{}
	}
	return nil
}

// isScale reports whether ascending levels, each used some times, are evenly spaced, and
// used so often that a value beyond them would have shown. Small counts are evenly spaced
// too, but their largest is rare.
func isScale(levels []float64, uses map[float64]int, known int) bool {
	const usesOfEach, leastShareAtTop, rounding = 10, 0.01, 1e-6
	last := len(levels) - 1
	if last < 1 || known < usesOfEach*len(levels) || float64(uses[levels[last]]) < leastShareAtTop*float64(known) {
		return false
	}
	step := (levels[last] - levels[0]) / float64(last)
	for k := range last {
		if math.Abs(levels[k+1]-levels[k]-step) > rounding*step {
			return false
		}
	}
	return true
}

func (m *Model) checkBounds() error {
	b := m.Bounds
	if b != nil && (!numbers.Finite(b.Low) || b.High != nil && !(*b.High >= b.Low && numbers.Finite(*b.High))) {
		return errors.New("the model's bounds are damaged")
	}
	return nil
}
