package synth

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Generator is a way to draw a factor, the weights or a core.
type Generator string

// The generators, under Tensor Toolbox's names.
const (
	Normal     Generator = "randn"      // standard normal entries
	Uniform    Generator = "rand"       // entries uniform between 0 and 1
	Orthogonal Generator = "orthogonal" // orthonormal columns
	Stochastic Generator = "stochastic" // nonnegative columns that sum to 1
	Ones       Generator = "ones"       // every entry 1
)

// Each use has its own stream, so that a start never equals the truth that was
// drawn from the same seed.
const (
	problemStream = 0x73796e7468_00 + iota
	guessStream
	sparseStream
	exampleStream
)

func newRand(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

// fill draws a row-major matrix with that many columns.
func (g Generator) fill(rng *rand.Rand, values []float64, cols int) error {
	var draw func() float64
	switch g {
	case Normal, Orthogonal:
		draw = rng.NormFloat64
	case Uniform, Stochastic:
		draw = func() float64 { return 1 - rng.Float64() } // never 0
	case Ones:
		draw = func() float64 { return 1 }
	default:
		return fmt.Errorf("there is no generator %q: use randn, rand, orthogonal, stochastic or ones", g)
	}
	for k := range values {
		values[k] = draw()
	}
	f := mat.NewDense(len(values)/cols, cols, values)
	if g == Stochastic {
		sumToOne(f)
	}
	if g == Orthogonal {
		return orthonormalize(f)
	}
	return nil
}

// sumToOne divides each column by its sum, unless that is 0, and returns the sums.
func sumToOne(f *mat.Dense) []float64 {
	size, rank := f.Dims()
	sums, scales := make([]float64, rank), make([]float64, rank)
	for i := range size {
		floats.Add(sums, f.RawRowView(i))
	}
	for r, sum := range sums {
		scales[r] = 1 / cmp.Or(sum, 1)
	}
	linalg.ScaleColumns(nil, linalg.View(f), linalg.View(f), scales)
	return sums
}

// orthonormalize makes, of Gaussian columns, a uniformly random orthonormal set.
func orthonormalize(f *mat.Dense) error {
	size, rank := f.Dims()
	if rank > size {
		return fmt.Errorf("%d orthogonal or equally collinear columns need a size of at least %d, not %d",
			rank, rank, size)
	}
	// Q = F·R⁻¹, for the Cholesky factor R of FᵀF, is what Gram-Schmidt gives. A
	// second round removes the rounding error of the first.
	q, root := linalg.View(f), linalg.New(rank, rank)
	for range 2 {
		if !linalg.InverseRoot(root, linalg.NewProduct(linalg.Form{TransA: true}, q, q)) {
			return errors.New("the columns that were drawn are not independent: try another seed")
		}
		linalg.Transform(nil, q, root)
	}
	return nil
}

// correlate gives orthonormal columns the cosine c with each other, multiplying
// them by aI + b11ᵀ, the square root of (1−c)I + c11ᵀ.
func correlate(f *mat.Dense, c float64) {
	size, rank := f.Dims()
	a := math.Sqrt(1 - c)
	b := (math.Sqrt(1+float64(rank-1)*c) - a) / float64(rank)
	for i := range size {
		row := f.RawRowView(i)
		sum := floats.Sum(row)
		floats.Scale(a, row)
		floats.AddConst(b*sum, row)
	}
}

// randomModel returns a model with random factors, and weights or a core of ones.
func randomModel(rng *rand.Rand, kind model.Kind, shape, ranks []int, g Generator) (*model.Model, error) {
	kind = cmp.Or(kind, model.CP)
	if err := tensor.CheckShape(shape); err != nil {
		return nil, err
	}
	ranks, err := rankOfEachMode(kind, ranks, len(shape))
	if err != nil {
		return nil, err
	}
	bytes := 0.0
	for mode, size := range shape {
		bytes += 16 * float64(size) * float64(ranks[mode]) // with a working copy
	}
	if err := memory.Check("the model", bytes); err != nil {
		return nil, err
	}
	factors := make([]*mat.Dense, len(shape))
	for mode, size := range shape {
		factors[mode] = mat.NewDense(size, ranks[mode], nil)
		if err := g.fill(rng, factors[mode].RawMatrix().Data, ranks[mode]); err != nil {
			return nil, fmt.Errorf("mode %d: %w", mode+1, err)
		}
	}
	if kind == model.CP {
		return model.NewCP(nil, factors...)
	}
	core, err := tensor.NewDense(ranks, nil)
	if err != nil {
		return nil, err
	}
	floats.AddConst(1, core.Values())
	return model.NewTucker(core, factors...)
}

func rankOfEachMode(kind model.Kind, ranks []int, order int) ([]int, error) {
	switch {
	case kind != model.CP && kind != model.Tucker:
		return nil, fmt.Errorf("the kind of model must be cp or tucker, not %q", kind)
	case len(ranks) == 1:
		ranks = slices.Repeat(ranks, order)
	case kind == model.CP:
		return nil, fmt.Errorf("a CP model has one rank, not %d", len(ranks))
	case len(ranks) != order:
		return nil, fmt.Errorf("there are %d ranks for %d modes", len(ranks), order)
	}
	for _, rank := range ranks {
		if rank < 1 || rank > model.MaxRank {
			return nil, fmt.Errorf("the rank must be from 1 to %d, not %d", model.MaxRank, rank)
		}
	}
	return ranks, nil
}
