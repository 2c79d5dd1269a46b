package gcp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/descent"
	"github.com/polyad-go/polyad/internal/group"
	"github.com/polyad-go/polyad/internal/linalg"
)

// A mover updates one factor.
type mover struct {
	descent.Variable
	modes []int
	// drawers is the processes whose batches all add to the gradient, or nil.
	drawers     *group.Group
	a, gradient linalg.Matrix
	// expected is how often a batch holds each row, and seen whether this one does.
	expected []float64
	seen     []bool
	touched  []uint32

	// The first rank columns are components. Of the rest only own is learnt: an
	// offset with that mean, and that share of the penalty.
	rank, own    int
	level, share float64

	size float64 // of a typical variable: an element or, if Squared, its root
	gain float64 // 1 over a typical gradient, for plain descent
	// Adam's running means, and the weights that each row has gathered in them.
	mean, square linalg.Matrix
	gathered     [][2]float64
}

func (m *Stochastic) newMover(v descent.Variable) *mover {
	a := m.factors[v.Factor]
	mv := &mover{Variable: v, a: a, gradient: linalg.New(a.Rows, a.Cols), expected: make([]float64, a.Rows), seen: make([]bool, a.Rows)}
	if mv.rank = a.Cols - len(m.Offsets); m.Offsets != nil {
		mv.own, mv.share = mv.rank+v.Factor, m.Offsets[v.Factor]
	}
	for mode, n := range m.Factors {
		if n == v.Factor {
			mv.modes = append(mv.modes, mode)
			for i := range mv.expected {
				mv.expected[i] += m.batch.expected(mode, i)
			}
		}
	}
	mv.drawers = m.Split.OverData(v.Factor)
	mv.drawers.Sum(mv.expected)
	if m.Adam {
		mv.mean, mv.square, mv.gathered = linalg.New(a.Rows, a.Cols), linalg.New(a.Rows, a.Cols), make([][2]float64, a.Rows)
	}
	return mv
}

// measure finds the size of a typical variable, and the offsets' mean.
func (mv *mover) measure() {
	switch {
	case mv.Bound == descent.Squared:
		mv.size = math.Sqrt(floats.Sum(mv.a.Data) / float64(len(mv.a.Data)))
	case mv.rank < mv.a.Cols:
		squares := columnSquares(nil, mv.a)
		squares[mv.own] = 0
		mv.size = math.Sqrt(floats.Sum(squares) / float64(mv.a.Rows*(mv.a.Cols-1)))
		mv.level = ColumnSums(nil, mv.a)[mv.own] / float64(mv.a.Rows)
	default:
		mv.size = rms(mv.a.Data)
	}
}

func (mv *mover) forget() {
	clear(mv.mean.Data)
	clear(mv.square.Data)
	clear(mv.gathered)
}

// collect sets the gradient of the rows that a batch touches. Each gets the
// penalty's gradient over the chance of that, so that the estimate is unbiased.
func (mv *mover) collect(b *batch, factors []linalg.Matrix, ridges [][]float64, unit float64) {
	mv.touched = mv.touched[:0]
	for _, mode := range mv.modes {
		b.addGradient(mv.gradient, factors, mode)
		for _, run := range b.runs[mode] {
			if !mv.seen[run.Row] {
				mv.seen[run.Row], mv.touched = true, append(mv.touched, run.Row)
			}
		}
	}
	if mv.drawers != nil {
		mv.sumOverDrawers()
	}
	for _, i := range mv.touched {
		if mv.seen[i] = false; ridges != nil {
			weight, g := unit/-math.Expm1(-mv.expected[i]), mv.gradient.Row(int(i))
			for r, v := range mv.a.Row(int(i)) {
				if r >= mv.rank {
					v = mv.share * (v - mv.level)
				}
				g[r] += weight * ridges[mv.Factor][r] * v
			}
		}
		for r := mv.rank; r < mv.a.Cols; r++ {
			if r != mv.own {
				mv.gradient.Row(int(i))[r] = 0
			}
		}
		if mv.Bound == descent.Squared {
			g := mv.gradient.Row(int(i))
			for r, v := range mv.a.Row(int(i)) {
				g[r] *= math.Sqrt(v)
			}
		}
	}
}

// sumOverDrawers adds the other processes' gradients, and touches their rows.
func (mv *mover) sumOverDrawers() {
	mv.drawers.Sum(mv.gradient.Data)
	clear(mv.seen)
	mv.touched = mv.touched[:0]
	for i := range mv.gradient.Rows {
		if slices.ContainsFunc(mv.gradient.Row(i), func(v float64) bool { return v != 0 }) {
			mv.touched = append(mv.touched, uint32(i))
		}
	}
}

// move steps the touched rows, and clears their gradient.
func (mv *mover) move(rate float64) {
	if mv.gathered == nil && mv.gain == 0 {
		mv.calibrate()
	}
	for _, i := range mv.touched {
		a, step := mv.a.Row(int(i)), mv.gradient.Row(int(i))
		length := rate * mv.size
		if mv.gathered != nil {
			length *= mv.adapt(int(i), step)
		} else {
			length *= mv.gain / max(1, mv.expected[i])
		}
		for r, v := range a {
			// One cell's slope may be huge, and must not throw a row far.
			change := length * step[r]
			if math.Abs(change) > mv.size {
				change = math.Copysign(mv.size, change)
			}
			switch step[r] = 0; {
			case mv.Bound == descent.Squared:
				root := math.Abs(math.Sqrt(v)-change) + leastRoot*mv.size
				a[r] = root * root
			case mv.Bound == descent.Projected && change > v && r < mv.rank:
				a[r] = 0
			default:
				a[r] = v - change
			}
		}
	}
}

// leastRoot, as a share of a typical one, keeps clear of zero, which has no gradient.
const leastRoot = 1e-12

// calibrate measures a typical gradient, per cell of a row.
func (mv *mover) calibrate() {
	sizes := make([]float64, len(mv.touched))
	for k, i := range mv.touched {
		sizes[k] = rms(mv.gradient.Row(int(i))) / max(1, mv.expected[i])
	}
	if mean := floats.Sum(sizes) / float64(len(sizes)); mean > 0 {
		mv.gain = 1 / mean
	}
}

// adapt turns the gradient of row i into Adam's direction, but for the factor
// that it returns.
func (mv *mover) adapt(i int, g []float64) float64 {
	const forMean, forSquare = 0.1, 0.001
	mean, square, gathered := mv.mean.Row(i)[:len(g)], mv.square.Row(i)[:len(g)], &mv.gathered[i]
	gathered[0] += forMean * (1 - gathered[0])
	gathered[1] += forSquare * (1 - gathered[1])
	for r, v := range g {
		mean[r] += forMean * (v - mean[r])
		square[r] += forSquare * (v*v - square[r])
		g[r] = mean[r] / math.Sqrt(square[r]+0x1p-1000)
	}
	return math.Sqrt(gathered[1]) / gathered[0]
}
