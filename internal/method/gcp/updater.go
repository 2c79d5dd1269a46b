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

// An updater takes the stochastic steps of one factor.
type updater struct {
	descent.Variable
	modes []int
	// samplers is the processes whose batches all add to the gradient, or nil.
	samplers *group.Group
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

func (m *Stochastic) newUpdater(v descent.Variable) *updater {
	a := m.factors[v.Factor]
	padded := func() linalg.Matrix { return linalg.New(a.Rows, kernel.Active.Padded(a.Cols)) }
	up := &updater{
		Variable:  v,
		a:         a,
		variables: a,
		gradient:  padded(),
		samplers:  m.Split.OverData(v.Factor),
		expected:  make([]float64, a.Rows),
		rarity:    make([]float64, a.Rows),
		touched:   make([]int32, 0, a.Rows+1),
		unseen:    slices.Repeat([]uint8{1}, a.Rows),
	}
	up.rank = a.Cols - len(m.Offsets)
	if m.Offsets != nil {
		up.own, up.share = up.rank+v.Factor, m.Offsets[v.Factor]
	}
	for mode, n := range m.Factors {
		if n == v.Factor {
			up.modes = append(up.modes, mode)
			for i := range up.expected {
				up.expected[i] += m.batch.expected(mode, i)
			}
		}
	}
	for i, times := range up.samplers.Sum(up.expected) {
		up.rarity[i] = 1 / -math.Expm1(-times)
	}
	if v.Bound == descent.Squared {
		up.variables = linalg.New(a.Rows, a.Cols)
	}
	if m.Adam {
		up.mean = padded()
		up.square = padded()
		up.gathered = make([][2]float64, a.Rows)
	}
	return up
}

// row is Matrix.Row without a copy of the matrix, which short rows would feel.
func row(m *linalg.Matrix, i int32) []float64 { return m.Data[int(i)*m.Stride:][:m.Cols] }

func rms(values []float64) float64 { return linalg.Norm(nil, values) / math.Sqrt(float64(len(values))) }

// measure finds the variables, their typical size, and the offsets' mean.
func (up *updater) measure() {
	if up.Bound == descent.Squared {
		for k, v := range up.a.Data {
			up.variables.Data[k] = math.Sqrt(v)
		}
	}
	up.size = rms(up.variables.Data)
	if up.rank < up.a.Cols {
		squares := linalg.ColumnSquares(nil, up.a)
		squares[up.own] = 0
		up.size = math.Sqrt(floats.Sum(squares) / float64(up.a.Rows*(up.a.Cols-1)))
		up.level = up.Group.Total(linalg.ColumnSums(nil, up.a)[up.own]) / up.Group.Total(float64(up.a.Rows))
	}
}

func (up *updater) forget() {
	clear(up.mean.Data)
	clear(up.square.Data)
	clear(up.gathered)
}

// collect sets the loss's gradient by the factor, in the rows that a batch touches.
func (up *updater) collect(b *batch, factors []linalg.Matrix) {
	touched, count := up.touched[:cap(up.touched)], 0
	for _, mode := range up.modes {
		b.scatter(up.gradient, factors, mode, 0, len(b.slopes))
		for _, i := range b.index[mode] { // with no branch to mispredict
			touched[count] = i
			count, up.unseen[i] = count+int(up.unseen[i]), 0
		}
	}
	up.touched = touched[:count]
	for _, i := range up.touched {
		up.unseen[i] = 1
	}
	if up.samplers != nil {
		up.sumOverSamplers()
	}
}

// sumOverSamplers adds the other processes' gradients, and touches their rows.
func (up *updater) sumOverSamplers() {
	up.samplers.Sum(up.gradient.Data)
	up.touched = up.touched[:0]
	for i := range up.gradient.Rows {
		if slices.ContainsFunc(up.gradient.Row(i), func(v float64) bool { return v != 0 }) {
			up.touched = append(up.touched, int32(i))
		}
	}
}

// completeGradient turns the gradient of some rows into the objective's, by the variables. A
// row gets the penalty's gradient times its rarity, so that the estimate is unbiased.
func (up *updater) completeGradient(rows []int32, ridge []float64) {
	if ridge == nil && up.rank == up.a.Cols && up.Bound != descent.Squared {
		return
	}
	for _, i := range rows {
		a := row(&up.a, i)
		g := row(&up.gradient, i)[:len(a)]
		if ridge != nil {
			for r, v := range a {
				if r >= up.rank {
					v = up.share * (v - up.level)
				}
				g[r] += up.rarity[i] * ridge[r] * v
			}
		}
		for r := up.rank; r < len(a); r++ {
			if r != up.own {
				g[r] = 0
			}
		}
		if up.Bound == descent.Squared {
			for r, root := range row(&up.variables, i)[:len(g)] {
				g[r] *= root
			}
		}
	}
}

// calibrate measures a typical gradient, per cell of a row.
func (up *updater) calibrate() {
	sum := 0.0
	for _, i := range up.touched {
		sum += rms(row(&up.gradient, i)[:up.a.Cols]) / max(1, up.expected[i])
	}
	if sum > 0 {
		up.gain = float64(len(up.touched)) / sum
	}
}

// move steps the touched rows, given the penalty's ridge or nil, and clears their gradient.
func (up *updater) move(rate float64, ridge []float64) {
	if up.gathered == nil {
		up.completeGradient(up.touched, ridge)
		if up.gain == 0 {
			up.calibrate()
		}
		for _, i := range up.touched {
			up.step(i, rate*up.gain/max(1, up.expected[i]))
		}
		return
	}
	for rows := range slices.Chunk(up.touched, max(1, 512/up.a.Cols)) { // they stay in the first-level cache
		up.completeGradient(rows, ridge)
		kernel.Active.Adam(up.gradient.Data, up.mean.Data, up.square.Data, rows, up.a.Cols)
		for _, i := range rows {
			gathered := &up.gathered[i]
			gathered[0] += kernel.AdamMean * (1 - gathered[0])
			gathered[1] += kernel.AdamSquare * (1 - gathered[1])
			up.step(i, rate*math.Sqrt(gathered[1])/gathered[0])
		}
	}
}

// step takes length times its gradient from row i, in units of a typical variable.
func (up *updater) step(i int32, length float64) {
	// leastRoot, as a share of a typical one, keeps clear of zero, which has no gradient.
	const leastRoot = 1e-12
	u := row(&up.variables, i)
	g := row(&up.gradient, i)
	size := up.size
	length *= size
	for r, slope := range g[:len(u)] {
		change := length * slope
		if math.Abs(change) > size { // one cell's slope may be huge, and must not throw a row far
			change = math.Copysign(size, change)
		}
		u[r] -= change
	}
	clear(g)
	switch up.Bound {
	case descent.Squared:
		a := row(&up.a, i)[:len(u)]
		for r, v := range u {
			root := math.Abs(v) + leastRoot*size
			u[r], a[r] = root, root*root
		}
	case descent.Projected:
		for r, v := range u[:up.rank] {
			u[r] = (v + math.Abs(v)) / 2
		}
	}
}
