package normal

import "github.com/polyad-go/polyad/internal/engine/linalg"

// AddTriangles adds a G for each row, and returns the matrix into which the
// caller must write them: a row for each, holding its lower triangle by rows.
func (e *Equations) AddTriangles() linalg.Matrix {
	rank := e.b.Cols
	for len(e.packed) <= len(e.own) {
		e.packed = append(e.packed, linalg.Matrix{})
	}
	packed := &e.packed[len(e.own)]
	packed.Reshape(e.b.Rows, linalg.TriangleSize(rank))
	e.AddOwn(triangles{*packed})
	return *packed
}

type triangles struct{ packed linalg.Matrix }

func (t triangles) Work(row, rank int) float64 { return float64(row * rank * rank / 2) }

func (t triangles) Add(first int, g, b linalg.Matrix) {
	rank := b.Cols
	for k := range b.Rows {
		from := t.packed.Row(first + k)
		to := g.Data[k*rank*rank:][:rank*rank]
		for r := range rank {
			for s, v := range from[:r] {
				to[r*rank+s] += v
				to[s*rank+r] += v
			}
			to[r*rank+r] += from[r]
			from = from[r+1:]
		}
	}
}
