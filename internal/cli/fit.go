package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A fitJob is what every command that fits a model does round the fit itself.
// A command registers its flags and makes the job. When run, it calls read,
// works out its options from the data (see fitFlags.override), and calls run.
// A command to which unlisted cells are missing says so in input before read.
type fitJob struct {
	*session
	cmd   *cobra.Command
	input inputFlags
	pages reportFlags
	holdOut
	output, replayPath string
	resume             bool
	checkpointEvery    time.Duration

	// data is what read found, and replayed is the model of --replay or --resume.
	data     *tensorio.Input
	replayed *model.Model

	readTime time.Duration
	progress *progress
	// ownsPartial is whether the partial file is this fit's, to remove at the end.
	ownsPartial bool
}

// newFitJob gives cmd the input and output flags that pass the filters.
func newFitJob(s *session, cmd *cobra.Command, filters ...filter) *fitJob {
	j := &fitJob{session: s, cmd: cmd}
	j.input.register(cmd, filters...)
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(
			set,
			&j.output,
			"output",
			"save the model in `FILE`: .npz (holds everything), .mat, .txt, .xlsx, or a folder of CSV",
		)
		set.StringVar(&j.testPath, "test", "", "hide the cells in `FILE` from the fit, and score the model on them")
		set.DurationVar(
			&j.checkpointEvery,
			"checkpoint",
			time.Minute,
			"with -o NAME.npz, save the best model so far in NAME.partial.npz after each `INTERVAL`",
		)
		set.BoolVar(
			&j.resume, "resume", false, "go on from NAME.partial.npz, with its fitting flags unless they are given",
		)
		set.StringVar(
			&j.replayPath, "replay", "", "take the fitting flags that are not given from the run that made `MODEL`",
		)
	}, filters...)
	j.pages.register(cmd, "report", filters...)
	s.printFlags(cmd)
	return j
}

// takeShards makes the command accept several files as the shards of one tensor.
func (j *fitJob) takeShards(run func(path string) error) {
	j.cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !slices.ContainsFunc(
			args, func(path string) bool { return !strings.Contains(strings.ToLower(path), ".tns") },
		) {
			return arguments(1, len(args))(cmd, args)
		}
		return arguments(1, 1)(cmd, args)
	}
	j.cmd.RunE = func(_ *cobra.Command, args []string) error {
		j.input.shards = args[1:]
		return run(args[0])
	}
}

// read checks what it can of the output, and then reads the inputs.
func (j *fitJob) read(kind model.Kind, path string, threads int) error {
	return j.readBy(j.loadTensor, kind, path, threads)
}

// readBy is read for a command that has its own way to load the data.
func (j *fitJob) readBy(
	load func(string, *inputFlags) (*tensorio.Input, error), kind model.Kind, path string, threads int,
) (err error) {
	j.inputs = append(j.inputs, path)
	if err := cmp.Or(j.checkCheckpoints(), j.checkOutput(anyModel(kind))); err != nil {
		return err
	}
	if err := j.readReplayed(); err != nil {
		return err
	}
	began := time.Now()
	j.input.Threads, j.input.shared = threads, j.everyone != nil
	j.data, err = load(path, &j.input)
	if err != nil {
		return err
	}
	j.readTime = time.Since(began)
	return j.readTest(path)
}

// run fits a model of that outline, and saves, scores and prints it. If its
// context ends, fit returns the best model so far with the context's error.
func (j *fitJob) run(outline tensorio.ModelOutline, fit func(context.Context) (fitted, error)) error {
	if err := j.checkOutput(outline); err != nil {
		return err
	}
	j.protect()
	j.progress = j.newProgress()
	f, stopped := fit(j.cmd.Context())
	j.progress.clear()
	if stopped != nil && (f.model == nil || !errors.Is(stopped, context.Canceled)) {
		return stopped
	}
	j.warn(f.warnings...)
	f.model = j.stamped(f.model)
	saved, err := j.save(f.model, stopped != nil)
	if err != nil {
		return err
	}
	if err := j.report(f); err != nil {
		return err
	}
	if saved != "" {
		j.notef("%s", saved)
	}
	if stopped != nil {
		return stopped
	}
	return j.draw(f)
}
