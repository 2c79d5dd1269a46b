package tuckersolve

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// SGD lowers the objective of a fixed ridge by a gradient step for each observed
// cell, in shuffled order, with a length that falls as 1/√epoch (Wang, Zheng and
// Xue, KDD 2014). The cells of side matrices take their turns with the rest.
type SGD struct {
	als    *ALS // holds the model, and measures it
	step   float64
	random *rand.Rand
	cells  []termCell
	// For each factor that moves: how many cells each row has, and its prior's pull.
	visits [][]float64
	pulls  []linalg.Matrix
	epochs int
}

// A termCell is a cell of a term.
type termCell struct{ term, cell int }

// NewSGD returns the fit from a start, with a first step of that length.
func NewSGD(p *Problem, start Start, step float64, random *rand.Rand) *SGD {
	s := &SGD{
		als:    NewALS(p, start),
		step:   step,
		random: random,
		visits: make([][]float64, len(p.Factors)),
		pulls:  make([]linalg.Matrix, len(p.Factors)),
	}
	for _, k := range p.Order {
		s.als.factors[k].changeBasis(true) // gradient steps crawl if columns are alike
		rows := s.als.factors[k].rows
		s.visits[k] = make([]float64, rows.Rows)
		s.pulls[k] = linalg.New(rows.Rows, rows.Cols)
	}
	for n, t := range p.Terms {
		for cell := range t.Cells.Values {
			s.cells = append(s.cells, termCell{n, cell})
			for mode, k := range t.Factors {
				if s.visits[k] != nil {
					s.visits[k][t.Cells.At(mode, cell)]++
				}
			}
		}
	}
	return s
}

// Step implements driver.Method.
func (s *SGD) Step() driver.Report {
	s.epochs++
	for _, k := range s.als.Order {
		s.preparePrior(k)
	}
	gradients := make([]gradient, len(s.als.terms))
	for n, t := range s.als.terms {
		gradients[n] = newGradient(t.core.Sizes)
	}
	s.random.Shuffle(len(s.cells), func(i, j int) { s.cells[i], s.cells[j] = s.cells[j], s.cells[i] })
	step := s.step / math.Sqrt(float64(s.epochs)) * s.als.terms[0].Count
	for _, at := range s.cells {
		s.descend(s.als.terms[at.term], at.cell, &gradients[at.term], step)
	}
	for _, f := range s.als.factors {
		f.setMoments(make([]float64, linalg.TriangleSize(f.rows.Cols)))
	}
	for _, t := range s.als.terms {
		t.measure()
	}
	report := s.als.report()
	report.Monotone = false
	return report
}

// Model implements driver.Method, as ALS does.
func (s *SGD) Model() []linalg.Matrix { return s.als.Model() }

// stiffness is the second derivative of the penalty on a row's elements.
func (f *factor) stiffness(i int) float64 {
	if f.Similar == nil {
		return f.precision.Data[0]
	}
	return f.precision.Data[0] * (1 + f.Similar.degrees[i])
}

// preparePrior finds the pull on a factor's rows for an epoch, and puts the rows
// that have no cell where the penalty is least.
func (s *SGD) preparePrior(k int) {
	f := s.als.factors[k]
	f.priorPull(s.pulls[k])
	for i, visits := range s.visits[k] {
		if visits == 0 {
			floats.ScaleTo(f.rows.Row(i), 1/max(f.stiffness(i), 1e-200), s.pulls[k].Row(i))
		}
	}
}

// descend steps on one cell. Each part of the step is implicit, so that no
// length makes it overshoot.
func (s *SGD) descend(t *term, cell int, g *gradient, step float64) {
	for mode, f := range t.factors {
		g.rows[mode] = f.rows.Row(int(t.Cells.At(mode, cell)))
	}
	value, square := g.at(t.core.Values)
	reach := step * t.precision
	if t.Cells.Weights != nil {
		reach *= t.Cells.Weights[cell]
	}
	move := reach * (t.Cells.Scale*t.Cells.Values[cell] - value) / (1 + reach*square)
	for mode, k := range t.Factors {
		if s.visits[k] != nil {
			f, i := t.factors[mode], int(t.Cells.At(mode, cell))
			share := step / s.visits[k][i]
			floats.AddScaled(g.rows[mode], share, s.pulls[k].Row(i))
			advance(g.rows[mode], move, g.slopes[mode], share*f.stiffness(i), f.NonNegative)
		}
	}
	if !t.Fixed {
		advance(t.core.Values, move, g.before[len(t.factors)], step*t.ridge/t.Count, t.NonNegative)
	}
}

// advance sets x to (x + move·slope)/(1 + shrink).
func advance(x []float64, move float64, slope []float64, shrink float64, nonNegative bool) {
	floats.AddScaled(x, move, slope)
	floats.Scale(1/(1+shrink), x)
	for r := 0; nonNegative && r < len(x); r++ {
		x[r] = max(x[r], 0)
	}
}

// A gradient is that of a model's value at one cell.
type gradient struct {
	rows, slopes [][]float64 // of each mode
	// before[n] is the Kronecker product of the rows of modes below n, and
	// after[n] is the core contracted with the rest.
	before, after [][]float64
}

func newGradient(ranks []int) gradient {
	g := gradient{rows: make([][]float64, len(ranks)), before: [][]float64{{1}}, after: [][]float64{{0}}}
	for mode, rank := range ranks {
		cells := rank * len(g.before[mode])
		g.slopes = append(g.slopes, make([]float64, rank))
		g.before = append(g.before, make([]float64, cells))
		g.after = append(g.after, make([]float64, cells))
	}
	return g
}

// at finds the gradient for g.rows. It returns the value, and the gradient's
// squared length.
func (g *gradient) at(core []float64) (value, square float64) {
	square = 1
	for mode, row := range g.rows {
		for l, v := range g.before[mode] {
			floats.ScaleTo(g.before[mode+1][l*len(row):][:len(row)], v, row)
		}
		square *= linalg.Dot(row, row)
	}
	for mode, row := range slices.Backward(g.rows) {
		slope := g.slopes[mode]
		clear(slope)
		for l, v := range g.before[mode] {
			fibre := core[l*len(row):][:len(row)]
			g.after[mode][l] = linalg.Dot(row, fibre)
			floats.AddScaled(slope, v, fibre)
		}
		core = g.after[mode]
		square += linalg.Dot(slope, slope)
	}
	return core[0], square
}
