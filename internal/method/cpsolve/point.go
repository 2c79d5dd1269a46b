package cpsolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Point is a set of factors with their Gram matrices, and the means by which
// its start reads the data.
type Point struct {
	Factors, Grams []linalg.Matrix
	Pass           Pass
	// share is the part of the split mode's Gram that this process's rows give.
	share *linalg.Matrix
	// touched holds, for each factor whose rows have owners, those that this process's cells touch.
	touched []touchedRows
	// single asks for the row problems' passes in float32.
	single bool
}

// touchedRows are fetched when they are next read, since a factor may change twice before that.
type touchedRows struct {
	linalg.Matrix
	stale bool
}

func (pr *Problem) newPoint(factors []linalg.Matrix, pass Pass) Point {
	at := Point{
		Factors: factors,
		Grams:   make([]linalg.Matrix, len(factors)),
		Pass:    pass,
		share:   new(linalg.Matrix),
		touched: make([]touchedRows, len(factors)),
	}
	for n := range factors {
		pr.refresh(at, n)
	}
	return at
}

// refresh recomputes the Gram matrix of a factor that has changed.
func (pr *Problem) refresh(at Point, n int) {
	rank := at.Factors[n].Cols
	at.Grams[n].Reshape(rank, rank)
	linalg.Gram(pr.Pool, at.Grams[n], at.Factors[n])
	if pr.Split.Cuts(n) {
		*at.share = at.Grams[n].Clone()
	}
	pr.Split.OverRows(n).Sum(at.Grams[n].Data)
	at.touched[n].stale = true
}

// own returns the point as this process's part of a term sees it. Of a factor that is
// unread, only the shape need be right.
func (pr *Problem) own(at Point, t Term, unread ...int) Point {
	own := at.of(t)
	if pr.Split == nil {
		return own
	}
	own.Grams[pr.Split.Mode] = *at.share
	for mode, n := range t.Factors {
		rows := pr.Split.Rows(n)
		if !rows.Owned() {
			continue
		}
		held, touched := at.Factors[n], &at.touched[n]
		switch {
		case slices.Contains(unread, n):
			touched.Reshape(rows.Touched(held.Rows), held.Cols)
		case touched.stale:
			linalg.Touched(rows, &touched.Matrix, held)
			touched.stale = false
		}
		own.Factors[mode] = touched.Matrix
	}
	return own
}

// of returns the point as a term sees it.
func (at Point) of(t Term) Point {
	picked := Point{
		Factors: make([]linalg.Matrix, len(t.Factors)),
		Grams:   make([]linalg.Matrix, len(t.Factors)),
		Pass:    at.Pass,
		single:  at.single,
	}
	for mode, n := range t.Factors {
		picked.Factors[mode], picked.Grams[mode] = at.Factors[n], at.Grams[n]
	}
	return picked
}

// gamma sets out to the elementwise product of the Grams, but for those skipped.
func (at Point) gamma(out linalg.Matrix, skip ...int) {
	out.Fill(1)
	for n, gram := range at.Grams {
		if !slices.Contains(skip, n) {
			floats.Mul(out.Data, gram.Data)
		}
	}
}

// squaredNorm returns the model's squared norm, and what it would be if no
// components cancelled, which sets the size of rounding errors.
func (at Point) squaredNorm() (norm, magnitude float64) {
	for k := range at.Grams[0].Data {
		v := 1.0
		for _, gram := range at.Grams {
			v *= gram.Data[k]
		}
		norm += v
		magnitude += math.Abs(v)
	}
	return norm, magnitude
}
