package polyad

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// findings are what a command adds to the summary and the report of a model.
type findings struct {
	facts      object
	paragraphs []func(*page)
	sections   []func() []report.Section
}

// add puts more findings after those so far. Facts that are there already stay.
// Either function may be nil.
func (f *findings) add(facts object, describe func(*page), sections func() []report.Section) {
	maps.Copy(facts, f.facts)
	f.facts = facts
	if describe != nil {
		f.paragraphs = append(f.paragraphs, describe)
	}
	if sections != nil {
		f.sections = append(f.sections, sections)
	}
}

func (f *findings) describe(p *page) {
	for _, describe := range f.paragraphs {
		describe(p)
	}
}

// A fitted model comes with what a model does not record of its fit.
type fitted struct {
	model        *model.Model
	missing      float64
	warnings     []string
	setup, solve time.Duration
	findings
	// ownComponents says that the findings give the components, in the field's terms.
	ownComponents bool
	// ofOtherSlices says that the model is not of the data's own slices, as a forecast is not.
	ofOtherSlices bool
	// scores holds, by mode, those that a field scales or signs in its own way.
	scores     map[int]*mat.Dense
	laterSteps []func() error
}

// afterSaving adds a step that waits until the model is safe, such as a test or a
// further output. It may add findings and warnings.
func (f *fitted) afterSaving(step func() error) { f.laterSteps = append(f.laterSteps, step) }

// fittedCP adapts what the package cp returns.
func fittedCP(r *cp.Result, err error) (*fitted, error) {
	if r == nil {
		return nil, err
	}
	return &fitted{model: r.Model, missing: r.Missing, warnings: r.Warnings, setup: r.Setup, solve: r.Solve}, err
}

// score tests the model, if there are test cells.
func (j *fitJob) score(f *fitted) error {
	if j.test == nil {
		return nil
	}
	j.warnUnseen(*j.test, j.Test)
	score, err := f.model.Score(*j.test)
	if err != nil {
		return fmt.Errorf("%s: %w", j.Test, err)
	}
	j.result.Test = &score
	return nil
}

func (j *fitJob) summariseFit(f *fitted) {
	facts := modelFacts(f.model)
	facts["missing"] = f.missing
	facts["seconds"] = object{"read": j.readTime.Seconds(), "setup": f.setup.Seconds(), "solve": f.solve.Seconds()}
	maps.Copy(facts, f.facts)
	if processes := j.host.Processes; processes != nil {
		facts["processes"] = processes.plan.Group.Size()
		facts["reduced_bytes"] = processes.plan.Group.Reduced()
		facts["sent_bytes"] = processes.plan.Group.Sent()
	}
	test := j.result.Test
	if test != nil {
		facts["test"] = scoreFacts(*test)
	}
	// These are copied so that the summary does not keep the job's data alive.
	readTime := j.readTime
	ranking := j.Leading
	j.summarise(facts, func(p *page) {
		p.ranking = ranking
		p.run(f.model.Run)
		if f.missing > 0 {
			p.linef("Missing cells, left out of the fit: %.0f.", f.missing)
		}
		if test != nil {
			p.row(scoreSentence(*test))
		}
		p.bands(f.model)
		f.describe(p)
		if !f.ownComponents {
			p.components(f.model)
		}
		p.gap()
		p.linef("Read in %.3f s and fitted in %.3f s.", readTime.Seconds(), (f.setup + f.solve).Seconds())
	})
}

func (j *fitJob) draw(ctx context.Context, f *fitted) error {
	sections := j.relationSections()
	for _, more := range f.sections {
		sections = append(sections, more()...)
	}
	if test := j.result.Test; test != nil {
		sentence := report.Text(scoreSentence(*test))
		sections = append(sections, report.Section{Title: "Test", Blocks: []report.Block{sentence}})
	}
	o := report.Options{
		Data:          j.data.Tensor,
		Title:         pageTitle(j.source),
		Leading:       j.Leading,
		OwnComponents: f.ownComponents,
	}
	if f.ofOtherSlices {
		o.Data = nil
	}
	return j.drawModel(ctx, j.Drawing, f.model, o, sections...)
}

func pageTitle(source Source) string { return filepath.Base(source.String()) }
