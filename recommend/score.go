package recommend

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/linalg"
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
	if s.contexts, err = contexts(m, free, given, user); err == nil && s.separable() {
		s.mix, s.summary = s.average(m.Expected()), s.average(m)
	}
	return s, err
}

func (s *scorer) varies(mode int) bool { return mode == s.item || mode == s.user && s.personal }

// separable reports whether the contexts can be averaged once for all items.
func (s *scorer) separable() bool {
	p := s.model.Preprocessing
	return s.model.Kind != model.Tucker && (p == nil || len(p.Center)+len(p.Scale) == 0)
}

func (s *scorer) average(m *model.Model) mix {
	sum, product := mix{make([]float64, len(m.Weights)), m.Mean}, make([]float64, len(m.Weights))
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

// scores returns a row of scores for each of the users.
func (s *scorer) scores(users []int) (linalg.Matrix, error) {
	m := s.model.Expected()
	scores := linalg.New(len(users), m.Shape()[s.item])
	if !s.separable() {
		return scores, s.predict(scores, users)
	}
	weights, levels := linalg.New(len(users), len(m.Weights)), make([]float64, len(users))
	for k, user := range users {
		own := s.of(m, s.mix, user)
		levels[k] = own.level
		copy(weights.Row(k), own.weights)
	}
	byItem := linalg.New(scores.Cols, scores.Rows)
	linalg.MulTransB(nil, byItem, linalg.View(m.Factors[s.item]), weights)
	scores.TransposeFrom(byItem)
	for k, level := range levels {
		for i := range scores.Cols {
			scores.Row(k)[i] += level + offset(m, s.item, i)
		}
	}
	return scores, nil
}

// predict averages the model's predictions, one context after another.
func (s *scorer) predict(scores linalg.Matrix, users []int) error {
	const mostCells = 1 << 27
	if s.contexts.Len()*scores.Cols > mostCells {
		return tooManyContexts(float64(s.contexts.Len()))
	}
	for k, user := range users {
		for index := range s.contexts.All() {
			cells := tensor.Cells{Index: make([][]int32, len(index))}
			if s.personal {
				index[s.user] = user
			}
			for index[s.item] = 0; index[s.item] < scores.Cols; index[s.item]++ {
				cells.Append(index, 0)
			}
			values, err := s.model.Predict(cells)
			if err != nil {
				return err
			}
			floats.AddScaled(scores.Row(k), 1/float64(s.contexts.Len()), values)
		}
	}
	return nil
}

// explain returns the suggestion of an item, given what scores made of it.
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
