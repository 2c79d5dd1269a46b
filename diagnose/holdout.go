package diagnose

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A holdOut is cells that are hidden from a fit, to be predicted.
type holdOut struct {
	cells *tensor.Observed
	// weights says how much each cell counts.
	weights []float64
	train   tensor.Tensor
}

// fewestHeld is the fewest hidden cells that can tell ranks apart.
const fewestHeld = 10

// newHoldOut hides a tenth of n listed cells, or 20√n if that is fewer, as it
// is ample. Of sparse data it also hides some zeros, which stand for them all.
func newHoldOut(x tensor.Tensor, o cp.Options) (h *holdOut, err error) {
	shape, values := x.Shape(), x.Values()
	random, index := rand.New(rand.NewPCG(o.Seed, 0x686f6c64)), make([]int, len(shape))
	n := float64(len(values))
	share := min(0.1, 20/math.Sqrt(n))
	cells := tensor.Cells{Index: make([][]int32, len(shape))}
	gap := func() int { return int(random.ExpFloat64() / -math.Log1p(-share)) }
	for k := gap(); k < len(values); k += 1 + gap() {
		if listed, ok := x.(interface{ Cells() tensor.Cells }); ok {
			cells.Append(listed.Cells().At(k, index), values[k])
		} else {
			cells.Append(tensor.Unravel(index, shape, k), values[k])
		}
	}
	zeroWeight := cmp.Or(o.ZeroWeight, 1)
	if _, sparse := x.(*tensor.Sparse); sparse {
		const zerosForEach = 4
		draws := min(share*tensor.Size(shape), zerosForEach*share*n)
		zeroWeight *= share * tensor.Size(shape) / draws
		for range int(draws) {
			for mode, size := range shape {
				index[mode] = random.IntN(size)
			}
			if x.At(index...) == 0 {
				cells.Append(index, 0)
			}
		}
	}
	if len(o.Symmetric) > 0 {
		cells = cells.Mirrored(o.Symmetric)
	}
	h = &holdOut{}
	h.cells, err = tensor.AdoptObserved(shape, cells)
	if err != nil {
		return nil, err
	}
	h.weigh(o.Weights, zeroWeight)
	if len(h.weights) < fewestHeld || h.cells.Norm() == 0 || floats.Sum(h.weights) == 0 {
		return nil, notApplicable("the hold-out error", "there are too few cells")
	}
	h.train, err = tensor.Hide(x, h.cells.Cells())
	return h, err
}

func (h *holdOut) weigh(weights tensor.Tensor, zeroWeight float64) {
	for index, v := range h.cells.All() {
		w := 1.0
		if weights != nil {
			w = weights.At(index...)
		}
		if math.IsNaN(w) {
			w = 0
		} else if v == 0 {
			w *= zeroWeight
		}
		h.weights = append(h.weights, w)
	}
}

// score returns a model's relative error on the hidden cells, and each cell's
// weighted loss. Both are of the data as it was preprocessed for the fit.
func (h *holdOut) score(m *model.Model, loss cp.Loss) (relative float64, losses []float64, err error) {
	truth, err := h.prepared(m.Preprocessing)
	if err != nil {
		return 0, nil, err
	}
	linear := *m
	linear.Preprocessing, linear.Link = nil, model.Identity
	predicted, err := linear.Predict(h.cells.Cells())
	if err != nil {
		return 0, nil, err
	}
	for e, v := range truth {
		if math.IsNaN(v) { // its fibre has no log-ratios
			truth[e], predicted[e] = 0, 0
		}
	}
	expected := slices.Clone(predicted)
	m.Link.Apply(expected)
	losses = make([]float64, len(truth))
	size, total := floats.Norm(truth, 2), 0.0
	for e, v := range truth {
		miss, value := (v-expected[e])/size, v/size
		losses[e], total = miss*miss, total+h.weights[e]*value*value
	}
	relative = math.Sqrt(floats.Dot(losses, h.weights) / total)
	if loss != nil && loss != cp.Gaussian {
		if loss.Domain().NonNegative {
			// One cell that the model holds impossible must not decide.
			floor := 0.01 * stat.Mean(truth, h.weights)
			for e, v := range predicted {
				predicted[e] = max(v, floor)
			}
		}
		loss.Value(losses, truth, predicted)
	}
	floats.Mul(losses, h.weights)
	return relative, losses, nil
}

// prepared returns the hidden cells' values as a fit would have seen them.
func (h *holdOut) prepared(p *model.Preprocessing) (values []float64, err error) {
	x, _, err := p.Apply(h.cells, model.SameSamples)
	if err != nil {
		return nil, err
	}
	if _, observed := x.(*tensor.Observed); observed {
		return x.Values(), nil
	}
	for index := range h.cells.All() {
		values = append(values, x.At(index...))
	}
	return values, nil
}

// excess returns by how many standard errors the losses a pass the losses b of
// the same cells.
func excess(a, b []float64) float64 {
	mean, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), a, b), nil)
	if mean == 0 {
		return 0
	}
	return mean / stat.StdErr(deviation, float64(len(a)))
}
