package spectral

import (
	"cmp"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// An operator sets dst to G·q, for a positive semidefinite G. Neither has gaps.
type operator func(dst, q linalg.Matrix)

const (
	tolerance    = 1e-9
	mostProducts = 200
	// searchBlocks is the number of blocks of k vectors in the search space.
	searchBlocks = 3
)

// A search is the locally optimal block iteration of Knyazev (LOBPCG, 2001),
// with an orthonormal basis: each step takes the best k vectors in the span of
// the present ones, those before and the residuals.
type search struct {
	pool         *pool.Pool
	k, size      int           // vectors wanted, and columns in use
	basis, image linalg.Matrix // image = G·basis
	values       []float64     // of the first k columns
}

// iterate returns the k leading eigenpairs of an n×n operator, or the best that
// the effort allows, and whether they met its tolerance.
func iterate(p *pool.Pool, g operator, n, k int, effort Effort) (linalg.Matrix, []float64, bool) {
	width := min(searchBlocks*k, n)
	s := search{pool: p, k: k, basis: linalg.New(n, width), image: linalg.New(n, width)}
	effort.Start.Rows = n
	in := Basis(p, effort.Start, k)
	out := linalg.New(n, k)
	s.basis.ColRange(0, k).CopyFrom(in)
	for products := 1; ; products++ {
		g(out, in)
		s.image.ColRange(s.size, s.size+in.Cols).CopyFrom(out)
		s.size += in.Cols
		s.rayleighRitz()
		in.Reshape(n, k)
		open := s.residuals(in, cmp.Or(effort.Tolerance, tolerance))
		if open == 0 || products >= cmp.Or(effort.Products, mostProducts) {
			return s.basis.ColRange(0, k), s.values, open == 0
		}
		open = min(open, width-s.size)
		s.basis.ColRange(s.size, s.size+open).CopyFrom(in.ColRange(0, open))
		open = extend(p, s.basis.ColRange(0, s.size+open), s.size) - s.size
		if open == 0 {
			return s.basis.ColRange(0, k), s.values, true
		}
		in.Reshape(n, open)
		out.Reshape(n, open)
		in.CopyFrom(s.basis.ColRange(s.size, s.size+open))
	}
}

// rayleighRitz turns the basis so that its first k columns are the best in its
// span, and shrinks it to those and the directions in which they just moved.
func (s *search) rayleighRitz() {
	basis, image := s.basis.ColRange(0, s.size), s.image.ColRange(0, s.size)
	h := linalg.New(s.size, s.size)
	linalg.MulTransA(s.pool, h, image, basis)
	linalg.Mirror(h)
	spectrum := linalg.NewSpectrum(h)
	s.values = spectrum.Values[:s.k]
	turn := linalg.New(s.size, min(2*s.k, s.size))
	best := spectrum.Vectors(s.k)
	turn.ColRange(0, s.k).CopyFrom(best)
	if moved := turn.Cols - s.k; moved > 0 {
		turn.RowRange(s.k, s.size).
			ColRange(s.k, turn.Cols).
			CopyFrom(best.RowRange(s.k, s.size).ColRange(s.k-moved, s.k))
	}
	s.size = extend(nil, turn, s.k)
	linalg.Transform(s.pool, basis, turn.ColRange(0, s.size))
	linalg.Transform(s.pool, image, turn.ColRange(0, s.size))
}

// residuals puts in the leading columns of r the residuals Gv − λv that are
// above the tolerance, and returns their number.
func (s *search) residuals(r linalg.Matrix, tolerance float64) int {
	squares := make([]float64, s.k)
	for i := range r.Rows {
		row, v, gv := r.Row(i), s.basis.Row(i), s.image.Row(i)
		for j, value := range s.values {
			row[j] = gv[j] - value*v[j]
			squares[j] += row[j] * row[j]
		}
	}
	var open []int
	for j, value := range s.values {
		if limit := tolerance*value + 10*Resolution*s.values[0]; squares[j] > limit*limit {
			open = append(open, j)
		}
	}
	for i := range r.Rows {
		row := r.Row(i)
		for to, from := range open {
			row[to] = row[from]
		}
	}
	return len(open)
}

// spectrumCost is about how many nanoseconds the spectrum of an n×n matrix takes.
func spectrumCost(n int) float64 { return float64(n) * float64(n) * (30 + 0.15*float64(n)) }

// stepCost is the same for a step of a search, without its product.
func stepCost(n, k int) float64 {
	return spectrumCost(searchBlocks*k) + float64(n*k)*(10+0.7*float64(k))
}

// affordable returns the effort, cut to the products that cost as much as a
// direct method. Trying those first wastes at most a factor of two. It reports
// false if they are too few to be worth trying.
func (e Effort) affordable(direct, step float64) (Effort, bool) {
	const usualProducts = 6
	wanted := cmp.Or(e.Products, mostProducts)
	e.Products = int(min(direct/step, float64(wanted)))
	return e, e.Products >= min(usualProducts, wanted)
}

// tryIteration iterates for as long as that is cheaper than a direct method. It
// reports whether that gave what the effort asks for; if not, the vectors, if
// there are any, are a start.
func tryIteration(
	p *pool.Pool, g operator, n, k int, effort Effort, productCost, directCost float64,
) (linalg.Matrix, []float64, bool) {
	trial, worthwhile := effort.affordable(directCost, productCost+stepCost(n, k))
	if !worthwhile || n < 2*searchBlocks*k {
		return effort.Start, nil, false
	}
	vectors, values, converged := iterate(p, g, n, k, trial)
	return vectors, values, converged || trial.Products == cmp.Or(effort.Products, mostProducts)
}

// leadingOf returns the k leading eigenpairs of an explicit Gram matrix.
func leadingOf(p *pool.Pool, gram linalg.Matrix, k int, effort Effort) (linalg.Matrix, []float64) {
	n := gram.Rows
	product := func(dst, q linalg.Matrix) { linalg.Mul(p, dst, gram, q) }
	productCost := float64(n*n) * linalg.ElementCost(k)
	if vectors, values, ok := tryIteration(p, product, n, k, effort, productCost, spectrumCost(n)); ok {
		return vectors, values
	}
	spectrum := linalg.NewSpectrum(gram)
	return spectrum.Vectors(k), spectrum.Values
}
