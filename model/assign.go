package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// assign pairs rows with columns, as many as the fewer, for the greatest total
// score. The pairs are in the order of the rows.
func assign(scores *mat.Dense) []Pair {
	var pairs []Pair
	if rows, cols := scores.Dims(); rows > cols {
		for r, s := range hungarian(mat.DenseCopyOf(scores.T())) {
			pairs = append(pairs, Pair{A: r, B: s})
		}
	} else {
		for s, r := range hungarian(scores) {
			pairs = append(pairs, Pair{A: r, B: s})
		}
	}
	pairs = slices.DeleteFunc(pairs, func(p Pair) bool { return p.A == unpaired || p.B == unpaired })
	for k, p := range pairs {
		pairs[k].Score = scores.At(p.A, p.B)
	}
	slices.SortFunc(pairs, func(p, q Pair) int { return p.A - q.A })
	return pairs
}

const unpaired = -1

// hungarian returns the row paired with each column of a matrix that is no
// taller than wide. It adds one row at a time along a shortest augmenting path
// (Jonker and Volgenant 1987), in O(rows²·cols).
func hungarian(scores *mat.Dense) []int {
	rows, cols := scores.Dims()
	root := cols // a spare column, at which each path starts
	owner := slices.Repeat([]int{unpaired}, cols+1)
	rowPrice, colPrice := make([]float64, rows), make([]float64, cols+1)
	previous := make([]int, cols)
	for row := range rows {
		slack := slices.Repeat([]float64{math.Inf(1)}, cols+1)
		reached := make([]bool, cols+1)
		col := root
		for owner[root] = row; owner[col] != unpaired; {
			reached[col] = true
			r, next := owner[col], unpaired
			for s, score := range scores.RawRowView(r) {
				if reached[s] {
					continue
				}
				if d := -score - rowPrice[r] - colPrice[s]; d < slack[s] {
					slack[s], previous[s] = d, col
				}
				if next == unpaired || slack[s] < slack[next] {
					next = s
				}
			}
			step := slack[next]
			for s := range slack {
				if reached[s] {
					rowPrice[owner[s]] += step
					colPrice[s] -= step
				} else {
					slack[s] -= step
				}
			}
			col = next
		}
		for ; col != root; col = previous[col] {
			owner[col] = owner[previous[col]]
		}
	}
	return owner[:cols]
}
