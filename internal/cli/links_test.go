package cli

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A tenth of the pairs of people are hidden in every month. The model must tell
// which of them exchanged mail better than the product of their degrees does.
func TestHiddenLinksBeatDegree(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ends := []int{0, 1}
	x, err := tensorio.Read(testkit.Data(t, "enron-email/emails.tns.gz"), tensorio.Options{})
	check(err)
	x, _, err = tensor.Symmetrize(x, ends)
	check(err)
	people, months := x.Shape()[0], x.Shape()[2]
	linked := map[[2]int]bool{}
	for at := range x.All() {
		linked[[2]int{at[0], at[1]}] = true
	}
	random := rand.New(rand.NewPCG(1, 1))
	degree := make([]float64, people)
	hidden := tensor.Cells{Index: make([][]int32, 3)}
	var pairs [][2]int
	for i := range people {
		for j := range i {
			pair := [2]int{i, j}
			if random.IntN(10) == 0 {
				pairs = append(pairs, pair)
				for month := range months {
					hidden.Append([]int{i, j, month}, 0)
				}
			} else if linked[pair] {
				degree[i]++
				degree[j]++
			}
		}
	}
	train, err := tensor.Hide(x, hidden.Mirrored(ends))
	check(err)
	r, err := cp.Fit(
		t.Context(),
		train,
		10,
		cp.Options{
			Symmetric:  ends,
			Loss:       cp.Poisson,
			Preprocess: model.Steps{Transform: "log1p"},
			Starts:     1,
			MaxIter:    60,
		},
	)
	check(err)
	predicted, err := r.Model.Predict(hidden)
	check(err)
	auc := func(score func(k int) float64) float64 {
		scores, truths := make([]float64, len(pairs)), make([]bool, len(pairs))
		for k, pair := range pairs {
			scores[k], truths[k] = score(k), linked[pair]
		}
		stat.SortWeightedLabeled(scores, truths, nil)
		hits, alarms, _ := stat.ROC(nil, scores, truths, nil)
		return integrate.Trapezoidal(alarms, hits)
	}
	byModel := auc(func(k int) float64 { return stat.Mean(predicted[k*months:][:months], nil) })
	byDegree := auc(func(k int) float64 { return math.Sqrt(degree[pairs[k][0]] * degree[pairs[k][1]]) })
	t.Logf("AUC %.3f, against %.3f by degree", byModel, byDegree)
	if byModel <= byDegree {
		t.Fail()
	}
}
