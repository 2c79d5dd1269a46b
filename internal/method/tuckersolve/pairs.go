package tuckersolve

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A symmetric matrix is packed as its lower triangle, by rows.

// pair returns where element (r, s) is packed.
func pair(r, s int) int { return linalg.TriangleSize(max(r, s)) + min(r, s) }

// addUnpacked adds alpha times a packed matrix to g.
func addUnpacked(g linalg.Matrix, alpha float64, packed []float64) {
	for r := range g.Rows {
		row := g.Row(r)
		for s, v := range packed[linalg.TriangleSize(r):][:r] {
			row[s] += alpha * v
			g.Data[s*g.Stride+r] += alpha * v
		}
		row[r] += alpha * packed[linalg.TriangleSize(r)+r]
	}
}

// addOuter adds alpha·aᵀa to a packed matrix.
func addOuter(packed []float64, alpha float64, a []float64) {
	for r, u := range a {
		u *= alpha
		row := packed[linalg.TriangleSize(r):][:r+1]
		for s, v := range a[:r+1] {
			row[s] += u * v
		}
	}
}

// invertEach sets each row of packed to the inverse of one of some stacked matrices,
// a batch of them side by side. An unknown that a matrix does not settle gets zeros.
func invertEach(packed, stack linalg.Matrix) {
	const lanes = kernel.Batch
	k, rank := kernel.Active, stack.Cols
	work := linalg.Borrow[float64](rank*rank+rank+linalg.TriangleSize(rank), lanes)
	defer linalg.Return(work)
	l := work.Data[:rank*rank*lanes]
	x := work.Data[rank*rank*lanes:][:rank*lanes]
	inverse := work.Data[(rank*rank+rank)*lanes:]
	for lo := 0; lo < packed.Rows; lo += lanes {
		count := min(lanes, packed.Rows-lo)
		if count < lanes {
			clear(l)
		}
		k.Transpose(l, lanes, stack.Data[lo*rank*rank:], rank*rank, count, rank*rank)
		k.Cholesky(l, rank, linalg.PivotFloor)
		for r := range rank {
			clear(x)
			for lane := range lanes {
				x[r*lanes+lane] = 1
			}
			k.SolveLower(l, x, rank)
			k.SolveUpper(l, x, rank)
			copy(inverse[linalg.TriangleSize(r)*lanes:], x[:(r+1)*lanes])
		}
		k.Transpose(packed.Data[lo*packed.Stride:], packed.Stride, inverse, lanes, packed.Cols, count)
	}
}

// pairTable returns, for the Kronecker product of symmetric matrices with those
// ranks, where each element lies in the Kronecker product of the packed ones.
func pairTable(ranks []int) []int32 {
	table, n := []int32{0}, 1
	for _, rank := range ranks {
		next := make([]int32, 0, len(table)*rank*rank)
		for j := range n * rank {
			for _, outer := range table[j/rank*n:][:n] {
				for s := range rank {
					next = append(next, outer*int32(linalg.TriangleSize(rank))+int32(pair(j%rank, s)))
				}
			}
		}
		table, n = next, n*rank
	}
	return table
}

var plain, transA, transB = linalg.Form{}, linalg.Form{TransA: true}, linalg.Form{TransB: true}

// congruent returns tᵀgt.
func congruent(g, t linalg.Matrix) linalg.Matrix {
	return linalg.NewProduct(transA, t, linalg.NewProduct(plain, g, t))
}
