package tuckersolve

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// A Graph says which rows of a factor are alike. With similarities S and their
// Laplacian L, the factor's penalty acts on AᵀA + AᵀLA instead of on AᵀA.
type Graph struct {
	similarities *layout.Sparse
	degrees      []float64
}

// kinship is how much harder the rows like it pull on a row than the mean of all
// rows does, if their weights sum to 1. A learnt prior widens to suit a graph that
// says nothing, so this can be large.
const kinship = 10

// NewGraph lays a graph out for factors of that rank.
func NewGraph(p *pool.Pool, edges *normal.Graph, rank int) *Graph {
	size := len(edges.Starts) - 1
	g := &Graph{degrees: make([]float64, size)}
	from := make([]int32, len(edges.To))
	for i := range size {
		for e := edges.Starts[i]; e < edges.Starts[i+1]; e++ {
			from[e] = int32(i)
			g.degrees[i] += kinship * edges.Weights[e]
		}
	}
	entries := layout.Entries{Shape: []int{size, size}, Index: [][]int32{from, edges.To}, Values: edges.Weights}
	g.similarities = layout.NewSparse(p, entries, kinship, []int{0}, rank)
	return g
}

// times returns SA.
func (g *Graph) times(a linalg.Matrix) linalg.Matrix {
	product := linalg.New(a.Rows, a.Cols)
	g.similarities.MTTKRP(product, 0, []linalg.Matrix{a, a})
	return product
}

// multiples is the normal.Own that gives each row a multiple of one matrix.
type multiples struct {
	factors []float64
	of      linalg.Matrix
}

func (m multiples) Work(row, rank int) float64 { return float64(row * rank * rank / 2) }

func (m multiples) Add(first int, g, b linalg.Matrix) {
	for i := range b.Rows {
		linalg.AddScaled(g.RowRange(i*b.Cols, (i+1)*b.Cols), m.factors[first+i], m.of)
	}
}
