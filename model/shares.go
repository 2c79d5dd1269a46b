package model

import (
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// amountLosses are the losses whose models are sums of nonnegative amounts: counts,
// intensities or odds. Their fits weigh small cells as well as large ones.
var amountLosses = []string{"poisson", "negative-binomial", "gamma", "rayleigh", "beta", "bernoulli-odds"}

// AddsAmounts reports whether the model is a CP or NMF model that was fitted under such a
// loss as Poisson's. Then a component is measured by its sum, and not by its squares,
// which a few large cells would decide.
func (m *Model) AddsAmounts() bool {
	if m == nil || m.Run == nil || m.Kind != CP && m.Kind != NMF {
		return false
	}
	loss, _, _ := strings.Cut(m.Run.Loss, ":")
	signed := slices.ContainsFunc(m.Factors, func(f *mat.Dense) bool { return f == nil || mat.Min(f) < 0 })
	return slices.Contains(amountLosses, loss) && !signed && !slices.ContainsFunc(m.Weights, math.Signbit)
}

// Amounts returns the sum of each component of a CP or NMF model over each slice of a mode:
// that mode's factor, when the other modes' columns sum to 1. Under the Poisson loss these
// are the counts that each component accounts for, and a row over its sum holds a
// document's topic proportions.
func (m *Model) Amounts(mode int) (*mat.Dense, error) {
	if err := m.checkMode(mode); err != nil {
		return nil, err
	}
	if !m.Kind.IsCP() {
		return nil, errors.New("only the components of a CP or NMF model have amounts")
	}
	unit := m.normalized()
	amounts := mat.DenseCopyOf(unit.Factors[mode])
	linalg.ScaleColumns(nil, linalg.View(amounts), linalg.View(amounts), unit.sums(mode))
	return amounts, nil
}

// sums returns a CP model's weights times its columns' sums in all modes but those skipped.
func (m *Model) sums(skip ...int) []float64 {
	sums := slices.Clone(m.Weights)
	for _, mode := range m.free(skip) {
		floats.Mul(sums, linalg.ColumnSums(nil, linalg.View(m.Factors[mode])))
	}
	return sums
}

// Shares returns each component's share of the multilinear part M. If the model
// [Model.AddsAmounts], that is its share of M's sum, such as of all counts. Otherwise it is
// ⟨Mᵣ, M⟩/‖M‖² for the component Mᵣ, which is below 0 or above 1 only where components
// cancel. Shares sum to 1, or are all 0 for the zero model. Only for Tucker does the mode
// matter.
func (m *Model) Shares(mode int) ([]float64, error) {
	if err := m.checkMode(mode); err != nil {
		return nil, err
	}
	unit := m.normalized()
	unit.divide(floats.Norm(unit.coefficients(), 2))
	var shares []float64
	if m.AddsAmounts() {
		shares = unit.sums()
	} else {
		shares = unit.innerProducts(mode)
	}
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return shares, nil
}

// innerProducts returns that of each of a mode's components with the multilinear part.
func (m *Model) innerProducts(mode int) []float64 {
	if m.Profiles != nil {
		return m.unfolded().innerProducts(0)
	}
	gram := crossProduct(m.Factors[mode], m.Factors[mode])
	metric := m.Kind.algebra().sliceMetric(m, mode)
	products := make([]float64, metric.Rows)
	for r := range products {
		products[r] = floats.Dot(gram.RawRowView(r), metric.Row(r))
	}
	return products
}

// Explains returns the share of the data that a fit explains, and says of what: the "sum of
// squares", the "variation about the mean" if the data lies on a level, or the "deviance"
// of the mean under another loss than least squares.
func (r *Run) Explains() (share float64, whole string) {
	switch {
	case r.Explained == nil:
		return 1 - r.Error*r.Error, "sum of squares"
	case r.Loss == "gaussian":
		return *r.Explained, "variation about the mean"
	}
	return *r.Explained, "deviance"
}
