package polyad_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func TestMain(m *testing.M) {
	pool.LetPanicsThrough = true
	os.Exit(m.Run())
}

// smallMatrix is of rank 1, but for a cell that has the code -1.
func smallMatrix() *tensor.Dense {
	return testkit.Must(tensor.NewDense([]int{3, 3}, []float64{1, 2, 3, 2, 4, 6, 3, 6, -1}))
}

func TestWrongRequestsAreUsageErrors(t *testing.T) {
	data := polyad.Source{Tensor: smallMatrix()}
	fit := func(f polyad.Fitting) polyad.Request { return &polyad.NMF{Data: data, Rank: 1, Fitting: f} }
	for want, request := range map[string]polyad.Request{
		"there is no request":            (*polyad.CP)(nil),
		"`data` is required":             &polyad.CP{Rank: 1},
		"`rank` is required":             &polyad.CP{Data: data},
		"`center` does not apply to nmf": fit(polyad.Fitting{Center: []polyad.Mode{"1"}}),
		"`starts` must be at least 1":    fit(polyad.Fitting{Starts: new(0)}),
		"`l2` must be at least 0":        fit(polyad.Fitting{L2: new(math.NaN())}),
		"`transform`: the choices are":   fit(polyad.Fitting{Transform: "cube"}),
		"`method`: ":                     &polyad.CP{Data: data, Rank: 1, Fitting: polyad.Fitting{Method: "magic"}},
	} {
		_, err := polyad.Run(t.Context(), request)
		testkit.WantError(t, err, want)
		if _, ok := errors.AsType[*polyad.UsageError](err); !ok {
			t.Errorf("%v is not a UsageError", err)
		}
	}
}

func TestHostSpellsOptions(t *testing.T) {
	var warnings []string
	host := polyad.Host{
		Warn:  func(warning string) { warnings = append(warnings, warning) },
		Spell: func(option, _ string) string { return "<" + option + ">" },
	}
	request := &polyad.CP{Data: polyad.File("example:fluorescence"), Rank: 3}
	request.Method = cp.ALS
	request.MaxIter = new(1)
	result := testkit.Must(host.Run(t.Context(), request))
	if !testkit.Mentions(warnings, "<max-iter>") || !slices.Equal(warnings, result.Warnings) {
		t.Errorf("the host heard %q, and the result has %q", warnings, result.Warnings)
	}
	request.MaxIter = new(0)
	_, err := host.Run(t.Context(), request)
	testkit.WantError(t, err, "<max-iter> must be at least 1")
}

func TestValuesInMemoryAreOnlyBorrowed(t *testing.T) {
	x := smallMatrix()
	middle := tensor.Cells{Index: [][]int32{{1}, {1}}, Values: []float64{4}}
	test := testkit.Must(tensor.NewObserved([]int{3, 3}, middle))
	request := &polyad.CP{
		Data:    polyad.Source{Tensor: x},
		Rank:    1,
		Reading: polyad.Reading{Missing: []string{"-1"}, Exclude: []string{"2=3"}},
		Saving:  polyad.Saving{Test: polyad.Source{Tensor: test}},
	}
	before := *request
	result := testkit.Must(polyad.Run(t.Context(), request))
	if result.Test.Count != 1 || result.Test.RMSE > 1e-3 {
		t.Errorf("the test scored %+v", result.Test)
	}
	if !reflect.DeepEqual(x, smallMatrix()) || !reflect.DeepEqual(*request, before) {
		t.Errorf("the run changed its data to %v, or its request", x)
	}
	want := model.Treatment{
		Source:   "the data",
		Reading:  map[string][]string{"missing": {"-1"}, "exclude": {"2=3"}},
		Excluded: []string{"2=3"},
		Hidden:   "the data",
	}
	if got := result.Model.Treatment(); !reflect.DeepEqual(got, want) {
		t.Errorf("the record is %+v, want %+v", got, want)
	}
}

func TestCancelledFitGivesItsBestModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := &polyad.CP{Data: polyad.File("example:fluorescence"), Rank: 3}
	request.Tol = new(0.0)
	request.Output = filepath.Join(t.TempDir(), "m.npz")
	result, err := polyad.Host{Progress: func(polyad.Progress) { cancel() }}.Run(ctx, request)
	if !errors.Is(err, context.Canceled) || result.Model.Run.Stop != model.Interrupted {
		t.Fatalf("got %+v and %v", result, err)
	}
	request.Tol = new(1e-6)
	request.Resume = true
	if resumed := testkit.Must(polyad.Run(t.Context(), request)); resumed.Model.Run.Stop != model.Converged {
		t.Errorf("the resumed fit ended as %s", resumed.Model.Run.Stop)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	pool.LetPanicsThrough = false
	defer func() { pool.LetPanicsThrough = true }()
	host := polyad.Host{Progress: func(polyad.Progress) { panic("a host's own fault") }}
	_, err := host.Run(t.Context(), &polyad.CP{Data: polyad.File("example:fluorescence"), Rank: 3})
	testkit.WantError(t, err, "a host's own fault")
}

func TestTuckerModelCannotStartCP(t *testing.T) {
	data := polyad.Source{Tensor: smallMatrix()}
	start := testkit.Must(polyad.Run(t.Context(), &polyad.Tucker{Data: data, Rank: polyad.Sizes{1}})).Model
	request := &polyad.CP{Data: data}
	request.Init.Model = polyad.Source{Model: start}
	_, err := polyad.Run(t.Context(), request)
	testkit.WantError(t, err, "`init`: the start is a Tucker model")
}

func TestConvertSaysWhyAFolderIsRefused(t *testing.T) {
	m := testkit.Must(polyad.Run(t.Context(), &polyad.CP{Data: polyad.Source{Tensor: smallMatrix()}, Rank: 1})).Model
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "weights.csv"), []byte("mine\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := polyad.Run(t.Context(), &polyad.Convert{Data: polyad.Source{Model: m}, Output: folder})
	testkit.WantError(t, err, "weights.csv is not polyad's own")
}

func TestAnInterruptedFitOfFreeComponentsIsResumed(t *testing.T) {
	folder := t.TempDir()
	library, partial := filepath.Join(folder, "library.csv"), filepath.Join(folder, "amounts.partial.npz")
	testkit.NoError(t, os.WriteFile(library, []byte("type,one\na,1\nb,2\nc,0\nd,1\n"), 0o600))
	counts := filepath.Join(folder, "counts.csv")
	testkit.NoError(t, os.WriteFile(counts, []byte("type,s,t,u\na,10,4,9\nb,22,7,3\nc,1,30,12\nd,9,21,14\n"), 0o600))
	request := &polyad.Project{Model: polyad.File(library), Data: polyad.File(counts)}
	request.Free = new(1)
	want := testkit.Must(polyad.Run(t.Context(), request)).Model

	request.Output = filepath.Join(folder, "amounts.csv")
	ctx, cancel := context.WithCancel(t.Context())
	host := polyad.Host{Progress: func(polyad.Progress) { cancel() }}
	if _, err := host.Run(ctx, request); !errors.Is(err, context.Canceled) {
		t.Fatalf("the fit ended with %v", err)
	}
	if _, err := os.Stat(request.Output); err == nil {
		t.Error("the amounts of an unfinished fit were saved")
	}
	request.Resume = true
	got := testkit.Must(polyad.Run(t.Context(), request)).Model
	testkit.Near(t, "the divergence", got.Run.Objective, want.Run.Objective, 1e-9)
	testkit.NoError(t, testkit.ErrorOf(os.Stat(request.Output)))
	if _, err := os.Stat(partial); err == nil {
		t.Error("the partial file is still there")
	}
}

func TestReadAsTakesAFileNameThatIsNotUTF8(t *testing.T) {
	request := &polyad.CP{Data: polyad.Source{Tensor: smallMatrix()}, Rank: 1}
	request.ReadAs = []string{"caf\xe9.csv:header=yes"}
	_, err := polyad.Run(t.Context(), request)
	testkit.WantError(t, err, "none is given as caf")
}
