package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// notForSignals leaves out the shared flags that do not suit an instrument's data, or
// that would take its components out of their units.
var notForSignals = except(
	"shape",
	"index-base",
	"zone",
	"date-order",
	"test",
	"replay",
	"center",
	"transform",
	"loss",
	"weights",
	"zero-weight",
	"side",
	"similar",
	"symmetric",
	"same-labels",
	"exclude",
	"step",
	"batch",
	"offsets",
	"draws",
)

// A preparedFit is the CP fit of a tensor that a field's command makes from raw data.
type preparedFit struct {
	cpFlags
	job *fitJob
	// The flag of that name saves the tensor in path.
	name, path string
	noFit      bool
}

func (f *preparedFit) register(s *session, cmd *cobra.Command, name string) {
	f.cpFlags.register(cmd, notForSignals)
	cmd.Flags().Lookup("rank").Usage += " (default auto)"
	f.job, f.name = newFitJob(s, cmd, notForSignals), name
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.path, name, "save the tensor that is fitted in `FILE`; .npz keeps its axes")
		set.BoolVar(&f.noFit, "no-fit", false, "stop before the fit")
	})
}

// read checks the flags, and has load make the tensor.
func (f *preparedFit) read(load func(*session, string, *inputFlags) (*tensorio.Input, error), path string) error {
	if err := f.checkOutputs(f.job); err != nil {
		return err
	}
	if !f.set.Changed("rank") && !f.job.resume && !f.startsFromFile() {
		_ = f.set.Set("rank", "auto") // any text is taken
	}
	if err := f.check(); err != nil {
		return err
	}
	return f.job.readBy(
		func(path string, input *inputFlags) (*tensorio.Input, error) { return load(f.job.session, path, input) },
		model.CP,
		path,
		f.threads,
	)
}

// checkOutputs refuses, under --no-fit, the flags of a fit.
func (f *preparedFit) checkOutputs(j *fitJob) error {
	ofFit := slices.Concat(
		groupFitting.changed(j.cmd, "threads"),
		groupOutput.changed(j.cmd, f.name, "no-fit", "json", "quiet"),
	)
	if f.noFit && ofFit != nil {
		return usagef("--%s needs a fit, which --no-fit leaves out", ofFit[0])
	}
	if f.path == "" {
		return nil
	}
	return j.checkTensorOutput(f.path, tensorio.TensorOutline{Shape: []int{1, 1, 1}}, writeFlags{})
}

// run says how the tensor was made, saves it, and fits it.
func (f *preparedFit) run(steps []string) error {
	j, x := f.job, f.job.data.Tensor
	for _, step := range steps {
		j.notef("  %s", step)
	}
	j.notef("Tensor: %s (%s).", tensor.FormatShape(x.Shape()), strings.Join(axisNames(x.Axes()), " × "))
	if f.path != "" {
		if err := j.saveTensor(f.path, x, writeFlags{}); err != nil {
			return err
		}
	}
	if !f.noFit {
		return f.fit(j)
	}
	return j.print(
		object{"shape": x.Shape(), "missing": x.Missing(), "norm": x.Norm(), "sum": x.Sum(), "steps": steps}, nil,
	)
}

func axisNames(axes []tensor.Axis) []string {
	names := make([]string, len(axes))
	for mode := range axes {
		names[mode] = modeName(axes, mode)
	}
	return names
}

func (s *session) loadDense(path string, input *inputFlags) (*tensor.Dense, error) {
	in, err := s.loadTensor(path, input)
	if err != nil {
		return nil, err
	}
	return tensor.ToDense(in.Tensor)
}
