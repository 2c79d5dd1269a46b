package cp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/gcp"
	"github.com/polyad-go/polyad/internal/layout"
	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
	"github.com/polyad-go/polyad/model"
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

	// slices groups the entries of listed data, and zeros a sample of the rest.
	slices, zeros func() *layout.Slices
}

// The parts of the seed's stream that are not a start's.
const shuffleStream, zerosStream, methodStream = -2, -3, -4

func (j *job) newCells() (*cells, error) {
	data := *j.data
	c := &cells{Data: &data, pool: j.pool, compaction: j.compaction, modes: j.order, rank: j.width(j.rank()), key: fitting.Key(j.Seed)}
	c.shape = j.compaction.Shape(data.Shape())
	if c.size = tensor.Size(c.shape); len(c.modes) == 0 {
		c.modes = []int{0} // to measure the model
	}
	g := data.Split.All()
	c.wholeSize = g.Total(c.size)
	var err error
	_, observed := data.Tensor.(*tensor.Observed)
	_, dense := data.Tensor.(*tensor.Dense)
	switch weighZeros := j.ZeroWeight != 0 && j.ZeroWeight != 1; {
	case weighZeros && observed:
		return nil, fitting.Refuse("zero-weight", "the data's unlisted cells are missing, not zero")
	case weighZeros:
		c.Tensor, err = tensor.ToSparse(c.Tensor)
	case dense && c.listingPays(c.wholeSize-c.Missing()):
		c.Tensor, err = tensor.ToObserved(c.Tensor)
		c.Holes, c.Weights = 0, slices.DeleteFunc(slices.Clone(c.Weights), func(w float64) bool { return w == 0 })
	}
	if _, sparse := c.Tensor.(*tensor.Sparse); sparse {
		c.zeroWeight = cmp.Or(j.ZeroWeight, 1)
	}
	if err != nil {
		return nil, err
	}
	c.wholeListed = g.Total(float64(len(c.Values())))
	c.slices = sync.OnceValue(func() *layout.Slices { return layout.NewSlices(c.pool, c.entries(), c.Weights, c.modes) })
	c.zeros = sync.OnceValue(c.sampleZeros)
	if !c.listed() {
		return c, nil
	}
	return c, c.checkListing(len(c.Values()))
}

// listingPays reports whether that many entries take less time than all cells.
func (c *cells) listingPays(entries float64) bool {
	return entries*gcp.EntryCost(c.rank) < c.wholeSize*gcp.CellCost(c.rank)
}

func (c *cells) checkListing(entries int) error {
	return memory.Check("the data's layout", float64(entries)*float64(len(c.modes)*(16+2*len(c.shape))))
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

func (c *cells) array(values, weights []float64, f gcp.Func) *gcp.Array {
	return &gcp.Array{Layout: layout.NewDense(c.pool, c.shape, values, 1, c.modes), Values: values, Weights: weights, F: f}
}

// population returns the cells under a loss of scale times the data.
func (c *cells) population(loss gcp.Loss, scale float64) *gcp.Population {
	pop := &gcp.Population{Entries: c.entries(), Weights: c.Weights, F: gcp.Cellwise(loss, scale, 1, c.Holes > 0)}
	if c.zeroWeight > 0 {
		pop.Zeros = gcp.Cellwise(loss, scale, c.zeroWeight, false)
		pop.F = gcp.Less(pop.F, pop.Zeros)
	}
	return pop
}

// terms returns the sum of a loss of scale times the data. The zeros of sparse data
// have a formula, or are visited one by one if there are at most limit cells, or
// else are sampled, so that the sum is not exact.
func (c *cells) terms(loss Loss, scale, limit float64) (terms []gcp.Term, exact bool) {
	pop := c.population(loss, scale)
	if !c.listed() {
		return []gcp.Term{c.array(c.Values(), c.Weights, pop.F)}, true
	}
	listed := &gcp.Listed{Pool: c.pool, Slices: c.slices(), F: pop.F}
	switch {
	case pop.Zeros == nil:
		return []gcp.Term{listed}, true
	case loss == Gaussian:
		return []gcp.Term{listed, &gcp.Squares{Pool: c.pool, Weight: c.zeroWeight}}, true
	case c.wholeSize <= limit:
		return []gcp.Term{listed, c.array(nil, nil, pop.Zeros)}, true
	}
	listed.F = gcp.Cellwise(loss, scale, 1, c.Holes > 0)
	zeros := &gcp.Listed{Pool: c.pool, Slices: c.zeros(), F: pop.Zeros}
	return []gcp.Term{listed, zeros}, false
}

// shuffled returns the population, ready for draws.
func (c *cells) shuffled(loss gcp.Loss, scale float64) *gcp.Population {
	pop := c.population(loss, scale)
	pop.Shuffle(c.pool, uint64(c.key.With(shuffleStream)))
	return pop
}

// sampleZeros returns a weighted sample of the unlisted cells of data that is not compacted.
func (c *cells) sampleZeros() *layout.Slices {
	const least, most = 1 << 18, 1 << 21
	weights := make([]float64, min(max(least, len(c.Values())), most))
	drawn := tensor.Cells{Values: make([]float64, len(weights))}
	for range c.shape {
		drawn.Index = append(drawn.Index, make([]int32, len(weights)))
	}
	rng := rand.New(rand.NewPCG(uint64(c.key.With(zerosStream)), 0))
	c.shuffled(Gaussian, 1).DrawAny(rng, weights, func(k, mode, i int) { drawn.Index[mode][k] = int32(i) })
	c.pool.Split(len(weights), 200, func(_, lo, hi int) {
		for k, index := lo, make([]int, len(c.shape)); k < hi; k++ {
			if c.At(drawn.At(k, index)...) != 0 {
				weights[k] = 0
			}
		}
	})
	return layout.NewSlices(c.pool, layout.Entries{Shape: c.shape, Index: drawn.Index, Values: drawn.Values}, weights, c.modes[:1])
}

// logTerm returns −Σ w·scale·x·log m. It is listed if that is asked for or is faster.
func (c *cells) logTerm(scale float64, list bool) (gcp.Term, error) {
	f, e := gcp.LogTerm(scale), c.entries()
	if c.listed() && c.Holes == 0 && c.Weights == nil {
		return &gcp.Listed{Pool: c.pool, Slices: c.slices(), F: f}, nil
	}
	if e.Values = c.Filled(); c.Weights != nil {
		e.Values = floats.MulTo(memory.Make[float64](len(e.Values)), e.Values, c.Weights)
	}
	if !c.listed() {
		nonzeros := c.pool.Sum(len(e.Values), 0.5, func(lo, hi int) float64 { return countNonzeros(e.Values[lo:hi]) })
		if !list && !c.listingPays(c.Split.All().Total(nonzeros)) {
			return c.array(e.Values, nil, f), nil
		}
		dense, err := tensor.NewDense(c.shape, e.Values)
		if err = cmp.Or(err, c.checkListing(int(nonzeros))); err != nil {
			return nil, err
		}
		sparse, err := tensor.ToSparse(dense)
		if err != nil {
			return nil, err
		}
		e = fitting.Entries(sparse)
	}
	return &gcp.Listed{Pool: c.pool, Slices: layout.NewSlices(c.pool, e, nil, c.modes), F: f}, nil
}

func countNonzeros(values []float64) float64 {
	count := 0
	for _, v := range values {
		if math.Float64bits(v) != 0 {
			count++
		}
	}
	return float64(count)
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
			e.Values[k] = 1 - fitting.OneIfNaN(v) - c.zeroWeight
		}
	}
	if c.listed() {
		t.Layout = layout.NewSparse(c.pool, e, 1, c.modes, c.rank)
	} else {
		t.Layout = layout.NewDense(c.pool, c.shape, e.Values, 1, c.modes)
	}
	return t
}

// squaredError is (x − link(m))². Only its value is used.
type squaredError struct {
	Loss
	link model.Link
}

func newSquaredError(link model.Link) Loss {
	if link == model.Identity {
		return Gaussian
	}
	return squaredError{Gaussian, link}
}

func (l squaredError) Value(dst, x, m []float64) {
	copy(dst, m)
	l.link.Apply(dst)
	floats.Mul(floats.SubTo(dst, dst, x), dst)
}
