package rowsolve

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

func TestLeastNorm(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, shared := range []bool{true, false} {
		for _, rank := range []int{1, 3, 10, 17} {
			for _, observations := range []int{1, rank/2 + 1, 3 * rank} {
				b := problem(rng, Constraint{}, 17+rank*16%33, observations, ones(rank), shared)
				new(LeastSquares).Solve(nil, b)
				for i := range b.A.Rows {
					var (
						svd  mat.SVD
						want mat.VecDense
					)
					svd.Factorize(linalg.Gonum(b.Gram(i)), mat.SVDThin)
					svd.SolveVecTo(&want, mat.NewVecDense(rank, b.B.Row(i)), min(rank, observations))
					if gap := distance(b.A.RowRange(i, i+1),
						linalg.Wrap(1, rank, want.RawVector().Data)); !(math.Sqrt(gap) < 1e-3*want.Norm(2)) {
						t.Fatalf("shared %v, rank %d, %d observations: got %v, want %v",
							shared, rank, observations, b.A.Row(i), want.RawVector().Data)
					}
				}
			}
		}
	}
}

// Unit vectors as noise give deviations whose Gram matrix is the covariance, G⁻¹.
func TestDrawHasTheInverseAsCovariance(t *testing.T) {
	const rank = 6
	for _, shared := range []bool{true, false} {
		b := problem(rand.New(rand.NewPCG(9, 10)), Constraint{}, rank, 20, ones(rank), shared)
		identity := linalg.New(rank, rank)
		for i := range rank {
			b.Gram(i).CopyFrom(b.Gram(0))
			identity.Row(i)[i] = 1
		}
		new(LeastSquares).Solve(nil, b)
		mean, covariance := b.A.Clone(), linalg.New(rank, rank)
		b.A.CopyFrom(identity)
		new(LeastSquares).Draw(nil, b)
		linalg.AddScaled(b.A, -1, mean)
		linalg.Gram(nil, covariance, b.A)
		linalg.Mul(nil, mean, covariance, b.Gram(0))
		if distance(mean, identity) > 1e-24 {
			t.Errorf("shared %v: covariance·G is %v", shared, mean.Data)
		}
	}
}
