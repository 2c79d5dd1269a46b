package anomaly

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARankingFitsTheTailsThatAFullSortDoes(t *testing.T) {
	const n = 40960
	random := rand.New(rand.NewPCG(1, 2))
	draws := map[string]func(k int) float64{
		"normal": func(int) float64 { return random.NormFloat64() },
		"tied":   func(int) float64 { return float64(random.IntN(3)) },
		// The sample takes every tenth deviation, and so sees only large ones.
		"periodic": func(k int) float64 { return random.Float64() - float64(k%10) },
	}
	for _, name := range slices.Sorted(maps.Keys(draws)) {
		deviations := make([]float64, n)
		for k := range deviations {
			deviations[k] = draws[name](k)
		}
		got, want := newRanking(deviations), ranking{slices.Sorted(slices.Values(deviations)), n}
		for _, oneIn := range []int{farTail, nearTail} {
			if got.fitTail(oneIn, 0.15) != want.fitTail(oneIn, 0.15) {
				t.Errorf("%s: the tails of one in %d differ", name, oneIn)
			}
		}
	}
}
