package cp_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var (
	trialCount = flag.Int("trials", 2, "how many planted problems to draw of each family")
	trialSeed  = flag.Uint64("trial-seed", 1, "the seed of the planted problems")
)

// A trial is a problem whose answer is known.
type trial struct {
	*rand.Rand
	truth   *model.Model
	x       tensor.Tensor
	options cp.Options
}

func (t *trial) between(least, most int) int { return least + t.IntN(most-least+1) }

func (t *trial) smallShape() []int {
	if t.Float64() < 0.7 {
		return []int{t.between(12, 29), t.between(12, 29), t.between(12, 29)}
	}
	return []int{t.between(8, 13), t.between(8, 13), t.between(8, 13), t.between(8, 13)}
}

func (t *trial) signed() float64 { return t.NormFloat64() }

func (t *trial) positive() float64 { return math.Pow(t.NormFloat64(), 2) }

// plant draws a truth with unit columns, whose weights fall from spread to 1.
func (t *trial) plant(shape []int, spread float64, element func() float64) {
	rank := t.between(3, 6)
	var factors []*mat.Dense
	for _, size := range shape {
		factor := mat.NewDense(size, rank, nil)
		factor.Apply(func(int, int, float64) float64 { return element() }, factor)
		factors = append(factors, factor)
	}
	t.truth = testkit.Must(model.NewCP(nil, factors...))
	t.truth.Normalize(nil)
	floats.LogSpan(t.truth.Weights, spread, 1)
}

func (t *trial) spread() float64 { return []float64{10, 100, 1000}[t.IntN(3)] }

// observe makes the data from the truth's cells, and hides a share of them.
func (t *trial) observe(hidden float64, draw func(mean float64) float64) {
	x := testkit.Must(t.truth.Dense())
	for k, mean := range x.Values() {
		x.Values()[k] = draw(mean)
		if t.Float64() < hidden {
			x.Values()[k] = math.NaN()
		}
	}
	t.x = x
}

// measure adds noise whose norm is a tenth of the weakest component's.
func (t *trial) measure(hidden float64) {
	deviation := 0.1 / math.Sqrt(tensor.Size(t.truth.Shape()))
	t.observe(hidden, func(mean float64) float64 { return mean + deviation*t.NormFloat64() })
}

// setMean scales the truth, whose cells are positive, to that mean.
func (t *trial) setMean(mean float64) {
	cells := testkit.Must(t.truth.Dense()).Values()
	floats.Scale(mean*float64(len(cells))/floats.Sum(cells), t.truth.Weights)
}

func (t *trial) count(mean float64) float64 {
	return distuv.Poisson{Lambda: mean + 1e-12, Src: t.Rand}.Rand()
}

// weak returns the family of unequal components under least squares.
func weak(nonneg bool, hidden float64, adjust func(*trial)) func(*trial) {
	return func(t *trial) {
		element := t.signed
		if nonneg {
			element, t.options.Constraint = t.positive, cp.NonNegative
		}
		t.plant(t.smallShape(), t.spread(), element)
		if adjust != nil {
			adjust(t)
		}
		t.measure(hidden)
	}
}

func constrained(c cp.Constraint, shape func(t *trial, factor *mat.Dense)) func(*trial) {
	return func(t *trial) {
		t.options.Constraints = map[int]cp.Constraint{1: c}
		shape(t, t.truth.Factors[1])
	}
}

func peaks(t *trial, factor *mat.Dense) {
	size, rank := factor.Dims()
	for r := range rank {
		centre := t.Float64()
		for i := range size {
			factor.Set(i, r, 0.5*math.Exp(-math.Pow(5*(float64(i)/float64(size)-centre), 2)))
		}
	}
}

func orthonormal(_ *trial, factor *mat.Dense) {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(factor)
	qr.QTo(&q)
	factor.Copy(&q)
}

func mixtures(_ *trial, factor *mat.Dense) {
	for i := range factor.RawMatrix().Rows {
		floats.Scale(1/floats.Sum(factor.RawRowView(i)), factor.RawRowView(i))
	}
}

// withSide adds features that are mixtures of the first mode's columns.
func withSide(t *trial) {
	const features = 8
	loadings := mat.NewDense(t.truth.Rank(), features, nil)
	loadings.Apply(func(r, _ int, _ float64) float64 { return t.truth.Weights[r] * t.NormFloat64() }, loadings)
	var side mat.Dense
	side.Mul(t.truth.Factors[0], loadings)
	data := testkit.Must(tensor.NewDense([]int{t.truth.Shape()[0], features}, side.RawMatrix().Data))
	t.options.Sides = []tensor.Side{{Modes: []int{0}, Data: data}}
}

func withOffsets(t *trial) {
	t.options.Offsets, t.truth.Mean = true, 1
	for _, size := range t.truth.Shape() {
		offsets := make([]float64, size)
		for i := range offsets {
			offsets[i] = 0.1 * t.NormFloat64()
		}
		t.truth.Offsets = append(t.truth.Offsets, offsets)
	}
}

// underLoss returns the family of positive components under a loss.
func underLoss(loss cp.Loss, mean, hidden float64, draw func(t *trial, mean float64) float64) func(*trial) {
	return func(t *trial) {
		t.plant(t.smallShape(), 30, t.positive)
		t.setMean(mean)
		t.observe(hidden, func(mean float64) float64 { return draw(t, mean) })
		t.options.Loss = loss
	}
}

var families = []struct {
	name string
	draw func(*trial)
}{
	{"dense", weak(false, 0, nil)},
	{"holes", weak(false, 0.4, nil)},
	{"nonneg", weak(true, 0.1, nil)},
	{"unimodal", weak(true, 0, constrained(cp.Unimodal, peaks))},
	{"orthogonal", weak(false, 0.1, constrained(cp.Orthogonal, orthonormal))},
	{"simplex", weak(true, 0, constrained(cp.Simplex, mixtures))},
	{"side", weak(false, 0.1, withSide)},
	{"offsets", weak(false, 0.1, withOffsets)},
	{"smooth", weak(false, 0, func(t *trial) {
		constrained(cp.Smooth, peaks)(t)
		t.options.Smoothness = 1e-8
	})},
	{"l1", weak(true, 0, func(t *trial) { t.options.L1 = 1e-5 })},
	{"ten thousandfold", func(t *trial) {
		t.plant(t.smallShape(), 1e4, t.signed)
		t.measure([]float64{0, 0.2}[t.IntN(2)])
	}},
	{"sparse", func(t *trial) {
		t.plant(t.smallShape(), 10*t.spread(), t.signed)
		t.measure(0)
		t.x = testkit.Must(tensor.ToSparse(t.x))
	}},
	{"observed", func(t *trial) {
		t.plant([]int{t.between(40, 60), t.between(40, 60), t.between(30, 40)}, t.spread(), t.signed)
		t.measure(0.9)
		t.x = testkit.Must(tensor.ToObserved(t.x))
	}},
	{"large", func(t *trial) {
		t.plant([]int{t.between(80, 150), t.between(60, 100), t.between(40, 60)}, t.spread(), t.signed)
		t.measure(0.001)
	}},
	{"symmetric", func(t *trial) {
		t.plant([]int{20, 20, t.between(12, 29)}, t.spread(), t.signed)
		t.truth.Factors[1], t.options.Symmetric = t.truth.Factors[0], []int{0, 1}
		t.measure(0)
	}},
	{"nmf", func(t *trial) {
		t.plant([]int{t.between(30, 80), t.between(30, 80)}, t.spread(), t.positive)
		t.measure([]float64{0, 0.2}[t.IntN(2)])
		t.options.Constraint = cp.NonNegative
	}},
	{"nmf of counts", func(t *trial) {
		t.plant([]int{t.between(30, 80), t.between(30, 80)}, 30, t.positive)
		t.setMean(50)
		t.observe(0, t.count)
		t.options.Loss = cp.Poisson
	}},
	{"poisson", underLoss(cp.Poisson, 20, 0, (*trial).count)},
	{"poisson with holes", underLoss(cp.Poisson, 2, 0.2, (*trial).count)},
	{"gamma", underLoss(cp.Gamma, 1, 0, func(t *trial, mean float64) float64 {
		return mean * math.Exp(0.05*t.NormFloat64())
	})},
	{"huber", func(t *trial) {
		weak(false, 0, nil)(t)
		t.options.Loss = cp.Huber(0.01)
	}},
	{"poisson-log", func(t *trial) {
		t.plant(t.smallShape(), 4, t.signed)
		cells := testkit.Must(t.truth.Dense()).Values()
		floats.Scale(8/floats.Norm(cells, math.Inf(1)), t.truth.Weights)
		t.observe(0, func(m float64) float64 { return t.count(math.Exp(m)) })
		t.options.Loss = cp.PoissonLog
	}},
}

func lastObjective(r *cp.Result) float64 { return r.History[len(r.History)-1] }

// A fit from one random start must end as low as one from the planted model.
func TestNoComponentIsLost(t *testing.T) {
	for k, family := range families {
		t.Run(family.name, func(t *testing.T) {
			for number := range uint64(*trialCount) {
				problem := &trial{Rand: rand.New(rand.NewPCG(*trialSeed, uint64(k)<<32|number))}
				family.draw(problem)
				o, rank := problem.options, problem.truth.Rank()
				o.Starts, o.Threads = 1, 1
				r := fit(t, problem.x, rank, o)
				o.Start = problem.truth
				if got, want := lastObjective(r), lastObjective(fit(t, problem.x, rank, o)); got > 1.06*want {
					t.Errorf("problem %d ended at %.4g, not %.4g (%s, with repairs %v)",
						number, got, want, r.Stop, flaws(r.Run))
				}
			}
		})
	}
}

func flaws(run *model.Run) (flaws []model.Flaw) {
	for _, repair := range run.Repairs {
		flaws = append(flaws, repair.Flaw)
	}
	return flaws
}

func TestEveryRankOfManyFindsItsComponents(t *testing.T) {
	for number := range uint64(*trialCount) {
		problem := &trial{Rand: rand.New(rand.NewPCG(*trialSeed, number))}
		weak(false, 0.1, nil)(problem)
		rank := problem.truth.Rank()
		results := testkit.Must(cp.FitRanks(t.Context(), problem.x, []int{rank - 1, rank}, cp.Options{Starts: 2}))
		got, want := results[1][0], planted.Error(problem.x, problem.truth)
		if got.Error > want || slices.Contains(flaws(got.Run), model.Cancelling) {
			t.Errorf("problem %d has error %g after repairs %v, but the truth has %g",
				number, got.Error, got.Repairs, want)
		}
	}
}
