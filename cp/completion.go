package cp

import (
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/tensor"
)

// completes reports whether a method is one of those made for missing cells.
func (m Method) completes() bool { return m == CCD || m == EM || m == Gibbs }

// checkCompletion refuses what those methods cannot honour.
func (j *job) checkCompletion() error {
	if !j.Method.completes() {
		return nil
	}
	allowed := map[Method]Constraint{CCD: NonNegative, EM: ^Constraint(0), Gibbs: Smooth}[j.Method]
	switch _, sparse := j.data.Tensor.(*tensor.Sparse); {
	case j.data.Split != nil:
		return fitting.Refuse("method", "%s cannot be shared among processes", j.Method)
	case len(j.Symmetric) > 0:
		return fitting.Refuse("method", "%s cannot keep modes symmetric", j.Method)
	case sparse:
		return fitting.Refuse("method",
			"%s visits each known cell, and the zeros of sparse data are known: if they are missing, add `absent=missing`",
			j.Method)
	case j.ZeroWeight != 0 && j.ZeroWeight != 1:
		return fitting.Refuse("zero-weight", "the method %s has none", j.Method)
	case j.Method == EM:
		return nil
	case j.L1 > 0:
		return fitting.Refuse("l1", "the method %s has none", j.Method)
	case slices.ContainsFunc(j.constraints, func(c Constraint) bool { return c&^allowed != 0 }):
		return fitting.Refuse("constraint", "the method %s takes none but %v", j.Method, allowed)
	case len(j.Sides) > 0:
		return fitting.Refuse("side", "the method %s takes no side matrix", j.Method)
	case len(j.Similar) > 0:
		return fitting.Refuse("similar", "the method %s takes no matrix of similarities", j.Method)
	}
	return nil
}

// known returns the known entries, as term scales them.
func (s source) known() (cpsolve.Known, error) {
	s.weight, s.scale = s.units(1, s.Density())
	entries, weights, err := s.Known()
	return cpsolve.Known{Entries: entries, Weights: weights, Weight: s.weight, Scale: s.scale}, err
}

// addData makes the data the problem's first term, in the form that the method needs.
func (e *leastSquares) addData(s source) (err error) {
	var data cpsolve.Data
	if e.method == CCD || e.method == EM {
		e.known, err = s.known()
		if err != nil {
			return err
		}
		if len(s.modes) == 0 {
			s.modes = []int{0} // to measure the error
		}
		listed := s.listed(e.known.Entries, e.known.Weights, e.known.Weight, e.known.Scale)
		data, e.dataScale = listed, e.known.Scale
		if e.method == EM {
			data = cpsolve.Imputed{Listed: listed}
		}
	} else {
		data, e.dataScale, err = s.term(1)
		if err != nil {
			return err
		}
	}
	e.Terms = []cpsolve.Term{{Data: data}}
	return nil
}
