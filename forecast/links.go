package forecast

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Link is a pair of labels that is likely to meet.
type Link struct {
	From, To int
	// Expected is the sum of its cells over the slices to come.
	Expected float64
}

// mostEnds bounds the labels of a mode that are paired.
const mostEnds = 2000

// Links returns the n likeliest links between two modes that have the same labels, and
// the n likeliest that the past has not had. For the second it pairs the 2,000 busiest labels
// of each mode. It leaves out a label's link to itself, and lists a link that has no direction once.
//
// A link's events are the model's, times 1 − RepeatShare, and its part of the repeats.
func (r *Result) Links(from, to, n int, undirected bool) (likely, fresh []Link) {
	m := r.Model
	weights := slices.Clone(m.Weights)
	floats.Scale(1-r.RepeatShare, weights)
	for mode, f := range m.Factors {
		if mode != from && mode != to {
			floats.Mul(weights, columnSums(f))
		}
	}
	repeats := map[[2]int]float64{}
	for e, events := range r.repeats.Values {
		repeats[[2]int{int(r.repeats.Index[from][e]), int(r.repeats.Index[to][e])}] += events
	}
	listed := func(i, j int) bool { return i < j || i > j && !undirected }
	a, b := m.Factors[from], m.Factors[to]
	row := make([]float64, len(weights))

	receivers := busiest(b, a, weights)
	for _, i := range busiest(a, b, weights) {
		floats.MulTo(row, weights, a.RawRowView(i))
		for _, j := range receivers {
			if _, seen := repeats[[2]int{i, j}]; !seen && listed(i, j) {
				fresh = keepBest(fresh, Link{i, j, floats.Dot(row, b.RawRowView(j))}, n)
			}
		}
	}
	likely = slices.Clone(fresh)
	for pair, events := range repeats {
		if i, j := pair[0], pair[1]; listed(i, j) {
			floats.MulTo(row, weights, a.RawRowView(i))
			likely = keepBest(likely, Link{i, j, events + floats.Dot(row, b.RawRowView(j))}, n)
		}
	}
	return likely, fresh
}

// busiest returns the rows of f that have the most events with all rows of other.
func busiest(f, other *mat.Dense, weights []float64) []int {
	sums := columnSums(other)
	floats.Mul(sums, weights)
	var events mat.Dense
	events.Mul(f, mat.NewVecDense(len(sums), sums))
	return numbers.Leading(&events, 1, mostEnds)[0]
}

// keepBest adds a link to a list of at most n, likeliest first.
func keepBest(links []Link, link Link, n int) []Link {
	place, _ := slices.BinarySearchFunc(links, link, func(a, b Link) int {
		return cmp.Or(cmp.Compare(b.Expected, a.Expected), a.From-b.From, a.To-b.To)
	})
	if place >= n {
		return links
	}
	return slices.Insert(links[:min(len(links), n-1)], place, link)
}
