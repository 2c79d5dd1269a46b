package polyad

import (
	"cmp"
	"context"

	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/report"
)

// Report draws a model, and gives the page in the result. Its page's option is
// called "output".
type Report struct {
	// Data is optional, and adds the residuals and outliers.
	Model, Data Source
	Reading
	Drawing
	Interpreting
}

var reportCommand = Command{
	Name:    "report",
	Purpose: "Draw a model on one page, or as figures for a paper",
	Description: "Draw a model on one HTML page that needs no network: its components, leverage, convergence and " +
		"the command that repeats it. With DATA, the page also shows the residuals and names the outliers. " +
		"If DATA is the file that was fitted, it is read with the input options of that run unless others are given.",
	New: func() Request { return new(Report) },
}

func (r *Report) declare(set *optionSet) {
	declareModel(set, &r.Model)
	set.argument(&r.Data, "data", "the data that was fitted, for residuals and outliers")
	r.Reading.declare(set)
	r.declareAs(set, "output")
	r.Interpreting.declare(set)
}

func (r *Report) run(ctx context.Context, s *session) error {
	m, err := s.loadModel(r.Model, r.Axis...)
	if err != nil {
		return err
	}
	conditions, err := s.readConditions(r.Group, modelDataset(m, r.Model))
	if err != nil {
		return err
	}
	o := report.Options{Title: pageTitle(r.Model), Leading: r.Leading}
	if r.Data.given() {
		o.Title = pageTitle(r.Data)
		o.Data, err = s.loadFitted(r.Data, m, r.Reading)
	} else {
		err = s.options.refuseInput("DATA, and there is none", "axis")
	}
	if err := cmp.Or(err, s.checkDrawing(r.Drawing)); err != nil {
		return err
	}
	f := &fitted{model: m}
	f.add(object{"page": r.Report, "figures": r.Figures}, nil, nil)
	if err := s.relate(ctx, f, conditions); err != nil {
		return err
	}
	if err := s.saveLeaders(r.Interpreting, m); err != nil {
		return err
	}
	sections := append(s.relationSections(), reference.Key(m))
	if err := s.drawModel(ctx, r.Drawing, m, o, sections...); err != nil {
		return err
	}
	s.summarise(f.facts, f.describe)
	return nil
}
