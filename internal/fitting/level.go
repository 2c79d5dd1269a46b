package fitting

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Level returns the weighted mean of the known cells, and the share of the data's squared
// norm that lies in their variation about it.
func (d *Data) Level(p *pool.Pool) (mean, spread float64) {
	var sum float64
	switch {
	case d.Weights != nil:
		sum = floats.Dot(d.Filled(), d.Weights)
	case d.Holes > 0 || d.Streamed():
		sum = d.Sum()
	default:
		sum = d.Stored().Sum(p, 0.2, floats.Sum)
	}
	mean = d.Split.All().Total(sum) / d.weight
	relative := mean / d.Norm
	return mean, max(1-relative*relative*d.weight, 0)
}

// Data lies on a level if less than this share of its squared norm is variation. Below
// leastSpread it is constant, but for rounding.
const levelSpread, leastSpread = 0.1, 1e-14

// spreadOnLevel returns the spread of data that lies on a level, and otherwise 0. A few
// cells tell most other data, which saves a pass over it.
func (d *Data) spreadOnLevel(p *pool.Pool) float64 {
	const sampled, leeway = 997, 1.5
	if _, sparse := d.Tensor.(*tensor.Sparse); sparse && d.Split.All().Total(float64(d.Len())) < d.weight/2 {
		return 0
	}
	values := d.Stored()
	var count, sum, squares float64
	for k := 0; k < values.Len(); k += 1 + values.Len()/sampled {
		v := values.At(k) / d.Norm
		count += 1 - numbers.OneIfNaN(v)
		sum += numbers.ZeroIfNaN(v)
		squares += numbers.ZeroIfNaN(v * v)
	}
	if !d.Split.All().Any(sum*sum >= (1-leeway*levelSpread)*count*squares) {
		return 0
	}
	if _, spread := d.Level(p); spread < levelSpread && spread > leastSpread {
		return spread
	}
	return 0
}

// recordExplained records how much of the variation about a level a least-squares model
// explains. Its share of the sum of squares would be near 1, however poor it was.
func (j *Job) recordExplained(run *model.Run) {
	if j.spread > 0 && run.Loss == "gaussian" && j.ZeroWeight == 0 && numbers.Finite(run.Error) {
		run.Explained = new(1 - run.Error*run.Error/j.spread)
	}
}
