package normal_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/normal"
)

// The rows are empty, short, and longer than a chunk, and the ranks span several panels.
func TestListedMatchesItsFormula(t *testing.T) {
	lengths, rng := []int{3, 0, 400, 1, 0, 150}, rand.New(rand.NewPCG(1, 0))
	e := layout.Entries{Shape: []int{len(lengths), 400}, Index: make([][]int32, 2)}
	var weights []float64
	for i, length := range lengths {
		for j := range length {
			e.Index[0], e.Index[1] = append(e.Index[0], int32(i)), append(e.Index[1], int32(j))
			e.Values, weights = append(e.Values, rng.NormFloat64()), append(weights, rng.Float64())
		}
	}
	rows := layout.NewSlices(nil, e, weights, []int{0}).Mode(0)
	for _, rank := range []int{1, 7, 13, 37, 70} {
		a, z := gaussian.Matrix(rng, len(lengths), rank), gaussian.Matrix(rng, 400, rank)
		g, b, slopes := linalg.New(a.Rows*rank, rank), linalg.New(a.Rows, rank), linalg.New(a.Rows, rank)
		l := normal.Listed{Rows: rows, Gather: rows.Gatherer([]linalg.Matrix{a, z}), Weight: 2, Scale: 3}
		l.Add(0, g.RowRange(0, 2*rank), b.RowRange(0, 2))
		l.Add(2, g.RowRange(2*rank, g.Rows), b.RowRange(2, b.Rows))
		l.AddResiduals(nil, slopes, a)
		squares := l.SquaredError(nil, a)
		for k, x := range e.Values {
			i, row, w := int(e.Index[0][k]), z.Row(int(e.Index[1][k])), 2*weights[k]
			residual := 3*x - floats.Dot(a.Row(i), row)
			for r, v := range row {
				floats.AddScaled(g.Row(i*rank+r), -w*v, row)
			}
			floats.AddScaled(b.Row(i), -w*3*x, row)
			floats.AddScaled(slopes.Row(i), -w*residual, row)
			squares -= w * residual * residual
		}
		leftOver := map[string][]float64{"G": g.Data, "b": b.Data, "residuals": slopes.Data, "error": {squares}}
		for name, left := range leftOver {
			testkit.Near(t, "what is left of "+name, floats.Norm(left, 2), 0, 1e-8)
		}
	}
}

func TestSingleListedMatchesListed(t *testing.T) {
	lengths, rng := []int{3, 0, 1300, 1, 0, 150}, rand.New(rand.NewPCG(1, 0))
	e := layout.Entries{Shape: []int{len(lengths), 400, 7}, Index: make([][]int32, 3)}
	for i, length := range lengths {
		for j := range length {
			for mode, index := range []int{i, j % 400, j % 7} {
				e.Index[mode] = append(e.Index[mode], int32(index))
			}
			e.Values = append(e.Values, rng.NormFloat64())
		}
	}
	slices := layout.NewSlices(nil, e, nil, []int{0})
	for _, rank := range []int{1, 7, 8, 13, 16, 37, 70} {
		var factors []linalg.Matrix
		for _, size := range e.Shape {
			factors = append(factors, gaussian.Matrix(rng, size, rank))
		}
		linalg.Scale(factors[1], 1e-30) // whose square is beyond float32
		double := normal.Listed{Rows: slices.Mode(0), Gather: slices.Mode(0).Gatherer(factors), Weight: 2, Scale: 3}
		single := normal.SingleListed{Listed: double, Single: slices.SingleGatherer(nil, 0, factors)}
		var problems [2][2]linalg.Matrix
		for k, own := range []normal.Own{double, single} {
			g, b := linalg.New(len(lengths)*rank, rank), linalg.New(len(lengths), rank)
			own.Add(0, g.RowRange(0, 2*rank), b.RowRange(0, 2))
			own.Add(2, g.RowRange(2*rank, g.Rows), b.RowRange(2, b.Rows))
			problems[k] = [2]linalg.Matrix{g, b}
		}
		for k, name := range []string{"G", "b"} {
			want, got := problems[0][k].Data, problems[1][k].Data
			testkit.Near(t, "the error in "+name, floats.Distance(got, want, 2)/floats.Norm(want, 2), 0, 5e-6)
		}
	}
}
