package model_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
)

func TestAnUnknownKindIsNotTakenForCP(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, mat.NewDense(1, 1, []float64{2}), mat.NewDense(1, 1, []float64{3})))
	m.Kind = "tensor-train"
	for _, err := range []error{m.Validate(), testkit.ErrorOf(m.Dense()), testkit.ErrorOf(m.Shares(0))} {
		testkit.WantError(t, err, `unknown kind "tensor-train"`)
	}
	m.Arrange(nil)
	if m.Kind.IsCP() || m.Kind.HasCore() || !math.IsNaN(m.Norm()) || m.Weights[0] != 1 {
		t.Errorf("got the norm %v and the weights %v", m.Norm(), m.Weights)
	}
}
