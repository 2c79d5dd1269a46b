package polyad

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensorio"
)

func (e *eemStudy) checkOutputs(s *session) error {
	r := e.request
	samples := e.corrected.Tensor.Shape()[eem.SampleMode]
	for _, path := range []string{r.Fmax, r.Concentrations, r.Indices} {
		if err := s.checkTableOutput(path, samples, 2); err != nil {
			return err
		}
	}
	if r.OpenFluor != "" {
		if err := atomicfile.Check(r.OpenFluor, reportBytes, s.inputs...); err != nil {
			return err
		}
	}
	return e.corrected.CheckStandards(e.analytes)
}

// explain adds the components as fluorophores and their calibration. It saves those
// before the validation, which takes longer than the fit.
func (e *eemStudy) explain(ctx context.Context, s *session, result *cp.Result, f *fitted) (err error) {
	e.components, err = eem.Describe(result.Model)
	if err != nil {
		return err
	}
	var warnings []string
	e.calibrations, warnings, err = e.components.Calibrate(e.analytes)
	if err != nil {
		return err
	}
	f.warnings = slices.Concat(f.warnings, e.components.Warnings, warnings)
	f.add(e.facts(), e.describe, e.sections)
	f.ownComponents = true
	s.result.Details = e.components
	unsaved := e.save(s)
	if e.request.NoSplitHalf || e.known != nil {
		return unsaved
	}
	return cmp.Or(unsaved, e.validate(ctx, result, f))
}

func (e *eemStudy) sections() []report.Section {
	sections := e.components.Sections(e.corrected, e.calibrations)
	if e.indices != nil {
		sections = append(sections, e.indices.Section())
	}
	return sections
}

func (e *eemStudy) validate(ctx context.Context, result *cp.Result, f *fitted) error {
	v, err := diagnose.SplitHalf(ctx, e.corrected.Tensor, result.Model, eem.SampleMode, result.Options)
	if errors.Is(err, diagnose.ErrNotApplicable) {
		f.warnings = append(f.warnings, err.Error())
		f.add(object{"split_half": nil}, nil, nil)
		return nil
	}
	if err != nil {
		return err
	}
	if !v.Valid {
		f.warnings = append(f.warnings, eem.Verdict(v))
	}
	facts := object{"split_half": object{"valid": v.Valid, "least": v.Least, "congruences": eem.Congruences(v)}}
	describe := func(p *page) {
		p.gap()
		p.linef("The %s.", p.spell(eem.Verdict(v)))
	}
	f.add(facts, describe, func() []report.Section { return []report.Section{e.components.ValidationSection(v)} })
	return nil
}

func (e *eemStudy) sampleNames() []string { return e.components.Axes[eem.SampleMode].Labels }

func (e *eemStudy) fmax(component int) []float64 { return mat.Col(nil, component, e.components.Fmax) }

func (e *eemStudy) facts() object {
	components := []object{}
	for r, peak := range e.components.Peaks {
		component := object{"excitation": peak.Excitation, "emission": peak.Emission, "fmax": e.fmax(r)}
		components = append(components, component)
	}
	calibrations := []object{}
	for _, c := range e.calibrations {
		calibrations = append(calibrations, object{
			"analyte":        c.Analyte,
			"component":      c.Component + 1,
			"slope":          c.Slope,
			"intercept":      c.Intercept,
			"r2":             c.R2,
			"rmse":           c.RMSE,
			"concentrations": c.Found,
		})
	}
	return object{
		"samples":      e.sampleNames(),
		"unit":         e.corrected.Unit,
		"steps":        e.corrected.Steps,
		"components":   components,
		"calibrations": calibrations,
	}
}

func (e *eemStudy) describe(p *page) {
	nm := func(wavelength float64) string { return fmt.Sprintf("%.0f nm", wavelength) }
	p.gap()
	p.row("Component", "Excitation", "Emission", "Fmax ("+e.corrected.Unit+")")
	for r, peak := range e.components.Peaks {
		span := report.Number(slices.Min(e.fmax(r))) + " to " + report.Number(slices.Max(e.fmax(r)))
		p.row(fluorophoreName(r), nm(peak.Excitation), nm(peak.Emission), span)
	}
	if e.calibrations != nil {
		p.gap()
		p.row("Analyte", "Component", "Slope", "Intercept", "R²")
	}
	for _, c := range e.calibrations {
		p.row(shorten(c.Analyte), fluorophoreName(c.Component), c.Slope, c.Intercept, fmt.Sprintf("%.4f", c.R2))
	}
}

func fluorophoreName(component int) string { return fmt.Sprint("C", component+1) }

func (e *eemStudy) save(s *session) error {
	samples := tensorio.Column{Name: "sample", Text: e.sampleNames()}
	fmax := []tensorio.Column{samples}
	for r := range e.components.Peaks {
		fmax = append(fmax, tensorio.Column{Name: fluorophoreName(r), Numbers: e.fmax(r)})
	}
	concentrations := []tensorio.Column{samples}
	for _, c := range e.calibrations {
		concentrations = append(concentrations, tensorio.Column{Name: c.Analyte, Numbers: c.Found})
	}
	return cmp.Or(
		s.saveTable("fmax", "Fmax", fmax),
		s.saveTable("concentrations", "the concentrations", concentrations),
		e.saveOpenFluor(s),
	)
}

func (e *eemStudy) saveOpenFluor(s *session) error {
	path := e.request.OpenFluor
	if path == "" {
		return nil
	}
	header := map[string]string{"unit": e.corrected.Unit, "preprocess": strings.Join(e.corrected.Steps, "; ")}
	err := atomicfile.Write(path, func(w io.Writer) error { return e.components.WriteOpenFluor(w, header) })
	if err == nil {
		s.savedf("Saved the spectra in %s.", path)
	}
	return err
}

// saveIndices keeps the table of indices, and says which are blank if it was asked for.
func (e *eemStudy) saveIndices(s *session) (err error) {
	e.indices, err = e.corrected.Indices()
	if err != nil {
		return err
	}
	columns := []tensorio.Column{{Name: "sample", Text: e.indices.Samples}}
	for k, name := range e.indices.Names {
		columns = append(columns, tensorio.Column{Name: name, Numbers: mat.Col(nil, k, e.indices.Values)})
	}
	if e.request.Indices != "" {
		s.warn(e.indices.Warnings...)
	}
	return s.saveTable("indices", "the indices", columns)
}
