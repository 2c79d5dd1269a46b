package polyad_test

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// roundedData returns a noisy tensor of rank 3 whose float64s are all float32s too.
func roundedData(shape ...int) *tensor.Dense {
	options := synth.Options{Shape: shape, Ranks: []int{3}, Noise: 0.05, Factors: synth.Uniform}
	problem := testkit.Must(synth.Create(options))
	return planted.Stored(planted.Stored(problem.Data.(*tensor.Dense), true, false), false, false)
}

func TestStorageDoesNotChangeAFit(t *testing.T) {
	cube, matrix, holed := roundedData(9, 14, 11), roundedData(25, 12), roundedData(9, 14, 11)
	holed.Set(math.NaN(), 1, 2, 3)
	for name, c := range map[string]struct {
		x       *tensor.Dense
		request func(polyad.Source) polyad.Request
	}{
		"cp":     {cube, cpWith(polyad.Fitting{})},
		"holes":  {holed, cpWith(polyad.Fitting{})},
		"svd":    {cube, cpWith(polyad.Fitting{Method: cp.ALS, Init: polyad.Start{Method: cp.SVD}})},
		"nonneg": {cube, cpWith(polyad.Fitting{Nonneg: []polyad.Mode{"1"}, Order: []polyad.Mode{"2", "3", "1"}})},
		"huber":  {cube, cpWith(polyad.Fitting{Loss: "huber:1", Center: []polyad.Mode{"2"}})},
		"nmf":    {matrix, func(x polyad.Source) polyad.Request { return &polyad.NMF{Data: x, Rank: 2} }},
		"tucker": {cube, func(x polyad.Source) polyad.Request {
			return &polyad.Tucker{Data: x, Rank: polyad.Sizes{2, 3, 3}}
		}},
		"tucker by error": {cube, func(x polyad.Source) polyad.Request {
			return &polyad.Tucker{Data: x, Error: new(0.1)}
		}},
	} {
		want := testkit.Must(polyad.Run(t.Context(), c.request(polyad.Source{Tensor: c.x}))).Model
		for _, form := range [][2]bool{{true, false}, {false, true}, {true, true}} {
			x := planted.Stored(c.x, form[0], form[1])
			got := testkit.Must(polyad.Run(t.Context(), c.request(polyad.Source{Tensor: x}))).Model
			for mode, factor := range got.Factors {
				if !floats.EqualApprox(factor.RawMatrix().Data, want.Factors[mode].RawMatrix().Data, 1e-5) {
					t.Errorf("%s, float32 and column-major %v: factor %d differs", name, form, mode+1)
				}
			}
			if now := x.Storage(); (now.Float32 != nil) != form[0] || now.ColumnMajor != form[1] {
				t.Errorf("%s, float32 and column-major %v: the fit converted its input", name, form)
			}
		}
	}
}

func cpWith(f polyad.Fitting) func(polyad.Source) polyad.Request {
	return func(x polyad.Source) polyad.Request { return &polyad.CP{Data: x, Rank: 2, Fitting: f} }
}

func TestFitsMakeNoCopyOfTheData(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs data that outweighs the scratch space")
	}
	cube, matrix := roundedData(200, 150, 200), roundedData(3000, 2000)
	brief := polyad.Fitting{Starts: new(1), Control: polyad.Control{MaxIter: new(3), Threads: 1}}
	for _, form := range [][2]bool{{true, false}, {false, true}} {
		cube := polyad.Source{Tensor: planted.Stored(cube, form[0], form[1])}
		matrix := polyad.Source{Tensor: planted.Stored(matrix, form[0], form[1])}
		for _, request := range []polyad.Request{
			&polyad.CP{Data: cube, Rank: 3, Fitting: brief},
			&polyad.Tucker{Data: cube, Rank: polyad.Sizes{3}, Fitting: brief},
			&polyad.NMF{Data: matrix, Rank: 3, Fitting: brief},
			&polyad.Info{Data: cube},
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			testkit.Must(polyad.Run(t.Context(), request))
			runtime.ReadMemStats(&after)
			if bytes := after.TotalAlloc - before.TotalAlloc; bytes >= 4*6_000_000 {
				t.Errorf("%T, float32 and column-major %v: it allocated %d bytes", request, form, bytes)
			}
		}
	}
}

func TestFloat32FilesStayFloat32(t *testing.T) {
	x := roundedData(4, 3)
	for k, c := range []struct {
		extension string
		options   tensorio.WriteOptions
	}{
		{"npy", tensorio.WriteOptions{}},
		{"npy", tensorio.WriteOptions{Fortran: true}},
		{"npy.gz", tensorio.WriteOptions{}},
		{"npz", tensorio.WriteOptions{Compress: true}},
		{"mat", tensorio.WriteOptions{}},
		{"mat", tensorio.WriteOptions{MATVersion: 4}},
	} {
		path := filepath.Join(t.TempDir(), fmt.Sprintf("x%d.%s", k, c.extension))
		c.options.Type = "float32"
		if err := tensorio.Write(path, x, c.options); err != nil {
			t.Fatal(err)
		}
		read := testkit.Must(tensorio.Read(path, tensorio.Options{})).(*tensor.Dense)
		if read.Storage().Float32 == nil || !floats.Equal(read.Values(), x.Values()) {
			t.Errorf("%s with %+v: it was widened or changed", c.extension, c.options)
		}
	}
}
