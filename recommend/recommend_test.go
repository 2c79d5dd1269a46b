package recommend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func random(shape ...int) *model.Model { return randomOfRank(2, shape...) }

func randomOfRank(rank int, shape ...int) *model.Model {
	rng, factors := rand.New(rand.NewPCG(1, 0)), []*mat.Dense{}
	var offsets [][]float64
	for _, size := range shape {
		f := mat.NewDense(size, rank+1, nil)
		f.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, f)
		factors = append(factors, mat.DenseCopyOf(f.Slice(0, size, 0, rank)))
		offsets = append(offsets, mat.Col(nil, rank, f))
	}
	m := testkit.Must(model.NewCP(nil, factors...))
	m.Mean, m.Offsets = 3, offsets
	return m
}

func TestScoresAreMeansOverTheContextsThatOccur(t *testing.T) {
	m := random(3, 6, 2, 2)
	m.Seen = [][]int32{{0, 0, 1, 2}, {1, 4, 1, 2}, {0, 0, 0, 1}, {0, 0, 1, 1}}
	scaled := m.Clone() // the same values, cell by cell
	scaled.Preprocessing = &model.Preprocessing{
		Steps:  model.Steps{Scale: []int{2}},
		Shape:  m.Shape(),
		Scales: [][]float64{{1, 1}},
	}
	x := testkit.Must(m.Dense())
	for _, c := range []struct {
		given    map[int]int
		contexts [][2]int
	}{{map[int]int{0: 0}, [][2]int{{0, 0}, {0, 1}, {1, 1}}}, {map[int]int{0: 0, 2: 1}, [][2]int{{1, 1}}}} {
		for _, m := range []*model.Model{m, scaled} {
			list, last := testkit.Must(Top(m, Query{Mode: 1, For: c.given})), math.Inf(1)
			if len(list.Suggestions) != 4 || list.LeftOut != 2 {
				t.Fatalf("got %+v", list)
			}
			for _, s := range list.Suggestions {
				want := 0.0
				for _, context := range c.contexts {
					want += x.At(0, s.Index, context[0], context[1]) / float64(len(c.contexts))
				}
				explained := s.Components == nil || math.Abs(s.Baseline+floats.Sum(s.Components)-want) < 1e-12
				if math.Abs(s.Score-want) > 1e-12 || !explained || s.Index == 1 || s.Index == 4 || s.Score > last {
					t.Errorf("got %+v, want the score %v", s, want)
				}
				last = s.Score
			}
		}
	}
}

func TestNobodyIsLinkedToThemselves(t *testing.T) {
	m := random(3, 3)
	m.Axes = slices.Repeat([]tensor.Axis{{Labels: []string{"a", "b", "c"}}}, 2)
	m.Seen = [][]int32{{0}, {1}}
	got := testkit.Must(Top(m, Query{Mode: 1, For: map[int]int{0: 0}})).Suggestions
	if len(got) != 1 || got[0].Index != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestANewUserIsFoundFromRatings(t *testing.T) {
	m, rated := random(50, 40), map[int]float64{}
	x := testkit.Must(m.Dense())
	for i := range 15 {
		rated[i] = x.At(7, i)
	}
	for _, s := range testkit.Must(Top(m, Query{Mode: 1, Rated: rated})).Suggestions {
		if s.Index < 15 || math.Abs(s.Score-x.At(7, s.Index)) > 0.05 {
			t.Errorf("got %+v, want the score %v", s, x.At(7, s.Index))
		}
	}
}

func TestRecallAndNDCGByHand(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, mat.NewDense(2, 1, []float64{1, 1}), mat.NewDense(4, 1, []float64{4, 3, 2, 1})))
	m.Seen = [][]int32{{0, 1}, {0, 3}}
	// User 0's list is 1, 2, and by popularity 3, 1.
	test := tensor.Cells{Index: [][]int32{{0, 0, 0}, {2, tensor.Unseen, 0}}}
	got, second := testkit.Must(Evaluate(t.Context(), m, test, Query{Mode: 1, Top: 2})), 1/math.Log2(3)
	if math.Abs(got.NDCG-second/(1+second)) > 1e-15 {
		t.Errorf("the NDCG is %v", got.NDCG)
	}
	want := Metrics{Quality: Quality{0.5, got.NDCG}, Top: 2, Users: 1, Count: 2, Unseen: 1, Repeated: 1}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
