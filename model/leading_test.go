package model_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// geneModel has a housekeeping gene, a marker for each of two components, and silent genes.
func geneModel(genes int, loss string) *model.Model {
	loadings := mat.NewDense(genes, 2, nil)
	loadings.SetRow(0, []float64{96, 9.1})
	loadings.SetRow(1, []float64{4, 0})
	loadings.SetRow(2, []float64{0, 0.9})
	return &model.Model{
		Kind:    model.NMF,
		Weights: []float64{1, 1},
		Factors: []*mat.Dense{loadings, mat.NewDense(2, 2, []float64{1, 0, 0, 1})},
		Axes:    make([]tensor.Axis, 2),
		Run:     &model.Run{Loss: loss},
	}
}

func TestDistinctivenessComparesRootsOfShares(t *testing.T) {
	margins := geneModel(3, "poisson").Distinctiveness(0)
	testkit.Near(t, "the housekeeping gene", margins.At(0, 0), math.Sqrt(0.96)-math.Sqrt(0.91), 1e-12)
	testkit.Near(t, "the same in the other component", margins.At(0, 1), 0, 0)
	testkit.Near(t, "a marker", margins.At(2, 1), 0.3, 1e-12)
}

func TestAComponentWithNoMarkerHasItsLargestLabels(t *testing.T) {
	m := geneModel(3, "poisson")
	m.Weights = []float64{1, 1, 1}
	m.Factors = []*mat.Dense{mat.NewDense(2, 3, []float64{1, 0, 1, 0, 1, 2}), mat.NewDense(1, 3, m.Weights)}
	if got := m.Leading(0, 3, 2, model.Distinctive)[2]; !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the leaders are %v", got)
	}
}

func TestMarkersLeadTheLongListsOfCountFits(t *testing.T) {
	markers, common := []int{1, 2}, []int{0, 0}
	for _, c := range []struct {
		genes int
		loss  string
		asked model.Ranking
		want  []int
	}{
		{500, "poisson", "", markers},
		{500, "poisson", model.Largest, common},
		{500, "gaussian", "", common},
		{500, "gaussian", model.Distinctive, markers},
		{5, "poisson", "", common},
	} {
		if got := slices.Concat(geneModel(c.genes, c.loss).Leading(0, 2, 1, c.asked)...); !slices.Equal(got, c.want) {
			t.Errorf("%+v: the leaders are %v", c, got)
		}
	}
}
