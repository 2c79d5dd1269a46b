package normal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A preconditioner takes a row's whole G to be the shared G plus c·T, where T is the
// typical zᵀz and c the total weight of the row's entries. It holds a basis in which both
// are diagonal, so that one decomposition serves every c.
type preconditioner struct {
	// The columns of basis are its vectors, which are zero in the columns that are not learnt.
	basis, transposed panels
	// shared and typical are the two diagonals.
	shared, typical []float64
}

func newPreconditioner(g, t linalg.Matrix, learnt []int) preconditioner {
	k := len(learnt)
	selection := linalg.New(g.Rows, k)
	for j, column := range learnt {
		selection.Row(column)[j] = 1
	}
	balance := 1.0
	if traces := [2]float64{linalg.Trace(g), linalg.Trace(t)}; min(traces[0], traces[1]) > 0 {
		balance = traces[0] / traces[1]
	}
	sum, root := g.Clone(), linalg.New(k, k)
	linalg.AddScaled(sum, balance, t)
	linalg.InverseRoot(root, inBasis(sum, selection))
	whitening := linalg.NewProduct(linalg.Form{}, selection, root)
	// With T counted twice the eigenvalues lie from 1 to 2, or at 0 where the sum is singular.
	linalg.AddScaled(sum, balance, t)
	values, vectors := linalg.Eigen(inBasis(sum, whitening))
	for j, value := range values {
		if value < 0.5 {
			vectors.ColRange(j, j+1).Zero()
		}
	}
	basis := linalg.NewProduct(linalg.Form{}, whitening, vectors)
	transposed := linalg.New(k, g.Rows)
	transposed.TransposeFrom(basis)
	return preconditioner{
		basis:      newPanels(basis),
		transposed: newPanels(transposed),
		shared:     linalg.DiagonalOf(inBasis(g, basis)),
		typical:    linalg.DiagonalOf(inBasis(t, basis)),
	}
}

// inBasis returns wᵀ·g·w.
func inBasis(g, w linalg.Matrix) linalg.Matrix {
	return linalg.NewProduct(linalg.Form{TransA: true}, w, linalg.NewProduct(linalg.Form{}, g, w))
}

// invert sets the inverse diagonal of a row whose entries have that total weight. It reports
// whether anything is known of the row: it may have no entries, or holes may take all of G.
func (m *preconditioner) invert(inverse []float64, weight float64) (known bool) {
	floats.AddScaledTo(inverse, m.shared, weight, m.typical)
	for j, d := range inverse {
		inverse[j] = 0
		if d > negligible*m.shared[j] && d > 0 {
			inverse[j] = 1 / d
			known = true
		}
	}
	return known
}

// negligible is the share of a curvature below which the rest may be rounding error.
const negligible = 1e-10
