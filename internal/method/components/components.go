// Package components measures the components of a CP model under way, and adds and
// drops some. It works on factors alone, whose columns carry the components' sizes.
package components

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Set is the components of one model.
type Set struct {
	Pool *pool.Pool
	// Split says which of the tensor's slices this process holds, if not all.
	Split *group.Split
	// Factors holds the tensor's Order factors, and then those of any side matrices.
	Factors []linalg.Matrix
	Order   int
	// Rank counts the components. Further columns are offsets.
	Rank int
}

// gram returns the Gram matrix of a mode's components.
func (s *Set) gram(mode int) linalg.Matrix {
	g := linalg.New(s.Rank, s.Rank)
	linalg.Gram(s.Pool, g, s.Factors[mode].ColRange(0, s.Rank))
	s.Split.OverRows(mode).Sum(g.Data)
	return g
}

// A Geometry holds the components' sizes, and for each mode the cosines between
// its columns.
type Geometry struct {
	Sizes   []float64
	norms   [][]float64
	cosines []linalg.Matrix
}

// Geometry measures the components.
func (s *Set) Geometry() Geometry {
	g := Geometry{Sizes: slices.Repeat([]float64{1}, s.Rank)}
	for mode := range s.Order {
		cosines := s.gram(mode)
		norms := linalg.DiagonalOf(cosines)
		for r, square := range norms {
			norms[r] = math.Sqrt(square)
		}
		for r, norm := range norms {
			for k, other := range norms {
				cosines.Row(r)[k] /= max(norm*other, math.SmallestNonzeroFloat64)
			}
		}
		floats.Mul(g.Sizes, norms)
		g.norms = append(g.norms, norms)
		g.cosines = append(g.cosines, cosines)
	}
	return g
}

// congruences returns the product of the cosines over all modes but one, which may be −1.
func (g Geometry) congruences(skipped int) linalg.Matrix {
	product := linalg.New(len(g.Sizes), len(g.Sizes))
	product.Fill(1)
	for mode, cosines := range g.cosines {
		if mode != skipped {
			floats.Mul(product.Data, cosines.Data)
		}
	}
	return product
}

// LeastCongruence returns that of the two components that cancel most, or 1 for one alone.
func (g Geometry) LeastCongruence() float64 { return slices.Min(g.congruences(-1).Data) }

// Peaks returns the model's value, with any offsets, at the cell where each component
// is largest.
func (s *Set) Peaks() []float64 {
	terms := linalg.New(s.Rank, s.Factors[0].Cols)
	terms.Fill(1)
	for mode, part := range s.Factors[:s.Order] {
		for r, row := range s.peakRows(mode, part) {
			floats.Mul(terms.Row(r), row)
		}
	}
	peaks := make([]float64, s.Rank)
	for r := range peaks {
		peaks[r] = floats.Sum(terms.Row(r))
	}
	return peaks
}

// peakRows returns, for each component, the row of a mode's factor in which it is
// largest. Of rows that tie in several processes, it returns the mean.
func (s *Set) peakRows(mode int, part linalg.Matrix) [][]float64 {
	largest, at := make([]float64, s.Rank), make([]int, s.Rank)
	for i := range part.Rows {
		for r, v := range part.Row(i)[:s.Rank] {
			if math.Abs(v) > largest[r] {
				largest[r], at[r] = math.Abs(v), i
			}
		}
	}
	processes := s.Split.OverRows(mode)
	overall := processes.Max(slices.Clone(largest))
	rows := make([][]float64, s.Rank)
	for r := range rows {
		row := make([]float64, part.Cols+1) // the last element counts the ties
		if part.Rows > 0 && largest[r] == overall[r] {
			copy(row, part.Row(at[r]))
			row[part.Cols] = 1
		}
		processes.Sum(row)
		rows[r] = row[:part.Cols]
		floats.Scale(1/row[part.Cols], rows[r])
	}
	return rows
}

// With returns a copy that has further components, whose columns in the tensor's
// modes are given. Those in side matrices' factors are zero.
func (s *Set) With(columns []linalg.Matrix) *Set {
	wider, added := *s, columns[0].Cols
	wider.Rank += added
	wider.Factors = nil
	for n, old := range s.Factors {
		factor := linalg.New(old.Rows, old.Cols+added)
		factor.ColRange(0, s.Rank).CopyFrom(old.ColRange(0, s.Rank))
		if n < s.Order {
			factor.ColRange(s.Rank, wider.Rank).CopyFrom(columns[n])
		}
		if old.Cols > s.Rank {
			factor.ColRange(wider.Rank, factor.Cols).CopyFrom(old.ColRange(s.Rank, old.Cols))
		}
		wider.Factors = append(wider.Factors, factor)
	}
	return &wider
}

// Orthogonalise rotates the components of a two-way model so that none cancels another,
// and leaves the model as it is: A·Bᵀ = (A·V)(B·V)ᵀ for the eigenvectors V of BᵀB.
func (s *Set) Orthogonalise() {
	_, rotation := linalg.Eigen(s.gram(1))
	for _, factor := range s.Factors {
		linalg.Transform(s.Pool, factor, rotation)
	}
}
