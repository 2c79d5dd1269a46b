package recommend

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A newcomer is a user known by a few values, taken to be in the scorer's
// contexts. The others' rows and offsets are the prior, so that one rating moves
// the newcomer a little from the average user, and not wildly.
type newcomer struct {
	*scorer
	items  []int
	values []float64
	// noise is the variance of a value, and zeros the weight of each item not rated.
	noise, zeros float64
	// nonNegative says that the row, like the others, has no negative entry.
	nonNegative bool
}

// foldIn adds a user to the scorer's model, and returns the index.
func (s *scorer) foldIn(rated map[int]float64) (int, error) {
	n, err := s.newcomer(rated)
	if err != nil {
		return 0, err
	}
	m, users := s.model.Clone(), s.model.Shape()[s.user]
	row, own := n.fit(s.model, s.summary, 1)
	m.Factors[s.user] = withRow(m.Factors[s.user], row)
	if m.Draws != nil {
		draws := *m.Draws
		row, own = n.fit(s.model.Expected(), s.mix, draws.Count())
		draws.Factors = slices.Clone(draws.Factors)
		draws.Factors[s.user] = withRow(draws.Factors[s.user], row)
		m.Draws = &draws
	}
	if s.user < len(m.Offsets) && len(m.Offsets[s.user]) > 0 {
		m.Offsets[s.user] = append(m.Offsets[s.user], own)
	}
	s.model = m
	return users, nil
}

func withRow(factor *mat.Dense, row []float64) *mat.Dense {
	var longer mat.Dense
	longer.Stack(factor, mat.NewDense(1, len(row), row))
	return &longer
}

func (s *scorer) newcomer(rated map[int]float64) (*newcomer, error) {
	m := s.model
	if !s.separable() || m.Link != model.Identity || m.Shape()[s.user] < 2 {
		return nil, fitting.Refuse("rated", "needs a CP model of several users, with no link, centring or scaling; "+
			"project scores new samples of others")
	}
	n := &newcomer{scorer: s, items: slices.Sorted(maps.Keys(rated)), nonNegative: keptNonNegative(m, s.user)}
	for _, i := range n.items {
		if v := rated[i]; i < 0 || i >= m.Shape()[s.item] || !numbers.Finite(v) {
			return nil, fitting.Refuse("rated", "index %d cannot have the value %v", i+1, v)
		}
		n.values = append(n.values, rated[i])
	}
	if m.Preprocessing != nil {
		values, _ := tensor.NewDense([]int{len(n.values), 1}, n.values) // the lengths agree
		transformed, _, err := model.Preprocess(values, m.Preprocessing.Steps)
		if err != nil {
			return nil, fitting.Blame("rated", err)
		}
		n.values = transformed.Values()
	}
	n.measureNoise()
	return n, nil
}

func (n *newcomer) measureNoise() {
	m, cells := n.model, tensor.Size(n.model.Shape())
	if m.ZerosKnown {
		var o struct {
			ZeroWeight float64 `json:"zero_weight"`
		}
		n.zeros = 1
		if fitting.Replay(m, &o) == nil && o.ZeroWeight > 0 {
			n.zeros = o.ZeroWeight
		}
	}
	if seen := m.SeenCount(); seen > 0 {
		cells = n.zeros*cells + (1-n.zeros)*float64(seen)
	}
	// A fit's own error understates the noise, and a model from elsewhere has none.
	const leastShare = 0.05
	size := floats.Norm(n.values, 2) / math.Sqrt(float64(len(n.values)))
	deviation := leastShare * size
	switch {
	case m.Draws != nil:
		deviation = stat.Mean(m.Draws.Noise, nil)
	case m.Run != nil && m.Run.Error*m.Run.DataNorm > 0:
		deviation = max(m.Run.Error, leastShare/10) * m.Run.DataNorm / math.Sqrt(cells)
	}
	n.noise = max(deviation*deviation, math.SmallestNonzeroFloat64)
}

// fit returns the user's row and offset in a model that is the mean of that many
// draws, in each of which the user is fitted apart.
func (n *newcomer) fit(m *model.Model, average mix, draws int) (row []float64, own float64) {
	width := len(m.Weights) / draws
	for first := 0; first < len(m.Weights); first += width {
		weights := floats.ScaleTo(make([]float64, width), float64(draws), average.weights[first:][:width])
		users := n.features(m, n.user, first, width, func(u int) float64 { return offset(m, n.user, u) })
		items := n.features(m, n.item, first, width, func(int) float64 { return 1 })
		linalg.ScaleColumns(nil, items, items, append(weights, 1))
		solution := n.solve(users, items, func(i int) float64 { return average.level + offset(m, n.item, i) })
		row = append(row, solution[:width]...)
		own += solution[width] / float64(draws)
	}
	return row, own
}

// features returns some columns of a mode's factor, and one more.
func (n *newcomer) features(m *model.Model, mode, first, width int, last func(int) float64) linalg.Matrix {
	factor := linalg.View(m.Factors[mode])
	features := linalg.New(factor.Rows, width+1)
	for i := range factor.Rows {
		copy(features.Row(i), factor.Row(i)[first:][:width])
		features.Row(i)[width] = last(i)
	}
	return features
}

// solve returns the most probable row a, where item i has the value
// baseline(i) + a·items[i].
func (n *newcomer) solve(users, items linalg.Matrix, baseline func(int) float64) []float64 {
	prior := newPrior(users)
	evidence := normal.NewRow(items.Cols) // on a − μ
	add := func(i int, value, weight float64) {
		evidence.Add(items.Row(i), value-baseline(i)-floats.Dot(items.Row(i), prior.mean), weight)
	}
	for i := range items.Rows {
		if at, rated := slices.BinarySearch(n.items, i); rated {
			add(i, n.values[at], 1)
		} else if n.zeros > 0 {
			add(i, 0, n.zeros)
		}
	}
	row := prior.mostProbable(evidence, n.noise)
	if n.nonNegative && slices.Min(row[:len(row)-1]) < 0 {
		return prior.nearestNonNegative(row, evidence, n.noise)
	}
	return row
}

// keptNonNegative reports whether a model's fit allowed no negative entry in a mode.
func keptNonNegative(m *model.Model, mode int) bool {
	_, o, _ := cp.Replay(m) // a model with no record has no constraint
	return m.Kind == model.NMF || (o.Constraint|o.Constraints[mode])&(cp.NonNegative|cp.Simplex|cp.Unimodal) != 0
}
