package cp

import (
	"cmp"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/gcp"
	"github.com/polyad-go/polyad/tensor"
)

// cells lays a tensor out for sums of any function of its cells.
type cells struct {
	*fitting.Data
	pool       *pool.Pool
	compaction fitting.Compaction
	// shape is what the compaction leaves, and size its number of cells.
	shape []int
	size  float64
	// wholeSize is that of all processes, and wholeListed the cells that they list.
	wholeSize, wholeListed float64
	// zeroWeight is that of the unlisted cells: 0 unless the data is sparse.
	zeroWeight float64
	modes      []int
	rank       int
	key        fitting.Key

	// zeros returns a weighted sample of the unlisted cells.
	zeros func() (layout.Entries, []float64)
}

// The parts of the seed's stream that are not a start's.
const shuffleStream, zerosStream, methodStream = -2, -3, -4

func (j *job) newCells() (*cells, error) {
	data := *j.Data
	c := &cells{
		Data:       &data,
		pool:       j.Pool,
		compaction: j.Compaction,
		modes:      j.FreeModes,
		rank:       j.width(j.rank()),
		key:        fitting.Key(j.Seed),
	}
	c.shape = j.Compaction.Shape(data.Shape())
	c.size = tensor.Size(c.shape)
	if len(c.modes) == 0 {
		c.modes = []int{0} // to measure the model
	}
	g := data.Split.All()
	c.wholeSize = g.Total(c.size)
	var err error
	_, dense := data.Tensor.(*tensor.Dense)
	switch {
	case j.ZeroWeight != 0 && j.ZeroWeight != 1:
		c.Tensor, err = tensor.ToSparse(c.Tensor)
	case dense && c.listingPays(c.wholeSize-c.Missing()):
		c.Tensor, err = tensor.ToObserved(c.Tensor)
		c.Holes = 0
		c.Weights = c.KnownWeights()
	}
	if _, sparse := c.Tensor.(*tensor.Sparse); sparse {
		c.zeroWeight = cmp.Or(j.ZeroWeight, 1)
	}
	if err != nil {
		return nil, err
	}
	c.wholeListed = g.Total(float64(len(c.Values())))
	c.zeros = sync.OnceValues(c.sampleZeros)
	if !c.listed() {
		return c, nil
	}
	return c, c.checkListing(len(c.Values()))
}

// listingPays reports whether that many entries take less time than all cells.
func (c *cells) listingPays(entries float64) bool {
	return entries*float64(len(c.shape))*gcp.EntryCost(c.rank) < c.wholeSize*gcp.CellCost(c.rank)
}

func (c *cells) checkListing(entries int) error {
	return memory.Check("the data's layout", float64(entries)*float64(32+8*len(c.shape)))
}

func (c *cells) listed() bool {
	_, listed := c.Tensor.(fitting.Listed)
	return listed
}

// entries returns the listed cells, with no indices if the data is dense.
func (c *cells) entries() layout.Entries {
	if x, listed := c.Tensor.(fitting.Listed); listed {
		return c.compaction.Entries(fitting.Entries(x))
	}
	return layout.Entries{Shape: c.shape, Values: c.Values()}
}

// sum returns the sum of f over some entries: over all cells, if they have no indices.
func (c *cells) sum(e layout.Entries, weights []float64, f gcp.Func) gcp.Term {
	if e.Index != nil {
		return gcp.NewListed(c.pool, e, weights, f)
	}
	return &gcp.Array{
		Layout:  layout.NewDense(c.pool, layout.NewArray(c.shape, e.Values), 1, c.modes),
		Values:  e.Values,
		Weights: weights,
		F:       f,
	}
}

// lossFunc returns the Func of weight times a loss of scale times the data, which may have holes.
func lossFunc(loss Loss, scale, weight float64, holes bool) gcp.Func {
	if l, ok := loss.(named); ok {
		return gcp.Builtin(l.kernel(scale, weight), holes)
	}
	return gcp.Custom(loss, scale, weight, holes)
}

// population returns the cells under a loss of scale times the data.
func (c *cells) population(loss Loss, scale float64) *gcp.Population {
	pop := &gcp.Population{Entries: c.entries(), Weights: c.Weights, F: lossFunc(loss, scale, 1, c.Holes > 0)}
	if c.zeroWeight > 0 {
		pop.Zeros = lossFunc(loss, scale, c.zeroWeight, false)
		pop.F = gcp.Less(pop.F, pop.Zeros)
	}
	return pop
}

// terms returns the sum of a loss of scale times the data. The zeros of sparse data
// have a formula, or are visited one by one if there are at most limit cells, or
// else are sampled, so that the sum is not exact.
func (c *cells) terms(loss Loss, scale, limit float64) (terms []gcp.Term, exact bool) {
	pop := c.population(loss, scale)
	entries := func(f gcp.Func) gcp.Term { return c.sum(pop.Entries, c.Weights, f) }
	switch {
	case pop.Zeros == nil:
		return []gcp.Term{entries(pop.F)}, true
	case loss == Gaussian:
		return []gcp.Term{entries(pop.F), &gcp.Squares{Pool: c.pool, Weight: c.zeroWeight}}, true
	case c.wholeSize <= limit:
		return []gcp.Term{entries(pop.F), c.sum(layout.Entries{}, nil, pop.Zeros)}, true
	}
	zeros, weights := c.zeros()
	return []gcp.Term{entries(lossFunc(loss, scale, 1, c.Holes > 0)), c.sum(zeros, weights, pop.Zeros)}, false
}

// shuffled returns the population, ready for draws.
func (c *cells) shuffled(loss Loss, scale float64) *gcp.Population {
	pop := c.population(loss, scale)
	pop.Shuffle(c.pool, uint64(c.key.With(shuffleStream)))
	return pop
}

// sampleZeros returns a weighted sample of the unlisted cells of data that is not compacted.
func (c *cells) sampleZeros() (layout.Entries, []float64) {
	const least, most = 1 << 18, 1 << 21
	weights := make([]float64, min(max(least, len(c.Values())), most))
	drawn := tensor.Cells{Values: make([]float64, len(weights))}
	for range c.shape {
		drawn.Index = append(drawn.Index, make([]int32, len(weights)))
	}
	rng := rand.New(rand.NewPCG(uint64(c.key.With(zerosStream)), 0))
	c.shuffled(Gaussian, 1).DrawAny(rng, drawn.Index, weights, 0)
	c.pool.Split(len(weights), 200, func(_, lo, hi int) {
		for k, index := lo, make([]int, len(c.shape)); k < hi; k++ {
			if c.At(drawn.At(k, index)...) != 0 {
				weights[k] = 0
			}
		}
	})
	return layout.Entries{Shape: c.shape, Index: drawn.Index, Values: drawn.Values}, weights
}

// counts returns weight times value for the cells of Poisson's logarithms. Dense data
// is listed only if that is asked for or is faster.
func (c *cells) counts(list bool) (layout.Entries, error) {
	e := c.entries()
	e.Values = c.Filled()
	if c.Weights != nil {
		e.Values = floats.MulTo(memory.Make[float64](len(e.Values)), e.Values, c.Weights)
	}
	if c.listed() {
		return e, nil
	}
	nonzeros := countNonzeros(c.pool, e.Values)
	if !list && !c.listingPays(c.Split.All().Total(nonzeros)) {
		return e, nil
	}
	dense, err := tensor.NewDense(c.shape, e.Values)
	err = cmp.Or(err, c.checkListing(int(nonzeros)))
	if err != nil {
		return e, err
	}
	sparse, err := tensor.ToSparse(dense)
	if err != nil {
		return e, err
	}
	return fitting.Entries(sparse), nil
}

func countNonzeros(p *pool.Pool, values []float64) float64 {
	return p.Sum(len(values), 0.5, func(lo, hi int) float64 {
		count := 0
		for _, word := range memory.Words(values[lo:hi]) {
			if word != 0 {
				count++
			}
		}
		return float64(count)
	})
}

// exposure returns Σ w·m, the rest of Poisson's loss.
func (c *cells) exposure() *gcp.Linear {
	t := &gcp.Linear{Pool: c.pool, Uniform: c.zeroWeight}
	e := c.entries()
	switch whole := c.Holes == 0 && c.Weights == nil; {
	case whole && (!c.listed() || c.zeroWeight == 1):
		t.Uniform = 1
		return t
	case c.zeroWeight == 1:
		e = c.compaction.Entries(c.HoleEntries())
		floats.AddConst(-1, e.Values)
	case c.Weights != nil:
		e.Values = c.Weights
	default:
		e.Values = memory.Make[float64](len(e.Values))
		for k, v := range c.Values() {
			e.Values[k] = 1 - numbers.OneIfNaN(v) - c.zeroWeight
		}
	}
	if c.listed() {
		t.Layout = layout.NewSparse(c.pool, e, 1, c.modes, c.rank)
	} else {
		t.Layout = layout.NewDense(c.pool, layout.NewArray(c.shape, e.Values), 1, c.modes)
	}
	return t
}
