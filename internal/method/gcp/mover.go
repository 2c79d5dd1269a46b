package gcp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A mover updates one factor.
type mover struct {
	descent.Variable
	modes []int
	// drawers is the processes whose batches all add to the gradient, or nil.
	drawers *group.Group
	// The variables are the factor a or, if Squared, its roots.
	a, variables linalg.Matrix
	gradient     linalg.Matrix // padded, as are Adam's means
	// expected is how often a batch holds each row, and rarity 1 over the chance that it does.
	expected, rarity []float64
	// touched lists the rows of this batch, and unseen is 0 for them while it is made.
	touched []int32
	unseen  []uint8

	// The first rank columns are components. Of the rest only own is learnt: an
	// offset with that mean, and that share of the penalty.
	rank, own    int
	level, share float64

	size float64 // of a typical variable
	gain float64 // 1 over a typical gradient, for plain descent
	// Adam's running means, and the weights that each row has gathered in them.
	mean, square linalg.Matrix
	gathered     [][2]float64
}

func (m *Stochastic) newMover(v descent.Variable) *mover {
	a := m.factors[v.Factor]
	padded := func() linalg.Matrix { return linalg.New(a.Rows, kernel.Active.Padded(a.Cols)) }
	mv := &mover{
		Variable:  v,
		a:         a,
		variables: a,
		gradient:  padded(),
		drawers:   m.Split.OverData(v.Factor),
		expected:  make([]float64, a.Rows),
		rarity:    make([]float64, a.Rows),
		touched:   make([]int32, 0, a.Rows+1),
		unseen:    slices.Repeat([]uint8{1}, a.Rows),
	}
	mv.rank = a.Cols - len(m.Offsets)
	if m.Offsets != nil {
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
	for i, times := range mv.drawers.Sum(mv.expected) {
		mv.rarity[i] = 1 / -math.Expm1(-times)
	}
	if v.Bound == descent.Squared {
		mv.variables = linalg.New(a.Rows, a.Cols)
	}
	if m.Adam {
		mv.mean = padded()
		mv.square = padded()
		mv.gathered = make([][2]float64, a.Rows)
	}
	return mv
}

// row is Matrix.Row without a copy of the matrix, which short rows would feel.
func row(m *linalg.Matrix, i int32) []float64 { return m.Data[int(i)*m.Stride:][:m.Cols] }

func rms(values []float64) float64 { return linalg.Norm(nil, values) / math.Sqrt(float64(len(values))) }

// measure finds the variables, their typical size, and the offsets' mean.
func (mv *mover) measure() {
	if mv.Bound == descent.Squared {
		for k, v := range mv.a.Data {
			mv.variables.Data[k] = math.Sqrt(v)
		}
	}
	mv.size = rms(mv.variables.Data)
	if mv.rank < mv.a.Cols {
		squares := linalg.ColumnSquares(nil, mv.a)
		squares[mv.own] = 0
		mv.size = math.Sqrt(floats.Sum(squares) / float64(mv.a.Rows*(mv.a.Cols-1)))
		mv.level = mv.Group.Total(linalg.ColumnSums(nil, mv.a)[mv.own]) / mv.Group.Total(float64(mv.a.Rows))
	}
}

func (mv *mover) forget() {
	clear(mv.mean.Data)
	clear(mv.square.Data)
	clear(mv.gathered)
}

// collect sets the loss's gradient by the factor, in the rows that a batch touches.
func (mv *mover) collect(b *batch, factors []linalg.Matrix) {
	touched, count := mv.touched[:cap(mv.touched)], 0
	for _, mode := range mv.modes {
		b.scatter(mv.gradient, factors, mode, 0, len(b.slopes))
		for _, i := range b.index[mode] { // with no branch to mispredict
			touched[count] = i
			count, mv.unseen[i] = count+int(mv.unseen[i]), 0
		}
	}
	mv.touched = touched[:count]
	for _, i := range mv.touched {
		mv.unseen[i] = 1
	}
	if mv.drawers != nil {
		mv.sumOverDrawers()
	}
}

// sumOverDrawers adds the other processes' gradients, and touches their rows.
func (mv *mover) sumOverDrawers() {
	mv.drawers.Sum(mv.gradient.Data)
	mv.touched = mv.touched[:0]
	for i := range mv.gradient.Rows {
		if slices.ContainsFunc(mv.gradient.Row(i), func(v float64) bool { return v != 0 }) {
			mv.touched = append(mv.touched, int32(i))
		}
	}
}

// complete turns the gradient of some rows into the objective's, by the variables. A
// row gets the penalty's gradient times its rarity, so that the estimate is unbiased.
func (mv *mover) complete(rows []int32, ridge []float64) {
	if ridge == nil && mv.rank == mv.a.Cols && mv.Bound != descent.Squared {
		return
	}
	for _, i := range rows {
		a := row(&mv.a, i)
		g := row(&mv.gradient, i)[:len(a)]
		if ridge != nil {
			for r, v := range a {
				if r >= mv.rank {
					v = mv.share * (v - mv.level)
				}
				g[r] += mv.rarity[i] * ridge[r] * v
			}
		}
		for r := mv.rank; r < len(a); r++ {
			if r != mv.own {
				g[r] = 0
			}
		}
		if mv.Bound == descent.Squared {
			for r, root := range row(&mv.variables, i)[:len(g)] {
				g[r] *= root
			}
		}
	}
}

// calibrate measures a typical gradient, per cell of a row.
func (mv *mover) calibrate() {
	sum := 0.0
	for _, i := range mv.touched {
		sum += rms(row(&mv.gradient, i)[:mv.a.Cols]) / max(1, mv.expected[i])
	}
	if sum > 0 {
		mv.gain = float64(len(mv.touched)) / sum
	}
}

// move steps the touched rows, given the penalty's ridge or nil, and clears their gradient.
func (mv *mover) move(rate float64, ridge []float64) {
	if mv.gathered == nil {
		mv.complete(mv.touched, ridge)
		if mv.gain == 0 {
			mv.calibrate()
		}
		for _, i := range mv.touched {
			mv.step(i, rate*mv.gain/max(1, mv.expected[i]))
		}
		return
	}
	for rows := range slices.Chunk(mv.touched, max(1, 512/mv.a.Cols)) { // they stay in the first-level cache
		mv.complete(rows, ridge)
		kernel.Active.Adam(mv.gradient.Data, mv.mean.Data, mv.square.Data, rows, mv.a.Cols)
		for _, i := range rows {
			gathered := &mv.gathered[i]
			gathered[0] += kernel.AdamMean * (1 - gathered[0])
			gathered[1] += kernel.AdamSquare * (1 - gathered[1])
			mv.step(i, rate*math.Sqrt(gathered[1])/gathered[0])
		}
	}
}

// step takes length times its gradient from row i, in units of a typical variable.
func (mv *mover) step(i int32, length float64) {
	// leastRoot, as a share of a typical one, keeps clear of zero, which has no gradient.
	const leastRoot = 1e-12
	u := row(&mv.variables, i)
	g := row(&mv.gradient, i)
	size := mv.size
	length *= size
	for r, slope := range g[:len(u)] {
		change := length * slope
		if math.Abs(change) > size { // one cell's slope may be huge, and must not throw a row far
			change = math.Copysign(size, change)
		}
		u[r] -= change
	}
	clear(g)
	switch mv.Bound {
	case descent.Squared:
		a := row(&mv.a, i)[:len(u)]
		for r, v := range u {
			root := math.Abs(v) + leastRoot*size
			u[r], a[r] = root, root*root
		}
	case descent.Projected:
		for r, v := range u[:mv.rank] {
			u[r] = (v + math.Abs(v)) / 2
		}
	}
}
