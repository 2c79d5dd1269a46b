// Package parafac2solve holds the steps of a PARAFAC2 fit (Harshman 1972):
//
//	Xᵢ ≈ Pᵢ·H·diag(aᵢ)·Cᵀ, where each Pᵢ has orthonormal columns.
//
// Xᵢ is the matrix of sample i, aᵢ its amounts, PᵢH its profiles, and C the loadings of the
// channels. Given the rest, each Pᵢ is a polar factor (Kiers, ten Berge and Bro 1999). So
// the error is a function of A, H and C alone, which a [Core] evaluates from small matrices,
// whatever the samples' lengths. A [Refiner] takes the core's answer to the data itself, and
// [Flexible] does so with profiles that are nonnegative, or that drift.
package parafac2solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// The places of the matrices in a model. Only a model of the data itself has Profiles.
const (
	Amounts   = iota // A, for data of norm 1
	CrossRoot        // H, for which HᵀH is the cross product of any sample's profiles
	Loadings         // C
	Profiles         // each sample's profiles times its amounts, one sample after another
)

// Data is a matrix for each sample, all with the same columns. Missing cells hold
// estimates, which the fit renews.
type Data struct {
	pool    *pool.Pool
	samples []sample
	// scale brings the known cells to norm 1.
	scale          float64
	rows, channels int
	holes          int
	// restraint weighs the squares of the model at the missing cells.
	restraint float64
}

type sample struct {
	values linalg.Matrix
	// first is the place of its first row among those of all samples.
	first int
	// holes lists the places of the missing cells, rising.
	holes []int
	// fitted holds the last model's values there.
	fitted []float64
	// squares is the sum of squares of the known cells, once they are scaled. Complete
	// data has it from its first compression on.
	squares float64
}

// NewData takes matrices with no gaps, whose known cells have that norm in all. Unless they
// are said to be complete, it overwrites NaN, at first with the mean of the column's known cells.
func NewData(p *pool.Pool, matrices []linalg.Matrix, norm float64, complete bool) *Data {
	d := &Data{pool: p, samples: make([]sample, len(matrices)), scale: 1 / norm, channels: matrices[0].Cols}
	for i, values := range matrices {
		d.samples[i] = sample{values: values, first: d.rows}
		d.rows += values.Rows
	}
	if complete {
		return d
	}
	p.Run(len(matrices), func(i int) { d.samples[i].measure(d.scale) })
	for _, s := range d.samples {
		d.holes += len(s.holes)
	}
	if d.holes > 0 {
		d.fillWithMeans()
	}
	return d
}

// UsePool hands the data to a later fit, which has its own threads.
func (d *Data) UsePool(p *pool.Pool) { d.pool = p }

func (s *sample) cells() []float64 { return s.values.Data[:s.values.Rows*s.values.Cols] }

// measure finds the holes, and zeroes them.
func (s *sample) measure(scale float64) {
	cells := s.cells()
	norm := linalg.Norm(nil, cells)
	if math.IsNaN(norm) {
		for k, v := range cells {
			if math.IsNaN(v) {
				s.holes = append(s.holes, k)
				cells[k] = 0
			}
		}
		s.fitted = make([]float64, len(s.holes))
		norm = linalg.Norm(nil, cells)
	}
	s.squares = (scale * norm) * (scale * norm)
}

func (d *Data) fillWithMeans() {
	sums, missing := make([]float64, d.channels), make([]int, d.channels)
	for _, s := range d.samples {
		floats.Add(sums, linalg.ColumnSums(nil, s.values))
		for _, k := range s.holes {
			missing[k%d.channels]++
		}
	}
	for _, s := range d.samples {
		for _, k := range s.holes {
			channel := k % d.channels
			s.values.Data[k] = sums[channel] / float64(max(1, d.rows-missing[channel]))
		}
	}
}

// RowsOf returns a sample's part of a matrix that has the rows of all samples.
func (d *Data) RowsOf(i int, stacked linalg.Matrix) linalg.Matrix {
	s := &d.samples[i]
	return stacked.RowRange(s.first, s.first+s.values.Rows)
}

// A pass is what one visit to every sample yields.
type pass struct {
	// products is Σ XᵢᵀWᵢ, where Wᵢ is what the visit made of sample i.
	products linalg.Matrix
	// sum is that of the visits' results.
	sum float64
}

// visit hands use each sample's Xᵢ·c while the sample is in cache. It sets the sample's rows of w.
func (d *Data) visit(c, w linalg.Matrix, use func(i int, xc, w linalg.Matrix) float64) pass {
	products, results := linalg.New(d.channels, c.Cols), make([]float64, len(d.samples))
	cost := 2 * float64(d.rows) * float64(d.channels) * linalg.ElementCost(c.Cols)
	linalg.SumInParts(d.pool, products, len(d.samples), cost, func(sum linalg.Matrix, lo, hi int) {
		sum.Zero()
		var xc linalg.Matrix
		for i := lo; i < hi; i++ {
			x, own := d.samples[i].values, d.RowsOf(i, w)
			xc.Reshape(x.Rows, c.Cols)
			linalg.Product(nil, linalg.Form{}, xc, d.scale, x, c)
			results[i] = use(i, xc, own)
			linalg.Product(nil, linalg.Form{TransA: true, Add: true}, sum, d.scale, x, own)
		}
	})
	return pass{products, floats.Sum(results)}
}

// misfit returns the squared error of the model w·cᵀ over a sample's known cells, and estimates
// the others from it, going on by a share of their last change. It takes Xᵢ·c and cᵀc too.
func (d *Data) misfit(i int, w, c, xc, gram linalg.Matrix, share float64) float64 {
	const cancelled = 1e-8 // the share of the data's squares below which the short formula is too rough
	s := &d.samples[i]
	if s.holes == nil {
		squares := s.squares - 2*linalg.Inner(nil, xc, w) + linalg.Inner(nil, gramOf(w), gram)
		if squares > cancelled*s.squares {
			return squares
		}
	}
	fitted := linalg.Borrow[float64](w.Rows, d.channels)
	defer linalg.Return(fitted)
	linalg.MulTransB(nil, *fitted, w, c)
	cells := s.cells()
	residuals := fitted.Data[:len(cells)]
	for h, k := range s.holes {
		value := residuals[k]
		cells[k] = (1 - d.restraint) * (value + share*(value-s.fitted[h])) / d.scale
		s.fitted[h] = value
	}
	floats.AddScaled(residuals, -d.scale, cells)
	for _, k := range s.holes {
		residuals[k] = 0
	}
	return floats.Dot(residuals, residuals)
}

// report describes the model of a pass that has summed its misfits.
func (d *Data) report(p pass) driver.Report {
	squares := 0.0
	for _, s := range d.samples {
		squares += floats.Dot(s.fitted, s.fitted)
	}
	return driver.Report{Objective: p.sum + d.restraint*squares, Error: math.Sqrt(p.sum), Noise: rounding}
}

// Lean is the function [Lean] for all the known cells at once.
func (d *Data) Lean() float64 {
	cost := float64(d.rows) * float64(d.channels) / float64(len(d.samples))
	sum := d.pool.Sum(len(d.samples), cost, func(lo, hi int) (sum float64) {
		for _, s := range d.samples[lo:hi] {
			cells, first := s.cells(), 0
			for _, hole := range s.holes {
				sum += signedSquares(cells[first:hole], d.scale)
				first = hole + 1
			}
			sum += signedSquares(cells[first:], d.scale)
		}
		return sum
	})
	known := 0.0
	for _, s := range d.samples {
		known += s.squares
	}
	return sum / known
}

func signedSquares(values []float64, scale float64) (sum float64) {
	for _, v := range values {
		v *= scale
		sum += v * math.Abs(v)
	}
	return sum
}

// totalSquares returns the sum of squares of the scaled data, with the estimates.
func (d *Data) totalSquares() (total float64) {
	for _, s := range d.samples {
		squares := s.squares
		for _, k := range s.holes {
			estimate := d.scale * s.values.Data[k]
			squares += estimate * estimate
		}
		total += squares
	}
	return total
}

func gramOf(a linalg.Matrix) linalg.Matrix { return linalg.NewProduct(linalg.Form{TransA: true}, a, a) }
