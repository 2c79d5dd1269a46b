package rowsolve

import (
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// pivoting solves row problems exactly by block principal pivoting (Kim and
// Park 2011). Rows with the same nonzero columns share a factorisation.
//
// It works with G scaled to a unit diagonal, and adds ½·anchor·‖a − start‖²,
// which makes every system regular and vanishes as a fit converges.
type pivoting struct {
	g           linalg.Matrix
	scales      []float64
	coordinates []kernel.Coordinate

	// shares says whether free sets recur, and fit a key of 64 bits.
	shares  bool
	factors map[uint64]int // where in store each free set's factor lies
	store   []float64

	signs            []int8 // of each unknown; zero where it is held there
	free             []int
	side, x, reduced []float64
}

const (
	anchor = 1e-11
	// storeSize is how many elements of factors are kept: about a cache's worth.
	storeSize = 1 << 19
)

func (v *pivoting) prepare(c Constraint, b *Block, g linalg.Matrix) {
	rank := g.Rows
	for _, vector := range []*[]float64{&v.scales, &v.side, &v.x, &v.reduced} {
		resize(vector, rank)
	}
	resize(&v.coordinates, rank)
	resize(&v.signs, rank)
	v.shares = b.Shared() && rank <= 64
	v.g.Reshape(rank, rank)
	inverseRoots(v.scales, g)
	for r, scale := range v.scales {
		v.coordinates[r] = c.coordinate(b, r, scale)
		row := v.g.Row(r)
		for k, x := range g.Row(r) {
			row[k] = x * scale * v.scales[k]
		}
		row[r] += anchor
	}
	v.forget()
}

func (v *pivoting) forget() {
	if v.factors == nil {
		v.factors = map[uint64]int{}
	}
	clear(v.factors)
	v.store = v.store[:0]
}

// solve replaces each row of a by its optimum, taking its signs as the first
// guess. In the rare case that pivoting fails, the row stays as it was.
func (v *pivoting) solve(a, b linalg.Matrix) {
	for i := range a.Rows {
		row := a.Row(i)
		for r, scale := range v.scales {
			v.side[r] = scale*b.At(i, r) + anchor*row[r]/scale
			v.signs[r] = sign(row[r])
		}
		if v.search() {
			for r, scale := range v.scales {
				row[r] = v.x[r] * scale
			}
		}
	}
}

func sign(x float64) int8 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}

// search exchanges all unknowns that break the KKT conditions at once or, after
// three exchanges that did not make them fewer, only the last.
func (v *pivoting) search() bool {
	rank := len(v.signs)
	fewest, patience := rank+1, 0
	for range 10 + 5*rank {
		if !v.solveFree() {
			return false
		}
		broken := 0
		for r := rank - 1; r >= 0; r-- {
			if wanted := v.wantedSign(r); wanted != v.signs[r] {
				broken++
				if broken == 1 || patience < 3 {
					v.signs[r] = wanted
				}
			}
		}
		patience++
		if broken == 0 {
			return true
		} else if broken < fewest {
			fewest, patience = broken, 0
		}
	}
	return false
}

// wantedSign returns the sign that the KKT conditions ask of unknown r.
func (v *pivoting) wantedSign(r int) int8 {
	c := &v.coordinates[r]
	switch {
	case v.signs[r] == 0:
		// Rounding must not free an unknown whose gradient is really zero.
		pull := v.side[r] - linalg.Dot(v.x, v.g.Row(r))
		return sign(kernel.Shrink(c, pull-1e-13*float64(sign(pull))*max(v.side[r], -v.side[r])))
	case c.Low != c.High && v.x[r]*float64(v.signs[r]) < 0:
		return 0
	}
	return v.signs[r]
}

// solveFree sets x to the optimum over the unknowns that are not held at zero.
func (v *pivoting) solveFree() bool {
	v.free = v.free[:0]
	var key uint64
	for r, s := range v.signs {
		if s != 0 {
			key |= 1 << r
			v.reduced[len(v.free)] = v.side[r] - float64(s)*v.coordinates[r].High
			v.free = append(v.free, r)
		}
	}
	l, ok := v.factor(key)
	if !ok {
		return false
	}
	reduced := v.reduced[:len(v.free)]
	linalg.SolveLower(l, reduced)
	linalg.SolveUpper(l, reduced)
	clear(v.x)
	for k, r := range v.free {
		v.x[r] = reduced[k]
	}
	return true
}

// factor returns the Cholesky factor of the free unknowns' part of G.
func (v *pivoting) factor(key uint64) (linalg.Matrix, bool) {
	n := len(v.free)
	if at, ok := v.factors[key]; ok {
		return linalg.Wrap(n, n, v.store[at:]), true
	}
	if !v.shares || len(v.store) > storeSize {
		v.forget()
	}
	at := len(v.store)
	v.store = append(v.store, make([]float64, n*n)...)
	l := linalg.Wrap(n, n, v.store[at:])
	for i, r := range v.free {
		row, from := l.Row(i), v.g.Row(r)
		for j, k := range v.free[:i+1] {
			row[j] = from[k]
		}
	}
	if !linalg.Cholesky(l) {
		return l, false
	}
	if v.shares {
		v.factors[key] = at
	}
	return l, true
}
