package cp

import "github.com/polyad-go/polyad/internal/method/cpsolve"

// completes reports whether a method is one of those made for missing cells.
func completes(m Method) bool { return m == CCD || m == EM || m == Gibbs }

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
