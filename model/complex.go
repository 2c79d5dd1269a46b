package model

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A realTerm is one of the products of real numbers that add up to a complex component.
type realTerm struct {
	sign float64
	// parts says what it takes from each mode.
	parts []part
}

// A part is one of the real numbers that a factor's row has for a complex component.
type part int

const (
	re part = iota
	im
	// timedRe and timedIm are in the row's second vector.
	timedRe
	timedIm
	// one is the number 1, for a mode that the term does not depend on.
	one
)

// complexTerms spells Re(a·b·conj c).
var complexTerms = []realTerm{
	{+1, []part{re, re, re}},
	{+1, []part{im, re, im}},
	{+1, []part{re, im, im}},
	{-1, []part{im, im, re}},
}

// datedTerms spells Re(a·(u + v·τ)·conj c).
var datedTerms = func() (terms []realTerm) {
	for _, t := range complexTerms {
		a, u, c := t.parts[0], t.parts[1], t.parts[2]
		add := func(sign float64, relation, time part) {
			terms = append(terms, realTerm{sign * t.sign, []part{a, relation, c, time}})
		}
		add(+1, u, one)
		if u == re {
			add(+1, timedRe, re)
			add(-1, timedIm, im)
		} else {
			add(+1, timedRe, im)
			add(+1, timedIm, re)
		}
	}
	return terms
}()

// complexRules returns the rules of the kind whose components have those terms.
func complexRules(terms []realTerm) kindRules {
	return kindRules{
		validate: func(m *Model) error { return validateComplex(m, terms) },
		rank:     countWeights,
		toReal:   func(m *Model) *Model { return complexAsCP(m, terms) },
		algebra:  cpAlgebra{},
	}
}

// of returns the part of component r in a row of a model of that rank.
func (p part) of(row []float64, r, rank int) float64 {
	switch p {
	case one:
		return 1
	case timedRe, timedIm:
		return row[2*(rank+r)+int(p-timedRe)]
	}
	return row[2*r+int(p)]
}

// complexAsCP returns the CP model with the same values, which has a component for each term.
func complexAsCP(m *Model, terms []realTerm) *Model {
	cp := *m
	cp.Kind = CP
	cp.Weights = nil
	cp.Factors = make([]*mat.Dense, len(m.Factors))
	for _, w := range m.Weights {
		cp.Weights = append(cp.Weights, slices.Repeat([]float64{w}, len(terms))...)
	}
	for mode, size := range m.Shape() {
		cp.Factors[mode] = mat.NewDense(size, len(cp.Weights), nil)
		for i := range size {
			from, to := m.Factors[mode].RawRowView(i), cp.Factors[mode].RawRowView(i)
			for c := range to {
				term := terms[c%len(terms)]
				to[c] = term.parts[mode].of(from, c/len(terms), len(m.Weights))
				if mode == 0 {
					to[c] *= term.sign
				}
			}
		}
	}
	return &cp
}

func validateComplex(m *Model, terms []realTerm) error {
	columns := make([]int, len(terms[0].parts))
	for _, term := range terms {
		for mode, p := range term.parts {
			if p != one {
				columns[mode] = max(columns[mode], int(p+1)*len(m.Weights))
			}
		}
	}
	if !slices.Equal(m.Ranks(), columns) || !numbers.AllFinite(m.Weights) {
		return fmt.Errorf("a %s model of rank %d has finite weights, and factors with %v columns",
			m.Kind, len(m.Weights), columns)
	}
	return nil
}
