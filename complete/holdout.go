package complete

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// A holdOut is data split for tuning.
type holdOut struct {
	train tensor.Tensor
	// hidden lists those of this process's slices, and hiddenCells counts those of all.
	hidden      tensor.Cells
	hiddenCells int
	// weights holds each hidden cell's weight.
	weights []float64
	// clicks says that the data is sparse, so that the hidden cells are ranked.
	clicks bool
	// bounds are those within which other data is predicted, or nil.
	bounds *model.Bounds
}

func withNoneHidden(x tensor.Tensor) holdOut {
	if distributed.Is[*tensor.Sparse](x) {
		return holdOut{clicks: true}
	}
	return holdOut{bounds: model.BoundsOf(x)}
}

// newHoldOut hides a fifth of the cells of small data, and a tenth or less of
// large. It hides none if they would be too few to tell models apart.
func newHoldOut(x tensor.Tensor, o Options) (h holdOut, err error) {
	const fewest = 5
	h = withNoneHidden(x)
	chosen, known := h.chooser(x, fitting.Key(cmp.Or(o.Fit.Seed, 1)).With(-5)), 0
	rest := tensor.Cells{Index: make([][]int32, len(x.Shape()))}
	h.hidden.Index = make([][]int32, len(x.Shape()))
	for index, v := range x.All() {
		w := weightAt(o.Fit.Weights, index)
		if usable := w > 0 && !math.IsNaN(v); usable && chosen(index) {
			h.hidden.Append(index, v)
			h.weights = append(h.weights, w)
			continue
		} else if usable && v != 0 {
			known++
		}
		if h.clicks {
			rest.Append(index, v)
		}
	}
	processes := distributed.Group(x)
	h.hiddenCells = int(processes.Total(float64(h.hidden.Len())))
	switch {
	case h.hiddenCells < fewest || processes.Total(float64(known)) < fewest:
		return withNoneHidden(x), nil
	case !h.clicks:
		h.train, err = distributed.Hide(x, h.hidden)
		return h, err
	}
	// A click that is still to come is a zero like any other, and not known to be missing.
	train, err := tensor.AdoptSparse(x.Shape(), rest)
	if err == nil {
		h.train = train
		copy(train.Axes(), x.Axes())
	}
	return h, err
}

func weightAt(weights tensor.Tensor, index []int) float64 {
	if weights == nil {
		return 1
	}
	return weights.At(index...)
}

// chooser returns the test of whether to hide a cell. It does not tell modes of one
// size apart, so that mirror cells go together. Of sparse data it hides a user's
// item in all contexts, and only for as many users as judging needs.
func (h *holdOut) chooser(x tensor.Tensor, key fitting.Key) func(index []int) bool {
	const ampleCells, ampleUsers = 2e5, 2000
	shape, cells := x.Shape(), knownCells(x)
	share, modes := min(0.2, max(0.1, 2000/cells), ampleCells/cells), numbers.Below(len(shape))
	if h.clicks {
		user, item := recommend.Modes(x.Axes())
		modes = []int{user, item}
		share = min(0.2, ampleCells/cells)
	}
	return func(index []int) bool {
		var sum fitting.Key
		sampled := !h.clicks
		for k, mode := range modes {
			own := key.With(shape[mode]).With(index[mode])
			sum += own
			sampled = sampled ||
				(k == 0 || shape[mode] == shape[modes[0]]) && own.Uniform()*float64(shape[mode]) < ampleUsers
		}
		return sampled && sum.With(0).Uniform() < share
	}
}

// knownCells counts the listed cells that are not missing.
func knownCells(x tensor.Tensor) float64 {
	return distributed.Group(x).Total(float64(len(x.Values()) - numbers.CountNaN(x.Values())))
}

// rmse returns a model's weighted error at the hidden cells.
func (h *holdOut) rmse(m *model.Model) (float64, error) {
	residuals, err := m.Predict(h.hidden)
	if err != nil {
		return 0, err
	}
	processes := distributed.Group(h.train)
	total := processes.Total(floats.Sum(h.weights))
	for e, v := range h.hidden.Values {
		residuals[e] = (h.bounds.Clip(residuals[e]) - v) * math.Sqrt(h.weights[e]/total)
	}
	return processes.Norm(floats.Norm(residuals, 2)), nil
}
