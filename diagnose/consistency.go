package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// ErrNotApplicable is wrapped by the error of a diagnostic that does not suit
// the data or the model.
var ErrNotApplicable = errors.New("does not apply")

func notApplicable(what, why string, args ...any) error {
	return fmt.Errorf("%s %w: %s", what, ErrNotApplicable, fmt.Sprintf(why, args...))
}

// maxCore is the most cells that a core may have.
const maxCore = 1 << 20

// CoreConsistency returns 100·(1 − ‖G−I‖²/‖G‖²), where G is the least-squares
// Tucker core for a CP model's factors and I the core that CP assumes (Bro and
// Kiers 2003). It is near 100 if the data has the model's structure, and falls
// when there are too many components.
//
// As in the N-way Toolbox, each weight is spread evenly over the modes and
// missing cells are left out. x is the model's data, in its own units.
func CoreConsistency(ctx context.Context, x tensor.Tensor, m *model.Model) (_ float64, err error) {
	defer pool.Recover(&err)
	const what = "core consistency"
	if err := cmp.Or(m.Validate(), tensor.Check(x)); err != nil {
		return 0, err
	}
	x, err = m.InOrder(x)
	if err != nil {
		return 0, err
	}
	order := len(m.Factors)
	switch {
	case order < 3:
		return 0, notApplicable(what, "it needs three modes or more")
	case m.Kind != model.CP || m.Link != model.Identity || m.Mean != 0 || m.Offsets != nil:
		return 0, notApplicable(what, "it needs a CP model with no link or offsets")
	case math.Pow(float64(m.Rank()), float64(order)) > maxCore:
		return 0, notApplicable(what, "the core would be too large")
	}
	x, _, err = m.Preprocessing.Apply(x, model.SameSamples)
	if err != nil {
		return 0, err
	}
	bases, inverses := evenFactors(m)
	core, err := fitCore(ctx, x, bases)
	if err != nil {
		return 0, err
	}
	core, err = timesEach(core, inverses)
	if err != nil {
		return 0, err
	}
	size := core.Norm()
	if size == 0 {
		return 0, nil
	}
	for r := range m.Rank() {
		at := slices.Repeat([]int{r}, order)
		core.Set(core.At(at...)-1, at...)
	}
	return 100 * (1 - math.Pow(core.Norm()/size, 2)), nil
}

// evenFactors spreads the weights over the modes. For each factor F it returns
// an orthonormal basis U, and the P for which PUᵀ is F's pseudo-inverse.
func evenFactors(m *model.Model) (bases, inverses []*mat.Dense) {
	m = m.Clone()
	m.Normalize(nil)
	shares := make([]float64, len(m.Weights))
	for r, weight := range m.Weights {
		shares[r] = math.Pow(weight, 1/float64(len(m.Factors)))
	}
	for _, f := range m.Factors {
		linalg.ScaleColumns(nil, linalg.View(f), linalg.View(f), shares)
		u, singular, v, ok := linalg.ThinSVD(f)
		if !ok {
			panic("diagnose: the SVD of a finite factor did not converge")
		}
		v.Apply(func(_, k int, e float64) float64 {
			if singular[k] <= 1e-12*singular[0] {
				return 0
			}
			return e / singular[k]
		}, v)
		bases, inverses = append(bases, u), append(inverses, v)
	}
	return bases, inverses
}

// timesEach multiplies each mode of x by its matrix.
func timesEach[M mat.Matrix](x *tensor.Dense, matrices []M) (_ *tensor.Dense, err error) {
	for mode := 0; mode < len(matrices) && err == nil; mode++ {
		x, err = tensor.TimesMatrix(x, mode, matrices[mode])
	}
	return x, err
}

// fitCore returns the core that best fits x's known cells, given orthonormal factors.
func fitCore(ctx context.Context, x tensor.Tensor, bases []*mat.Dense) (*tensor.Dense, error) {
	shape := make([]int, len(bases))
	transposed := make([]mat.Matrix, len(bases))
	factors := make([]linalg.Matrix, len(bases))
	for mode, u := range bases {
		shape[mode] = u.RawMatrix().Cols
		transposed[mode] = u.T()
		factors[mode] = linalg.View(u)
	}
	if dense, ok := x.(*tensor.Dense); ok && x.Missing() == 0 {
		return timesEach(dense, transposed)
	}
	knownCells, holes := splitCells(x)
	known, lost := &coreMap{factors, knownCells}, &coreMap{factors, holes}
	// Over all cells the normal equations are the identity, so they follow from
	// the missing cells as well as from the known ones.
	normal := known.normal
	if _, sparse := x.(*tensor.Sparse); sparse ||
		x.Missing() == float64(holes.Len()) && holes.Len() < knownCells.Len() {
		normal = func(g []float64) []float64 { return floats.SubTo(make([]float64, len(g)), g, lost.normal(g)) }
	}
	core := solve(ctx, normal, known.adjoint())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return tensor.NewDense(shape, core)
}

// splitCells returns the listed cells that are known, and those that are missing.
func splitCells(x tensor.Tensor) (known, holes tensor.Cells) {
	known.Index, holes.Index = make([][]int32, len(x.Shape())), make([][]int32, len(x.Shape()))
	if listed, ok := x.(fitting.Listed); ok && !slices.ContainsFunc(x.Values(), math.IsNaN) {
		return listed.Cells(), holes
	}
	for index, v := range x.All() {
		if math.IsNaN(v) {
			holes.Append(index, 0)
		} else {
			known.Append(index, v)
		}
	}
	return known, holes
}

// solve returns the x for which a(x) = b, for a positive semidefinite map a. It overwrites b.
func solve(ctx context.Context, a func([]float64) []float64, b []float64) []float64 {
	const tolerance, maxSteps = 1e-9, 200
	x, size := make([]float64, len(b)), floats.Norm(b, 2)
	if size == 0 {
		return x
	}
	linalg.ConjugateGradients(a, x, floats.ScaleTo(b, 1/size, b), nil, func(steps int, squared float64) bool {
		return steps < maxSteps && squared > tolerance*tolerance && ctx.Err() == nil
	})
	return floats.ScaleTo(x, size, x)
}
