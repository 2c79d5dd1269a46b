package linalg_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func gaussianDense(rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

func TestThinSVDIsGonumsToTheBit(t *testing.T) {
	for _, shape := range [][2]int{{3, 5}, {40, 7}, {65, 1}, {300, 9}, {257, 70}} {
		a := gaussianDense(shape[0], shape[1])
		var want mat.SVD
		var wantU, wantV mat.Dense
		want.Factorize(a, mat.SVDThin)
		want.UTo(&wantU)
		want.VTo(&wantV)
		u, values, v, ok := linalg.ThinSVD(a)
		if !ok || !mat.Equal(u, &wantU) || !mat.Equal(v, &wantV) || !slices.Equal(values, want.Values(nil)) {
			t.Errorf("the factors of a %v matrix differ", shape)
		}
	}
}

func TestSolveSquareFindsAPlantedSolution(t *testing.T) {
	a, want := gaussianDense(30, 30), gaussianDense(30, 1).ColView(0)
	var b mat.VecDense
	b.MulVec(a, want)
	if got := linalg.SolveSquare(a, &b); !mat.EqualApprox(got, want, 1e-10) {
		t.Errorf("got %v, want %v", got, want)
	}
}
