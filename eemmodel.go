package polyad

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// This file applies a model of fluorescence, and its corrections, to new samples.

// isFluorescence reports whether the command eem made a model.
func isFluorescence(m *model.Model) bool {
	corrections := m.Treatment().Corrections
	return corrections != nil && corrections.Command == "eem"
}

// The options that new samples take from a model. Those of the first list may be done twice.
var (
	repeatableCorrections = []string{"ex-range", "em-range", "rayleigh", "raman", "interpolate"}
	rawCorrections        = []string{"ex-correction", "em-correction", "blank", "absorbance", "path-cm", "dilution"}
	folderCorrections     = []string{"excitation", "keep-units"}
)

// record returns how the samples were corrected.
func (e *eemStudy) record() *model.Corrections {
	if e.alreadyCorrected {
		return e.known.Treatment().Corrections
	}
	record := &model.Corrections{
		Command:   "eem",
		Options:   map[string][]string{},
		Curves:    map[string][2][]float64{},
		FromArray: !e.request.readsFiles(),
		Steps:     e.corrected.Steps,
	}
	options := optionsOf(e.request)
	for _, name := range slices.Concat(repeatableCorrections, rawCorrections, folderCorrections) {
		if options.given(name) {
			record.Options[name] = options.find(name).Texts()
		}
	}
	for name, factors := range e.factorsByOption() {
		if *factors != nil {
			record.Curves[name] = (*factors).Known()
		}
	}
	return record
}

func (e *eemStudy) factorsByOption() map[string]**eem.Spectrum {
	return map[string]**eem.Spectrum{
		"ex-correction": &e.corrections.ExcitationFactors,
		"em-correction": &e.corrections.EmissionFactors,
	}
}

// loadKnown reads the model that is to be applied.
func (e *eemStudy) loadKnown(s *session) error {
	taken := []string{"threads", "no-split-half"}
	if ofFit := s.options.givenIn(GroupFitting, taken...); ofFit != nil {
		return usagef("`%s` is for a fit, and `model` has been fitted already", ofFit[0])
	}
	if err := s.options.refuse("a fit, and `model` has been fitted already", "resume", "checkpoint"); err != nil {
		return err
	}
	m, err := s.loadModel(e.request.Model)
	if err != nil {
		return err
	}
	return e.inherit(m)
}

// inherit makes the request a copy that has the model's corrections, where it gives none itself.
func (e *eemStudy) inherit(m *model.Model) error {
	request := *e.request
	e.request = &request
	e.known = m
	if !isFluorescence(m) {
		request.EmRange = cmp.Or(request.EmRange, rangeOf(m, "emission"))
		request.ExRange = cmp.Or(request.ExRange, rangeOf(m, "excitation"))
		return nil
	}
	record := m.Treatment().Corrections
	e.alreadyCorrected = !record.FromArray && !request.readsFiles()
	names := repeatableCorrections
	if !e.alreadyCorrected {
		names = slices.Concat(names, rawCorrections)
	}
	if request.readsFiles() {
		names = slices.Concat(names, folderCorrections)
	}
	options := optionsOf(&request)
	for _, name := range names {
		if options.given(name) {
			continue
		}
		if err := e.inheritOption(options.find(name), record); err != nil {
			return err
		}
	}
	if request.Absorbance == "" || request.Absorbance == noAbsorbance {
		request.PathCM = nil
	}
	return nil
}

// noAbsorbance says that new samples are too clear to need a model's inner-filter correction.
const noAbsorbance = "none"

func (e *eemStudy) inheritOption(option *Option, record *model.Corrections) error {
	if curve, recorded := record.Curves[option.Name]; recorded {
		*e.factorsByOption()[option.Name] = &eem.Spectrum{Wavelengths: curve[0], Values: curve[1]}
		return nil
	}
	data := e.request.Data
	sameSamples := data.isFile() && filepath.Clean(data.Path) == filepath.Clean(e.known.Treatment().Source)
	for _, text := range record.Options[option.Name] {
		// What was measured for the model's own samples is not for others, which may have the same names.
		switch {
		case sameSamples:
		case option.Name == "absorbance" && text != noAbsorbance:
			return usagef("the model's samples were corrected for the inner filter: " +
				"give eem the `absorbance` of these, or `absorbance=none`")
		case option.Name == "dilution" && len(parseNumbers(text, ",")) != 1:
			return usagef("the model's samples had a table of dilutions: " +
				"give eem the `dilution` of these, which may be 1")
		case option.Name == "blank" && exists(text):
			continue
		}
		if err := option.Set(text); err != nil {
			return fmt.Errorf("the model's record of `%s`: %w", option.Name, err)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// rangeOf returns the wavelengths of a model's mode, or nil if it has no such mode.
func rangeOf(m *model.Model, name string) *Interval {
	for _, axis := range m.Axes {
		if axis.Name == name && len(axis.Coords) > 0 {
			return &Interval{From: floats.Min(axis.Coords), To: floats.Max(axis.Coords)}
		}
	}
	return nil
}

// checkAlike refuses samples whose Fmax would not compare with that of the model's own.
func (e *eemStudy) checkAlike(s *session) error {
	record := e.known.Treatment().Corrections
	switch {
	case !isFluorescence(e.known):
	case e.alreadyCorrected:
		s.notef("The model was fitted to an instrument's files, so the array is taken to be corrected already.")
		e.corrected.Unit = eem.UnitAfter(record.Steps)
	case !record.FromArray && record.Steps != nil:
		return e.corrected.CheckSteps(record.Steps)
	}
	return nil
}

// apply finds the Fmax of the samples that the job has read. further, if not nil, saves more.
func (e *eemStudy) apply(ctx context.Context, j *fitJob, o cp.Options, further func() error) error {
	outline := outlineOfFit(model.CP, j.data.Tensor, []int{e.known.Rank()}, o)
	return j.fit(ctx, outline, func() (*fitted, error) {
		result, err := eem.Apply(ctx, e.known, e.corrected.Tensor, o)
		if err != nil {
			return nil, err
		}
		onGrid, _, err := fitting.OnModelSlices(result.Model, e.corrected.Tensor)
		if err != nil {
			return nil, err
		}
		e.corrected.Tensor = onGrid.(*tensor.Dense)
		j.data.Tensor = onGrid
		f, _ := fittedCP(result, nil)
		f.add(scoreFactsOf(f.model, eem.SampleMode), nil, nil)
		f.afterSaving(func() error { return e.explain(ctx, j.session, result, f) })
		if further != nil {
			f.afterSaving(further)
		}
		return f, nil
	})
}

// projectFluorescence is what the command eem does with a model.
func (r *Project) projectFluorescence(ctx context.Context, s *session, m *model.Model) error {
	study := &eemStudy{request: &EEM{Data: r.Data, Reading: r.Reading}}
	if err := study.inherit(m); err != nil {
		return err
	}
	j, err := r.newJob(s)
	if err != nil {
		return err
	}
	if err := j.readBy(model.CP, func() (*dataset, error) { return study.load(s, j.reader) }); err != nil {
		return err
	}
	o := cp.Options{Threads: r.Threads}
	if r.Weights.given() {
		o.Weights, err = s.loadWeights(r.Weights, j.data, j.reader)
		if err != nil {
			return err
		}
	}
	return study.apply(ctx, j, o, func() error {
		return r.saveScores(s, scoreColumns(s.result.Model, eem.SampleMode, componentHeadings(m.Rank())))
	})
}
