package polyad_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func TestLostOutputCostsNoOther(t *testing.T) {
	x := testkit.Must(tensor.NewDense([]int{2, 2}, []float64{1, 2, 2, 4}))
	outputs := []string{"m.npz", "w.csv", "h.csv", "page.html"}
	for _, lost := range []string{"m.npz", "w.csv", "page.html"} {
		paths := map[string]string{}
		for _, name := range outputs {
			paths[name] = filepath.Join(t.TempDir(), name)
		}
		request := &polyad.NMF{Data: polyad.Source{Tensor: x}, Rank: 1, SaveW: paths["w.csv"], SaveH: paths["h.csv"]}
		request.Output = paths["m.npz"]
		request.Report = paths["page.html"]
		host := polyad.Host{Working: func() { _ = os.Remove(filepath.Dir(paths[lost])) }}
		result, err := host.Run(t.Context(), request)
		testkit.WantError(t, err, lost)
		if result == nil || result.Model == nil || result.Summary.Facts == nil {
			t.Errorf("without %s the result is %+v", lost, result)
		}
		for name, path := range paths {
			if _, err := os.Stat(path); err != nil && name != lost {
				t.Errorf("without %s: %v", lost, err)
			}
		}
	}
}

// A contextUntilSaved ends once a file exists.
type contextUntilSaved struct {
	context.Context
	path string
}

func (c contextUntilSaved) Err() error {
	if _, err := os.Stat(c.path); err == nil {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedPredictionStopsAndLeavesNoFile(t *testing.T) {
	for _, name := range []string{"x.npy", "x.csv", "x.tns.gz", "x.npz", "x.mat", "x.parquet"} {
		dir := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		request := &polyad.Predict{Model: polyad.Source{Model: labelledModel()}, Output: filepath.Join(dir, name)}
		_, err := polyad.Host{Working: cancel}.Run(ctx, request)
		if left := testkit.Must(os.ReadDir(dir)); !errors.Is(err, context.Canceled) || len(left) > 0 {
			t.Errorf("%s: the error is %v, and the folder holds %v", name, err, left)
		}
	}
}

func TestAModelIsOnDiskBeforeItIsResampled(t *testing.T) {
	dir := t.TempDir()
	request := &polyad.CP{Data: polyad.File("example:fluorescence"), Rank: 1}
	request.Bootstrap = new(8)
	request.Output = filepath.Join(dir, "m.npz")
	_, err := polyad.Run(contextUntilSaved{t.Context(), filepath.Join(dir, "m.partial.npz")}, request)
	testkit.WantError(t, err, "the model has no bands")
	if saved := testkit.Must(tensorio.ReadModel(request.Output)); saved.Run.Stop != model.Converged {
		t.Errorf("the saved fit ended as %s", saved.Run.Stop)
	}
}

func TestInterruptedValidationKeepsTheFit(t *testing.T) {
	dir := t.TempDir()
	study := polyad.File(filepath.Join(dir, "study"))
	testkit.Must(polyad.Run(t.Context(), &polyad.EEM{Data: study, WriteExample: true}))
	request := &polyad.EEM{Data: study, Rank: 1, Fmax: filepath.Join(dir, "fmax.csv")}
	request.Output = filepath.Join(dir, "m.npz")
	result, err := polyad.Run(contextUntilSaved{t.Context(), request.Fmax}, request)
	if !errors.Is(err, context.Canceled) || result.Summary.Facts["split_half"] != nil {
		t.Fatalf("the validation went on, with the error %v", err)
	}
	if saved := testkit.Must(tensorio.ReadModel(request.Output)); saved.Run.Stop != model.Converged {
		t.Errorf("the saved fit ended as %s", saved.Run.Stop)
	}
}
