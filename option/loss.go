package option

import "github.com/polyad-go/polyad/model"

// A Loss is the cost f(x, m) of giving the value m to a cell that holds x. For
// each x it must fall to a least value and then rise. Its methods get slices of
// one length that do not overlap, and are called from several goroutines.
type Loss interface {
	// Value sets dst[i] to f(x[i], m[i]).
	Value(dst, x, m []float64)
	// Derivative sets dst[i] to ∂f/∂m at x[i] and m[i].
	Derivative(dst, x, m []float64)
	Domain() Domain
}

// A Domain says where a loss is defined, and what its m means.
type Domain struct {
	// Data is the range of x.
	Data Range
	// NonNegative says that m must not be below zero, so no factor may be.
	NonNegative bool
	// Link turns m into the expected value of x.
	Link model.Link
}

// A Range is a set of values that data may take.
type Range int

// The ranges.
const (
	AnyValue Range = iota
	ZeroOrMore
	AboveZero
	ZeroToOne
)

// String describes the range.
func (r Range) String() string {
	switch r {
	case ZeroOrMore:
		return "of 0 or more"
	case AboveZero:
		return "above 0"
	case ZeroToOne:
		return "from 0 to 1"
	}
	return "of any size"
}
