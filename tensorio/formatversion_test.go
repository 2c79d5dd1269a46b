package tensorio_test

import (
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func TestOnlyModelsThatVersionOneWouldMisreadHaveALaterVersion(t *testing.T) {
	shape := planted.Model().Shape()
	counts := make([]float64, int(tensor.Size(shape)))
	for e := range counts {
		counts[e] = float64(1 + e%7)
	}
	x := testkit.Must(tensor.NewDense(shape, counts))
	for name, c := range map[string]struct {
		steps   model.Steps
		bounds  *model.Bounds
		version float64
	}{
		"plain":      {version: 1},
		"centred":    {steps: model.Steps{Transform: "sqrt", Center: []int{0}, Scale: []int{1}}, version: 1},
		"normalised": {steps: model.Steps{Normalise: []int{1}}, version: 2},
		"log-ratios": {steps: model.Steps{CLR: []int{1}}, version: 2},
		"bounded":    {bounds: &model.Bounds{Low: 1}, version: 2},
	} {
		m := planted.Model()
		m.Bounds = c.bounds
		var err error
		_, m.Preprocessing, err = model.Preprocess(x, c.steps)
		testkit.NoError(t, err)
		path := filepath.Join(t.TempDir(), "model.npz")
		testkit.NoError(t, tensorio.WriteModel(path, m))

		meta := archiveMembers(t, path)["meta.npy"].(map[string]any)
		if meta["format_version"] != c.version {
			t.Errorf("%s: the version is %v, want %v", name, meta["format_version"], c.version)
		}
		read := testkit.Must(tensorio.ReadModel(path))
		if !floats.Equal(testkit.Must(read.Dense()).Values(), testkit.Must(m.Dense()).Values()) {
			t.Errorf("%s: the file's model predicts other values", name)
		}
	}
}
