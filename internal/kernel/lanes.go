package kernel

import "math"

// Lanes is the number of row problems that Descend takes side by side.
const Lanes = 32

// A Coordinate describes one unknown of the problems that Descend takes.
type Coordinate = struct {
	Scale     float64 // of the right side
	Low, High float64 // the interval that shrinks to zero
	Weight    float64 // of the squared change
}

// Shrink moves x toward zero by its part inside c's interval. With the interval
// (−∞, 0] that is max(x, 0), and with [−t, t] the soft threshold.
func Shrink(c *Coordinate, x float64) float64 {
	switch {
	case x > c.High:
		return x - c.High
	case x < c.Low:
		return x - c.Low
	}
	return 0
}

// Descend sets out[r] = Shrink(Scale·b[r] + Σₛ h[r,s]·a[s]) for each coordinate r
// in turn, where out, a and b have a row of Lanes for each. If out is a, that is
// a round of coordinate descent, and otherwise a gradient step. It returns the
// weighted sum of the squared changes.
func (t *Table) Descend(out, a, b, h []float64, coordinates []Coordinate) float64 {
	rank := len(coordinates)
	_, _, _, _ = out[rank*Lanes-1], a[rank*Lanes-1], b[rank*Lanes-1], h[rank*rank-1]
	return t.descend(&out[0], &a[0], &b[0], &h[0], &coordinates[0], rank)
}

func descendGo(out, a, b, h *float64, coordinates *Coordinate, rank int) float64 {
	change := 0.0
	for r, c := range span(coordinates, 0, rank) {
		weights := span(h, r*rank, rank)
		for lane := 0; lane < Lanes; lane += 4 {
			at := r*Lanes + lane
			side := span(b, at, 4)
			s0, s1, s2, s3 := c.Scale*side[0], c.Scale*side[1], c.Scale*side[2], c.Scale*side[3]
			for s, w := range weights {
				x := span(a, s*Lanes+lane, 4)
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
			}
			old, row := span(a, at, 4), span(out, at, 4)
			for j, sum := range [4]float64{s0, s1, s2, s3} {
				sum = Shrink(&c, sum)
				change += c.Weight * (sum - old[j]) * (sum - old[j])
				row[j] = sum
			}
		}
	}
	return change
}

// Extrapolate sets out, which may be x or old, to max(floor, x + beta·(x − old)).
func (t *Table) Extrapolate(out, x, old []float64, beta, floor float64) {
	for lo := 0; lo < len(out); lo += longestCall {
		n := min(longestCall, len(out)-lo)
		_, _ = x[lo+n-1], old[lo+n-1]
		t.extrapolate(&out[lo], &x[lo], &old[lo], n, beta, floor)
	}
}

func extrapolateGo(out, x, old *float64, n int, beta, floor float64) {
	to, from := span(out, 0, n), span(old, 0, n)
	for i, v := range span(x, 0, n) {
		to[i] = max(floor, v+beta*(v-from[i]))
	}
}

// Lift sets out, which is not empty, to max(a, share·|direction|).
func (t *Table) Lift(out, a, direction []float64, share float64) {
	_, _ = a[len(out)-1], direction[len(out)-1]
	t.lift(&out[0], &a[0], &direction[0], len(out), share)
}

func liftGo(out, a, direction *float64, n int, share float64) {
	to, d := span(out, 0, n), span(direction, 0, n)
	for i, v := range span(a, 0, n) {
		to[i] = max(v, share*math.Abs(d[i]))
	}
}

// Rescale sets a, which is not empty, to max(0, a + direction·lifted/denominator),
// taking 0/0 as 0.
func (t *Table) Rescale(a, direction, lifted, denominator []float64) {
	_, _, _ = direction[len(a)-1], lifted[len(a)-1], denominator[len(a)-1]
	t.rescale(&a[0], &direction[0], &lifted[0], &denominator[0], len(a))
}

func rescaleGo(a, direction, lifted, denominator *float64, n int) {
	x, above, below := span(a, 0, n), span(lifted, 0, n), span(denominator, 0, n)
	for i, d := range span(direction, 0, n) {
		x[i] = max(0, x[i]+d*(above[i]/max(below[i], 0x1p-1022)))
	}
}
