package nmf_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func matrix(rows int, values ...float64) *tensor.Dense {
	return testkit.Must(tensor.NewDense([]int{rows, len(values) / rows}, values))
}

func fit(t *testing.T, x tensor.Tensor, rank int, o cp.Options) *nmf.Result {
	t.Helper()
	r, err := nmf.Fit(t.Context(), x, rank, nmf.Options{Options: o})
	if err != nil {
		t.Fatal(err)
	}
	if !(mat.Min(r.W) >= 0 && mat.Min(r.H) >= 0) || r.Model.Kind != model.NMF {
		t.Fatalf("not an NMF: W = %v, H = %v", r.W, r.H)
	}
	return r
}

// blocks returns data in which each row and column leans to one component.
func blocks(rows, cols, rank int, noise float64) *synth.Problem {
	truth := testkit.Must(synth.Guess([]int{rows, cols}, []int{rank}, synth.GuessOptions{}))
	for _, f := range truth.Factors {
		f.Apply(func(i, r int, v float64) float64 {
			if i%rank == r {
				return 1 + v
			}
			return max(v-0.8, 0)
		}, f)
	}
	return testkit.Must(synth.Create(synth.Options{Truth: truth, Noise: noise}))
}

func TestWTimesHIsTheModel(t *testing.T) {
	p := blocks(30, 20, 3, synth.NoNoise)
	for _, x := range []tensor.Tensor{
		p.Data,
		testkit.Must(tensor.ToSparse(p.Data)),
		testkit.Must(tensor.ToObserved(p.Data)),
	} {
		r := fit(t, x, 3, cp.Options{Tol: 1e-12})
		var product mat.Dense
		product.Mul(r.W, r.H)
		if !mat.EqualApprox(&product, testkit.Must(p.Data.(*tensor.Dense).Matrix()), 1e-5) {
			t.Errorf("%T: W·H is not the data; the error is %g", x, r.Error)
		}
		if length := mat.Norm(r.H.RowView(1), 2); math.Abs(length-1) > 1e-12 {
			t.Errorf("a row of H has length %v", length)
		}
	}
}

func TestRankOneFromNNDSVD(t *testing.T) {
	if r := fit(t, matrix(3, 1, 2, 2, 4, 3, 6), 1, cp.Options{Init: cp.SVD}); r.Error > 1e-12 {
		t.Errorf("error %g", r.Error)
	}
}

func TestRowsOfVeryDifferentSize(t *testing.T) {
	x := matrix(3, 900, 800, 850, 700, 5, 6, 4, 7, 0.1, 0, 0.2, 0.1)
	for seed := range uint64(10) {
		o := cp.Options{Seed: seed + 1}
		if two, three := fit(t, x, 2, o), fit(t, x, 3, o); !(three.Error <= two.Error) {
			t.Errorf("seed %d: error %g at rank 3, but %g at rank 2", o.Seed, three.Error, two.Error)
		}
	}
}

// At rank 1 the best model is the product of the margins over the total.
func TestKLDivergence(t *testing.T) {
	want := 2*math.Log(2/(2.0*6/9)) + 3*math.Log(3/(7.0*3/9)) + 4*math.Log(4/(7.0*6/9))
	for _, corner := range []float64{0, 1e-323} {
		r := fit(t, matrix(2, corner, 2, 3, 4), 1, cp.Options{Loss: cp.Poisson})
		if math.Abs(r.Objective-want) > 5e-13 {
			t.Errorf("with %g in the corner the divergence is %.15g, want %.15g", corner, r.Objective, want)
		}
	}
	if _, err := nmf.Fit(t.Context(), matrix(2, 1, 2, -3, 4), 1,
		nmf.Options{Options: cp.Options{Loss: cp.Poisson}}); err == nil ||
		!strings.Contains(err.Error(), "(2, 1)") {
		t.Errorf("a negative count gave %v", err)
	}
}

func TestKLRecoversPlantedFactors(t *testing.T) {
	p := blocks(40, 30, 4, synth.NoNoise)
	for _, method := range []cp.Method{cp.Auto, cp.Multiplicative} {
		r := fit(t, p.Data, 4, cp.Options{Loss: cp.Poisson, Method: method, Starts: 1})
		if score := testkit.Must(model.Compare(p.Truth, r.Model, model.CompareOptions{})).Score; score < 0.99 {
			t.Errorf("%s: the match is %v", method, score)
		}
		if method == cp.Auto && r.History[0] > 0.01 {
			t.Errorf("the first sweep left %v of the loss: the start was not warmed by least squares", r.History[0])
		}
	}
}

func TestProjectionGivesTheFittedScores(t *testing.T) {
	x := matrix(3, 1, 0, 2, 0, 3, 1, 1, 3, 3)
	for _, loss := range []cp.Loss{cp.Gaussian, cp.Poisson} {
		for rank := 1; rank <= 2; rank++ {
			r := fit(t, x, rank, cp.Options{Loss: loss, Tol: 1e-12})
			again := testkit.Must(nmf.Project(t.Context(), r.Model, x, cp.Options{}))
			if !mat.EqualApprox(again.W, r.W, 1e-4) || !mat.Equal(again.H, r.H) {
				t.Errorf("%v: W = %v, want %v", loss, again.W, r.W)
			}
		}
	}
}

func TestNegativeDataIsPointedOut(t *testing.T) {
	x := matrix(2, 1, 0, -2, 3)
	for _, x := range []tensor.Tensor{x, testkit.Must(tensor.ToSparse(x))} {
		if r := fit(t, x, 1, cp.Options{}); !strings.Contains(strings.Join(r.Warnings, ""), "-2 at (2, 1)") {
			t.Errorf("warnings: %q", r.Warnings)
		}
	}
}

// The search must only cut short the run that a fixed count would make.
func TestAdaptiveIsOneRunOfMultiplicativeUpdates(t *testing.T) {
	stops := map[model.Stop]int{}
	for _, rows := range []int{4, 40, 100, 150, 400} {
		x := testkit.Must(
			synth.Create(synth.Options{Shape: []int{rows, 25}, Ranks: []int{3}, Factors: synth.Uniform, Noise: 0.2}),
		).Data
		r := testkit.Must(nmf.Fit(t.Context(), x, 3, nmf.Options{Adaptive: true}))
		if r.Probes[0] != rows || r.Sweeps != r.Probes[len(r.Probes)-1] || r.Sweeps > 2*rows ||
			!slices.IsSorted(r.Probes) {
			t.Errorf("%d rows: %d sweeps, with probes at %v", rows, r.Sweeps, r.Probes)
		}
		fixed := fit(t, x, 3, cp.Options{Method: cp.Multiplicative, Starts: 1, Tol: cp.NoTol, MaxIter: 2 * rows})
		if !slices.Equal(r.History, fixed.History[:r.Sweeps]) {
			t.Errorf("%d rows: the runs differ", rows)
		}
		if r.Stop == model.Converged && r.Error > 1.002*fixed.Error {
			t.Errorf("%d rows: stopped at error %g, when %g was in reach", rows, r.Error, fixed.Error)
		}
		if warned := strings.Contains(strings.Join(r.Warnings, ""), "still paid"); warned != (r.Stop == model.MaxIter) {
			t.Errorf("%d rows: %s, with warnings %q", rows, r.Stop, r.Warnings)
		}
		stops[r.Stop]++
	}
	if len(stops) != 2 {
		t.Errorf("the searches ended only so: %v", stops)
	}
}

func TestAdaptiveResumesAndReplays(t *testing.T) {
	x := blocks(60, 20, 3, 0.1).Data
	whole := testkit.Must(nmf.Fit(t.Context(), x, 3, nmf.Options{Adaptive: true}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	part, err := nmf.Fit(ctx, x, 3, nmf.Options{Adaptive: true, Options: cp.Options{Progress: func(p cp.Progress) {
		if p.Sweep == 10 {
			cancel()
		}
	}}})
	if !errors.Is(err, context.Canceled) || part.Sweeps != 10 {
		t.Fatalf("got %v after %d sweeps", err, part.Sweeps)
	}
	rank, o, err := nmf.Replay(part.Model)
	if err != nil {
		t.Fatal(err)
	}
	if again := testkit.Must(nmf.Fit(t.Context(), x, rank, o)); !mat.Equal(again.W, whole.W) {
		t.Error("the replay differs")
	}
	o.Resume = part.Model
	if rest := testkit.Must(nmf.Fit(t.Context(), x, rank, o)); rest.Sweeps != whole.Sweeps ||
		!mat.EqualApprox(rest.W, whole.W, 1e-3) {
		t.Errorf("resumed for %d sweeps in all, want %d", rest.Sweeps, whole.Sweeps)
	}
}

func TestChooseRankFindsThePlantedOne(t *testing.T) {
	for _, c := range []struct {
		rows, cols, rank int
		noise            float64
	}{
		{60, 40, 1, 0.2}, {60, 40, 3, 0.3}, {40, 60, 7, 0.1}, {100, 80, 20, 0.1}, {30, 20, 5, synth.NoNoise},
		{50, 2, 1, 0.1}, {1, 9, 1, 0.1},
	} {
		rank, probes, err := nmf.ChooseRank(t.Context(), blocks(c.rows, c.cols, c.rank, c.noise).Data, nmf.Options{})
		if err != nil || rank != c.rank {
			t.Errorf("%+v: chose %d from %v (%v)", c, rank, probes, err)
		}
	}
}
