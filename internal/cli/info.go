package cli

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func infoCommand(s *session) *cobra.Command {
	var input inputFlags
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Describe a tensor or a model",
		Long: `Describe a tensor or a model. It takes the same input flags as the fitting
commands, so it shows how they will understand a file.`,
		Example: `  polyad info example:fluorescence
  polyad info model.npz --json`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
		RunE: func(_ *cobra.Command, args []string) error {
			in, err := s.load(args[0], &input)
			switch {
			case err != nil:
				return err
			case in.Model != nil:
				return s.modelInfo(in)
			}
			return s.tensorInfo(in)
		},
	}
	input.register(cmd)
	s.printFlags(cmd)
	return cmd
}

func (s *session) tensorInfo(in *tensorio.Input) error {
	x := in.Tensor
	sum, least, most := 0.0, math.Inf(1), math.Inf(-1)
	for _, v := range x.Values() {
		if !math.IsNaN(v) {
			sum, least, most = sum+v, min(least, v), max(most, v)
		}
	}
	norm, missing := x.Norm(), x.Missing()
	result := object{
		"format": in.Format, "kind": kindOf(x), "shape": x.Shape(), "modes": modeNames(x.Axes()),
		"entries": len(x.Values()), "missing": missing, "repeats": in.Repeats,
		"norm": defined(norm), "sum": defined(sum), "min": defined(least), "max": defined(most),
	}
	if in.IndexBase != "" {
		result["index_base"] = json.Number(in.IndexBase)
	}
	return s.print(result, func(p *page) {
		p.row()
		p.row("Entries", len(x.Values()))
		p.row("Missing", fmt.Sprintf("%.0f", missing))
		p.row("Norm", norm)
		p.row("Sum", sum)
		if least <= most {
			p.row("Values", fmt.Sprintf("%.6g to %.6g", least, most))
		}
		p.modes(x.Shape(), x.Axes(), in.IndexBase)
	})
}

func (s *session) modelInfo(in *tensorio.Input) error {
	m := in.Model
	if err := m.Validate(); err != nil { // a start that leaves modes out, of which the description says all
		return s.print(object{"format": in.Format, "model": m.Kind}, nil)
	}
	result := modelObject(m)
	result["format"], result["modes"] = in.Format, modeNames(m.Axes)
	if m.Run != nil && len(m.Run.Command) > 0 {
		result["command"] = m.Run.Command
	}
	return s.print(result, func(p *page) {
		if m.Run != nil {
			p.run(m.Run)
			if len(m.Run.Command) > 0 {
				p.linef("Made by: %s", spell.Command(m.Run.Command))
			}
		}
		p.modes(m.Shape(), m.Axes, m.IndexBase)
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
