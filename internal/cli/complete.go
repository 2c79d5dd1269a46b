package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type completeFlags struct {
	cpFlags
	job    *fitJob
	filled string
}

func completeCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "complete DATA",
		Short: "Predict missing cells, with a model that tunes itself",
		Long: `Predict missing cells. Some known cells are hidden, to choose the rank, method,
penalty, transform and smooth modes of a CP model with offsets. That model is then
fitted to all of the data. A choice that is given by its flag is kept.

Cells that a file does not list are missing. Counted events, and data with
--absent zero, are clicks or plays instead: the model is chosen by how well it ranks
the second mode's labels for each of the first's, and is meant for recommend.`,
		Example: `  polyad complete example:ratings -o tastes.npz
  polyad complete example:ratings --method als --rank 3 --filled filled.npy`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
	}
	var f completeFlags
	f.register(cmd, except("init", "fix", "target-error", "target-objective"))
	f.job = newFitJob(s, cmd, except("symmetric"))
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.filled, "filled", "save the data in `FILE`, with predictions in its missing cells")
	})
	reword(cmd, map[string]string{
		"rank":        "fit `R` components (default chosen)",
		"offsets":     "add a mean, and an offset for each index of each mode (default chosen; --offsets=false leaves them out)",
		"l2":          "add `PENALTY` times the squared weights to the squared error (default chosen)",
		"zero-weight": "the `WEIGHT` of the cells that are zero, such as items never clicked (default chosen)",
		"method":      "the algorithm's `NAME`, as for cp (default chosen)",
		"tol":         "stop the last fit when sweeps gain less than this `SHARE` (default 0.0001)",
		"max-iter":    "run at most `N` sweeps in the last fit (default by the data's size)",
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(args[0]) }
	return cmd
}

func (f *completeFlags) run(path string) error {
	if err := f.read(path); err != nil {
		return err
	}
	j := f.job
	whole := j.data.Tensor // with the cells of --test
	rank, options, err := f.options(j)
	if err != nil {
		return err
	}
	x, o := j.data.Tensor, complete.Options{Rank: rank, Fit: options, Keep: f.kept()}
	if err := f.checkFilled(whole); err != nil {
		return err
	}
	outline := tensorio.ModelOutline{
		Kind:    model.CP,
		Shape:   x.Shape(),
		Offsets: options.Offsets || o.Keep&complete.Offsets == 0,
		Draws: options.Method == cp.Gibbs ||
			(options.Method == "" || options.Method == cp.Auto) && o.Keep&complete.L2 == 0,
		Preprocessed: !options.Preprocess.IsZero(),
	}
	var result *complete.Result
	err = j.run(outline, func(ctx context.Context) (done fitted, err error) {
		result, err = complete.Fit(ctx, x, o)
		if result == nil {
			return fitted{}, err
		}
		done, _ = fittedCP(result.Result, nil)
		return done, cmp.Or(err, f.evidence(ctx, result, &done))
	})
	if err != nil || f.filled == "" {
		return err
	}
	filled, err := complete.Filled(result.Model, whole)
	if err != nil {
		return err
	}
	return j.saveTensor(f.filled, filled, writeFlags{}.inherit(f.filled, j.data.IndexBase))
}

func (f *completeFlags) read(path string) error {
	j := f.job
	if err := f.check(); err != nil {
		return err
	}
	j.input.DefaultAbsent, j.ranksClicks = tensorio.AbsentMissing, true
	return j.readBy(func(path string, input *inputFlags) (*tensorio.Input, error) {
		in, err := j.loadTensor(path, input)
		if err == nil && input.Absent == tensorio.AbsentZero && in.Tensor.Missing() == 0 {
			in.Tensor, err = tensor.ToSparse(in.Tensor)
		}
		return in, err
	}, model.CP, path, f.threads)
}

// kept returns the choices that flags, or a replayed run, have made.
func (f *completeFlags) kept() (kept complete.Choice) {
	for flag, choice := range map[string]complete.Choice{
		"l2": complete.L2, "offsets": complete.Offsets, "constraint": complete.Smooth, "transform": complete.Transform, "zero-weight": complete.ZeroWeight,
	} {
		if f.set.Changed(flag) || f.job.replays() {
			kept |= choice
		}
	}
	return kept
}

func (f *completeFlags) checkFilled(x tensor.Tensor) error {
	switch {
	case f.filled == "":
		return nil
	case x.Missing() == 0:
		return usagef("--filled: no cell is missing; if a code such as 0 marks the holes, say so with --missing")
	}
	if err := memory.Check("the filled tensor", 16*tensor.Size(x.Shape())); err != nil {
		return fmt.Errorf("--filled: %w; predict gives the cells that you list", err)
	}
	return f.job.checkTensorOutput(f.filled, tensorio.TensorOutline{Shape: x.Shape()}, writeFlags{})
}
