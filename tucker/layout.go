package tucker

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/tuckersolve"
	"github.com/polyad-go/polyad/tensor"
)

// project returns the projector, for some modes, of scale times the data with
// zeros for its missing cells.
func (j *job) project(d *fitting.Data, c fitting.Compaction, scale float64, modes []int) layout.Projector {
	if x, listed := d.Tensor.(fitting.Listed); listed {
		entries := c.Entries(fitting.Entries(x))
		return layout.NewTrees(j.Pool, entries, modes, [][]float64{d.Filled()}, []float64{scale})[0]
	}
	return layout.NewDenseProjector(j.Pool, d.Array(), scale)
}

// projectionCost is about how many nanoseconds a projection of the data takes.
func (j *job) projectionCost(rank int) float64 {
	if _, listed := j.Data.Tensor.(fitting.Listed); listed || j.Data.Missing() > 0 {
		return j.listed * (5 + 0.05*float64(rank*rank))
	}
	return j.listed * linalg.ElementCost(rank)
}

// factorBytes is the size of that many working copies of the factors, and the model's.
func (j *job) factorBytes(copies int) float64 {
	shape, bytes := j.Data.WholeShape(), 0.0
	for mode, size := range j.compactShape() {
		rank := 1
		if j.ranks != nil {
			rank = j.ranks[mode]
		}
		bytes += 8 * float64(rank) * (float64(copies)*float64(size) + float64(shape[mode]))
	}
	return bytes
}

// newTerm lays data out for the given ranks, and returns the scale that brings it
// to unit RMS.
func (j *job) newTerm(
	d *fitting.Data, c fitting.Compaction, coverage [][]float64, ranks []int,
) (tuckersolve.Term, float64, error) {
	_, sparse := d.Tensor.(*tensor.Sparse)
	_, dense := d.Tensor.(*tensor.Dense)
	// It is cheaper to take a few missing cells out of all, but that loses the
	// equations of a slice that is nearly all holes.
	nearlyEmpty := func(shares []float64) bool { return slices.Min(shares) < 0.05 }
	fewHoles := dense && d.Weights == nil && d.Density() > 0.5 && !slices.ContainsFunc(coverage, nearlyEmpty)
	listed := d.Holes
	if !fewHoles {
		listed = d.Len() - d.Holes
	}
	masked := d.Holes > 0 && d.AvoidsListing(float64(listed))
	whole := (sparse || fewHoles || masked) && j.method != SGD
	if whole && dense && !d.Streamed() {
		need, _ := layout.ProjectorBytes(d.Shape(), ranks)
		if masked {
			need *= 2 // for the mask's projector
		}
		if err := memory.Check("the projections for a core of "+tensor.FormatShape(ranks), need); err != nil {
			return tuckersolve.Term{}, 0, err
		}
	}
	if !whole || d.Missing() > 0 {
		need := tuckersolve.Bytes(c.Shape(d.Shape()), ranks, j.Pool.Threads())
		if err := memory.Check("a core of "+tensor.FormatShape(ranks)+" with missing cells", need); err != nil {
			return tuckersolve.Term{}, 0, err
		}
	}
	if !whole {
		return j.listedTerm(d, c)
	}
	modes := numbers.Below(len(ranks))
	t := tuckersolve.Term{Base: 1, Count: tensor.Size(d.WholeShape()) - d.Missing()}
	scale := math.Sqrt(t.Count) / d.Norm
	t.Values = j.project(d, c, scale, modes)
	if masked {
		t.Base = 0
		t.Weights = layout.NewDenseProjector(j.Pool, d.Mask(), 1)
	} else if d.Missing() > 0 { // perhaps only in other processes
		t.Weights = layout.NewTrees(j.Pool, c.Entries(d.HoleEntries()), modes, [][]float64{nil}, []float64{-1})[0]
	}
	return t, scale, nil
}

// listedTerm is newTerm by a list of the known cells.
func (j *job) listedTerm(d *fitting.Data, c fitting.Compaction) (t tuckersolve.Term, scale float64, err error) {
	modes := numbers.Below(len(d.Shape()))
	bytesPerCell := float64(40 + 24*len(modes))
	if err := memory.Check("the data's layout", float64(d.Len()-d.Holes)*bytesPerCell); err != nil {
		return t, 0, err
	}
	entries, weights, err := d.Known()
	if err != nil {
		return t, 0, err
	}
	entries = c.Entries(entries)
	products := entries.Values
	weight := float64(len(entries.Values))
	t.Count = d.Split.All().Total(weight)
	if weights != nil {
		weight = floats.Sum(weights)
		products = floats.MulTo(make([]float64, len(weights)), weights, products)
	}
	meanWeight := d.Split.All().Total(weight) / t.Count
	scale = math.Sqrt(t.Count*meanWeight) / d.Norm
	scales := []float64{scale / meanWeight, 1 / meanWeight}
	trees := layout.NewTrees(j.Pool, entries, modes, [][]float64{products, weights}, scales)
	if weights != nil && j.method == SGD {
		weights = floats.ScaleTo(products, 1/meanWeight, weights) // the trees have their own copy
	}
	t.Values, t.Weights = trees[0], trees[1]
	t.Cells = tuckersolve.Cells{Entries: entries, Weights: weights, Scale: scale}
	return t, scale, nil
}
