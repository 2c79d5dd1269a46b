package rowsolve

import (
	"math"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A tile holds some row problems with one G, transposed so that each has a lane
// of the vector registers.
type tile struct {
	rank, lanes        int
	a, b, ahead, spare []float64 // rank × lanes
	// A step is a ← shrink(scale·b + h·a).
	h           []float64
	coordinates []kernel.Coordinate
	// The multiplicative update's denominator is a step with these.
	magnitudes, denominator []float64
	plain                   []kernel.Coordinate

	pivot pivoting
}

var tiles sync.Pool

func borrowTile(rank, lanes int) *tile {
	t, ok := tiles.Get().(*tile)
	if !ok {
		t = new(tile)
	}
	t.rank, t.lanes = rank, lanes
	for _, rows := range []*[]float64{&t.a, &t.b, &t.ahead, &t.spare} {
		resize(rows, rank*lanes)
	}
	resize(&t.h, rank*rank)
	resize(&t.coordinates, rank)
	return t
}

// resize gives a slice n elements, of undefined value.
func resize[T any](s *[]T, n int) { *s = slices.Grow((*s)[:0], n)[:n] }

func (t *tile) load(a, b linalg.Matrix) {
	toLanes(t.a, t.lanes, a)
	toLanes(t.b, t.lanes, b)
}

// toLanes gives each row of m a lane of dst, and zeroes the other lanes.
func toLanes(dst []float64, lanes int, m linalg.Matrix) {
	if m.Rows < lanes {
		clear(dst[:m.Cols*lanes])
	}
	kernel.Active.Transpose(dst, lanes, m.Data, m.Stride, m.Rows, m.Cols)
}

// fromLanes is the reverse of toLanes.
func fromLanes(m linalg.Matrix, src []float64, lanes int) {
	kernel.Active.Transpose(m.Data, m.Stride, src, lanes, m.Cols, m.Rows)
}

// step takes a gradient step from a to out or, if they are the same, a round of
// coordinate descent. It returns the squared change.
func (t *tile) step(out, a []float64) float64 { return t.descend(out, a, t.h, t.coordinates) }

func (t *tile) descend(out, a, h []float64, coordinates []kernel.Coordinate) float64 {
	if t.lanes == kernel.Lanes {
		return kernel.Active.Descend(out, a, t.b, h, coordinates)
	}
	change := 0.0
	for r := range coordinates {
		c := &coordinates[r]
		x := kernel.Shrink(c, c.Scale*t.b[r]+linalg.Dot(a, h[r*t.rank:]))
		change += c.Weight * (x - a[r]) * (x - a[r])
		out[r] = x
	}
	return change
}

// repeat calls round until a single row has settled, and otherwise most times.
func (t *tile) repeat(most int, round func() float64) {
	if len(t.a) == t.rank {
		repeat(most, round)
		return
	}
	for range most {
		round()
	}
}

// accelerate takes projected gradient steps with Nesterov's momentum. They need
// not each descend, but none ends above the start (Beck and Teboulle 2009,
// theorem 4.4, taken at the start in place of the optimum).
func (t *tile) accelerate(most int) {
	copy(t.ahead, t.a)
	// The change is measured from the point ahead, and falls tenfold long before
	// momentum has paid: so a round is several steps.
	const steps = 4
	k := 0.0
	t.repeat((most+steps-1)/steps, func() (change float64) {
		for range steps {
			change = t.step(t.spare, t.ahead)
			kernel.Active.Extrapolate(t.ahead, t.spare, t.a, k/(k+3), math.Inf(-1))
			t.a, t.spare, k = t.spare, t.a, k+1
		}
		return change
	})
}

// prepareRatios turns the step of coordinate descent into one that gives only
// its direction, (b − L1 − aG)/diag(G), and sets up the product with |G|/diag(G).
func (t *tile) prepareRatios() {
	resize(&t.magnitudes, len(t.h))
	resize(&t.denominator, len(t.a))
	resize(&t.plain, t.rank)
	clear(t.plain)
	for i, v := range t.h {
		t.magnitudes[i] = math.Abs(v)
	}
	for r := range t.coordinates {
		t.coordinates[r].Low = t.coordinates[r].High
		t.h[r*t.rank+r]--
		t.magnitudes[r*t.rank+r] = 1
	}
}

// multiply makes Lee and Seung's update a ← a∘b/(aG), as the gradient step
// a ← a + (b − aG)∘ā/(ā|G|). That descends for any positive ā, so G may have
// negative elements, and ā may exceed a tiny a to let it leave zero (Lin 2007).
func (t *tile) multiply() {
	const least = 1e-4 // of the direction's size
	direction, lifted := t.ahead, t.spare
	t.step(direction, t.a)
	kernel.Active.Lift(lifted, t.a, direction, least)
	t.descend(t.denominator, lifted, t.magnitudes, t.plain)
	kernel.Active.Rescale(t.a, direction, lifted, t.denominator)
}
