package cp

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
)

// totals holds Σ w, Σ w·x and Σ w·|x| over the known cells.
type totals struct{ weight, sum, magnitude float64 }

// total returns the sums of count functions over the known cells. They are given
// some values x, none missing, with their weights w, and add to sums.
func (c *cells) total(count int, add func(sums, x, w []float64)) []float64 {
	const chunk, cost = 512, 2
	values := c.Values()
	sums := linalg.New(1, count)
	linalg.SumInParts(c.pool, sums, len(values), cost*float64(len(values)), func(sum linalg.Matrix, lo, hi int) {
		own := make([]float64, count)
		ones := slices.Repeat([]float64{1}, chunk)
		var knownX, knownW [chunk]float64
		for ; lo < hi; lo += chunk {
			x := values[lo:min(lo+chunk, hi)]
			w := ones[:len(x)]
			if c.Weights != nil {
				w = c.Weights[lo:][:len(x)]
			}
			n := 0
			if c.Holes > 0 {
				for k, v := range x {
					knownX[n], knownW[n] = v, w[k]
					if !math.IsNaN(v) {
						n++
					}
				}
				x, w = knownX[:n], knownW[:n]
			}
			add(own, x, w)
		}
		copy(sum.Row(0), own)
	})
	if zeros := c.zeroWeight * (c.size - float64(len(values))); zeros > 0 {
		add(sums.Row(0), []float64{0}, []float64{zeros})
	}
	return c.Split.All().Sum(sums.Row(0))
}

// totals returns the totals of the data, or refuses data outside a loss's domain.
func (c *cells) totals(loss Loss) (totals, error) {
	allowed := loss.Domain().Data
	least, greatest := bounds(allowed)
	outside := func(v float64) bool { return v < least || v > greatest }
	sums := c.total(4, func(sums, x, w []float64) {
		magnitude := 0.0
		for k, v := range x {
			magnitude += w[k] * math.Abs(v)
			if outside(v) {
				sums[3]++
			}
		}
		sums[0] += floats.Sum(w)
		sums[1] += floats.Dot(w, x)
		sums[2] += magnitude
	})
	if sums[3] == 0 {
		return totals{sums[0], sums[1], sums[2]}, nil
	}
	needs := fmt.Sprintf("the loss %s needs values %v", fitting.LossName(loss), allowed)
	switch k := slices.IndexFunc(c.Values(), outside); {
	case !c.Split.All().Any(k >= 0):
	case k < 0:
		return totals{}, group.ErrElsewhere
	default:
		return totals{}, fmt.Errorf("%s, but the value at %s is %v", needs, c.Position(k), c.Values()[k])
	}
	return totals{}, fmt.Errorf(
		"%s, but the cells that are not listed are 0; if they are missing, add `absent=missing`",
		needs,
	)
}

// levels returns the total loss of scale times the data under the model that fits
// every cell, the sum of its terms' magnitudes, and the loss under a constant m.
func (c *cells) levels(loss Loss, scale, m float64) (least, magnitude, constant float64) {
	sums := c.total(3, func(sums, x, w []float64) {
		scratch := linalg.Borrow[float64](3, len(x))
		defer linalg.Return(scratch)
		x = floats.ScaleTo(scratch.Row(0), scale, x)
		model, f := scratch.Row(1), scratch.Row(2)
		bestModel(loss, model, x)
		loss.Value(f, x, model)
		floats.Mul(f, w)
		sums[0] += floats.Sum(f)
		sums[1] += floats.Norm(f, 1)
		scratch.RowRange(1, 2).Fill(m)
		loss.Value(f, x, model)
		sums[2] += floats.Dot(f, w)
	})
	return sums[0], sums[1], sums[2]
}

// bestModel sets m to where the loss of each x is least.
func bestModel(loss Loss, m, x []float64) {
	switch l, ok := loss.(named); {
	case !ok:
		bisect(loss, m, x)
	case l.best == nil:
		copy(m, x)
	default:
		for k, v := range x {
			m[k] = l.best(v)
		}
	}
}

// bisect finds where a loss's derivative changes sign. It halves an interval of
// asinh m, which spans all sizes, and takes overflow to mean too far from zero.
func bisect(loss Loss, m, x []float64) {
	const widest, halvings = 128, 56
	centre := make([]float64, len(x))
	slope := make([]float64, len(x))
	half := float64(widest)
	if loss.Domain().NonNegative {
		half /= 2
		floats.AddConst(half, centre)
	}
	for range halvings {
		for k, t := range centre {
			m[k] = math.Sinh(t)
		}
		loss.Derivative(slope, x, m)
		half /= 2
		for k, s := range slope {
			if math.IsNaN(s) || s == 0 {
				s = m[k]
			}
			centre[k] -= math.Copysign(half, s)
		}
	}
}
