package cp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// The modes of Options.Symmetric share the factor of the first of them. No update
// of that factor is a row problem, so the fit descends on all factors at once.

// checkSymmetric refuses what cannot go with a shared factor, and gives its modes
// each other's constraints.
func (j *job) checkSymmetric(shape []int) error {
	if len(j.Symmetric) == 0 {
		return nil
	}
	if err := tensor.CheckSymmetric(shape, j.Symmetric); err != nil {
		return fitting.Blame("symmetric", err)
	}
	var shared Constraint
	for _, mode := range j.Symmetric {
		shared |= j.constraints[mode]
		if slices.Contains(j.Fix, mode) {
			return fitting.Refuse("fix", "mode %d is one of the `symmetric` modes", mode+1)
		}
	}
	for _, mode := range j.Symmetric {
		j.constraints[mode] = shared
	}
	return nil
}

// borrows reports whether a mode has no factor of its own.
func (j *job) borrows(mode int) bool {
	return slices.Contains(j.Symmetric, mode) && mode != slices.Min(j.Symmetric)
}

// factorOf returns the place of a mode's factor among the engine's.
func (j *job) factorOf(mode int) (n int) {
	if j.borrows(mode) {
		mode = slices.Min(j.Symmetric)
	}
	for earlier := range mode {
		if !j.borrows(earlier) {
			n++
		}
	}
	return n
}

// tie returns the engine's factors for a start, whose components keep their sizes.
func (j *job) tie(factors []linalg.Matrix) (own []linalg.Matrix) {
	if len(j.Symmetric) == 0 {
		return factors
	}
	sizes := slices.Repeat([]float64{1}, factors[0].Cols)
	for _, mode := range j.Symmetric {
		floats.Mul(sizes, normalise(factors[mode]))
	}
	for r, size := range sizes {
		sizes[r] = math.Pow(size, 1/float64(len(j.Symmetric)))
	}
	shared := factors[slices.Min(j.Symmetric)]
	linalg.ScaleColumns(nil, shared, shared, sizes)
	for mode, factor := range factors {
		if !j.borrows(mode) {
			own = append(own, factor)
		}
	}
	return own
}

// untie gives each mode a factor of its own, from the engine's.
func (j *job) untie(factors []linalg.Matrix) []linalg.Matrix {
	for _, mode := range slices.Sorted(slices.Values(j.Symmetric)) {
		if j.borrows(mode) {
			factors = slices.Insert(slices.Clip(factors), mode, factors[j.factorOf(mode)].Clone())
		}
	}
	return factors
}

// settleSharedSigns makes the peak of each shared column positive, where the
// flips cancel.
func (j *job) settleSharedSigns(m *model.Model) {
	if len(j.Symmetric) == 0 || len(j.Symmetric)%2 != 0 {
		return
	}
	shared := m.Factors[j.Symmetric[0]]
	spectral.SettleSigns(linalg.View(shared))
	for _, mode := range j.Symmetric {
		m.Factors[mode] = mat.DenseCopyOf(shared)
	}
}
