package polyad_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// withHoles returns a copy of x in which every so many cells one is missing.
func withHoles(x *tensor.Dense, every int) *tensor.Dense {
	y := planted.Stored(x, true, false)
	for k := 3; k < y.Len(); k += every {
		y.Values()[k] = math.NaN()
	}
	return y
}

func tuckerWith(f polyad.Fitting) func(polyad.Source) polyad.Request {
	return func(x polyad.Source) polyad.Request {
		return &polyad.Tucker{Data: x, Rank: polyad.Sizes{3}, Fitting: f}
	}
}

func samePredictions(t *testing.T, what string, got, want *model.Model) {
	t.Helper()
	a, b := testkit.Must(got.Dense()).Values(), testkit.Must(want.Dense()).Values()
	testkit.Near(t, what+": the difference", floats.Distance(a, b, 2)/floats.Norm(b, 2), 0, 1e-6)
	testkit.Near(t, what+": the error", got.Run.Error, want.Run.Error, 1e-8)
}

func sameResiduals(t *testing.T, what string, m *model.Model, stream, held *tensor.Dense) {
	t.Helper()
	got, want := testkit.Must(m.SliceFits(t.Context(), stream)), testkit.Must(m.SliceFits(t.Context(), held))
	for mode := range want {
		if !floats.EqualApprox(got[mode].Residual, want[mode].Residual, 1e-10) || !tensor.IsStreamed(stream) {
			t.Errorf("%s: the residuals of mode %d differ, or the stream was copied", what, mode+1)
		}
	}
}

func TestAStreamGivesTheFitOfItsCellsInMemory(t *testing.T) {
	modes := func(names ...polyad.Mode) []polyad.Mode { return names }
	brief := polyad.Control{MaxIter: new(8)}
	allSteps := polyad.Fitting{Transform: "log1p", Center: modes("-1"), Scale: modes("1", "-1")}
	svd := polyad.Start{Method: cp.SVD}
	for _, shape := range [][]int{{70, 9, 11}, {3, 40, 21}, {4, 5, 3, 50}, {300, 12}, {40, 60}} {
		x := roundedData(shape...)
		for name, c := range map[string]struct {
			x       *tensor.Dense
			request func(polyad.Fitting) func(polyad.Source) polyad.Request
			fitting polyad.Fitting
		}{
			"cp":           {x, cpWith, polyad.Fitting{}},
			"svd":          {x, cpWith, polyad.Fitting{Method: cp.ALS, Init: svd}},
			"nonneg":       {x, cpWith, polyad.Fitting{Nonneg: modes(polyad.AllModes)}},
			"few holes":    {withHoles(x, 97), cpWith, polyad.Fitting{}},
			"many holes":   {withHoles(x, 7), cpWith, polyad.Fitting{}},
			"centred":      {withHoles(x, 97), cpWith, polyad.Fitting{Center: modes("1"), Scale: modes("2")}},
			"transformed":  {x, cpWith, allSteps},
			"huber":        {x, cpWith, polyad.Fitting{Loss: "huber:1", Center: modes("2")}},
			"tucker":       {x, tuckerWith, polyad.Fitting{}},
			"hosvd":        {x, tuckerWith, polyad.Fitting{Method: "hosvd"}},
			"tucker holes": {withHoles(x, 97), tuckerWith, polyad.Fitting{Scale: modes("1")}},
		} {
			if c.fitting.Method != "hosvd" {
				c.fitting.Control, c.fitting.Starts = brief, new(1)
			}
			request := c.request(c.fitting)
			want := testkit.Must(polyad.Run(t.Context(), request(polyad.Source{Tensor: c.x}))).Model
			for _, columnMajor := range []bool{false, true} {
				stream := planted.Streamed(c.x, columnMajor)
				got := testkit.Must(polyad.Run(t.Context(), request(polyad.Source{Tensor: stream}))).Model
				what := fmt.Sprint(name, shape, columnMajor)
				samePredictions(t, what, got, want)
				sameResiduals(t, what, want, stream, c.x)
			}
		}
	}
}

// withLittleMemory runs a request under a soft limit that leaves no room for any large array.
func withLittleMemory(t *testing.T, host polyad.Host, request polyad.Request) (*polyad.Result, error) {
	t.Helper()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1))
	if memory.Room() > 0 {
		t.Fatal("the limit leaves room")
	}
	return host.Run(t.Context(), request)
}

func saveNPY(t *testing.T, x tensor.Tensor, o tensorio.WriteOptions) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.npy")
	testkit.NoError(t, tensorio.Write(path, x, o))
	return path
}

func TestALargeFileIsFittedInPlace(t *testing.T) {
	x := roundedData(130, 100, 104)
	brief := polyad.Fitting{Starts: new(1), Precision: "64", Control: polyad.Control{MaxIter: new(3)}}
	coded := withHoles(x, 11)
	for name, c := range map[string]struct {
		x       *tensor.Dense
		storage tensorio.WriteOptions
		request func(polyad.Source) polyad.Request
	}{
		"cp":           {x, tensorio.WriteOptions{Fortran: true}, cpWith(brief)},
		"holes":        {coded, tensorio.WriteOptions{Type: "float32"}, cpWith(brief)},
		"tucker holes": {coded, tensorio.WriteOptions{Fortran: true}, tuckerWith(brief)},
		"tucker by error": {x, tensorio.WriteOptions{Type: "float32"}, func(x polyad.Source) polyad.Request {
			return &polyad.Tucker{Data: x, Error: new(0.06)}
		}},
	} {
		var note string
		var passes float64
		host := polyad.Host{Note: func(s string) { note = s }, Progress: func(p polyad.Progress) { passes = p.Passes }}
		got := testkit.Must(withLittleMemory(t, host, c.request(polyad.File(saveNPY(t, c.x, c.storage)))))
		want := testkit.Must(polyad.Run(t.Context(), c.request(polyad.Source{Tensor: c.x})))
		samePredictions(t, name, got.Model, want.Model)
		if !strings.Contains(note, "read in place") || passes < 2 {
			t.Errorf("%s: the note is %q after %g passes", name, note, passes)
		}
	}
}

func TestAFileThatChangesDuringAFitIsAnError(t *testing.T) {
	x := roundedData(60, 50, 50)
	for name, change := range map[string]func(path string) error{
		"cut short": func(path string) error { return os.Truncate(path, 1000) },
		"overwritten, with its time put back": func(path string) error {
			before, file := testkit.Must(os.Stat(path)), testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
			_, err := file.WriteAt([]byte("12345678"), 800_000)
			return errors.Join(err, file.Close(), os.Chtimes(path, before.ModTime(), before.ModTime()))
		},
	} {
		path, output := saveNPY(t, x, tensorio.WriteOptions{}), filepath.Join(t.TempDir(), "model.npz")
		changed := false
		host := polyad.Host{Progress: func(p polyad.Progress) {
			if p.Passes > 1.5 && !changed {
				changed = true
				if err := change(path); err != nil {
					t.Error(err)
				}
			}
		}}
		request := &polyad.CP{Data: polyad.File(path), Rank: 2, Saving: polyad.Saving{Output: output}}
		_, err := withLittleMemory(t, host, request)
		if !errors.Is(err, tensorio.ErrChanged) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: the error is %v", name, err)
		}
		if _, err := os.Stat(output); err == nil {
			t.Errorf("%s: a model was saved", name)
		}
	}
}

func TestCodesAndInfinitiesInAFileThatIsReadInPlace(t *testing.T) {
	x := roundedData(60, 50, 50)
	x.Set(math.Inf(1), 7, 8, 9)
	request := &polyad.CP{Data: polyad.File(saveNPY(t, x, tensorio.WriteOptions{Fortran: true})), Rank: 1}
	_, err := withLittleMemory(t, polyad.Host{}, request)
	testkit.WantError(t, err, "(8, 9, 10) is infinite")

	request.Missing, request.MaxIter, request.Starts = []string{"inf"}, new(1), new(1)
	result := testkit.Must(withLittleMemory(t, polyad.Host{}, request))
	if missing := result.Details.(*cp.Result).Missing; missing != 1 {
		t.Errorf("%g cells are missing", missing)
	}
}

func TestTestCellsAreHiddenFromAStream(t *testing.T) {
	x := roundedData(30, 9, 11)
	cells := tensor.Cells{Index: [][]int32{{0, 7, 29}, {0, 3, 8}, {1, 2, 10}}, Values: []float64{1, 2, 3}}
	test := polyad.Source{Tensor: testkit.Must(tensor.AdoptObserved(x.Shape(), cells))}
	fit := func(data *tensor.Dense) *polyad.Result {
		request := &polyad.CP{Data: polyad.Source{Tensor: data}, Rank: 2, Saving: polyad.Saving{Test: test}}
		request.Starts, request.MaxIter = new(1), new(5)
		return testkit.Must(polyad.Run(t.Context(), request))
	}
	got := fit(planted.Streamed(x, true))
	samePredictions(t, "the fit", got.Model, fit(x).Model)
	if missing := got.Details.(*cp.Result).Missing; missing != 3 {
		t.Errorf("%g cells are missing", missing)
	}
}

func TestLargeFloat32DataGetsNoFloat64Copy(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs eight million cells")
	}
	wide := withHoles(roundedData(256, 256, 128), 997)
	single := planted.Stored(wide, true, false)
	fitting := polyad.Fitting{Center: []polyad.Mode{"1"}, Starts: new(1), Control: polyad.Control{MaxIter: new(3)}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := testkit.Must(polyad.Run(t.Context(), cpWith(fitting)(polyad.Source{Tensor: single}))).Model
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes >= 8*uint64(single.Len()) {
		t.Errorf("it allocated %d bytes", bytes)
	}
	want := testkit.Must(polyad.Run(t.Context(), cpWith(fitting)(polyad.Source{Tensor: wide}))).Model
	samePredictions(t, "the fit", got, want)
}
