package nmf

import (
	"encoding/json"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// mark makes a fitted CP model an NMF, and adds to its record of the options.
func (o Options) mark(m *model.Model) *model.Model {
	m.Kind = model.NMF
	if o.Adaptive { // the record is an object, and never an empty one
		m.Run.Options = slices.Concat([]byte(`{"adaptive":true,`), m.Run.Options[1:])
	}
	return m
}

// Replay returns the rank and options with which a model was fitted, as
// [cp.Replay] does.
func Replay(m *model.Model) (rank int, o Options, err error) {
	if m == nil || m.Kind != model.NMF {
		return 0, o, fitting.Refuse("replay", "that model is not an NMF")
	}
	rank, o.Options, err = cp.Replay(m)
	if err != nil {
		return 0, o, err
	}
	var own struct{ Adaptive bool }
	err = json.Unmarshal(m.Run.Options, &own)
	o.Adaptive = own.Adaptive
	if o.Adaptive {
		o.Tol, o.MaxIter = 0, 0 // the search set them
	}
	return rank, o, err
}
