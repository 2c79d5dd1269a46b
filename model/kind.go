package model

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Kind names a family of models.
type Kind string

// The kinds of model.
const (
	CP     Kind = "cp"
	NMF    Kind = "nmf" // two-way CP with nonnegative factors
	Tucker Kind = "tucker"
	// ComplEx is the real part of a three-way CP model with complex factors, the
	// last conjugated. Each component takes two columns: real, then imaginary.
	ComplEx Kind = "complex"
	// TNTComplEx is ComplEx with a fourth mode, time. A row of the second factor is two
	// vectors, u and then v, which stand for u + v∘τ at the time whose row is τ.
	TNTComplEx Kind = "tntcomplex"
	// PARAFAC2 is three-way CP in which each sample has its own factor for the second
	// mode: see [Model.Profiles].
	PARAFAC2 Kind = "parafac2"
)

// A kindRules holds what is particular to one kind of model.
type kindRules struct {
	// validate checks the factors' columns against the weights or the core.
	validate func(*Model) error
	// rank counts the components.
	rank func(*Model) int
	// toReal, if not nil, returns the same values as a model of a real kind.
	toReal func(*Model) *Model
	// algebra is that of the model that [Model.Real] returns.
	algebra algebra
}

// rules is the one list of the kinds.
func (k Kind) rules() (rules kindRules, known bool) {
	switch k {
	case CP:
		return kindRules{validate: validateCP, rank: mostColumns, algebra: cpAlgebra{}}, true
	case NMF:
		return kindRules{validate: validateNMF, rank: mostColumns, algebra: cpAlgebra{}}, true
	case Tucker:
		return kindRules{validate: validateTucker, rank: mostColumns, algebra: tuckerAlgebra{}}, true
	case ComplEx:
		return complexRules(complexTerms), true
	case TNTComplEx:
		return complexRules(datedTerms), true
	case PARAFAC2:
		return kindRules{validate: validatePARAFAC2, rank: mostColumns, algebra: parafac2Algebra{}}, true
	}
	return kindRules{rank: mostColumns}, false
}

// An algebra is the way in which a model's factors combine into its multilinear
// part. A unit model is one whose columns have norm 1 or 0.
type algebra interface {
	// coefficients returns the model's own numbers that multiply the columns.
	coefficients(m *Model) []float64
	// newFibres returns the means by which one goroutine predicts.
	newFibres(m *Model) fibres

	// applyGram returns Γc, where c holds the coefficients and ‖M‖² = ⟨c, Γc⟩. It may
	// replace the model's factors, but does not write to them.
	applyGram(unit *Model) []float64
	// sizes returns the norm that goes with each column of a mode.
	sizes(unit *Model, mode int) []float64
	// sliceMetric returns the matrix Γ for which the slice that has the factor row
	// a in a mode has the squared norm aΓaᵀ.
	sliceMetric(m *Model, mode int) linalg.Matrix

	// absorb multiplies the coefficients by what each mode's columns were divided
	// by. It may move signs into the free modes.
	absorb(m *Model, divisors [][]float64, free []int)
	// fixSigns is [Model.FixSigns] for the modes that are free.
	fixSigns(m *Model, free []int)
}

// Check returns an error unless k is a kind that this version knows.
func (k Kind) Check() error {
	if _, known := k.rules(); !known {
		return fmt.Errorf("the model is of the unknown kind %q", k)
	}
	return nil
}

// IsCP reports whether a model of this kind, in the form that [Model.Real] gives
// it, is a weighted sum of outer products with one column of each factor.
func (k Kind) IsCP() bool { return k.algebra() == cpAlgebra{} }

// HasCore reports whether a core joins the factors in place of weights, so that
// each mode has components of its own.
func (k Kind) HasCore() bool { return k.algebra() == tuckerAlgebra{} }

// algebra returns nil for an unknown kind.
func (k Kind) algebra() algebra {
	rules, _ := k.rules()
	return rules.algebra
}

// Rank returns the number of components: for Tucker, the largest in any mode.
func (m *Model) Rank() int {
	rules, _ := m.Kind.rules()
	return rules.rank(m)
}

func mostColumns(m *Model) int  { return slices.Max(append(m.Ranks(), 0)) }
func countWeights(m *Model) int { return len(m.Weights) }

// Real returns a ComplEx model as the CP model, of four times its rank, that has
// the same values, and a TNTComplEx model as that of twelve times its rank. It
// returns any other model as it is.
func (m *Model) Real() *Model {
	if rules, _ := m.Kind.rules(); rules.toReal != nil {
		return rules.toReal(m)
	}
	return m
}

// makeReal is Real in place, for the changes that treat each column on its own.
func (m *Model) makeReal() {
	if converted := m.Real(); converted != m {
		*m = *converted
	}
}

// coefficients returns the weights or the core's values.
func (m *Model) coefficients() []float64 { return m.Kind.algebra().coefficients(m) }
