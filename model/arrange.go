package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// signTie is how near, relatively, an entry must come to a column's largest
// magnitude to tie with it. Fits from different starts agree more closely.
const signTie = 1e-4

// Arrange puts the model in standard form without changing its values: it
// calls [Model.Normalize] and, unless a mode is fixed, [Model.Sort].
func (m *Model) Arrange(fixed []int) {
	m.Normalize(fixed)
	if len(fixed) == 0 {
		m.Sort()
	}
}

// Normalize scales the columns of all but the fixed modes to unit 2-norm, and
// moves their sizes into the weights or the core. A negative weight's sign goes
// to the first such mode. A component with a column of zeros gets weight 0.
func (m *Model) Normalize(fixed []int) {
	if m.Kind.Check() != nil {
		return
	}
	m.makeReal()
	m.Bands = nil
	m.normalize(m.norms(), fixed)
}

// norms returns the norms of each factor's columns.
func (m *Model) norms() [][]float64 {
	norms := make([][]float64, len(m.Factors))
	for mode, f := range m.Factors {
		norms[mode] = columnNorms(f)
	}
	return norms
}

func (m *Model) normalize(norms [][]float64, fixed []int) {
	for mode, f := range m.Factors {
		if !slices.Contains(fixed, mode) {
			divideColumns(f, norms[mode])
			continue
		}
		for r, norm := range norms[mode] {
			norms[mode][r] = sign(norm)
		}
	}
	m.Kind.algebra().absorb(m, norms, m.free(fixed))
}

// Sort orders the components of a CP or NMF model by descending weight. It
// returns where each was before.
func (m *Model) Sort() []int {
	m.makeReal()
	order := numbers.Below(len(m.Weights))
	slices.SortStableFunc(order, func(r, s int) int { return cmp.Compare(m.Weights[s], m.Weights[r]) })
	if slices.IsSorted(order) {
		return order
	}
	m.Bands = nil
	old := make([]float64, len(order))
	permute := func(row []float64) {
		copy(old, row)
		for r, from := range order {
			row[r] = old[from]
		}
	}
	permute(m.Weights)
	factors := m.Factors
	if m.Profiles != nil {
		factors = append(slices.Clone(factors), m.stackedProfiles())
	}
	for _, f := range factors {
		for i := range f.RawMatrix().Rows {
			permute(f.RawRowView(i))
		}
	}
	return order
}

// FixSigns settles the signs that a fit leaves to chance, without changing the
// model's values. In every mode that is not listed, it makes each column's
// entry of largest magnitude positive (the first, if several tie). A Tucker
// core takes up the flips. A CP component flips in pairs, and an odd negative
// is left in the first mode that is not listed, so list the modes that are
// fixed or constrained in sign.
func (m *Model) FixSigns(fixed []int) {
	if m.Kind.Check() != nil {
		return
	}
	m.makeReal()
	m.Bands = nil
	m.Kind.algebra().fixSigns(m, m.free(fixed))
}

// free returns the modes that are not listed.
func (m *Model) free(listed []int) []int { return numbers.BelowExcept(len(m.Factors), listed...) }

// product returns v · Π scales[mode][pick(mode)]. It keeps the exponent apart,
// so that no partial product overflows.
func product(v float64, scales [][]float64, pick func(mode int) int) float64 {
	fraction, exponent := math.Frexp(v)
	for mode, s := range scales {
		f, e := math.Frexp(s[pick(mode)])
		fraction *= f
		exponent += e
	}
	return math.Ldexp(fraction, exponent)
}

func sign(v float64) float64 { return float64(cmp.Compare(v, 0)) }

// leadingSigns returns the sign of the first entry in each column that ties
// for the largest magnitude, and 1 for a column of zeros.
func leadingSigns(f *mat.Dense) []float64 {
	peaks := columnPeaks(f)
	signs := slices.Repeat([]float64{1}, len(peaks))
	for i := f.RawMatrix().Rows - 1; i >= 0; i-- {
		for r, v := range f.RawRowView(i) {
			if math.Abs(v) > peaks[r]*(1-signTie) {
				signs[r] = sign(v)
			}
		}
	}
	return signs
}
