package recommend

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A foldIn fits a user's row to fresh values, taken to be in a list's contexts. A new
// user sets out from the average one, and a known one from the fitted row. The others'
// rows say how far a row may move, and each item that the user has seen holds it back.
type foldIn struct {
	populations
	// seen and items are ascending. Items are those that have fresh values.
	seen, items []int32
	values      []float64
	// noise is the variance of a value.
	noise float64
}

// foldIn returns a user who has seen some items, and has now rated some.
func (r *Recommender) foldIn(user profile, seen []int32, rated map[int]float64, over *average) (profile, error) {
	m := r.model
	if m.HasOverrides() {
		return user, fitting.Refuse("rated", "cannot change a forecast that weighs each cell's own past")
	}
	if !isSeparable(m) || m.Link != model.Identity || m.Shape()[r.user] < 2 {
		return user, fitting.Refuse("rated", "needs a CP model of several users, with no link, centring or scaling; "+
			"project scores new samples of others")
	}
	values, err := r.preprocess(rated)
	if err != nil {
		return user, err
	}
	f := &foldIn{populations: r.populations(), seen: seen, items: ratedItems(rated), values: values}
	f.noise = r.noise(f.zeros, values)
	user.summary = f.fit(f.summary, user.summary, over.summary)
	if m.Draws == nil {
		user.expected = user.summary
	} else {
		user.expected = f.fit(f.draws, user.expected, over.expected)
	}
	if r.user >= len(m.Offsets) || len(m.Offsets[r.user]) == 0 {
		user.summary.level, user.expected.level = 0, 0 // but for rounding, they are
	}
	return user, nil
}

func ratedItems(rated map[int]float64) []int32 {
	return numbers.Convert[int32](slices.Sorted(maps.Keys(rated)))
}

// preprocess returns values, in the order of their items, as the fit would have seen them.
func (r *Recommender) preprocess(rated map[int]float64) (values []float64, err error) {
	for _, i := range slices.Sorted(maps.Keys(rated)) {
		v := rated[i]
		if i < 0 || i >= r.model.Shape()[r.item] {
			return nil, fitting.Refuse("rated", "there is no index %d", i+1)
		}
		if !numbers.Finite(v) || v < 0 && r.populations().counts {
			return nil, fitting.Refuse("rated", "%s cannot have the value %v", r.labels[r.item].Label(i), v)
		}
		values = append(values, v)
	}
	if r.model.Preprocessing == nil {
		return values, nil
	}
	column, _ := tensor.NewDense([]int{len(values), 1}, values) // the lengths agree
	transformed, _, err := model.Preprocess(column, r.model.Preprocessing.Steps)
	if err != nil {
		return nil, fitting.Blame("rated", err)
	}
	return transformed.Values(), nil
}

// noise returns the variance of a value, given the weight of the zeros and some values.
func (r *Recommender) noise(zeros float64, values []float64) float64 {
	m := r.model
	cells := tensor.Size(m.Shape()) / tensor.Size(numbers.Pick(m.Shape(), r.contexts.idle))
	if seen := m.SeenCount(); seen > 0 {
		cells = zeros*cells + (1-zeros)*float64(seen)
	}
	// A fit's own error understates the noise, and a model from elsewhere has none.
	const leastShare = 0.05
	size := floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
	deviation := leastShare * size
	switch {
	case m.Draws != nil:
		deviation = stat.Mean(m.Draws.Noise, nil)
	case m.Run != nil && m.Run.Error*m.Run.DataNorm > 0:
		deviation = max(m.Run.Error, leastShare/10) * m.Run.DataNorm / math.Sqrt(cells)
	}
	return max(deviation*deviation, math.SmallestNonzeroFloat64)
}

// fit returns a user's row in the mean of some draws, in each of which it is fitted apart.
func (f *foldIn) fit(draws []population, old, contexts mix) (fitted mix) {
	count := float64(len(draws))
	for _, p := range draws {
		start := p.prior.mean
		if old.weights != nil {
			start = append(slices.Clone(p.part(old.weights)), old.level)
		}
		scales := append(floats.ScaleTo(make([]float64, p.width), count, p.part(contexts.weights)), 1)
		d := design{p, scales, contexts.level}
		var row []float64
		if f.counts {
			row = f.countsRow(d, start, old.weights != nil)
		} else {
			row = f.leastSquaresRow(d, start, old.weights != nil)
		}
		fitted.weights = append(fitted.weights, row[:p.width]...)
		fitted.level += row[p.width] / count
	}
	return fitted
}

// leastSquaresRow returns the most probable row under normal noise. A known user's start
// is taken to be the best for the values so far, of which only the items are known.
func (f *foldIn) leastSquaresRow(d design, start []float64, known bool) []float64 {
	evidence := normal.NewRow(len(start)) // on the row less the start
	if f.zeros > 0 {
		d.addZeros(evidence, start, f.zeros)
	}
	if known {
		evidence.B().Zero()
	}
	for _, i := range f.seen {
		evidence.Add(d.features(i), 0, 1-f.zeros)
	}
	for k, i := range f.items {
		features := d.features(i)
		predicted := d.baseline(i) + floats.Dot(features, start)
		if _, again := slices.BinarySearch(f.seen, i); again {
			if f.zeros > 0 {
				continue // the start has that click in it
			}
			evidence.Add(features, 0, -1) // the value replaces the old one
		}
		evidence.Add(features, f.values[k]-predicted, 1)
		evidence.Add(features, -predicted, -f.zeros)
	}
	prior := d.prior
	prior.mean = start
	row := prior.mostProbable(evidence, f.noise)
	if f.nonNegative && slices.Min(row[:d.width]) < 0 {
		return prior.nearestNonNegative(row, evidence, f.noise)
	}
	return row
}

// countsRow returns the row under Poisson's loss, by EM. A row stands for a number of
// events in each component, and each fresh event is shared among the components by how
// well they explain it. One more event, shared as the average user's are, keeps all open.
func (f *foldIn) countsRow(d design, start []float64, known bool) []float64 {
	const rounds = 30
	perUnit := d.totals() // the events of each component for a 1 in the row
	before := floats.MulTo(make([]float64, d.width), d.prior.mean[:d.width], perUnit)
	floats.Scale(1/max(floats.Sum(before), math.SmallestNonzeroFloat64), before)
	if known {
		floats.Add(before, floats.MulTo(make([]float64, d.width), start[:d.width], perUnit))
	}
	row := make([]float64, d.width+1)
	events := slices.Clone(before)
	for range rounds {
		for r, n := range events {
			if perUnit[r] > 0 {
				row[r] = n / perUnit[r]
			}
		}
		copy(events, before)
		for k, i := range f.items {
			shares := d.features(i)
			floats.Mul(shares, row)
			if total := floats.Sum(shares); total > 0 {
				floats.AddScaled(events, f.values[k]/total, shares[:d.width])
			}
		}
	}
	return row
}

// A design is the regression of a user's values on the items, in one draw and in some
// contexts: the row a gives item i the value baseline(i) + a·features(i).
type design struct {
	population
	scales []float64
	level  float64
}

func (d design) features(i int32) []float64 {
	features := append(slices.Clone(d.part(d.model.Factors[d.item].RawRowView(int(i)))), 1)
	floats.Mul(features, d.scales)
	return features
}

func (d design) baseline(i int32) float64 { return d.level + offset(d.model, d.item, int(i)) }

// totals returns each component's sum of features over the items.
func (d design) totals() []float64 {
	return floats.MulTo(make([]float64, d.width), d.sums().Row(d.width)[:d.width], d.scales[:d.width])
}

// addZeros gives evidence, which is empty, a zero of some weight for every item.
func (d design) addZeros(evidence normal.Row, start []float64, weight float64) {
	size, sums := len(start), d.sums()
	for r := range size {
		g := evidence.G().Row(r)
		floats.MulTo(g, sums.Row(r)[:size], d.scales)
		floats.Scale(weight*d.scales[r], g)
		withBaseline := d.level*sums.At(r, d.width) + sums.At(r, size)
		evidence.B().Row(0)[r] = -weight*d.scales[r]*withBaseline - floats.Dot(g, start)
	}
}
