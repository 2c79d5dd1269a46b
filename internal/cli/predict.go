package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

type predictFlags struct {
	*session
	input  inputFlags
	write  writeFlags
	output string
	// interval is the probability within the bounds, if bounded.
	interval float64
	bounded  bool
}

func predictCommand(s *session) *cobra.Command {
	f := predictFlags{session: s}
	cmd := &cobra.Command{
		Use:   "predict MODEL [CELLS] -o FILE",
		Short: "Give a model's values at the cells listed, or at all",
		Long: `Give a model's values, in the data's own units, at the cells listed or at all.

CELLS is a table with a column of labels for each mode, or a .tns file of indices,
and the input flags describe it. Its order is kept. If it has values too, the model
is scored on them. With CELLS, the output is a table, a .tns file or a .npy vector.`,
		Example: `  polyad predict model.npz -o fitted.npy
  polyad convert example:fluorescence cells.csv
  polyad predict model.npz cells.csv -o fitted.csv`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := require(cmd, "output"); err != nil {
				return err
			}
			m, err := s.loadModel(args[0], f.input.axes...)
			if err != nil {
				return err
			}
			f.bounded = cmd.Flags().Changed("interval")
			if f.bounded && len(args) == 1 {
				return usagef("--interval needs CELLS")
			}
			if len(args) == 2 {
				return f.cells(m, args[1])
			}
			return f.whole(m)
		},
	}
	f.input.register(cmd, except("exclude", "symmetric"))
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.output, "output", "save the values in `FILE`")
		set.Float64Var(
			&f.interval,
			"interval",
			0,
			"add bounds that hold each value with this `PROBABILITY`, for a model fitted by gibbs",
		)
	})
	f.write.register(cmd)
	s.printFlags(cmd)
	return cmd
}

func (f *predictFlags) whole(m *model.Model) error {
	if err := f.input.refuse("CELLS, and there are none", "axis"); err != nil {
		return err
	}
	if err := f.checkTensorOutput(f.output, tensorio.TensorOutline{Shape: m.Shape()}, f.write); err != nil {
		return err
	}
	x, err := m.Dense()
	if err != nil {
		return err
	}
	if err := f.saveTensor(f.output, x, f.write.inherit(f.output, m.IndexBase)); err != nil {
		return err
	}
	return f.print(object{"shape": x.Shape(), "count": len(x.Values())}, nil)
}

func (f *predictFlags) cells(m *model.Model, path string) error {
	if f.write != (writeFlags{}) {
		return usagef("the flags on how to store a tensor do not go with CELLS")
	}
	o, err := f.input.options()
	if err != nil {
		return err
	}
	o.Like = m
	cells, err := f.loadCells(path, o)
	if err != nil {
		return err
	}
	f.warnUnseen(cells.Cells, path)
	if err := tensorio.CheckCellsOutput(f.output, cells, f.inputs...); err != nil {
		return err
	}
	values, err := m.Predict(cells.Cells)
	if err != nil {
		return err
	}
	result := object{"shape": m.Shape(), "count": len(values)}
	bounds, err := f.bounds(m, cells, result)
	if err != nil {
		return err
	}
	f.protect()
	if err := tensorio.WriteCells(
		f.output,
		cells,
		append([]tensorio.Column{{Name: "prediction", Numbers: values}}, bounds...)...); err != nil {
		return err
	}
	f.notef("Saved %s in %s.", spell.Count(len(values), "value"), f.output)
	if !hasKnownValue(cells) {
		return f.print(result, nil)
	}
	score, err := model.NewScore(cells.Cells, values)
	if err != nil {
		return err
	}
	result["test"] = scoreObject(score)
	return f.print(result, func(p *page) {
		p.score(score)
		if f.bounded {
			p.linef("The %g%% intervals hold %.1f%% of the values.", 100*f.interval, 100*result["coverage"].(float64))
		}
	})
}

// bounds returns the columns of --interval, and adds to the result the share of
// the known values that lie within them.
func (f *predictFlags) bounds(m *model.Model, cells *tensorio.CellFile, result object) ([]tensorio.Column, error) {
	if !f.bounded {
		return nil, nil
	}
	low, high, err := m.Interval(cells.Cells, f.interval)
	if err != nil {
		return nil, usagef("--interval: %w", err)
	}
	if hasKnownValue(cells) {
		result["coverage"] = model.Coverage(cells.Values, low, high)
	}
	return []tensorio.Column{{Name: "lower", Numbers: low}, {Name: "upper", Numbers: high}}, nil
}
