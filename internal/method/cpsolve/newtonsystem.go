package cpsolve

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A system is (JᵀJ + μD)·V = descent, where D is the diagonal that JᵀJ would have
// if all components were as large as the largest, and
//
//	(JᵀJ·V)ₙ = VₙΓₙ + Aₙ·Σ_{p≠n} Γₙₚ∘(VₚᵀAₚ)
//
// where Γ is the product of the Grams of all modes but those in its subscript.
// Every vector that conjugate gradients meet has the form Vₙ = [Aₙ descentₙ]·Cₙ,
// so they run on the small C alone, at a cost that no mode's size affects.
type system struct {
	pool  *pool.Pool
	modes []systemMode
	rank  int
	work  float64 // about how many nanoseconds solve took
}

type systemMode struct {
	damping []float64       // μD
	metric  linalg.Matrix   // the Gram of [A descent]
	gamma   linalg.Matrix   // Γₙ + μD
	inverse linalg.Matrix   // its inverse, the preconditioner
	cross   []linalg.Matrix // Γₙₚ for each free mode p
}

func newSystem(pr *Problem, at gradientPoint, damping float64) *system {
	rank := at.Factors[0].Cols
	s := &system{pool: pr.Pool, rank: rank, modes: make([]systemMode, len(pr.Order))}
	root := linalg.New(rank, rank)
	sizes := pr.normProducts(at.Point, 2)
	largest := max(floats.Max(sizes), 1e-300)
	for k, n := range pr.Order {
		m := systemMode{
			damping: make([]float64, rank),
			metric:  linalg.New(2*rank, 2*rank),
			gamma:   linalg.New(rank, rank),
			inverse: linalg.New(rank, rank),
		}
		top, bottom := m.metric.RowRange(0, rank), m.metric.RowRange(rank, 2*rank)
		linalg.MulTransA(pr.Pool, top.ColRange(rank, 2*rank), at.Factors[n], at.descent[n])
		linalg.Gram(pr.Pool, bottom.ColRange(rank, 2*rank), at.descent[n])
		pr.Split.OverRows(n).Sum(m.metric.Data)
		top.ColRange(0, rank).CopyFrom(at.Grams[n])
		bottom.ColRange(0, rank).TransposeFrom(top.ColRange(rank, 2*rank))
		at.gamma(m.gamma, n)
		for r := range rank {
			m.damping[r] = damping * m.gamma.At(r, r) * largest / max(sizes[r], 1e-6*largest)
			m.gamma.Row(r)[r] += m.damping[r]
		}
		linalg.InverseRoot(root, m.gamma)
		linalg.MulTransB(nil, m.inverse, root, root)
		for _, p := range pr.Order {
			cross := linalg.New(rank, rank)
			at.gamma(cross, n, p)
			m.cross = append(m.cross, cross)
		}
		s.modes[k] = m
	}
	return s
}

// A vector holds the C of each free mode, one above the other.
type vector []float64

func (s *system) part(v vector, k int) linalg.Matrix {
	return linalg.Wrap(2*s.rank, s.rank, v[2*k*s.rank*s.rank:])
}

// Conjugate gradients stop when the preconditioned residual has fallen by this
// factor, squared, or after this many iterations.
const systemTol, mostIterations = 1e-6, 60

// iterationCost is about how many nanoseconds an iteration takes for each mode.
func iterationCost(rank int) float64 {
	return 400 + 14*float64(rank*rank)*linalg.ElementCost(rank)
}

// solve returns the C of the step for each free mode, and the gain that the
// linear model foresees.
func (s *system) solve() (step []linalg.Matrix, foreseen float64) {
	newVector := func() vector { return make(vector, 2*len(s.modes)*s.rank*s.rank) }
	x := newVector()
	residual := newVector()
	direction := newVector()
	image := newVector()
	z := newVector()
	measured := newVector()
	for k := range s.modes {
		for r := range s.rank {
			s.part(residual, k).Row(s.rank + r)[r] = 1
		}
	}
	var first, before float64
	for iteration := range mostIterations {
		for k, m := range s.modes {
			linalg.Mul(s.pool, s.part(z, k), s.part(residual, k), m.inverse)
		}
		s.measure(image, z)
		size := floats.Dot(residual, image)
		if iteration == 0 {
			first, before = size, size
		}
		if !(size > systemTol*first) {
			break
		}
		floats.AddScaledTo(direction, z, size/before, direction)
		floats.AddScaledTo(measured, image, size/before, measured)
		s.apply(image, direction, measured, z)
		curvature := floats.Dot(measured, image)
		if !(curvature > 0) {
			break
		}
		floats.AddScaled(x, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, image)
		foreseen += size * size / curvature
		before = size
		s.work += float64(len(s.modes)) * iterationCost(s.rank)
	}
	// The damping holds the step back, but is no part of the objective.
	s.measure(measured, x)
	for k, m := range s.modes {
		step = append(step, s.part(x, k))
		for i := range 2 * s.rank {
			for r, v := range step[k].Row(i) {
				foreseen += v * s.part(measured, k).At(i, r) * m.damping[r]
			}
		}
	}
	return step, foreseen
}

// measure sets out to the metric times v, so that ⟨U,V⟩ is u·out. The upper half
// of each part is then AₙᵀVₙ.
func (s *system) measure(out, v vector) {
	for k, m := range s.modes {
		linalg.Mul(s.pool, s.part(out, k), m.metric, s.part(v, k))
	}
}

// apply sets out to (JᵀJ + μD)·v, given the measure of v.
func (s *system) apply(out, v, measured, scratch vector) {
	square := s.rank * s.rank
	for p := range s.modes {
		s.part(scratch, p).RowRange(0, s.rank).TransposeFrom(s.part(measured, p).RowRange(0, s.rank))
	}
	for k, m := range s.modes {
		linalg.Mul(s.pool, s.part(out, k), s.part(v, k), m.gamma)
		top := s.part(out, k).Data[:square]
		for p, cross := range m.cross {
			if p != k {
				products := s.part(scratch, p).Data[:square]
				for i, g := range cross.Data[:square] {
					top[i] += g * products[i]
				}
			}
		}
	}
}
