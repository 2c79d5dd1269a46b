package recommend

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// A profile is the user for whom a list is made.
type profile struct {
	// index is [tensor.Unseen] for a new user, and for the average one.
	index int
	// If the model is separable, these are the user's rows in its predictions and in
	// its own components. The average user has none.
	expected, summary mix
}

func (r *Recommender) profileOf(who int) profile {
	return profile{who, rowOf(r.expected, r.user, who), rowOf(r.model, r.user, who)}
}

// A pending list is one that is being made.
type pending struct {
	shortlist
	user    profile
	average *average
}

// candidates are the items that may be listed.
type candidates struct {
	items []int32
	// catalogue is nil unless the model is separable.
	catalogue *catalogue
}

func (r *Recommender) newCandidates(items []int32) candidates {
	if !isSeparable(r.model) {
		return candidates{items: items}
	}
	return candidates{items, newCatalogue(r.expected, r.item, items, r.scales())}
}

func (r *Recommender) everyItem() []int32 {
	return numbers.Convert[int32](numbers.Below(r.model.Shape()[r.item]))
}

// fillAll is fill for many lists, on several threads.
func (r *Recommender) fillAll(ctx context.Context, lists []pending, from candidates) error {
	const batch = 48
	batches := slices.Collect(slices.Chunk(lists, batch))
	errs := make([]error, len(batches))
	p := pool.New(r.threads)
	defer p.Close()
	p.Run(len(batches), func(k int) {
		errs[k] = ctx.Err()
		if errs[k] == nil {
			errs[k] = r.fill(batches[k], from)
		}
	})
	return cmp.Or(errs...)
}

// fill offers the candidates to some lists, and puts each in order.
func (r *Recommender) fill(lists []pending, from candidates) error {
	if from.catalogue != nil {
		from.catalogue.offer(lists)
	}
	for k := range lists {
		if from.catalogue == nil {
			if err := r.offerPredictions(&lists[k], from.items); err != nil {
				return err
			}
		}
		lists[k].sort()
	}
	return nil
}

// offerPredictions offers items by the model's predictions, one context after another.
func (r *Recommender) offerPredictions(list *pending, items []int32) error {
	const mostCells = 1 << 27
	count := list.average.count
	if count*len(items) > mostCells {
		return tooManyContexts(float64(count))
	}
	scores := make([]float64, len(items))
	for index := range list.average.cells.All() {
		if list.user.index != tensor.Unseen {
			index[r.user] = list.user.index
		}
		values, err := r.expected.Predict(fibre(index, r.item, items))
		if err != nil {
			return err
		}
		floats.AddScaled(scores, 1/float64(count), values)
	}
	list.offerEach(items, scores)
	return nil
}

// fibre returns the cells that differ from one only in having some indices of a mode.
func fibre(index []int, mode int, indices []int32) tensor.Cells {
	var cells tensor.Cells
	for _, i := range index {
		cells.Index = append(cells.Index, slices.Repeat([]int32{int32(i)}, len(indices)))
	}
	cells.Index[mode] = indices
	return cells
}

// suggestions returns a list that has been filled, with its scores in the data's units.
func (r *Recommender) suggestions(list *pending) []Suggestion {
	scores := make([]float64, len(list.kept))
	for k, s := range list.kept {
		scores[k] = s.score
	}
	if isSeparable(r.model) {
		floats.AddConst(list.average.expected.level+list.user.expected.level, scores)
		r.model.Link.Apply(scores)
		undo := r.model.Preprocessing.Inverse()
		for k, score := range scores {
			scores[k] = undo(nil, score)
		}
	}
	suggestions := make([]Suggestion, len(scores))
	for k, s := range list.kept {
		suggestions[k] = r.suggestion(int(s.item), r.model.Bounds.Clip(scores[k]))
	}
	return suggestions
}

func (r *Recommender) suggestion(item int, score float64) Suggestion {
	labels := r.labels[r.item]
	return Suggestion{Index: item, Label: labels.Label(item), Title: labels.Title(item), Score: score}
}

// explain gives a list's suggestions the parts of their scores.
func (r *Recommender) explain(list *pending, suggestions []Suggestion) {
	if !isSeparable(r.model) {
		return
	}
	own := list.average.summary.joined(list.user.summary)
	for k, s := range suggestions {
		parts := own.joined(rowOf(r.model, r.item, s.Index))
		suggestions[k].Baseline = parts.level
		suggestions[k].Components = parts.weights
	}
}
