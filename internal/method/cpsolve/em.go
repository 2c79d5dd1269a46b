package cpsolve

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// Imputed is listed data whose other cells are filled from the model before each
// update, as in expectation maximisation. That is the model plus its residuals at
// the entries, times their weights of at most 1 (Srebro and Jaakkola 2003), so
// all rows share one G and no filled tensor is formed.
type Imputed struct{ *Listed }

// AddRows implements Data.
func (x Imputed) AddRows(eq *normal.Equations, at Point, mode int) {
	a := at.Factors[mode]
	gamma := linalg.New(a.Cols, a.Cols)
	at.gamma(gamma, mode)
	linalg.AddScaled(eq.G, x.Weight, gamma)
	eq.AddB(func(b linalg.Matrix) {
		linalg.Product(x.Pool, linalg.Form{}, b, x.Weight, a, gamma)
		x.rows(at, mode).AddResiduals(x.Pool, b, a)
	})
}
