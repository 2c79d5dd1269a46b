package rowsolve

import "github.com/polyad-go/polyad/internal/engine/linalg"

// unimodalFit finds the best nonnegative column with one peak, in linear time:
// it joins the best rising start to the best falling end (Stout 2008).
type unimodalFit struct {
	runs            []run
	rising, falling []float64 // the gain of the best fit to the first or last k
}

// A run is neighbours that share one value.
type run struct {
	weight, side float64
	length       int
	gain         float64 // of this run and all before it
}

func (r run) value() float64 { return max(r.side/r.weight, 0) }

func (u *unimodalFit) solve(c column, l1 float64) {
	n := len(c.x)
	resize(&u.rising, n+1)
	resize(&u.falling, n+1)
	u.climb(c, l1, 0, 1, u.rising)
	u.climb(c, l1, n-1, -1, u.falling)
	split := 0
	for k := range u.rising {
		if u.rising[k]+u.falling[n-k] > u.rising[split]+u.falling[n-split] {
			split = k
		}
	}
	u.climb(c, l1, 0, 1, u.rising[:split+1])
	u.spread(c.x, 0, 1)
	u.climb(c, l1, n-1, -1, u.falling[:n-split+1])
	u.spread(c.x, n-1, -1)
}

// climb fits a rising sequence to len(gains)−1 elements, starting at i, by
// pooling adjacent violators. gains[k] is what the fit to k of them gains.
func (u *unimodalFit) climb(c column, l1 float64, i, step int, gains []float64) {
	u.runs, gains[0] = u.runs[:0], 0
	for k := 1; k < len(gains); k, i = k+1, i+step {
		last := run{weight: c.weight[i], side: c.side[i] - l1, length: 1}
		n := len(u.runs)
		for ; n > 0 && u.runs[n-1].value() >= last.value(); n-- {
			before := u.runs[n-1]
			last = run{
				weight: last.weight + before.weight,
				side:   last.side + before.side,
				length: last.length + before.length,
			}
		}
		last.gain = last.value() * last.side
		if n > 0 {
			last.gain += u.runs[n-1].gain
		}
		u.runs, gains[k] = append(u.runs[:n], last), last.gain
	}
}

func (u *unimodalFit) spread(x []float64, i, step int) {
	for _, r := range u.runs {
		for range r.length {
			x[i], i = r.value(), i+step
		}
	}
}

func projectUnimodal(a linalg.Matrix) {
	work := linalg.New(2, a.Rows)
	work.Fill(1)
	c := column{x: make([]float64, a.Rows), weight: work.Row(0), side: work.Row(1)}
	var fit unimodalFit
	for r := range a.Cols {
		for i := range c.side {
			c.side[i] = a.At(i, r)
		}
		fit.solve(c, 0)
		c.write(a, r)
	}
}
