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
	c := &Core{d, basis, linalg.New(len(d.samples)*size, size), d.totalSquares()}
	d.pool.Run(len(d.samples), func(i int) {
		x := d.samples[i].values
		scores := linalg.Borrow[float64](x.Rows, size)
		defer linalg.Return(scores)
		linalg.Product(nil, linalg.Form{}, *scores, d.scale, x, basis)
		c.blockOf(i, c.roots).CopyFrom(Root(gramOf(*scores)))
	})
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
// iteration from a guess with as many columns. Missing cells are estimated meanwhile, from the
// first rank of them.
func (d *Data) Leading(ctx context.Context, guess linalg.Matrix, rank int) linalg.Matrix {
	basis := spectral.Basis(d.pool, guess, guess.Cols)
	scores := linalg.New(d.rows, basis.Cols)
	passes := 0
	d.whileEstimatesImprove(ctx, func() float64 {
		const unsorted = 2 // passes, after which the first columns are the leading ones
		products := d.visit(basis, scores, func(i int, xv, w linalg.Matrix) float64 {
			w.CopyFrom(xv)
			if passes >= unsorted {
				d.estimate(i, xv.ColRange(0, rank), basis.ColRange(0, rank))
			}
			return 0
		}).products
		passes++
		values, vectors := linalg.Eigen(gramOf(scores))
		basis = spectral.Basis(d.pool, linalg.NewProduct(linalg.Form{}, products, vectors), basis.Cols)
		if d.holes > 0 && passes <= unsorted {
			return math.Inf(1)
		}
		return d.totalSquares() - floats.Sum(values[:rank])
	})
	return basis
}

// EstimateFrom gives the missing cells the values that suit an orthonormal basis of the channels best.
func (d *Data) EstimateFrom(ctx context.Context, basis linalg.Matrix) {
	if d.holes == 0 {
		return
	}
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
	return d.misfit(i, scores, basis, linalg.Matrix{}, linalg.Matrix{})
}

// whileEstimatesImprove repeats a pass that returns a squared error. Complete data gets two
// passes, which is enough for a start.
func (d *Data) whileEstimatesImprove(ctx context.Context, pass func() float64) {
	const leastPasses, mostPasses, leastGain = 2, 200, 1e-3
	before := math.Inf(1)
	for passes := 1; passes <= mostPasses && ctx.Err() == nil; passes++ {
		after := pass()
		settled := d.holes == 0 || before-after < leastGain*after+rounding
		if passes >= leastPasses && settled {
			return
		}
		before = after
	}
}

// Floor returns the least squared error of any model of that rank in the core's basis: that of
// profiles with no tie between the samples. noise is how much the tie would add to it if the
// data were PARAFAC2 with independent noise.
func (c *Core) Floor(rank int) (floor, noise float64) {
	floor = max(0, c.total-floats.Sum(linalg.NewSpectrum(gramOf(c.roots)).Values[:rank]))
	freedom := float64(c.data.rows-rank)*float64(c.data.channels-rank) - float64(c.data.holes)
	ties := float64(c.samples()*rank*(rank-1)) / 2
	return floor, floor/max(freedom, 1)*ties + rounding
}
