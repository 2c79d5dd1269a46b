package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestEigenRebuildsTheMatrix(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	elements := map[string]func(i, j int) float64{
		"random":   func(_, _ int) float64 { return random.NormFloat64() },
		"zero":     func(_, _ int) float64 { return 0 },
		"ones":     func(_, _ int) float64 { return 1e250 },
		"graded":   func(i, j int) float64 { return random.Float64() * math.Pow(1e-3, float64(i+j)) },
		"repeated": func(i, j int) float64 { return float64(1 - min(1, i/2-j/2)) },
		"chain":    func(i, j int) float64 { return float64((i - j) % 2 * (1 - min(1, (i-j)/2))) },
	}
	for name, element := range elements {
		for _, n := range []int{1, 2, 3, 17, 70} {
			g := New(n, n)
			for i := range n {
				for j := range i + 1 {
					g.Row(i)[j] = element(i, j)
					g.Row(j)[i] = g.At(i, j)
				}
			}
			values, vectors := Eigen(g)
			var rebuilt, gram mat.Dense
			v := Gonum(vectors)
			rebuilt.Product(v, mat.NewDiagDense(n, values), v.T())
			rebuilt.Sub(&rebuilt, Gonum(g))
			gram.Mul(v.T(), v)
			identity := mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
			slices.Reverse(values)
			if !(rebuilt.Norm(2) <= 1e-13*Norm(nil, g.Data)) || !mat.EqualApprox(&gram, identity, 1e-13) ||
				!slices.IsSorted(values) {
				t.Errorf("%s, %d rows: off by %g", name, n, rebuilt.Norm(2))
			}
		}
	}
}
