package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// notForSignals lists the shared flags that do not suit an instrument's data, or
// that would take its components out of their units.
var notForSignals = []string{
	"shape", "index-base", "zone", "date-order", "test", "replay", "center", "transform", "loss",
	"weights", "zero-weight", "side", "similar", "symmetric", "same-labels", "exclude", "step", "batch", "offsets", "draws",
}

// A preparedFit is the CP fit of a tensor that a field's command makes from raw data.
type preparedFit struct {
	cpFlags
	job *fitJob
	// The flag of that name saves the tensor in path, and only is --no-fit.
	name, path string
	only       bool
}

func (f *preparedFit) register(s *session, cmd *cobra.Command, name string) {
	f.cpFlags.register(cmd, notForSignals...)
	cmd.Flags().Lookup("rank").Usage += " (default auto)"
	f.job, f.name = newFitJob(s, cmd, notForSignals...), name
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&f.path, name, "", "save the tensor that is fitted in `FILE`; .npz keeps its axes")
		set.BoolVar(&f.only, "no-fit", false, "stop before the fit")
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
	if err := f.check(f.job); err != nil {
		return err
	}
	return f.job.readBy(func(path string, input *inputFlags) (*tensorio.Input, error) { return load(f.job.session, path, input) }, model.CP, path, f.threads)
}

// checkOutputs refuses two that share a path and, under --no-fit, the flags of a fit.
func (f *preparedFit) checkOutputs(j *fitJob) (err error) {
	var paths []string
	for _, g := range []flagGroup{groupFitting, groupOutput} {
		g.of(j.cmd).VisitAll(func(flag *pflag.Flag) {
			if f.only && flag.Changed && !slices.Contains([]string{f.name, "no-fit", "json", "quiet", "threads"}, flag.Name) {
				err = usagef("--%s needs a fit, which --no-fit leaves out", flag.Name)
			}
			if path := filepath.Clean(flag.Value.String()); g == groupOutput && flag.Changed && flag.Value.Type() == "string" {
				if slices.Contains(paths, path) {
					err = usagef("%s is given for two outputs", path)
				}
				paths = append(paths, path)
			}
		})
	}
	if err != nil || f.path == "" {
		return err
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
	if !f.only {
		return f.fit(j)
	}
	return j.print(object{"shape": x.Shape(), "missing": x.Missing(), "norm": x.Norm(), "sum": x.Sum(), "steps": steps}, nil)
}

func axisNames(axes []tensor.Axis) []string {
	names := make([]string, len(axes))
	for mode := range axes {
		names[mode] = modeName(axes, mode)
	}
	return names
}

// refuseFlags returns an error if one of the flags was given.
func refuseFlags(cmd *cobra.Command, whatTheyAreFor string, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return usagef("--%s is for %s", flag, whatTheyAreFor)
		}
	}
	return nil
}

func (s *session) loadDense(path string, input *inputFlags) (*tensor.Dense, error) {
	in, err := s.loadTensor(path, input)
	if err != nil {
		return nil, err
	}
	return tensor.ToDense(in.Tensor)
}
