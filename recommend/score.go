package recommend

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A scorer scores every item for any user, averaged over the contexts.
type scorer struct {
	model      *model.Model
	item, user int
	// personal says that the user is not one of the modes that are averaged.
	personal bool
	contexts tensor.Cells
	// If the model is separable, mix is that of its predictions, and summary that of
	// its own components. They differ if it has draws.
	mix, summary mix
}

// A mix is what the contexts make of a CP model, on average: a weight for each
// component, and a level.
type mix struct {
	weights []float64
	level   float64
}

// newScorer returns the scorer in the contexts given. If anyUser, or if one is
// given, its scores are a user's own.
func newScorer(m *model.Model, item, user int, given map[int]int, anyUser bool) (s *scorer, err error) {
	_, known := given[user]
	s = &scorer{model: m, item: item, user: user, personal: known || anyUser}
	var free []int
	for mode := range m.Factors {
		if _, fixed := given[mode]; !fixed && !s.varies(mode) {
			free = append(free, mode)
		}
	}
	s.contexts, err = contexts(m, free, given, user)
	if err == nil && s.separable() {
		s.mix, s.summary = s.average(m.Expected()), s.average(m)
	}
	return s, err
}

func (s *scorer) varies(mode int) bool { return mode == s.item || mode == s.user && s.personal }

// separable reports whether the contexts can be averaged once for all items.
func (s *scorer) separable() bool {
	p := s.model.Preprocessing
	return s.model.Kind.IsCP() && (p == nil || len(p.Center)+len(p.Scale) == 0)
}

func (s *scorer) average(m *model.Model) mix {
	sum := mix{make([]float64, len(m.Weights)), m.Mean}
	product := make([]float64, len(m.Weights))
	share := 1 / float64(s.contexts.Len())
	for index := range s.contexts.All() {
		copy(product, m.Weights)
		for mode, i := range index {
			if !s.varies(mode) {
				floats.Mul(product, m.Factors[mode].RawRowView(i))
				sum.level += share * offset(m, mode, i)
			}
		}
		floats.AddScaled(sum.weights, share, product)
	}
	return sum
}

func offset(m *model.Model, mode, i int) float64 {
	if mode >= len(m.Offsets) || len(m.Offsets[mode]) == 0 {
		return 0
	}
	return m.Offsets[mode][i]
}

// of returns the mix for one user.
func (s *scorer) of(m *model.Model, average mix, user int) mix {
	own := mix{slices.Clone(average.weights), average.level}
	if s.personal {
		floats.Mul(own.weights, m.Factors[s.user].RawRowView(user))
		own.level += offset(m, s.user, user)
	}
	return own
}

// offerAll offers every item, with its score for each of some users, to that user's list.
func (s *scorer) offerAll(lists []shortlist, users []int) error {
	if !s.separable() {
		return s.offerPredictions(lists, users)
	}
	const blockRows = 96 // whole tiles, whose scores stay in the first-level cache
	m := s.model.Expected()
	weights := linalg.New(len(m.Weights), len(users))
	levels := make([]float64, len(users))
	for k, user := range users {
		own := s.of(m, s.mix, user)
		weights.ColRange(k, k+1).CopyFrom(linalg.Wrap(len(own.weights), 1, own.weights))
		levels[k] = own.level
	}
	items := linalg.View(m.Factors[s.item])
	scores := linalg.New(blockRows, len(users))
	floors := slices.Repeat([]float64{math.NaN()}, len(users)) // of the lists, less the levels
	for lo := 0; lo < items.Rows; lo += blockRows {
		n := min(blockRows, items.Rows-lo)
		linalg.Mul(nil, scores.RowRange(0, n), items.RowRange(lo, lo+n), weights)
		for i := range n {
			row, own := scores.Data[i*len(users):][:len(floors)], offset(m, s.item, lo+i)
			for k := firstAbove(row, floors, own); k < len(row); k++ {
				lists[k].offer(lo+i, row[k]+own+levels[k])
				floors[k] = lists[k].floor - levels[k]
			}
		}
	}
	return nil
}

// firstAbove returns the first k at which scores[k] + shift passes floors[k], or their length.
func firstAbove(scores, floors []float64, shift float64) int {
	for k, floor := range floors[:len(scores)] {
		if !(scores[k]+shift <= floor) {
			return k
		}
	}
	return len(scores)
}

// offerPredictions is offerAll from the model's predictions, one context after another.
func (s *scorer) offerPredictions(lists []shortlist, users []int) error {
	const mostCells = 1 << 27
	items := s.model.Shape()[s.item]
	if s.contexts.Len()*items > mostCells {
		return tooManyContexts(float64(s.contexts.Len()))
	}
	for k, user := range users {
		scores := make([]float64, items)
		for index := range s.contexts.All() {
			if s.personal {
				index[s.user] = user
			}
			values, err := s.model.Predict(fibre(index, s.item, items))
			if err != nil {
				return err
			}
			floats.AddScaled(scores, 1/float64(s.contexts.Len()), values)
		}
		for i, score := range scores {
			lists[k].offer(i, score)
		}
	}
	return nil
}

// fibre returns the cells that differ from one only in a mode of that size.
func fibre(index []int, mode, size int) tensor.Cells {
	cells := tensor.Cells{Values: make([]float64, size)}
	for _, i := range index {
		cells.Index = append(cells.Index, slices.Repeat([]int32{int32(i)}, size))
	}
	for i := range cells.Index[mode] {
		cells.Index[mode][i] = int32(i)
	}
	return cells
}

// explain returns the suggestion of an item, given its score.
func (s *scorer) explain(user, item int, score float64) Suggestion {
	if !s.separable() {
		return Suggestion{Index: item, Score: score}
	}
	m, value := s.model, []float64{score}
	own := s.of(m, s.summary, user)
	floats.Mul(own.weights, m.Factors[s.item].RawRowView(item))
	m.Link.Apply(value)
	return Suggestion{item, m.Preprocessing.Inverse()(nil, value[0]), own.level + offset(m, s.item, item), own.weights}
}
