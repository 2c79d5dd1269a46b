package recommend

import (
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestAFreshRatingMovesAUserLessTheMoreIsKnown(t *testing.T) {
	m := labelled(0, 40, 30)
	shift := func(seen int) float64 {
		m.Seen = [][]int32{{}, {}}
		for i := range seen {
			m.Seen[0] = append(m.Seen[0], 0)
			m.Seen[1] = append(m.Seen[1], int32(i+1))
		}
		r := testkit.Must(New(m, Options{}))
		request := Request{User: "user0", Only: []string{"item0"}, IncludeSeen: true}
		before := testkit.Must(r.Recommend(request)).Suggestions[0].Score
		request.Rated = map[string]float64{"item0": before}
		testkit.Near(t, "after a rating that was foreseen, the score",
			testkit.Must(r.Recommend(request)).Suggestions[0].Score, before, 1e-9)
		request.Rated["item0"]++
		return testkit.Must(r.Recommend(request)).Suggestions[0].Score - before
	}
	if few, many := shift(1), shift(25); !(0 < many && many < few && few < 1) {
		t.Errorf("one star more moves the score by %v after one rating, and by %v after 25", few, many)
	}
}

func TestFreshClicksLeadToTheirCrowd(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	cells := tensor.Cells{Index: [][]int32{{0}, {0}}, Values: []float64{1}} // user 0 has one click, in crowd 0
	for range 1500 {
		user := 1 + rng.IntN(99)
		cells.Append([]int{user, 4*rng.IntN(20) + user%4}, 1)
	}
	x := testkit.Must(tensor.NewSparse([]int{100, 80}, cells))
	clicks := map[int]float64{1: 1, 5: 1, 9: 1, 13: 1, 17: 1}
	for name, o := range map[string]cp.Options{
		"weighted zeros": {ZeroWeight: 0.3},
		"poisson":        {Loss: testkit.Must(cp.ParseLoss("poisson"))},
	} {
		m := testkit.Must(cp.Fit(t.Context(), x, 4, o)).Model
		for _, given := range []map[int]int{nil, {0: 0}} {
			list := testkit.Must(Top(m, Query{Mode: 1, For: given, Rated: clicks, Top: 5}))
			for _, i := range indices(list) {
				if i%4 != 1 || clicks[i] != 0 || list.LeftOut != 5+len(given) {
					t.Errorf("%s, for %v: got %v, with %d left out", name, given, indices(list), list.LeftOut)
					break
				}
			}
		}
	}
}
