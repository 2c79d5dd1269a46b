package model_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func pairScore(a, b *model.Model, r, s int, penalty bool) float64 {
	score, wa, wb := 1.0, math.Abs(a.Weights[r]), math.Abs(b.Weights[s])
	for mode := range a.Factors {
		u, v := mat.Col(nil, r, a.Factors[mode]), mat.Col(nil, s, b.Factors[mode])
		nu, nv := floats.Norm(u, 2), floats.Norm(v, 2)
		score, wa, wb = score*math.Abs(floats.Dot(u, v))/(nu*nv), wa*nu, wb*nv
	}
	if penalty {
		score *= 1 - math.Abs(wa-wb)/max(wa, wb)
	}
	return score
}

func TestCompareFindsTheBestPairing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, unit, penalty := drawRand(t), units.Draw(t, "unit"), rapid.Bool().Draw(t, "penalty")
		random := func(rank int) *model.Model {
			return testkit.Must(model.NewCP(normals(rng, rank, unit),
				mat.NewDense(3, rank, normals(rng, 3*rank, 1)), mat.NewDense(2, rank, normals(rng, 2*rank, 1))))
		}
		small := rapid.IntRange(1, 5).Draw(t, "small")
		a, b := random(small), random(rapid.IntRange(small, 6).Draw(t, "large"))
		best := 0.0
		for _, partners := range combin.Permutations(b.Rank(), small) {
			total := 0.0
			for r, s := range partners {
				total += pairScore(a, b, r, s, penalty) / float64(small)
			}
			best = max(best, total)
		}
		for _, m := range [][2]*model.Model{{a, b}, {b, a}} {
			match := testkit.Must(model.Compare(m[0], m[1], model.CompareOptions{IgnoreWeights: !penalty}))
			p := match.Pairs[small-1]
			checkNear(
				t,
				"scores",
				[]float64{match.Score, p.Score},
				[]float64{best, pairScore(m[0], m[1], p.A, p.B, penalty)},
				1e-12,
			)
		}
	})
}

func TestDeadComponentScoresZero(t *testing.T) {
	dead := planted.Model()
	for _, f := range dead.Factors {
		f.SetCol(1, make([]float64, f.RawMatrix().Rows))
	}
	for _, a := range []*model.Model{planted.Model(), dead} {
		match := testkit.Must(model.Compare(a, dead, model.CompareOptions{}))
		checkNear(
			t,
			"scores",
			[]float64{match.Score, match.Pairs[0].Score, match.Pairs[1].Score},
			[]float64{0.5, 1, 0},
			1e-12,
		)
	}
}

func TestCompareSkipsModesAndMatchesLabels(t *testing.T) {
	a, b := planted.Model(), planted.Model()
	b.Factors[0] = mat.NewDense(1, 2, []float64{100, -3})
	b.Factors[1] = mat.NewDense(3, 2, []float64{3, 1, 1, 2, 0, 1})
	a.Axes[1].Labels, b.Axes[1].Labels = []string{"x", "y", "z"}, []string{"z", "x", "y"}
	skipFirst := model.CompareOptions{Skip: []int{0}}
	checkNear(t, "score", []float64{testkit.Must(model.Compare(a, b, skipFirst)).Score}, []float64{1}, 1e-12)
	b.Axes[1].Labels[0] = "w"
	for want, options := range map[string]model.CompareOptions{
		"mode 1 has size 4":  {},
		`label "z"`:          skipFirst,
		"nothing to compare": {Skip: []int{0, 1, 2}},
		"no mode 4":          {Skip: []int{3}},
	} {
		if _, err := model.Compare(a, b, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTuckerModelsCompareBySubspace(t *testing.T) {
	tucker := func(first ...float64) *model.Model {
		return testkit.Must(
			model.NewTucker(
				testkit.Must(tensor.NewDense([]int{2, 1}, []float64{1, 2})),
				mat.NewDense(3, 2, first),
				mat.NewDense(1, 1, []float64{1}),
			),
		)
	}
	plane := tucker(1, 0, 0, 1, 0, 0)
	rotated := testkit.Must(model.Compare(plane, tucker(1, 2, -3, 4, 0, 0), model.CompareOptions{}))
	upright := testkit.Must(model.Compare(plane, tucker(1, 0, 0, 0, 0, 1), model.CompareOptions{}))
	checkNear(t, "scores", []float64{rotated.Score, upright.Score}, []float64{1, math.Sqrt(0.5)}, 1e-12)
}

func TestDegeneracy(t *testing.T) {
	f := mat.NewDense(2, 3, []float64{1, 0, 24, 0, 1, 7})
	m := testkit.Must(model.NewCP([]float64{1, 1, -1}, f, f, f))
	least, pair := m.Degeneracy()
	if math.Abs(least+0.96*0.96*0.96) > 1e-12 || !slices.Equal(pair[:], []int{0, 2}) {
		t.Errorf("got %g for %v", least, pair)
	}
	m.Weights = []float64{1, 0, 0}
	if least, pair := m.Degeneracy(); least != 1 || pair[0] != -1 {
		t.Errorf("one live component gives %g for %v", least, pair)
	}
}
