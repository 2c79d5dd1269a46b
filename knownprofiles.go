package polyad

import (
	"fmt"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensorio"
)

// known is what a source of known profiles held: a model, an OpenFluor file or a table.
type known struct{ *dataset }

// loadKnown reads a model that may leave modes out, with real factors, or else a library.
func (s *session) loadKnown(source Source) (known, error) {
	d, err := s.load(source, reader{besideData: true})
	if err != nil && source.isTable() { // a library's edges are labels, even if they are numbers
		labelled := reader{Reading: Reading{Header: tensorio.Yes, RowLabels: tensorio.Yes}, besideData: true}
		if d, again := s.load(source, labelled); again == nil {
			return known{d}, nil
		}
	}
	if err == nil && d.Model != nil {
		d.Model = d.Model.Real()
	}
	return known{d}, err
}

// isLibrary reports whether it is a table or an OpenFluor file.
func (k known) isLibrary() bool { return k.Model == nil || k.Format == tensorio.OpenFluor }

// library returns the references for a target, with their own rows.
func (k known) library(to reference.Target) (l *reference.Library, err error) {
	if k.Model != nil {
		l, err = reference.FromModel(k.Model, to)
	} else {
		l, err = reference.FromTable(k.Tensor, to)
	}
	return l, k.blame(err)
}

// validate returns an error if it is a model that is not whole.
func (k known) validate() error {
	if k.Model == nil {
		return nil
	}
	return k.blame(k.Model.Validate())
}

func (k known) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", k.source, err)
}

// loadInit reads a start for the job's data. A library meets the modes that are fixed, if any are.
func (j *fitJob) loadInit(source Source, fixed []int) (*model.Model, error) {
	k, err := j.loadKnown(source)
	if err != nil {
		return nil, err
	}
	x := j.data.Tensor
	if !k.isLibrary() {
		k.Model.LeaveOut(len(x.Shape()))
		return k.Model, nil
	}
	to := reference.Target{Axes: x.Axes(), Shape: x.Shape()}
	if fixed != nil {
		to.Skip = numbers.BelowExcept(len(to.Shape), fixed...)
	}
	l, err := k.library(to)
	if err != nil {
		return nil, err
	}
	if fixed != nil {
		var warnings []string
		l, warnings, err = l.On(to)
		if err != nil {
			return nil, k.blame(err)
		}
		j.warn(warnings...)
	}
	start := l.Model()
	start.Run = &model.Run{References: l.Names}
	return start, nil
}
