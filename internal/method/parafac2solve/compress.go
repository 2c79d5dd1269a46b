package parafac2solve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// A Core is the data with the channels reduced to a basis V, and each sample then to the
// square matrix Zᵢ for which ZᵢᵀZᵢ = VᵀXᵢᵀXᵢV. A model whose loadings lie in the span of V
// has the same error on the core as on the data.
type Core struct {
	data  *Data
	basis linalg.Matrix
	// roots holds one Zᵢ after another.
	roots linalg.Matrix
	// total is the data's sum of squares.
	total float64
}

// Compress returns the core on an orthonormal basis.
func (d *Data) Compress(basis linalg.Matrix) *Core {
	size := basis.Cols
	c := &Core{data: d, basis: basis, roots: linalg.New(len(d.samples)*size, size)}
	d.pool.Run(len(d.samples), func(i int) {
		x := d.samples[i].values
		scores := linalg.Borrow[float64](x.Rows, size)
		defer linalg.Return(scores)
		linalg.Product(nil, linalg.Form{}, *scores, d.scale, x, basis)
		c.blockOf(i, c.roots).CopyFrom(Root(gramOf(*scores)))
		if d.holes == 0 && d.samples[i].squares == 0 { // while it is in cache
			d.samples[i].measure(d.scale)
		}
	})
	c.total = d.totalSquares()
	return c
}

func (c *Core) samples() int { return len(c.data.samples) }

// blockOf returns a sample's part of a matrix that has the rows of the roots.
func (c *Core) blockOf(i int, stacked linalg.Matrix) linalg.Matrix {
	return stacked.RowRange(i*c.basis.Cols, (i+1)*c.basis.Cols)
}

// Root returns a square matrix Z for which ZᵀZ is the positive semidefinite matrix g.
func Root(g linalg.Matrix) linalg.Matrix {
	values, vectors := linalg.Eigen(g)
	root := linalg.New(g.Rows, g.Rows)
	root.TransposeFrom(vectors)
	for k, value := range values {
		floats.Scale(math.Sqrt(max(value, 0)), root.Row(k))
	}
	return root
}

// Leading returns about the leading right singular vectors of the stacked samples, by subspace
// iteration from a guess with as many columns. Two passes are enough for a start, and the first
// needs only some of the rows. Missing cells are then estimated from the first rank vectors.
func (d *Data) Leading(ctx context.Context, guess linalg.Matrix, rank int) linalg.Matrix {
	basis := spectral.Basis(d.pool, guess, guess.Cols)
	scores := linalg.New(d.rows, basis.Cols)
	// iterate returns the sums of squares along the vectors that it began with.
	iterate := func(on *Data, estimates bool) []float64 {
		products := on.visit(basis, scores, func(i int, xv, w linalg.Matrix) float64 {
			w.CopyFrom(xv)
			if estimates {
				d.estimate(i, xv.ColRange(0, rank), basis.ColRange(0, rank))
			}
			return 0
		}).products
		values, vectors := linalg.Eigen(linalg.NewProduct(linalg.Form{TransA: true}, basis, products))
		basis = spectral.Basis(d.pool, linalg.NewProduct(linalg.Form{}, products, vectors), basis.Cols)
		return values
	}
	iterate(d.thinned(), false)
	iterate(d, false)
	d.whileEstimatesImprove(ctx, func() float64 {
		explained := floats.Sum(iterate(d, true)[:rank])
		return d.totalSquares() - explained
	})
	return basis
}

// thinned returns a view of evenly spaced rows, which still far outnumber the channels.
func (d *Data) thinned() *Data {
	const rowsPerChannel, longestStep = 16, 8
	step := max(1, min(longestStep, d.rows/(rowsPerChannel*d.channels)))
	thin := &Data{pool: d.pool, scale: d.scale, channels: d.channels}
	for _, s := range d.samples {
		values := s.values
		values.Rows = (values.Rows + step - 1) / step
		values.Stride *= step
		thin.samples = append(thin.samples, sample{values: values, first: thin.rows})
		thin.rows += values.Rows
	}
	return thin
}

// EstimateFrom gives the missing cells the values that suit an orthonormal basis of the channels best.
func (d *Data) EstimateFrom(ctx context.Context, basis linalg.Matrix) {
	scores := linalg.New(d.rows, basis.Cols)
	d.whileEstimatesImprove(ctx, func() float64 {
		return d.visit(basis, scores, func(i int, xv, _ linalg.Matrix) float64 { return d.estimate(i, xv, basis) }).sum
	})
}

// estimate fills a sample's holes, if it has any, from its scores on an orthonormal basis. It
// returns the squared error of its other cells.
func (d *Data) estimate(i int, scores, basis linalg.Matrix) float64 {
	if d.samples[i].holes == nil {
		return 0
	}
	return d.misfit(i, scores, basis, linalg.Matrix{}, linalg.Matrix{}, 0)
}

// whileEstimatesImprove repeats a pass that returns a squared error, if any cells are missing.
func (d *Data) whileEstimatesImprove(ctx context.Context, pass func() float64) {
	const mostPasses, leastGain = 200, 1e-3
	before := math.Inf(1)
	for passes := 0; d.holes > 0 && passes < mostPasses && ctx.Err() == nil; passes++ {
		after := pass()
		if before-after < leastGain*after+rounding {
			return
		}
		before = after
	}
}

// RestrainEstimates has later passes penalise the squares of the model's values at the missing
// cells. A row that lacks most of its channels could otherwise take any size. The weight is that
// of a prior by which those values are as large as the rest: the share of the data that is noise.
func (d *Data) RestrainEstimates(floor Floor) {
	const strongest = 0.01 // since it also shrinks the amounts
	d.restraint = min(floor.Squares, strongest)
}

// A Floor is the least squared error of any model of some rank in a core's basis: that of
// profiles with no tie between the samples. It is taken for independent noise.
type Floor struct {
	Squares float64
	// FittedNoise is the further noise that those profiles take up, and TieNoise the part
	// that they would give back if they had one cross product.
	FittedNoise, TieNoise float64
}

// Floor returns that of a rank.
func (c *Core) Floor(rank int) Floor {
	d := c.data
	squares := max(0, c.total-floats.Sum(linalg.NewSpectrum(gramOf(c.roots)).Values[:rank]))
	freedom := float64(d.rows-rank)*float64(d.channels-rank) - float64(d.holes)
	variance := squares / max(freedom, 1)
	ties := float64(c.samples()*rank*(rank-1)) / 2
	return Floor{
		Squares:     squares,
		FittedNoise: variance * float64(d.rows) * float64(rank),
		TieNoise:    variance*ties + rounding,
	}
}
