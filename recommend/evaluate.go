package recommend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Test is what users went on to choose. A list should hold the cells that are hits:
// all of them if they have no values, and otherwise those above zero or, for a model of
// ratings, above the mean of the ratings that it was fitted to.
type Test struct {
	Cells tensor.Cells
	// Keys tells apart the labels that the model lacks, as that of a tensorio.CellFile
	// does. Without it, no two cells are taken to have the same such label.
	Keys map[int][]int32
	// Top is the length of a list.
	Top int
	// InContext makes a list for each distinct cell, in that cell's own contexts, in place
	// of one for each user with the contexts averaged.
	InContext bool
}

// ErrNothingNew says that no test cell could be recommended.
var ErrNothingNew = errors.New("no test cell is a positive value for an item that is new to its user")

// ErrNoHits says that the test has no rating that a list should hold. It comes with
// the metrics, and is also an [ErrNothingNew].
var ErrNoHits error = noHits{}

type noHits struct{}

func (noHits) Error() string { return "no test rating is a hit" }
func (noHits) Unwrap() error { return ErrNothingNew }

// Evaluate scores the recommender's lists, beside those of the most popular items.
func (r *Recommender) Evaluate(ctx context.Context, test Test) (_ Metrics, err error) {
	defer pool.Recover(&err)
	v, err := r.newEvaluation(test)
	if err != nil {
		return Metrics{}, err
	}
	hits := v.hits()
	if len(hits) == 0 && v.hasRatings() {
		return v.Metrics, fmt.Errorf("%w: none is above %.4g, the mean in training", ErrNoHits, v.HitAbove)
	}
	targets := v.targets(hits)
	if len(targets) == 0 {
		return Metrics{}, ErrNothingNew
	}
	for part := range slices.Chunk(targets, listsAtOnce) {
		if err := v.score(ctx, part); err != nil {
			return Metrics{}, err
		}
	}
	for _, sum := range []*Quality{&v.Quality, &v.Popularity} {
		sum.divide(len(targets))
	}
	return v.Metrics, nil
}

// An evaluation sums the quality of lists.
type evaluation struct {
	*Recommender
	Metrics
	test      Test
	histories history.Table
	// byPopularity lists the items by how many users have seen them.
	byPopularity []scored
}

// A target is what one list should hold.
type target struct {
	// cell is a test cell that has the list's user and contexts.
	cell   int
	wanted []int32
}

func (r *Recommender) newEvaluation(test Test) (*evaluation, error) {
	whole, err := r.records.whole()
	if err != nil {
		return nil, err
	}
	if whole.Seen == nil {
		return nil, errors.New("the model does not say which cells it has seen")
	}
	if err := cmp.Or(fitting.NotNegative("top", test.Top), test.check(whole.Shape())); err != nil {
		return nil, err
	}
	v := &evaluation{Recommender: r, test: test}
	v.Metrics = Metrics{Top: cmp.Or(test.Top, DefaultTop), InContext: test.InContext}
	v.histories, err = r.records.histories()
	if err != nil {
		return nil, err
	}
	for _, i := range r.everyItem() {
		v.byPopularity = append(v.byPopularity, scored{item: i})
	}
	for _, i := range v.histories.Items {
		v.byPopularity[i].score++
	}
	slices.SortFunc(v.byPopularity, byScore)
	if v.hasRatings() {
		v.HitAbove, err = trainingMean(whole)
	}
	return v, err
}

func (t Test) check(shape []int) error {
	for _, keys := range t.Keys {
		if len(keys) != t.Cells.Len() {
			return fmt.Errorf("the test has %d cells, but %d keys", t.Cells.Len(), len(keys))
		}
	}
	return t.Cells.CheckIndices(shape)
}

func (v *evaluation) hasRatings() bool { return !v.model.ZerosKnown && len(v.test.Cells.Values) > 0 }

// trainingMean returns the mean of the values that a model was fitted to. If the model
// did not record it, the mean of its own values at those cells stands in.
func trainingMean(m *model.Model) (float64, error) {
	if m.SeenMean != nil {
		return *m.SeenMean, nil
	}
	fitted, err := m.Predict(tensor.Cells{Index: m.Seen})
	if err != nil || len(fitted) == 0 {
		return 0, err
	}
	return stat.Mean(fitted, nil), nil
}

// hits lists the test cells that a list should hold.
func (v *evaluation) hits() []int {
	values := v.test.Cells.Values
	return slices.DeleteFunc(numbers.Below(v.test.Cells.Len()), func(e int) bool {
		return e < len(values) && !(values[e] > v.HitAbove)
	})
}

// labelOf returns a number for a cell's label in a mode: its index, or a negative one
// if the model lacks it.
func (t Test) labelOf(e, mode int) int {
	if i := t.Cells.Index[mode][e]; i != tensor.Unseen {
		return int(i)
	}
	if keys := t.Keys[mode]; keys != nil {
		return -1 - int(keys[e])
	}
	return -1 - e
}

// distinct returns the first of some cells that has each combination of labels in some modes.
func (t Test) distinct(cells, modes []int) (firsts []int) {
	met := map[string]bool{}
	labels := make([]int32, len(modes))
	for _, e := range cells {
		for k, mode := range modes {
			labels[k] = int32(t.labelOf(e, mode))
		}
		if key := string(memory.Bytes(labels)); !met[key] {
			met[key] = true
			firsts = append(firsts, e)
		}
	}
	return firsts
}

// targets groups the hits by the list that should hold them, and counts them.
func (v *evaluation) targets(hits []int) (targets []target) {
	modes := []int{v.user, v.item}
	if v.InContext {
		modes = numbers.Below(len(v.model.Factors))
	}
	latest := map[int]int{} // by user, the place of a target
	for _, e := range v.test.distinct(hits, modes) {
		who, item := v.test.labelOf(e, v.user), v.test.labelOf(e, v.item)
		if _, seen := slices.BinarySearch(v.seenBy(who), int32(item)); seen {
			v.Repeated++
			continue
		}
		v.Count++
		if who < 0 || item < 0 {
			v.Unseen++
		}
		if _, met := latest[who]; !met || v.InContext {
			latest[who] = len(targets)
			targets = append(targets, target{cell: e})
		}
		own := &targets[latest[who]]
		own.wanted = append(own.wanted, int32(item))
	}
	v.Users = len(latest)
	return targets
}

func (v *evaluation) seenBy(who int) []int32 {
	if who < 0 {
		return nil
	}
	return v.histories.Of(who)
}

// score adds the quality of the lists for some targets.
func (v *evaluation) score(ctx context.Context, targets []target) error {
	var (
		lists  []pending
		wanted [][]int32
	)
	for _, t := range targets {
		who := v.test.labelOf(t.cell, v.user)
		if who < 0 {
			v.add(v.popular(nil), nil, t.wanted)
			continue
		}
		over, err := v.contexts.given(v.contextOf(t.cell))
		if err != nil {
			return err
		}
		lists = append(lists, v.begin(question{top: v.Top}, v.profileOf(who), over, v.seenBy(who)))
		wanted = append(wanted, t.wanted)
	}
	if err := v.fillAll(ctx, lists, v.allItems()); err != nil {
		return err
	}
	for k, list := range lists {
		v.add(list.kept, list.leftOut, wanted[k])
	}
	return nil
}

// contextOf returns the indices in which a cell is ranked. Those that the model lacks
// are left to be averaged.
func (v *evaluation) contextOf(e int) map[int]int {
	if !v.InContext {
		return nil
	}
	given := map[int]int{}
	for _, mode := range v.contexts.modes {
		if i := v.test.labelOf(e, mode); i >= 0 {
			given[mode] = i
		}
	}
	return given
}

func (v *evaluation) add(list []scored, leftOut, wanted []int32) {
	v.Quality.add(list, wanted, v.Top)
	v.Popularity.add(v.popular(leftOut), wanted, v.Top)
}

// popular returns the list of the most popular items, but for some that are in order.
func (v *evaluation) popular(leftOut []int32) (list []scored) {
	for k := 0; k < len(v.byPopularity) && len(list) < v.Top; k++ {
		if _, out := slices.BinarySearch(leftOut, v.byPopularity[k].item); !out {
			list = append(list, v.byPopularity[k])
		}
	}
	return list
}
