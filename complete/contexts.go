package complete

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// contexts lists the modes besides the users and the items.
func (t *tuner) contexts() []int {
	return slices.Sorted(slices.Values(history.TimesLast(t.x.Axes())[2:]))
}

// addContexts gives the best trial each context that it gains by. The likeliest are
// tried first, until two in a row gain nothing.
func (t *tuner) addContexts() error {
	const gain, patience = 0.01, 2
	if t.Clicks != nil {
		return nil
	}
	failures := 0
	for _, mode := range t.byPromise(t.best.Clicks.Ignored) {
		add := func(trial *Trial) bool {
			isAdded := func(other int) bool { return other == mode }
			trial.Clicks.Ignored = slices.DeleteFunc(slices.Clone(trial.Clicks.Ignored), isAdded)
			return true
		}
		moved, err := t.climb(add, gain, 1)
		failures++
		if moved {
			failures = 0
		}
		if err != nil || failures == patience {
			return err
		}
	}
	return nil
}

// byPromise sorts contexts by what they tell of the item in the training cells: their
// mutual information with it, less that of the same labels in random order.
func (t *tuner) byPromise(contexts []int) []int {
	const ampleCells = 100_000
	if len(contexts) < 2 {
		return contexts
	}
	cells := evenSample(t.train.(*tensor.Sparse).Cells(), ampleCells)
	_, item := recommend.Modes(t.x.Axes())
	rng := rand.New(rand.NewPCG(t.Fit.Seed, 0))
	promise := map[int]float64{}
	for _, mode := range contexts {
		labels := cells.Index[mode]
		actual := jointEntropy(cells.Index[item], labels)
		rng.Shuffle(len(labels), func(a, b int) { labels[a], labels[b] = labels[b], labels[a] })
		promise[mode] = jointEntropy(cells.Index[item], labels) - actual
	}
	likelierFirst := func(a, b int) int { return cmp.Compare(promise[b], promise[a]) }
	return slices.SortedStableFunc(slices.Values(contexts), likelierFirst)
}

func jointEntropy(a, b []int32) (entropy float64) {
	counts := map[[2]int32]int{}
	for e := range a {
		counts[[2]int32{a[e], b[e]}]++
	}
	for _, count := range slices.Sorted(maps.Values(counts)) { // so that the sum repeats
		share := float64(count) / float64(len(a))
		entropy -= share * math.Log(share)
	}
	return entropy
}
