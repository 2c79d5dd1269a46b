package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A continuation is the time factor's rows to come.
type continuation struct {
	rows *mat.Dense
	// period is that of the rules that have most of the weight.
	period int
}

// continued forecasts each column of the time factor by a blend of rules: the shared one
// or, if each column is judged separately, its own blend of the same rules.
func (d *decomposition) continued(ahead int, shared blend, separately bool) continuation {
	_, rank := d.series.Dims()
	columns := columnsOf(d.series)
	like := likenessOf(d.orthogonalSeries(), shared.rules)
	blends := slices.Repeat([]blend{shared}, rank)
	c := continuation{rows: mat.NewDense(ahead, rank, nil)}
	pool.For(rank, float64(20*len(shared.rules)*len(columns[0])), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			if separately {
				blends[r] = blendFor(shared.rules, columns[r:r+1], like, ahead)
			}
			future := blends[r].predict(columns[r], like, ahead)
			if d.counts {
				keepPositive(future, columns[r])
			}
			c.rows.SetCol(r, future)
		}
	})
	votes := make([]float64, len(shared.rules))
	for r, column := range columns {
		rest := detrended(column)
		floats.AddScaled(votes, d.gram.At(r, r)*floats.Dot(rest, rest), blends[r].weights)
	}
	c.period = leadingPeriod(shared.rules, votes)
	return c
}

// sharedBlend returns the blend that has done best for whole slices.
func (d *decomposition) sharedBlend(ahead int) blend {
	columns := d.orthogonalSeries()
	periods := []int{d.Period}
	if d.Period == 0 {
		periods = likelyPeriods(columns)
	}
	rules := rulesFor(periods)
	return blendFor(rules, columns, likenessOf(columns, rules), ahead)
}

func columnsOf(a *mat.Dense) [][]float64 {
	columns := make([][]float64, a.RawMatrix().Cols)
	for r := range columns {
		columns[r] = mat.Col(nil, r, a)
	}
	return columns
}

// orthogonalSeries returns the time factor in an orthonormal basis of the components,
// where the squared errors of its columns add up to that of the slices.
func (d *decomposition) orthogonalSeries() [][]float64 {
	values, vectors := linalg.Eigen(linalg.View(mat.DenseCopyOf(d.gram)))
	var turned mat.Dense
	turned.Mul(d.series, linalg.Gonum(vectors))
	columns := columnsOf(&turned)
	for r, column := range columns {
		floats.Scale(math.Sqrt(max(0, values[r])), column)
	}
	return columns
}

// keepPositive leaves each rate a small share of its past mean, since no event is impossible.
func keepPositive(future, past []float64) {
	const share = 0.01
	sum := 0.0
	for _, v := range past {
		sum += numbers.ZeroIfNaN(v)
	}
	for k, v := range future {
		future[k] = max(v, share*sum/float64(len(past)))
	}
}

// leadingPeriod returns the period with the most votes. A multiple of a period votes for
// it too, unless the period has almost no votes of its own.
func leadingPeriod(rules []rule, votes []float64) int {
	const fewVotes = 0.05
	leading, most := rules[0].period, 0.0
	for _, candidate := range rules {
		var own, ofMultiples float64
		for k, rule := range rules {
			if rule.period == candidate.period {
				own += votes[k]
			} else if candidate.period > 1 && rule.period%candidate.period == 0 {
				ofMultiples += votes[k]
			}
		}
		if own+ofMultiples > most && own > fewVotes*floats.Sum(votes) {
			leading, most = candidate.period, own+ofMultiples
		}
	}
	return leading
}
