package model

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// realTerms spells Re(a·b·conj c) as four products: the part, real (0) or
// imaginary (1), that each takes from a, b and c, and its sign.
var realTerms = [4]struct {
	parts [3]int
	sign  float64
}{{[3]int{0, 0, 0}, 1}, {[3]int{1, 0, 1}, 1}, {[3]int{0, 1, 1}, 1}, {[3]int{1, 1, 0}, -1}}

// complexAsCP returns the CP model, of four times the rank, with the same values.
func complexAsCP(m *Model) *Model {
	cp := *m
	cp.Kind = CP
	cp.Weights = nil
	cp.Factors = make([]*mat.Dense, len(m.Factors))
	for _, w := range m.Weights {
		cp.Weights = append(cp.Weights, w, w, w, w)
	}
	for mode, size := range m.Shape() {
		cp.Factors[mode] = mat.NewDense(size, len(cp.Weights), nil)
		for i := range size {
			from, to := m.Factors[mode].RawRowView(i), cp.Factors[mode].RawRowView(i)
			for c := range to {
				term := realTerms[c%4]
				to[c] = from[c/4*2+term.parts[mode]]
				if mode == 0 {
					to[c] *= term.sign
				}
			}
		}
	}
	return &cp
}

func validateComplex(m *Model) error {
	columns := 2 * len(m.Weights)
	if !slices.Equal(m.Ranks(), []int{columns, columns, columns}) || !numbers.AllFinite(m.Weights) {
		return errors.New("a ComplEx model has 3 modes, and two columns in each for every finite weight")
	}
	return nil
}
