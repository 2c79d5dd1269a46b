package normal

import "github.com/polyad-go/polyad/internal/engine/linalg"

// A Graph says which rows of a factor are alike. Each edge is listed from both
// of its ends, with a positive weight.
type Graph struct {
	// Row i has the edges Starts[i] to Starts[i+1]−1.
	Starts  []int
	To      []int32
	Weights []float64
}

// Roughness returns Σ w·(aᵢ − aⱼ)² over the edges, for each column of a.
func (g *Graph) Roughness(a linalg.Matrix) []float64 {
	sums := make([]float64, a.Cols)
	for i := range a.Rows {
		for e := g.Starts[i]; e < g.Starts[i+1]; e++ {
			other := a.Row(int(g.To[e]))
			for r, v := range a.Row(i) {
				sums[r] += g.Weights[e] / 2 * (v - other[r]) * (v - other[r])
			}
		}
	}
	return sums
}

// Pull returns the Own of a bound on Σᵣ strength[r]·Roughness[r] that touches it
// at a: (aᵢ − aⱼ)² ≤ 2(aᵢ − m)² + 2(aⱼ − m)², with m the edge's midpoint now.
// So rows can be solved apart, and the objective still cannot rise.
func (g *Graph) Pull(a linalg.Matrix, strength []float64) Own {
	return pull{g, a.Clone(), strength}
}

type pull struct {
	*Graph
	at       linalg.Matrix
	strength []float64
}

func (p pull) Work(row, rank int) float64 { return float64(p.Starts[row] * rank) }

func (p pull) Add(first int, g, b linalg.Matrix) {
	for k := range b.Rows {
		own, sums := p.at.Row(first+k), b.Row(k)
		for e := p.Starts[first+k]; e < p.Starts[first+k+1]; e++ {
			for r, other := range p.at.Row(int(p.To[e])) {
				w := p.strength[r] * p.Weights[e]
				g.Row(k*b.Cols + r)[r] += 2 * w
				sums[r] += w * (own[r] + other)
			}
		}
	}
}
