package cp_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func orthogonalModel() *model.Model {
	m := randomModel(1, 3, 7, 6, 5)
	for mode, f := range m.Factors {
		var svd mat.SVD
		svd.Factorize(f, mat.SVDThin)
		m.Factors[mode] = new(mat.Dense)
		svd.UTo(m.Factors[mode])
	}
	m.Weights = []float64{5, 2, 1}
	return m
}

func TestEveryModeOrthogonal(t *testing.T) {
	truth := orthogonalModel()
	start := &model.Model{Kind: model.CP, Factors: []*mat.Dense{truth.Factors[0], nil, nil}}
	whole := planted.Noisy(truth, 0, 0)
	for name, x := range map[string]tensor.Tensor{
		"dense":  whole,
		"sparse": testkit.Must(tensor.ToSparse(whole)),
		"holes":  planted.Noisy(truth, 0, 0.2),
	} {
		for _, o := range []cp.Options{
			{}, {Method: cp.ALS, Init: cp.SVD}, {Method: cp.LineSearch}, {Start: start, Fix: []int{0}},
		} {
			o.Constraint, o.Tol = cp.Orthogonal, 1e-10
			m := fit(t, x, 3, o).Model
			for r, w := range truth.Weights {
				testkit.Near(t, name+": weight", m.Weights[r], w, 1e-5)
			}
			for _, f := range m.Factors {
				var gram mat.Dense
				gram.Mul(f.T(), f)
				if !mat.EqualApprox(&gram, mat.NewDiagDense(3, slices.Repeat([]float64{1}, 3)), 1e-10) {
					t.Errorf("%s: the Gram matrix is %v", name, gram.RawMatrix().Data)
				}
			}
		}
	}
}

func TestOrthogonalMatrixModelIsTheSVD(t *testing.T) {
	x := planted.Noisy(randomModel(2, 4, 8, 6), 0.3, 0)
	var svd mat.SVD
	svd.Factorize(mat.NewDense(8, 6, x.Values()), mat.SVDNone)
	r := fit(t, x, 3, cp.Options{Constraint: cp.Orthogonal, Tol: 1e-12, MaxIter: 5000})
	testkit.NeverRises(t, r.History)
	for k, w := range r.Model.Weights {
		testkit.Near(t, "weight", w, svd.Values(nil)[k], 1e-6)
	}
}
