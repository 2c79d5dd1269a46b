// Package numbers holds the small searches and checks on lists of numbers that
// the standard library and gonum lack.
package numbers

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/kernel"
)

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// AllFinite reports whether every value in the lists is [Finite].
func AllFinite(lists ...[]float64) bool {
	// Zero times any other value is NaN.
	return !slices.ContainsFunc(lists, func(values []float64) bool { return kernel.Active.SumSquares(values, 0) != 0 })
}

// Median sorts the values, of which there must be some, and returns their middle: for an even
// count, the mean of the middle two, which none of gonum's quantiles gives.
func Median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Below returns 0, 1, …, n−1.
func Below(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// BelowExcept returns 0 … n−1 without those listed.
func BelowExcept(n int, listed ...int) []int {
	var others []int
	for i := range n {
		if !slices.Contains(listed, i) {
			others = append(others, i)
		}
	}
	return others
}

// Pick returns the items at the given indices, or nil if there are no items.
func Pick[T any, I int | int32](items []T, indices []I) []T {
	if len(items) == 0 {
		return nil
	}
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = items[i]
	}
	return picked
}

// PickRows returns a copy of the rows at the given indices, of which there must be some.
func PickRows(f *mat.Dense, rows []int) *mat.Dense {
	picked := mat.NewDense(len(rows), f.RawMatrix().Cols, nil)
	for k, i := range rows {
		picked.SetRow(k, f.RawRowView(i))
	}
	return picked
}

// Leading returns, for each of the first columns, up to n rows in falling order
// of magnitude, the earlier first if they tie. It leaves out zeros.
func Leading(f *mat.Dense, columns, n int) [][]int {
	top, least := make([][]int, columns), make([]float64, columns)
	for i := range f.RawMatrix().Rows {
		for r, v := range f.RawRowView(i)[:columns] {
			v = math.Abs(v)
			if v <= least[r] {
				continue
			}
			place, _ := slices.BinarySearchFunc(
				top[r], v, func(row int, v float64) int { return cmp.Or(cmp.Compare(v, math.Abs(f.At(row, r))), -1) },
			)
			top[r] = slices.Insert(top[r], place, i)
			if len(top[r]) > n {
				top[r], least[r] = top[r][:n], math.Abs(f.At(top[r][n-1], r))
			}
		}
	}
	return top
}

// Sum returns the sum of some counts.
func Sum(counts []int) int {
	sum := 0
	for _, count := range counts {
		sum += count
	}
	return sum
}

// Product returns the product of some sizes, which must not overflow.
func Product(sizes []int) int {
	product := 1
	for _, size := range sizes {
		product *= size
	}
	return product
}
