package tensorio_test

import (
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func parafac2Model() *model.Model {
	profiles := testkit.Must(tensor.NewDense([]int{2, 3, 2}, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 0.1, 0, 0}))
	amounts, loadings := mat.NewDense(2, 2, []float64{1, 2, 3, 4}), mat.NewDense(2, 2, []float64{1, -1, 0.5, 2})
	m := testkit.Must(model.NewPARAFAC2([]float64{3, 2}, amounts, profiles, loadings))
	m.Axes[0] = tensor.Axis{Name: "profiles", Labels: []string{"b", "a"}}
	m.Axes[1] = tensor.Axis{Name: "time", Coords: []float64{0.5, 1, 1.5}}
	return m
}

func TestProfilesAreKeptOrRefused(t *testing.T) {
	want := parafac2Model()
	for _, name := range []string{"m.xlsx", "folder"} {
		got := testkit.Must(tensorio.ReadModel(savedModel(t, name, want)))
		if !slices.Equal(testkit.Must(got.Dense()).Values(), testkit.Must(want.Dense()).Values()) {
			t.Errorf("%s gave other values", name)
		}
	}
	for _, name := range []string{"m.mat", "m.txt"} {
		testkit.WantError(t, tensorio.WriteModel(filepath.Join(t.TempDir(), name), want), "profiles")
	}
}
