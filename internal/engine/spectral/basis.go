package spectral

import (
	"math"
	"math/rand/v2"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Basis returns k orthonormal columns, where k is at most m.Rows. The first span
// those of m, in order if they are independent, and the rest are arbitrary.
func Basis(p *pool.Pool, m linalg.Matrix, k int) linalg.Matrix {
	q := linalg.New(m.Rows, k)
	have := min(m.Cols, k)
	if have > 0 {
		q.ColRange(0, have).CopyFrom(m.ColRange(0, have))
		have = extend(p, q.ColRange(0, have), 0)
	}
	random := rand.New(rand.NewPCG(uint64(k), uint64(have)))
	for have < k {
		for i := range q.Rows {
			for j := have; j < k; j++ {
				q.Row(i)[j] = random.Float64() - 0.5
			}
		}
		have = extend(p, q, have)
	}
	return q
}

// extend makes the columns of q orthonormal, given that the first few are, and
// returns how many there are after dependent ones are dropped. It repeats
// Cholesky QR until a round starts from columns that are nearly orthonormal.
func extend(p *pool.Pool, q linalg.Matrix, first int) int {
	const mostRounds = 12
	count := q.Cols - first
	for round, settled := 0, false; !settled && count > 0; round++ {
		if round == mostRounds {
			return first
		}
		w := q.ColRange(first, first+count)
		if first > 0 {
			old := q.ColRange(0, first)
			overlap := linalg.New(first, count)
			linalg.MulTransA(p, overlap, old, w)
			linalg.Product(p, linalg.Form{Add: true}, w, -1, old, overlap)
		}
		gram := linalg.New(count, count)
		linalg.Gram(p, gram, w)
		settled = nearIdentity(gram)
		if round > 0 {
			forgetVanished(gram)
		}
		root := whitener(gram)
		count = root.Cols
		linalg.Transform(p, w, root)
	}
	return first + count
}

// forgetVanished marks as dependent the unit columns of which a projection has left
// only rounding error. That error can lie in the old span again, round after round.
func forgetVanished(gram linalg.Matrix) {
	const vanished = 1e-24
	for j := range gram.Rows {
		if gram.At(j, j) < vanished {
			gram.Row(j)[j] = 0
		}
	}
}

func nearIdentity(g linalg.Matrix) bool {
	return linalg.Inner(nil, g, g)-2*linalg.Trace(g)+float64(g.Rows) < 0.25
}

// whitener returns r with rᵀgr = I, and as many columns as g has rank. It spoils g.
func whitener(g linalg.Matrix) linalg.Matrix {
	n := g.Rows
	scales := make([]float64, n)
	for j := range scales {
		if g.At(j, j) > 0 {
			scales[j] = 1 / math.Sqrt(g.At(j, j))
		}
	}
	scaleRows := func(m linalg.Matrix) {
		for i, scale := range scales {
			linalg.Scale(m.RowRange(i, i+1), scale)
		}
	}
	linalg.ScaleColumns(nil, g, g, scales)
	scaleRows(g)
	root := linalg.New(n, n)
	linalg.InverseRoot(root, g)
	scaleRows(root)
	for n > 0 && linalg.Inner(nil, root.ColRange(n-1, n), root.ColRange(n-1, n)) == 0 {
		n--
	}
	return root.ColRange(0, n)
}
