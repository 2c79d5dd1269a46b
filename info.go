package polyad

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Info describes a tensor or a model, and gives it in the result.
type Info struct {
	Data Source
	Reading
}

var infoCommand = Command{
	Name:    "info",
	Purpose: "Describe a tensor or a model",
	Description: "Describe a tensor or a model. It takes the same input options as the fitting commands, " +
		"so it shows how they will understand a file.",
	New: func() Request { return new(Info) },
}

func (r *Info) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the tensor, table or model").required()
	r.Reading.declare(set)
}

func (r *Info) run(_ context.Context, s *session) error {
	d, err := s.load(r.Data, reader{Reading: r.Reading})
	if err != nil {
		return err
	}
	s.result.Model = d.Model
	s.result.Tensor = d.Tensor
	if d.Model != nil {
		summariseModel(s, d.Input)
	} else {
		summariseTensor(s, d.Input)
	}
	return nil
}

func summariseTensor(s *session, in *tensorio.Input) {
	x := in.Tensor
	sum := 0.0
	least := math.Inf(1)
	most := math.Inf(-1)
	for _, v := range x.All() {
		if isKnown(v) {
			sum += v
			least = min(least, v)
			most = max(most, v)
		}
	}
	norm, missing := x.Norm(), x.Missing()
	facts := object{
		"format":  in.Format,
		"kind":    kindOf(x),
		"shape":   x.Shape(),
		"modes":   modeNames(x.Axes()),
		"entries": tensor.Len(x),
		"missing": missing,
		"repeats": in.Repeats,
		"norm":    defined(norm),
		"sum":     defined(sum),
		"min":     defined(least),
		"max":     defined(most),
	}
	if in.IndexBase != "" {
		facts["index_base"] = json.Number(in.IndexBase)
	}
	s.summarise(facts, func(p *page) {
		p.gap()
		p.row("Entries", tensor.Len(x))
		p.row("Missing", fmt.Sprintf("%.0f", missing))
		p.row("Norm", norm)
		p.row("Sum", sum)
		if least <= most {
			p.row("Values", fmt.Sprintf("%.6g to %.6g", least, most))
		}
		p.modes(x.Shape(), x.Axes(), in.IndexBase)
	})
}

func summariseModel(s *session, in *tensorio.Input) {
	m := in.Model
	if m.Validate() != nil { // a start that leaves modes out, of which the description says all
		s.summarise(object{"format": in.Format, "model": m.Kind}, nil)
		return
	}
	facts := modelFacts(m)
	facts["format"] = in.Format
	facts["modes"] = modeNames(m.Axes)
	repeatable := m.Run != nil && len(m.Run.Command) > 0
	if repeatable {
		facts["command"] = m.Run.Command
	}
	s.summarise(facts, func(p *page) {
		if m.Run != nil {
			p.run(m.Run)
		}
		if repeatable {
			p.linef("Made by: %s", spell.Command(m.Run.Command))
		}
		if m.HasOverrides() || m.LostOverrides() {
			p.linef("Its predictions also use the forecasts of single cells, which are in its records.")
		}
		p.modes(m.Shape(), m.Axes, m.IndexBase)
		p.bands(m)
		p.components(m)
	})
}

func kindOf(x tensor.Tensor) string {
	switch x.(type) {
	case *tensor.Sparse:
		return "sparse"
	case *tensor.Observed:
		return "observed"
	}
	return "dense"
}

func modeNames(axes []tensor.Axis) []string {
	names := make([]string, len(axes))
	for mode, axis := range axes {
		names[mode] = axis.Name
	}
	return names
}
