package cp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/tensor"
)

// A source lays a tensor out in the way that makes its sweeps fastest.
type source struct {
	*fitting.Data
	pool       *pool.Pool
	coverage   fitting.Coverage
	compaction fitting.Compaction
	zeroWeight float64
	// modes lists those that sweeps update, in order.
	modes []int
	rank  int

	// The term is weight·Σ w·(scale·x − m)².
	weight, scale float64
}

// term returns the data as a term whose value for the zero model is size. It is
// scaled so that a good model has a norm of about 1, however many cells are missing.
func (s source) term(size float64) (data cpsolve.Data, scale float64, err error) {
	if len(s.modes) == 0 {
		s.modes = []int{0} // to measure the error
	}
	density := s.Density()
	zeros := s.zeroWeight != 0 && s.zeroWeight != 1
	if zeros {
		sparse := *s.Data
		sparse.Tensor, err = tensor.ToSparse(s.Tensor)
		if err != nil {
			return nil, 0, err
		}
		s.Data = &sparse
		density -= (1 - s.zeroWeight) * (1 - s.Split.All().Total(float64(s.Len()))/tensor.Size(s.WholeShape()))
	}
	s.weight, s.scale = s.units(size, density)
	if err := s.checkMemory(); err != nil {
		return nil, 0, err
	}
	switch x := s.Tensor.(type) {
	case *tensor.Sparse:
		data = s.sparse(fitting.Entries(x), zeros)
	case *tensor.Observed:
		data = s.listed(fitting.Entries(x), s.Weights, s.weight, s.scale)
	default:
		data, err = s.dense()
	}
	return data, s.scale, err
}

func (s source) units(size, density float64) (weight, scale float64) {
	return size / density, math.Sqrt(density) / s.Norm
}

func (s source) checkMemory() error {
	perCell := 16.0 // two copies of dense data with holes
	if _, listed := s.Tensor.(fitting.Listed); listed {
		perCell = float64(len(s.modes) * (6 + 2*len(s.Shape())))
	} else if s.Streamed() || s.Missing() == 0 && s.Weights == nil {
		return nil
	}
	return memory.Check("the data's layout", perCell*float64(s.Len()))
}

func (s source) complete(x layout.Complete, weight float64) *cpsolve.Complete {
	return &cpsolve.Complete{
		Pool:        s.pool,
		Layout:      x,
		Weight:      weight,
		SquaredNorm: s.squaredNorm(),
	}
}

// squaredNorm returns this process's equal share of that of the scaled data.
func (s source) squaredNorm() float64 {
	return (s.scale * s.Norm) * (s.scale * s.Norm) / float64(s.Split.All().Size())
}

func (s source) listed(e layout.Entries, weights []float64, weight, scale float64) *cpsolve.Listed {
	return &cpsolve.Listed{
		Pool:   s.pool,
		Slices: layout.NewSlices(s.pool, s.compaction.Entries(e), weights, s.modes),
		Weight: weight,
		Scale:  scale,
	}
}

// holes returns the change that takes the missing cells out of complete data.
func (s source) holes() *cpsolve.Listed { return s.listed(s.HoleEntries(), nil, -s.weight, 0) }

func (s source) sparse(e layout.Entries, weighZeros bool) cpsolve.Data {
	e.Values = s.Filled()
	if weighZeros {
		return s.weightedZeros(e)
	}
	all := layout.NewSparse(s.pool, s.compaction.Entries(e), s.scale, s.modes, s.rank)
	if s.Missing() > 0 {
		return &cpsolve.Amended{Whole: s.complete(all, s.weight), Changes: s.holes()}
	}
	return s.complete(all, s.weight)
}

// weightedZeros lists each entry with the weight that it has beyond a zero's.
func (s source) weightedZeros(e layout.Entries) cpsolve.Data {
	beyond := 1 - s.zeroWeight
	var weights []float64
	if s.Missing() > 0 {
		weights = slices.Repeat([]float64{1}, len(e.Values))
		for k, v := range s.Values() {
			if math.IsNaN(v) {
				weights[k] = -s.zeroWeight / beyond
			}
		}
	}
	return &cpsolve.WeightedZeros{
		Weight:      s.weight * s.zeroWeight,
		Changes:     s.listed(e, weights, s.weight*beyond, s.scale/beyond),
		SquaredNorm: s.weight * s.squaredNorm(),
	}
}

func (s source) array(a layout.Array, scale float64) *layout.Dense {
	return layout.NewDense(s.pool, a, scale, s.modes)
}

func (s source) dense() (cpsolve.Data, error) {
	if s.Missing() == 0 && s.Weights == nil {
		all := s.array(s.Array(), s.scale)
		return s.complete(all, s.weight), memory.Check("the partial products", all.PartialBytes(s.rank))
	}
	all := s.array(s.WithHoles(), s.scale)
	cells := &cpsolve.Incomplete{Layout: all, Weights: s.Weights, Weight: s.weight, Scale: s.scale}
	byHoles, byMask, byEntries := s.costs(all)
	switch min(byHoles, byMask, byEntries) {
	case byHoles:
		return &cpsolve.Amended{
			Whole:   s.complete(s.array(s.Array(), s.scale), s.weight),
			Changes: s.holes(),
			Cells:   cells,
		}, nil
	case byMask:
		products, weights := s.weighted()
		return &cpsolve.Weighted{
			Incomplete: cells,
			Pool:       s.pool,
			Products:   s.array(products, s.weight*s.scale),
			Weights:    s.array(weights, s.weight),
		}, nil
	}
	entries, weights, err := s.Known()
	if err != nil {
		return nil, err
	}
	return s.listed(entries, weights, s.weight, s.scale), nil
}

// weighted returns dense data times its weights, and the weights, which are 0 for a missing cell.
func (s source) weighted() (products, weights layout.Array) {
	if s.Weights == nil {
		return s.Array(), s.Mask()
	}
	values := floats.MulTo(memory.Make[float64](len(s.Weights)), s.Filled(), s.Weights)
	return layout.NewArray(s.Shape(), values), layout.NewArray(s.Shape(), s.Weights)
}

// costs estimates the time to build a mode's rows in three ways: from all cells
// less the holes, from products with the mask, and from the known entries.
func (s source) costs(all *layout.Dense) (byHoles, byMask, byEntries float64) {
	size := tensor.Size(s.WholeShape())
	pairs := linalg.TriangleSize(s.rank)
	pass := s.Split.All().Total(all.Cost(s.rank))
	byHoles = pass + s.Missing()*normal.EntryCost(s.rank)
	byMask = pass + size*linalg.ElementCost(pairs)*2/float64(len(s.Shape()))
	byEntries = (size - s.Missing()) * normal.EntryCost(s.rank)
	// Subtraction loses the G of a slice that is nearly all holes.
	nearlyEmpty := func(share float64) bool { return share > 0 && share < 0.05 }
	if s.Weights != nil || slices.ContainsFunc(slices.Concat(s.coverage...), nearlyEmpty) {
		byHoles = math.Inf(1)
	}
	if float64(slices.Max(s.WholeShape()))*float64(pairs) > max(size, 1<<22) {
		byMask = math.Inf(1) // the rows' G would outweigh the data
	}
	if !math.IsInf(byMask, 1) && s.AvoidsListing(s.Missing()) {
		byHoles = math.Inf(1)
	}
	if !math.IsInf(byMask, 1) && s.AvoidsListing(size-s.Missing()) {
		byEntries = math.Inf(1)
	}
	return byHoles, byMask, byEntries
}
