package kg

import "testing"

func TestValidationChoosesThePenaltyUnlessTheGraphIsLarge(t *testing.T) {
	g := &graph{entities: make([]string, 2000), facts: make([]fact, 32000)}
	for rank, want := range map[int]int{10: 4, 100: 2, 1000: 1} {
		o := Options{Rank: rank}
		if got := o.penalties(g, true); len(got) != want {
			t.Errorf("rank %d: the weights %v, want %d of them", rank, got, want)
		}
	}
}
