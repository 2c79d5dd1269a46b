package polyad_test

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestNewSamplesGetFmaxAfterTheModelsCorrections(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.NoError(t, eem.WriteExample("study"))
	testkit.NoError(t, os.WriteFile("factors.csv", []byte("nm,factor\n200,1\n700,3\n"), 0o600))
	one := 1
	fit := testkit.Must(polyad.Run(t.Context(), &polyad.EEM{
		Data:         polyad.File("study/samples"),
		Absorbance:   "study/absorbance",
		EmCorrection: "factors.csv",
		ExRange:      &polyad.Interval{From: 250, To: 400},
		Rayleigh:     "15",
		Dilution:     "2",
		Rank:         3,
		Fitting:      polyad.Fitting{Starts: &one},
		NoSplitHalf:  true,
		Saving:       polyad.Saving{Output: "model.npz"},
		OpenFluor:    "spectra.txt",
	}))
	testkit.NoError(t, os.Remove("factors.csv"))
	fmax := fit.Details.(*eem.Components).Fmax
	saved, day := polyad.File("model.npz"), polyad.File(filepath.Join("study", "samples", "day2"))
	brighter := testkit.Must(tensor.Clone(fit.Tensor))
	floats.Scale(10, brighter.Values())
	array := polyad.Source{Tensor: brighter}
	dayTwo := fmax.Slice(8, 16, 0, 3)
	var tenfold mat.Dense
	tenfold.Scale(10, fmax)

	for name, c := range map[string]struct {
		request polyad.Request
		want    mat.Matrix
	}{
		"some samples":  {&polyad.EEM{Data: day, Model: saved, Absorbance: "study/absorbance"}, dayTwo},
		"its own files": {&polyad.Project{Model: saved, Data: polyad.File("study/samples")}, fmax},
		"an array":      {&polyad.Project{Model: saved, Data: array, Mode: "sample"}, &tenfold},
		"OpenFluor":     {&polyad.EEM{Data: array, Model: polyad.File("spectra.txt")}, &tenfold},
	} {
		r, err := polyad.Run(t.Context(), c.request)
		testkit.NoError(t, err)
		if got := r.Model.Factors[eem.SampleMode]; !mat.EqualApprox(got, c.want, 1e-3) {
			t.Errorf("%s: Fmax is\n%v, not\n%v", name, mat.Formatted(got), mat.Formatted(c.want))
		}
	}

	for words, request := range map[string]*polyad.EEM{
		"corrected for the inner filter": {Data: day, Model: saved},
		"had blank subtraction":          {Data: day, Model: saved, Absorbance: "none", Blank: "none"},
		"had Raman normalisation":        {Data: day, Model: saved, Absorbance: "none", KeepUnits: true},
		"has been fitted already":        {Data: day, Model: saved, Rank: 2},
	} {
		testkit.WantError(t, testkit.ErrorOf(polyad.Run(t.Context(), request)), words)
	}
}
