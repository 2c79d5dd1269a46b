package bootstrap_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/bootstrap"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var (
	studies   = flag.Int("studies", 3, "the number of planted data sets on which coverage is measured")
	resamples = flag.Int("resamples", 60, "the number of resamples of each")
)

// A design says how planted data is drawn and fitted.
type design struct {
	shape   []int
	missing float64
	counts  bool
	// anchored gives each component a row of its own in each mode, which makes NMF unique.
	anchored bool
	fit      cp.Options
}

const rank = 3

func (d design) plant(seed uint64) (*model.Model, *tensor.Dense) {
	random := rand.New(rand.NewPCG(seed, 7))
	var factors []*mat.Dense
	for _, size := range d.shape {
		f := mat.NewDense(size, rank, nil)
		f.Apply(func(i, r int, _ float64) float64 {
			if d.anchored && i < size/2 && i%rank != r {
				return 0
			}
			return 0.1 + random.ExpFloat64()
		}, f)
		factors = append(factors, f)
	}
	truth := testkit.Must(model.NewCP(nil, factors...))
	values := testkit.Must(truth.Dense()).Values()
	for k, mean := range values {
		values[k] = mean + 0.5*random.NormFloat64()
		if d.counts {
			values[k] = distuv.Poisson{Lambda: 5 * mean, Src: random}.Rand()
		}
		if random.Float64() < d.missing {
			values[k] = math.NaN()
		}
	}
	return truth, testkit.Must(tensor.NewDense(d.shape, values))
}

// coverage returns the share of the planted loadings that lie within their bands.
func (d design) coverage(t *testing.T, seed uint64) float64 {
	truth, x := d.plant(seed)
	m := testkit.Must(cp.Fit(t.Context(), x, rank, d.fit)).Model
	bands := testkit.Must(bootstrap.Run(t.Context(), x, m, bootstrap.Options{Resamples: *resamples, Fit: d.fit})).Bands
	var inside, all float64
	for _, pair := range testkit.Must(model.Compare(m, truth, model.CompareOptions{Skip: []int{0}})).Pairs {
		for mode := 1; mode < len(d.shape); mode++ {
			planted := mat.Col(nil, pair.B, truth.Factors[mode])
			if p := m.Preprocessing; p != nil && p.Scale[0] == mode {
				floats.Div(planted, p.Scales[0])
			}
			sign := floats.Dot(planted, mat.Col(nil, pair.A, m.Factors[mode]))
			floats.Scale(math.Copysign(1/floats.Norm(planted, 2), sign), planted)
			for i, loading := range planted {
				all++
				if bands.Low[mode].At(i, pair.A) <= loading+1e-9 && loading <= bands.High[mode].At(i, pair.A) {
					inside++
				}
			}
		}
	}
	return inside / all
}

func TestBandsCoverPlantedLoadings(t *testing.T) {
	usual := []int{50, 12, 8}
	nonneg := cp.Options{Constraint: cp.NonNegative}
	for name, d := range map[string]design{
		"plain":         {shape: usual},
		"twelve":        {shape: []int{12, 12, 8}},
		"missing":       {shape: usual, missing: 0.3, fit: nonneg},
		"preprocessing": {shape: usual, fit: cp.Options{Preprocess: model.Steps{Center: []int{0}, Scale: []int{1}}}},
		"poisson":       {shape: usual, counts: true, fit: cp.Options{Loss: cp.Poisson}},
		"nmf":           {shape: []int{60, 24}, anchored: true, fit: nonneg},
	} {
		t.Run(name, func(t *testing.T) {
			covered := 0.0
			for seed := range *studies {
				covered += d.coverage(t, uint64(seed)) / float64(*studies)
			}
			t.Logf("coverage %.3f", covered)
			if covered < 0.85 || covered > 0.995 {
				t.Errorf("the bands hold %.3f of the planted loadings", covered)
			}
		})
	}
}

func TestBandsFollowTheModelsOwnOrderSignsAndScale(t *testing.T) {
	_, x := design{shape: []int{30, 6, 5}}.plant(1)
	m := testkit.Must(cp.Fit(t.Context(), x, rank, cp.Options{})).Model
	o := bootstrap.Options{Resamples: 10}
	want := testkit.Must(bootstrap.Run(t.Context(), x, m, o))
	if !testkit.Mentions(want.Warnings, "too narrow") {
		t.Errorf("the warnings are %q", want.Warnings)
	}
	reversal := mat.NewDense(rank, rank, []float64{0, 0, 1, 0, 1, 0, 1, 0, 0})
	slices.Reverse(m.Weights)
	for mode, scale := range []float64{1, -2, -0.5} {
		m.Factors[mode].Mul(m.Factors[mode], reversal)
		m.Factors[mode].Scale(scale, m.Factors[mode])
	}
	got := testkit.Must(bootstrap.Run(t.Context(), x, m, o))
	testkit.Near(t, "a band's end", got.Bands.Low[1].At(4, 0), -2*want.Bands.High[1].At(4, 2), 1e-3)
}

func TestWhatCannotBeResampledIsRefusedByName(t *testing.T) {
	_, x := design{shape: []int{6, 6, 2}}.plant(1)
	for words, o := range map[string]bootstrap.Options{
		"symmetric":  {Fit: cp.Options{Symmetric: []int{0, 1}}},
		"gibbs":      {Fit: cp.Options{Method: cp.Gibbs}},
		"smooth":     {Fit: cp.Options{Constraints: map[int]cp.Constraint{0: cp.Smooth}}},
		"every mode": {Fit: cp.Options{Fix: []int{1, 2}}},
		"2 slices":   {Samples: 2},
	} {
		testkit.WantError(t, bootstrap.Check(x, o), words)
	}
	_, matrix := design{shape: []int{6, 6}}.plant(1)
	testkit.WantError(t, bootstrap.CheckRank(matrix, 2, bootstrap.Options{}), "rotated")
}
