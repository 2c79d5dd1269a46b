package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Norm returns the Frobenius norm of the multilinear part, without forming it.
func (m *Model) Norm() float64 {
	if m.Kind.Check() != nil {
		return math.NaN()
	}
	unit := m.normalized()
	c := unit.coefficients()
	scale := floats.Norm(c, math.Inf(1))
	if scale == 0 {
		return 0
	}
	for k := range c {
		c[k] /= scale
	}
	return scale * math.Sqrt(max(0, floats.Dot(c, unit.Kind.algebra().applyGram(unit))))
}

// Degenerate is the congruence below which two components mostly cancel (Bro 1998).
const Degenerate = -0.85

// Degeneracy returns the least congruence (the product over modes of the
// cosines) between two live components of a CP model, and that pair. Near −1
// the two grow large and cancel each other, and mean nothing on their own. With
// no such pair, it returns 1 and {−1, −1}.
func (m *Model) Degeneracy() (least float64, pair [2]int) {
	least, pair = 1, [2]int{-1, -1}
	m = m.unfolded()
	if !m.Kind.IsCP() {
		return least, pair
	}
	unit := m.normalized()
	cosines := congruence(unit, unit, nil)
	for s, ws := range unit.Weights {
		for r, wr := range unit.Weights[:s] {
			if c := cosines.At(r, s); wr > 0 && ws > 0 && (c < least || pair[0] < 0) {
				least, pair = max(-1, min(c, 1)), [2]int{r, s}
			}
		}
	}
	return least, pair
}

// normalized returns the multilinear part with unit columns and no negative
// weight. Its weights or core are its own, but it shares the factors that need no
// change, as those of most fits do.
func (m *Model) normalized() *Model {
	const rounding = 1e-13
	m = m.Real()
	unit := (&Model{Kind: m.Kind, Weights: m.Weights, Core: m.Core}).Clone()
	unit.Factors = slices.Clone(m.Factors)
	unit.Profiles = m.Profiles
	norms := m.norms()
	signed := slices.ContainsFunc(m.Weights, math.Signbit)
	needsScaling := func(norm float64) bool { return norm != 0 && math.Abs(norm-1) > rounding }
	var shared []int
	for mode, f := range m.Factors {
		if signed || slices.ContainsFunc(norms[mode], needsScaling) {
			unit.Factors[mode] = cloneFactor(f)
		} else {
			shared = append(shared, mode)
		}
	}
	unit.normalize(norms, shared)
	return unit
}

// congruence returns the product, over the modes not skipped, of the cosines
// between the components of two normalised CP models.
func congruence(a, b *Model, skip []int) *mat.Dense {
	modes := a.free(skip)
	c := crossProduct(a.Factors[modes[0]], b.Factors[modes[0]])
	for _, mode := range modes[1:] {
		c.MulElem(c, crossProduct(a.Factors[mode], b.Factors[mode]))
	}
	return c
}

// checkCopy returns an error if there is no model, or no memory to normalise it.
func (m *Model) checkCopy() error {
	if err := m.exists(); err != nil {
		return err
	}
	size := 0.0
	for _, f := range m.Factors {
		if f != nil {
			size += float64(len(f.RawMatrix().Data))
		}
	}
	return memory.Check("a working copy of the model", 2*8*size)
}
