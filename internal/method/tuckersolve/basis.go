package tuckersolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// changeBasis recombines a factor's columns, and the cores' to match, which
// leaves every model as it is. It makes the columns orthogonal, and the main
// core's slices too, so that the cores' equations are nearly diagonal. Under a
// fixed ridge it also shares the size out so that the penalty is least, which
// sweeps alone would take very long to do.
func (f *factor) changeBasis(ridged bool) {
	if f.NonNegative || slices.ContainsFunc(f.uses, func(u use) bool { return u.Fixed || u.NonNegative }) {
		return
	}
	rank := f.rows.Cols
	squares := f.gram.Clone()
	cores := linalg.New(rank, rank)
	for k, u := range f.uses {
		core := u.core.Unfolding(u.mode, u.Values.Others(u.mode))
		if k == 0 || ridged {
			linalg.AddScaled(cores, u.Weight, linalg.NewProduct(transB, core, core))
		}
	}
	if ridged {
		squares = f.squares()
	}
	linalg.Scale(squares, 1/f.size)
	whitener := linalg.New(rank, rank)
	if !linalg.InverseRoot(whitener, squares) {
		return
	}
	// The factor is multiplied by forth, and the cores by its inverse, backᵀ.
	back := linalg.NewProduct(plain, squares, whitener)
	values, rotation := linalg.Eigen(congruent(cores, back))
	if !(values[0] > 0) {
		return
	}
	forth, back := linalg.NewProduct(plain, whitener, rotation), linalg.NewProduct(plain, back, rotation)
	if ridged {
		scales := make([]float64, rank)
		for r, v := range values {
			scales[r] = math.Pow(max(v, 1e-16*values[0]), 0.25)
		}
		linalg.ScaleColumns(nil, forth, forth, scales)
		linalg.ScaleColumns(nil, back, back, reciprocals(scales))
	}
	linalg.Transform(f.pool, f.rows, forth)
	f.gram, f.roughness = congruent(f.gram, forth), congruent(f.roughness, forth)
	for _, u := range f.uses {
		u.changeBasis(u.mode, back)
	}
}

// changeBasis multiplies the core by backᵀ in a mode.
func (t *term) changeBasis(mode int, back linalg.Matrix) {
	squared := back.Clone()
	floats.Mul(squared.Data, back.Data)
	t.core = t.core.Times(nil, mode, 1, back, nil).RowMajor()
	t.variance = t.variance.Times(nil, mode, 1, squared, nil).RowMajor()
	if t.spreads != nil {
		t.spreads[mode] = linalg.NewProduct(plain, linalg.Wrap(1, back.Rows, t.spreads[mode]), squared).Data
	}
}
