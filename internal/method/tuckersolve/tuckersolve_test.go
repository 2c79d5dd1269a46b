package tuckersolve

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit/gaussian"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// smallFit returns a fit to half the cells of a 7×4×5 tensor, with weights.
func smallFit() (*ALS, Cells) {
	random, shape, modes := rand.New(rand.NewPCG(1, 2)), []int{7, 4, 5}, []int{0, 1, 2}
	cells := Cells{Entries: layout.Entries{Shape: shape, Index: make([][]int32, 3)}}
	var products []float64
	for at := range 140 {
		if random.Float64() < 0.5 {
			for mode, i := range []int{at / 20, at / 5 % 4, at % 5} {
				cells.Index[mode] = append(cells.Index[mode], int32(i))
			}
			value, weight := random.NormFloat64(), random.Float64()
			cells.Values = append(cells.Values, value)
			cells.Weights = append(cells.Weights, weight)
			products = append(products, value*weight)
		}
	}
	trees := layout.NewTrees(nil, cells.Entries, modes, [][]float64{products, cells.Weights}, []float64{1, 1})
	term := Term{Factors: modes, Values: trees[0], Weights: trees[1], Count: float64(len(products)), Weight: 1}
	start := Start{Cores: make([][]float64, 1)}
	for mode, rank := range []int{3, 2, 4} {
		start.Factors = append(start.Factors, gaussian.Matrix(random, shape[mode], rank))
	}
	return NewALS(&Problem{Terms: []Term{term}, Factors: make([]Factor, 3), Order: modes}, start), cells
}

// designRow returns the Kronecker product of a cell's factor rows.
func designRow(t *term, cells Cells, cell int, modes []int) *mat.VecDense {
	var rows [][]float64
	for _, mode := range modes {
		rows = append(rows, t.factors[mode].rows.Row(int(cells.Index[mode][cell])))
	}
	row := linalg.Kronecker(rows...)
	return mat.NewVecDense(len(row), row)
}

func TestCoreEquationsAgreeWithTheDesignMatrix(t *testing.T) {
	a, cells := smallFit()
	c := a.terms[0].coreProblem()
	n := len(c.side)
	g, side := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for cell, w := range cells.Weights {
		z := designRow(c.term, cells, cell, c.shape.Modes)
		g.RankOne(g, w, z, z)
		side.AddScaledVec(side, w*cells.Values[cell], z)
	}
	var image mat.VecDense
	image.MulVec(g, side)
	packed, buffer := c.times(c.side), linalg.New(n, n)
	c.unpack(&buffer)
	for name, pair := range map[string][2][]float64{
		"side":     {c.side, side.RawVector().Data},
		"diagonal": {c.diagonal, linalg.DiagonalOf(linalg.View(g))},
		"packed":   {packed, image.RawVector().Data},
		"unpacked": {c.times(c.side), image.RawVector().Data},
	} {
		if !floats.EqualApprox(pair[0], pair[1], 1e-10) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestGradientAgreesWithDifferences(t *testing.T) {
	a, cells := smallFit()
	term := a.terms[0]
	g := newGradient(term.core.Sizes)
	for mode, f := range term.factors {
		g.rows[mode] = f.rows.Row(int(cells.Index[mode][9]))
	}
	value := func() float64 {
		return floats.Dot(designRow(term, cells, 9, term.Factors).RawVector().Data, term.core.Values)
	}
	got, _ := g.at(term.core.Values)
	for mode, row := range g.rows {
		for r := range row {
			row[r]++ // the value is linear in each element
			if slope := value() - got; math.Abs(slope-g.slopes[mode][r]) > 1e-12 {
				t.Errorf("mode %d, column %d: slope %g, want %g", mode, r, g.slopes[mode][r], slope)
			}
			row[r]--
		}
	}
}
