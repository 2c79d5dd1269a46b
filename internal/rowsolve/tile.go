package rowsolve

import (
	"math"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/linalg"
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

func (t *tile) columns(data []float64, rows int) linalg.Matrix {
	return linalg.Matrix{Rows: t.rank, Cols: rows, Stride: t.lanes, Data: data}
}

func (t *tile) load(a, b linalg.Matrix) {
	if a.Rows < t.lanes {
		clear(t.a)
		clear(t.b)
	}
	t.columns(t.a, a.Rows).TransposeFrom(a)
	t.columns(t.b, a.Rows).TransposeFrom(b)
}

func (t *tile) store(a linalg.Matrix) { a.TransposeFrom(t.columns(t.a, a.Rows)) }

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
		x := kernel.Shrink(c, c.Scale*t.b[r] + linalg.Dot(a, h[r*t.rank:]))
		change += c.Weight * (x - a[r]) * (x - a[r])
		out[r] = x
	}
	return change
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
	repeat((most+steps-1)/steps, func() (change float64) {
		for range steps {
			change = t.step(t.spare, t.ahead)
			momentum := k / (k + 3)
			for i, x := range t.spare {
				t.ahead[i] = x + momentum*(x-t.a[i])
			}
			t.a, t.spare, k = t.spare, t.a, k+1
		}
		return change
	})
}

// prepareRatios turns the step of coordinate descent into one that gives only
// its direction, (b − L1 − aG)/diag(G), and sets up the product with |G|/diag(G).
func (t *tile) prepareRatios() {
	resize(&t.magnitudes, len(t.h))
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
	for i, x := range t.a {
		lifted[i] = max(x, least*math.Abs(direction[i]))
	}
	resize(&t.denominator, len(t.a))
	t.descend(t.denominator, lifted, t.magnitudes, t.plain)
	for i, d := range t.denominator {
		t.a[i] = max(0, t.a[i]+direction[i]*(lifted[i]/max(d, smallest)))
	}
}
