package tucker

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A factor A as an engine has it is the model's factor times the transpose of a
// small matrix, its link, which then passes into the cores.

// asGiven returns a copy of the factor that the user fixed, and its link to a.
func (j *job) asGiven(mode int, a linalg.Matrix) (factor, link linalg.Matrix) {
	factor = linalg.View(j.Given().Factors[mode]).Clone()
	unit, size := unitRMS(factor)
	root := linalg.New(a.Cols, a.Cols)
	linalg.InverseRoot(root, linalg.NewProduct(transA, unit, unit))
	link = linalg.NewProduct(transA, a, unit)
	link = linalg.NewProduct(linalg.Form{}, link, root)
	link = linalg.NewProduct(linalg.Form{TransB: true}, link, root)
	linalg.Scale(link, 1/size)
	return factor, link
}

var transA = linalg.Form{TransA: true}

// standard returns the standard form of a factor from ALS or SGD, and its link:
// orthonormal, or with unit columns if it is nonnegative. Slices with nothing to
// estimate them from get the mean row.
func (j *job) standard(mode int, a linalg.Matrix) (factor, link linalg.Matrix) {
	if j.Fixes(mode) || j.scoring != nil {
		_, size := unitRMS(linalg.View(cmp.Or(j.scoring, j.Given()).Factors[mode]))
		link = linalg.Diagonal(slices.Repeat([]float64{1 / size}, a.Cols))
		if j.Fixes(mode) {
			return linalg.View(j.Given().Factors[mode]).Clone(), link
		}
		factor = j.filled(mode, a)
		linalg.Scale(factor, size)
		return factor, link
	}
	a = j.filled(mode, a)
	if !j.nonNegative(mode) {
		factor = spectral.Basis(j.Pool, a, a.Cols)
		return factor, linalg.NewProduct(transA, a, factor)
	}
	unit := model.Model{
		Kind:    model.CP,
		Weights: slices.Repeat([]float64{1}, a.Cols),
		Factors: []*mat.Dense{linalg.Gonum(a)},
	}
	unit.Normalize(nil)
	return a, linalg.Diagonal(unit.Weights)
}

// filled returns a copy of a with a row for every slice.
func (j *job) filled(mode int, a linalg.Matrix) linalg.Matrix {
	a = j.gathered.Expand(mode, a.Clone())
	if empty := j.Coverage.Unobserved(mode, j.Fix); len(empty) > 0 && !j.Coupling.Covers(mode) {
		fitting.FillRows(linalg.Gonum(a), empty)
	}
	return a
}

// alignCore rotates an orthonormal factor so that the core's slices in that mode
// are orthogonal and descend in size, as in the HOSVD, and settles its signs.
func alignCore(core layout.Array, mode int, factor, link *linalg.Matrix) layout.Array {
	place := core.Place(mode)
	others := slices.Delete(slices.Clone(core.Modes), place, place+1)
	unfolding, _ := unitRMS(core.Unfolding(mode, others))
	_, rotation := linalg.Eigen(linalg.NewProduct(linalg.Form{TransB: true}, unfolding, unfolding))
	*factor = linalg.NewProduct(linalg.Form{}, *factor, rotation)
	linalg.ScaleColumns(nil, rotation, rotation, spectral.SettleSigns(*factor))
	*link = linalg.NewProduct(linalg.Form{}, *link, rotation)
	return core.Times(nil, mode, 1, rotation, nil)
}

// assemble returns the model that takes over those parts.
func (j *job) assemble(core layout.Array, factors []linalg.Matrix) (*model.Model, error) {
	values, err := tensor.NewDense(slices.Clone(j.ranks), core.RowMajor().Values)
	if err != nil {
		return nil, err
	}
	m := &model.Model{Kind: model.Tucker, Core: values, Axes: slices.Clone(j.Coupling.Tensor.Axes())}
	m.Run = &model.Run{Loss: "gaussian", Method: j.methodName()}
	for _, factor := range factors {
		m.Factors = append(m.Factors, linalg.Gonum(factor))
	}
	return m, m.Validate()
}
