package reference

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Use says how much of one component the samples have between them.
type Use struct {
	Component int
	Name      string
	// Samples counts those that have any.
	Samples       int
	Amount, Share float64
}

// Uses lists the components that some sample has, the largest share first.
func (r *Result) Uses() (uses []Use) {
	whole := 0.0
	for k, name := range r.Model.Run.References {
		amounts := mat.Col(nil, k, r.Amounts)
		use := Use{k, name, len(support(amounts)), floats.Sum(amounts), floats.Norm(amounts, 1) * r.unitSums[k]}
		if use.Share > 0 {
			uses = append(uses, use)
			whole += use.Share
		}
	}
	for k := range uses {
		uses[k].Share /= whole
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Compare(b.Share, a.Share) })
	return uses
}

// Shares returns each component's share of a sample, by the sum of its magnitudes over the cells.
func (r *Result) Shares(sample int) []float64 {
	shares := slices.Clone(r.unitSums)
	for k, amount := range r.Amounts.RawRowView(sample) {
		shares[k] *= math.Abs(amount)
	}
	floats.Scale(1/cmp.Or(floats.Sum(shares), 1), shares)
	return shares
}

// sumsOfUnitAmounts returns, for each component, the sum of its magnitudes in a sample that has 1 of it.
func (r *Result) sumsOfUnitAmounts() []float64 {
	sums := slices.Clone(r.Model.Weights)
	for _, mode := range numbers.BelowExcept(len(r.Model.Factors), r.Samples) {
		for k := range sums {
			sums[k] *= floats.Norm(mat.Col(nil, k, r.Model.Factors[mode]), 1)
		}
	}
	return sums
}
