package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
)

func reportCommand(s *session) *cobra.Command {
	var (
		input inputFlags
		out   reportFlags
	)
	cmd := &cobra.Command{
		Use:   "report MODEL [DATA] -o FILE.html",
		Short: "Draw a model on one page, or as figures for a paper",
		Long: `Draw a model on one HTML page that needs no network: its components, leverage,
convergence and the command that repeats it. With DATA, the page also shows the
residuals and names the outliers. If DATA is the file that was fitted, it is read
with the input flags of that run unless others are given.`,
		Example: `  polyad report model.npz -o model.html
  polyad report model.npz example:fluorescence --figures figures --figure-format pdf`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !out.wanted() {
				return usagef("-o or --figures is required")
			}
			m, err := s.loadModel(args[0], input.axes...)
			if err != nil {
				return err
			}
			options := report.Options{Title: filepath.Base(args[len(args)-1])}
			if len(args) == 1 {
				err = input.refuse("DATA, and there is none", "axis")
			} else {
				options.Data, err = s.loadFitted(args[1], m, &input)
			}
			err = cmp.Or(err, out.check(s))
			if err != nil {
				return err
			}
			if err := out.saveModel(cmd.Context(), s, m, options); err != nil {
				return err
			}
			return s.print(object{"page": out.page, "figures": out.figures}, nil)
		},
	}
	input.register(cmd)
	out.register(cmd, "output")
	s.printFlags(cmd)
	return cmd
}

// loadFitted reads the data of a model, in the model's order.
func (s *session) loadFitted(path string, m *model.Model, f *inputFlags) (tensor.Tensor, error) {
	if err := f.inherit(path, m.Run); err != nil {
		return nil, err
	}
	if f.exclude == nil { // or else the file has more slices than the model
		f.Like, f.axes = m, nil
	}
	in, err := s.loadTensor(path, f)
	if err != nil {
		return nil, err
	}
	if shape := in.Tensor.Shape(); !slices.Equal(shape, m.Shape()) {
		return nil, fmt.Errorf("%s is %s, but the model is %s",
			path, tensor.FormatShape(shape), tensor.FormatShape(m.Shape()))
	}
	for mode, axis := range in.Tensor.Axes() {
		if own := m.Axes[mode].Labels; f.exclude != nil && own != nil && axis.Labels != nil &&
			!slices.Equal(own, axis.Labels) {
			return nil, fmt.Errorf("after --exclude, %s of %s has other labels than the model",
				modeName(m.Axes, mode), path)
		}
	}
	x, _, err := m.Preprocessing.Apply(in.Tensor, model.SameSamples)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if m.Run != nil && m.Run.DataNorm > 0 && !ranWith(m, "test") && math.Abs(x.Norm()/m.Run.DataNorm-1) > 1e-6 {
		s.warn(
			fmt.Sprintf("%s has norm %.6g, but the model was fitted to data of norm %.6g",
				path, x.Norm(), m.Run.DataNorm),
		)
	}
	return in.Tensor, nil
}

// inherit takes the input flags that are not given from a run on a file of that name.
func (f *inputFlags) inherit(path string, run *model.Run) (err error) {
	if run == nil ||
		!slices.ContainsFunc(
			run.Command, func(word string) bool { return filepath.Base(word) == filepath.Base(path) },
		) {
		return nil
	}
	groupInput.of(f.cmd).VisitAll(func(flag *pflag.Flag) {
		for _, word := range run.Command {
			if value, ok := strings.CutPrefix(word, "--"+flag.Name+"="); ok && !flag.Changed {
				err = cmp.Or(err, flag.Value.Set(value))
			}
		}
	})
	return err
}
