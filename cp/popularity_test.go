package cp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func TestGibbsLearnsThatPopularSlicesDiffer(t *testing.T) {
	const users, items = 40, 200
	rng, cells := rand.New(rand.NewPCG(1, 2)), tensor.Cells{Index: make([][]int32, 2)}
	for item := range items { // odd items are rated 20 times and are worth 1; even ones once, and −1
		for _, user := range rng.Perm(users)[:1+item%2*19] {
			cells.Append([]int{user, item}, float64(2*(item%2)-1)+rng.NormFloat64())
		}
	}
	x := testkit.Must(tensor.NewObserved([]int{users, items}, cells))
	predicted, squares := testkit.Must(
		fit(t, x, 1, cp.Options{Method: cp.Gibbs, Offsets: true, MaxIter: 150}).Model.Dense(),
	), 0.0
	for item := 0; item < items; item += 2 {
		squares += math.Pow(predicted.At(0, item)+1, 2) / (items / 2)
	}
	// One prior for all items would leave the rare ones an error of about 0.8.
	testkit.Near(t, "error of the rare items", math.Sqrt(squares), 0, 0.45)
}
