package parafac2solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Drift judges loadings when peaks drift, by how steady they leave the overlaps of the profiles.
//
// With profiles that are free in each sample, all loadings of one span have the same error. Let T
// unmix them, and let Φᵢ hold the cosines between sample i's profiles: it is T·XᵢᵀXᵢ·Tᵀ, scaled to
// a unit diagonal. Take each cosine to be normal over the samples, with a variance of its own, and
// the amounts to have no preferred size. A sample's negative log-likelihood is then, on average,
//
//	½ Σ log var Φᵢ[r,s] − ½(R+1)·mean log det Φᵢ, over r < s, plus a constant.
//
// The second term is the Jacobian of the unmixing. Least squares lacks it, and so gains by mixing
// components. Nothing here looks at a sign.
//
// The cost is the mean of that for the profiles and for their differences along the varying mode.
// A baseline all but vanishes from the differences, so that any peak mixed into it stands out.
type Drift struct {
	// basis spans the leading channels.
	basis linalg.Matrix
	grams sampleGrams
}

// sampleGrams holds the XᵢᵀXᵢ of the samples that are not blank, and then those of their differences.
type sampleGrams [2][]linalg.Matrix

// Drift returns the judge of models of a rank. It takes a pass over the data.
func (c *Core) Drift(p *pool.Pool, rank int, floor Floor) *Drift {
	const aboveNoise, ridge = 2, 1e-14
	const lagsInRun = 32 // neighbouring points would differ mostly by noise
	_, vectors := linalg.Eigen(gramOf(c.roots))
	d := &Drift{basis: linalg.NewProduct(linalg.Form{}, c.basis, vectors.ColRange(0, rank))}
	samples := c.data.samples
	whole, differenced := make([]linalg.Matrix, len(samples)), make([]linalg.Matrix, len(samples))
	p.Run(len(samples), func(i int) {
		rows := samples[i].values.Rows
		scores := linalg.New(rows, rank)
		linalg.Product(nil, linalg.Form{}, scores, c.data.scale, samples[i].values, d.basis)
		lag := max(1, rows/lagsInRun)
		differences := scores.RowRange(lag, rows).Clone()
		linalg.AddScaled(differences, -1, scores.RowRange(0, rows-lag))
		whole[i], differenced[i] = gramOf(scores), gramOf(differences)
	})
	for i, s := range samples {
		squares := linalg.Trace(whole[i])
		if squares <= aboveNoise*floor.FittedNoise*float64(s.values.Rows)/float64(c.data.rows) {
			continue
		}
		for k, gram := range []linalg.Matrix{whole[i], differenced[i]} {
			linalg.AddScaled(gram, ridge*squares, identity(rank))
			d.grams[k] = append(d.grams[k], gram)
		}
	}
	return d
}

// Samples counts those on which the judgement rests.
func (d *Drift) Samples() int { return len(d.grams[0]) }

// cost returns that of the unmixing t, and sets its gradient unless that is empty.
func (g sampleGrams) cost(gradient, t linalg.Matrix) float64 {
	second := linalg.New(gradient.Rows, gradient.Cols)
	sum := driftCost(gradient, t, g[0]) + driftCost(second, t, g[1])
	floats.Add(gradient.Data, second.Data)
	floats.Scale(0.5, gradient.Data)
	return sum / 2
}

// Cost returns the negative log-likelihood of loadings, for one sample. It is infinite if they are dependent.
func (d *Drift) Cost(loadings linalg.Matrix) float64 {
	unmixing, ok := inverseOf(linalg.NewProduct(linalg.Form{TransA: true}, d.basis, loadings))
	if !ok {
		return math.Inf(1)
	}
	return d.grams.cost(linalg.Matrix{}, unmixing)
}

// Steadiest returns the loadings of least cost that descent reaches from a start, and that cost.
// tol is the driver's.
func (d *Drift) Steadiest(start linalg.Matrix, tol float64) (loadings linalg.Matrix, cost float64) {
	const mostSteps = 300
	cost = d.Cost(start)
	if math.IsInf(cost, 1) {
		return start, cost
	}
	// The descent unmixes the start's own profiles, at equal sizes, so that it begins at the identity.
	mixing := linalg.NewProduct(linalg.Form{TransA: true}, d.basis, start)
	unmixing, _ := inverseOf(mixing)
	rank := start.Cols
	total := linalg.New(rank, rank)
	for _, gram := range d.grams[0] {
		linalg.AddScaled(total, 1, gram)
	}
	sizes := linalg.DiagonalOf(congruent(unmixing, total))
	for r, squares := range sizes {
		sizes[r] = math.Sqrt(squares)
		floats.Scale(1/sizes[r], unmixing.Row(r))
	}
	linalg.ScaleColumns(nil, mixing, mixing, sizes)
	objective := &driftObjective{start: cost}
	for k, grams := range d.grams {
		for _, gram := range grams {
			objective.grams[k] = append(objective.grams[k], congruent(unmixing, gram))
		}
	}

	begin := func(int) driver.Method {
		first := []linalg.Matrix{identity(rank)}
		return descent.New(nil, objective, []descent.Variable{{}}, new(descent.LBFGS), first)
	}
	runs, err := driver.Minimise(context.Background(), 1, begin, driver.Settings{Tol: tol, MaxIter: mostSteps})
	if err != nil {
		return start, cost
	}
	remixing, ok := inverseOf(runs[0].Model()[0])
	if !ok {
		return start, cost
	}
	loadings = linalg.NewProduct(linalg.Form{}, d.basis, linalg.NewProduct(linalg.Form{}, mixing, remixing))
	normalize(loadings)
	return loadings, d.Cost(loadings)
}

// A driftObjective is exp((cost − start)/R²) as a function of T, which is positive as the driver needs.
type driftObjective struct {
	grams sampleGrams
	start float64
}

// Gradient implements descent.Objective.
func (o *driftObjective) Gradient(grads, factors []linalg.Matrix) driver.Report {
	unit := float64(len(factors[0].Data))
	value := math.Exp((o.grams.cost(grads[0], factors[0]) - o.start) / unit)
	linalg.Scale(grads[0], value/unit)
	return driver.Report{Objective: value, Error: math.NaN()}
}

// Metrics implements descent.Objective.
func (o *driftObjective) Metrics(factors []linalg.Matrix) []descent.Metric {
	return []descent.Metric{{G: identity(factors[0].Rows)}}
}

// leastVariance keeps a pair that never overlaps from outweighing the rest.
const leastVariance = 1e-5

// driftCost is [sampleGrams.cost] for one list of Gram matrices.
func driftCost(gradient, t linalg.Matrix, grams []linalg.Matrix) float64 {
	rank, samples := t.Rows, float64(len(grams))
	jacobian := float64(rank+1) / 2
	inverse, ok := inverseOf(t)
	if !ok || len(grams) == 0 {
		return math.Inf(1)
	}
	logDet, _ := mat.LogDet(linalg.Gonum(t))
	cost := -2 * jacobian * logDet

	// Each sample has a row of these: T·XᵢᵀXᵢ, Φᵢ, and the reciprocals of its profiles' norms.
	products, cosines := linalg.New(len(grams), rank*rank), linalg.New(len(grams), rank*rank)
	scales := linalg.New(len(grams), rank)
	square := func(m linalg.Matrix, i int) linalg.Matrix { return linalg.Wrap(rank, rank, m.Row(i)) }
	for i, gram := range grams {
		cross, scale := square(cosines, i), scales.Row(i)
		linalg.Mul(nil, square(products, i), t, gram)
		linalg.MulTransB(nil, cross, square(products, i), t)
		for r := range scale {
			scale[r] = 1 / math.Sqrt(cross.At(r, r))
			cost += jacobian * math.Log(cross.At(r, r)) / samples
		}
		for r := range rank {
			for s, own := range scale {
				cross.Data[r*rank+s] *= scale[r] * own
			}
		}
	}
	means := linalg.ColumnMeans(cosines)
	variances := slices.Repeat([]float64{leastVariance}, rank*rank)
	for i := range grams {
		for k, cosine := range cosines.Row(i) {
			variances[k] += (cosine - means[k]) * (cosine - means[k]) / samples
		}
	}
	for _, variance := range variances {
		cost += math.Log(variance/leastVariance) / 4 // each pair comes twice
	}
	if math.IsNaN(cost) {
		return math.Inf(1)
	}
	if gradient.Rows == 0 {
		return cost
	}

	gradient.TransposeFrom(inverse)
	linalg.Scale(gradient, -2*jacobian)
	slopes := linalg.New(rank, rank) // twice those by T·XᵢᵀXᵢ·Tᵀ
	for i := range grams {
		scale := scales.Row(i)
		for r := range rank {
			own := 2 * jacobian / samples
			for s, cosine := range square(cosines, i).Row(r) {
				slope := (cosine - means[r*rank+s]) / variances[r*rank+s] / samples
				slopes.Row(r)[s] = slope * scale[r] * scale[s]
				own -= slope * cosine
			}
			slopes.Row(r)[r] += own * scale[r] * scale[r]
		}
		linalg.Product(nil, linalg.Form{Add: true}, gradient, 1, slopes, square(products, i))
	}
	return cost
}

// congruent returns t·g·tᵀ.
func congruent(t, g linalg.Matrix) linalg.Matrix {
	return linalg.NewProduct(linalg.Form{TransB: true}, linalg.NewProduct(linalg.Form{}, t, g), t)
}

func identity(size int) linalg.Matrix { return linalg.Diagonal(slices.Repeat([]float64{1}, size)) }

func inverseOf(a linalg.Matrix) (inverse linalg.Matrix, ok bool) {
	inverse = linalg.New(a.Rows, a.Rows)
	return inverse, linalg.Gonum(inverse).Inverse(linalg.Gonum(a)) == nil
}
