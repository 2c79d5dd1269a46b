package polyad

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/polyad-go/polyad/bootstrap"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A fitJob is what every command that fits a model does round the fit itself. The
// command reads the data, works out its options (see Fitting.applyFitting), and calls fit.
type fitJob struct {
	*session
	Saving
	// outputIsTable says that the command writes the output itself, which only names the partial file here.
	outputIsTable bool
	source        Source
	reader        reader

	data *dataset
	// replayed is the model of the run that is replayed or resumed.
	replayed *model.Model
	holdOut
	conditions []modeCondition
	// resampling is nil unless the model is to have bands.
	resampling *bootstrap.Options
	partial    partialFile
	readTime   time.Duration
}

func (s *session) newFitJob(source Source, reading Reading, saving Saving, threads int) *fitJob {
	r := reader{Reading: reading, threads: threads, shared: s.host.Processes != nil, awaitsTest: saving.Test.given()}
	return &fitJob{session: s, Saving: saving, source: source, reader: r}
}

// readTensor checks what it can of the outputs, and reads the data and its test cells.
func (j *fitJob) readTensor(kind model.Kind) error {
	err := j.readBy(kind, func() (*dataset, error) { return j.loadTensor(j.source, j.reader) })
	if err != nil {
		return err
	}
	return j.readTest()
}

// readInPlace is readTensor for a fit that can leave a large array in its file.
func (j *fitJob) readInPlace(kind model.Kind) error {
	j.reader.passes = j.showPasses
	err := j.readTensor(kind)
	if j.data != nil {
		j.opened = append(j.opened, j.data.asRead())
	}
	return err
}

// readBy is readTensor for a command that loads the data in its own way.
func (j *fitJob) readBy(kind model.Kind, load func() (*dataset, error)) (err error) {
	if err := j.findPartial(); err != nil {
		return err
	}
	if err := j.checkOutputs(anyModel(kind)); err != nil {
		return err
	}
	if err := j.readReplayed(); err != nil {
		return err
	}
	began := time.Now()
	j.data, err = load()
	j.readTime = time.Since(began)
	return err
}

func (j *fitJob) checkOutputs(outline tensorio.ModelOutline) error {
	err := cmp.Or(j.checkDrawing(j.Drawing), j.checkTableOutput(j.Leaders, listedLeaders, 1))
	if err != nil || !j.saves() {
		return err
	}
	if j.data != nil && j.data.Tensor != nil {
		outline.Axes = j.data.Tensor.Axes()
	}
	if !j.outputIsTable {
		err = j.checkModelOutput(j.Output, outline)
	}
	return cmp.Or(err, j.checkModelOutput(j.partial.path, outline))
}

// saves reports whether this process writes the model.
func (j *fitJob) saves() bool { return j.Output != "" && j.leads() }

// fit has run fit a model of that outline, and then saves, scores, summarises and
// draws it. If its context ends, run returns the best model so far with that error.
// Once there is a model, a step that fails stops none of the others.
func (j *fitJob) fit(ctx context.Context, outline tensorio.ModelOutline, run func() (*fitted, error)) error {
	if err := cmp.Or(j.readConditions(), j.checkOutputs(outline)); err != nil {
		return err
	}
	j.beginWork()
	f, stopped := run()
	interrupted := errors.Is(stopped, context.Canceled) || errors.Is(stopped, context.DeadlineExceeded)
	if stopped != nil && (f == nil || !interrupted) {
		return stopped
	}
	var failure error
	if !interrupted {
		failure = j.addBands(ctx, f)
	}
	f.model = j.withRecord(f.model)
	j.result.Model = f.model
	failure = cmp.Or(j.saveFitted(f.model, interrupted), failure)
	for _, step := range f.laterSteps {
		failure = cmp.Or(failure, step())
	}
	j.warn(f.warnings...)
	failure = cmp.Or(failure, j.score(f), j.saveLeaders(j.Interpreting, f.model))
	if !interrupted {
		failure = cmp.Or(failure, j.relate(ctx, f, j.conditions))
	}
	j.summariseFit(f)
	illustrated := j.host.Illustrate && len(f.sections)+len(j.conditions) > 0
	if !interrupted && (j.draws() || illustrated) {
		failure = cmp.Or(failure, j.draw(ctx, f))
	}
	return cmp.Or(failure, stopped)
}
