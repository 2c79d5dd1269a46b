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

// Real returns a ComplEx model as the CP model, of four times its rank, that has
// the same values. It returns any other model as it is.
func (m *Model) Real() *Model {
	if m.Kind != ComplEx {
		return m
	}
	cp := *m
	cp.Kind, cp.Weights, cp.Factors = CP, nil, make([]*mat.Dense, len(m.Factors))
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

// makeReal is Real in place, for the changes that treat each column on its own.
func (m *Model) makeReal() {
	if m.Kind == ComplEx {
		*m = *m.Real()
	}
}

func (m *Model) checkComplex() error {
	if columns := 2 * len(m.Weights); !slices.Equal(m.Ranks(), []int{columns, columns, columns}) ||
		!numbers.AllFinite(m.Weights) {
		return errors.New("a ComplEx model has 3 modes, and two columns in each for every finite weight")
	}
	return nil
}
