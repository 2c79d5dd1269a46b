package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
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

	output, testPath, replayPath string
	resume                       bool
	checkpointEvery              time.Duration

	// data is what read found, and replayed is the model of --replay or --resume.
	data     *tensorio.Input
	replayed *model.Model

	test     *tensor.Cells
	score    *model.Score // on test, once there is a model
	readTime time.Duration
	progress *progress
	// ownsPartial is whether the partial file is this fit's, to remove at the end.
	ownsPartial bool
}

// A fitted model comes with what a model does not record of its fit.
type fitted struct {
	model        *model.Model
	missing      float64
	warnings     []string
	setup, solve time.Duration
	// extra and describe add the command's own results to the JSON and the text.
	extra    object
	describe func(*page)
	// ownComponents says that describe gives the components, in the field's terms.
	ownComponents bool
	// sections, if not nil, adds them to the page of --report.
	sections func() []report.Section
}

// add puts more results after those that f has.
func (f *fitted) add(extra object, describe func(*page), sections func() []report.Section) {
	earlier := *f
	maps.Copy(extra, earlier.extra)
	f.extra, f.describe, f.sections = extra, describe, sections
	if earlier.describe != nil {
		f.describe = func(p *page) { earlier.describe(p); describe(p) }
	}
	if earlier.sections != nil {
		f.sections = func() []report.Section { return append(earlier.sections(), sections()...) }
	}
}

// newFitJob gives cmd the input and output flags, except those that do not apply.
func newFitJob(s *session, cmd *cobra.Command, except ...string) *fitJob {
	j := &fitJob{session: s, cmd: cmd}
	j.input.register(cmd, except...)
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVarP(&j.output, "output", "o", "", "save the model in `FILE`: .npz (holds everything), .mat, .txt, .xlsx, or a folder of CSV")
		set.StringVar(&j.testPath, "test", "", "score the model on the cells in `FILE`")
		set.DurationVar(&j.checkpointEvery, "checkpoint", time.Minute, "with -o NAME.npz, save the best model so far in NAME.partial.npz after each `INTERVAL`")
		set.BoolVar(&j.resume, "resume", false, "go on from NAME.partial.npz, with its fitting flags unless they are given")
		set.StringVar(&j.replayPath, "replay", "", "take the fitting flags that are not given from the run that made `MODEL`")
	}, except...)
	j.pages.register(cmd, "report", "", except...)
	s.printFlags(cmd)
	return j
}

// takeShards makes the command accept several files as the shards of one tensor.
func (j *fitJob) takeShards(run func(path string) error) {
	j.cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !slices.ContainsFunc(args, func(path string) bool { return !strings.Contains(strings.ToLower(path), ".tns") }) {
			return arguments(1, len(args))(cmd, args)
		}
		return arguments(1, 1)(cmd, args)
	}
	j.cmd.RunE = func(_ *cobra.Command, args []string) error {
		j.input.shards = args[1:]
		return run(args[0])
	}
}

// refuse returns an error if one of the flags was given.
func (j *fitJob) refuse(whatTheyAreFor string, flags ...string) error {
	for _, flag := range flags {
		if j.cmd.Flags().Changed(flag) {
			return usagef("--%s is for %s", flag, whatTheyAreFor)
		}
	}
	return nil
}

// replays reports whether an earlier run supplies the flags that are not given.
func (j *fitJob) replays() bool { return j.resume || j.replayPath != "" }

// read checks what it can of the output, and then reads the inputs.
func (j *fitJob) read(kind model.Kind, path string, threads int) error {
	return j.readBy(j.loadTensor, kind, path, threads)
}

// readBy is read for a command that has its own way to load the data.
func (j *fitJob) readBy(load func(string, *inputFlags) (*tensorio.Input, error), kind model.Kind, path string, threads int) (err error) {
	switch {
	case j.checkpointEvery <= 0:
		return usagef("--checkpoint must be a positive time, such as 30s")
	case j.cmd.Flags().Changed("checkpoint") && j.output == "":
		return usagef("--checkpoint needs -o, which names the partial file")
	case j.resume && j.output == "":
		return usagef("--resume needs the -o of the interrupted run")
	case j.resume && j.replayPath != "":
		return usagef("--resume and --replay exclude each other")
	}
	j.inputs = append(j.inputs, path)
	if err := j.checkOutput(anyModel(kind)); err != nil {
		return err
	}
	if err := j.readReplayed(); err != nil {
		return err
	}
	began := time.Now()
	j.input.Threads, j.input.shared = threads, j.everyone != nil
	if j.data, err = load(path, &j.input); err != nil {
		return err
	}
	j.readTime = time.Since(began)
	return j.readTest(path)
}

func (j *fitJob) readTest(dataPath string) (err error) {
	if j.testPath == "" {
		return nil
	}
	if j.test, err = j.loadTest(j.testPath, dataPath, cmp.Or(j.input.whole, j.data), &j.input); err != nil {
		return err
	}
	if j.input.oneWay != nil {
		if *j.test, err = tensor.SumMirrors(j.input.oneWay, *j.test, j.input.united); err != nil {
			return err
		}
	}
	if j.test, err = j.input.narrowCells(j.test); err == nil && j.input.symmetric != nil {
		j.data.Tensor, err = tensor.Hide(j.data.Tensor, j.test.Mirrored(j.input.united))
	}
	return err
}

func (j *fitJob) readReplayed() (err error) {
	if j.replayPath != "" {
		j.replayed, err = j.loadModel(j.replayPath)
	}
	if j.output == "" || err != nil {
		return err
	}
	_, err = os.Stat(j.partialPath())
	switch exists := !errors.Is(err, fs.ErrNotExist); {
	case j.resume && !exists:
		return fmt.Errorf("--resume: there is no %s to go on from", j.partialPath())
	case j.resume:
		j.ownsPartial = true
		j.replayed, err = tensorio.ReadModel(j.partialPath())
		return err
	case exists:
		j.warn(j.partialPath() + " holds an unfinished fit, which this one's checkpoints will replace; --resume would go on from it")
	}
	return nil
}

// partialPath returns NAME.partial.npz for the output NAME.npz, or the like.
func (j *fitJob) partialPath() string {
	name, _ := splitExtension(j.output)
	return name + ".partial.npz"
}

func (j *fitJob) checkOutput(outline tensorio.ModelOutline) error {
	if err := j.pages.check(j.session, j.output); err != nil || j.output == "" || !j.leads() {
		return err
	}
	if err := tensorio.CheckModelOutput(j.output, outline, j.inputs...); err != nil {
		return err
	}
	return tensorio.CheckModelOutput(j.partialPath(), outline, j.inputs...)
}

// checkpoint saves the best model so far, if the finished one is to be saved.
// A full disk does not end the fit: there may be room by the time it is done.
func (j *fitJob) checkpoint(m *model.Model) error {
	if j.output == "" || !j.leads() {
		return nil
	}
	if err := j.savePartial(m); err != nil {
		if warning := err.Error() + "; the fit goes on"; !slices.Contains(j.warnings, warning) {
			j.warn(warning)
		}
	}
	return nil
}

func (j *fitJob) savePartial(m *model.Model) error {
	err := tensorio.WriteModel(j.partialPath(), j.stamped(m))
	j.ownsPartial = j.ownsPartial || err == nil
	return err
}

// stamped returns m with what only the command knows of its origin.
func (j *fitJob) stamped(m *model.Model) *model.Model {
	stamped, run := *m, *m.Run
	stamped.Run, stamped.IndexBase, run.Command = &run, j.data.IndexBase, commandLine(j.cmd, j.replayed)
	run.United = j.input.united
	if x := j.data.Tensor; x != nil && m.Seen == nil && j.output != "" && remembered(x, run.United != nil) {
		_ = stamped.Remember(x) // side matrices may have changed the shape, and then recommend says so
	}
	return &stamped
}

// remembered reports whether a model keeps the cells of x for recommend: where
// some are left to recommend, and they do not make its file huge.
func remembered(x tensor.Tensor, network bool) bool {
	const mostCells = 1 << 22
	_, dense := x.(*tensor.Dense)
	return len(x.Values()) <= mostCells && (!dense || network || len(x.Shape()) == 2 && x.Missing() > 0)
}

// run fits a model of that outline, and saves, scores and prints it. If its
// context ends, fit returns the best model so far with the context's error.
func (j *fitJob) run(outline tensorio.ModelOutline, fit func(context.Context) (fitted, error)) error {
	if err := j.checkOutput(outline); err != nil {
		return err
	}
	if j.test != nil {
		j.warnOverlap()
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

// save returns a sentence on where the model went.
func (j *fitJob) save(m *model.Model, interrupted bool) (string, error) {
	if j.output == "" || !j.leads() {
		return "", nil
	}
	if interrupted {
		return "Saved the best model so far in " + j.partialPath() + "; add --resume to go on.", j.savePartial(m)
	}
	if err := tensorio.WriteModel(j.output, m); err != nil {
		if j.savePartial(m) == nil {
			err = fmt.Errorf("%w; the model is in %s instead", err, j.partialPath())
		}
		return "", err
	}
	if j.ownsPartial {
		if err := os.Remove(j.partialPath()); err != nil {
			j.warn(err.Error())
		}
	}
	return "Saved the model in " + j.output + ".", nil
}

func (j *fitJob) draw(f fitted) error {
	var sections []report.Section
	if f.sections != nil && j.pages.wanted() {
		sections = f.sections()
	}
	if s := j.score; s != nil {
		sections = append(sections, report.Section{Title: "Test", Blocks: []report.Block{report.Text(scoreSentence(*s))}})
	}
	options := report.Options{Data: j.data.Tensor, Title: filepath.Base(j.cmd.Flags().Arg(0))}
	return j.pages.saveModel(j.cmd.Context(), j.session, f.model, options, sections...)
}

func (j *fitJob) report(f fitted) error {
	result := modelObject(f.model)
	result["missing"] = f.missing
	result["seconds"] = object{"read": j.readTime.Seconds(), "setup": f.setup.Seconds(), "solve": f.solve.Seconds()}
	maps.Copy(result, f.extra)
	if j.plan != nil {
		result["processes"], result["reduced_bytes"] = j.plan.Group.Size(), j.plan.Group.Reduced()
	}
	var score model.Score
	if j.test != nil {
		j.warnUnseen(*j.test, j.testPath)
		var err error
		if score, err = f.model.Score(*j.test); err != nil {
			return fmt.Errorf("%s: %w", j.testPath, err)
		}
		result["test"], j.score = scoreObject(score), &score
	}
	return j.print(result, func(p *page) {
		p.run(f.model.Run)
		if f.missing > 0 {
			p.linef("Missing cells, left out of the fit: %.0f.", f.missing)
		}
		if j.test != nil {
			p.score(score)
		}
		if f.describe != nil {
			f.describe(p)
		}
		if !f.ownComponents {
			p.components(f.model)
		}
		p.row()
		p.linef("Read in %.3f s and fitted in %.3f s.", j.readTime.Seconds(), (f.setup + f.solve).Seconds())
	})
}
