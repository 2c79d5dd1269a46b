package cli

import (
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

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

// fittedCP adapts what the package cp returns.
func fittedCP(r *cp.Result, err error) (fitted, error) {
	if r == nil {
		return fitted{}, err
	}
	return fitted{model: r.Model, missing: r.Missing, warnings: r.Warnings, setup: r.Setup, solve: r.Solve}, err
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
		score, err = f.model.Score(*j.test)
		if err != nil {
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

func (j *fitJob) draw(f fitted) error {
	var sections []report.Section
	if f.sections != nil && j.pages.wanted() {
		sections = f.sections()
	}
	if s := j.score; s != nil {
		sections = append(
			sections,
			report.Section{Title: "Test", Blocks: []report.Block{report.Text(scoreSentence(*s))}},
		)
	}
	options := report.Options{Data: j.data.Tensor, Title: filepath.Base(j.cmd.Flags().Arg(0))}
	return j.pages.saveModel(j.cmd.Context(), j.session, f.model, options, sections...)
}
