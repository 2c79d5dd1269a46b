package eem

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensor"
)

// Apply fits corrected samples with spectra that are known: those of a model of other samples,
// or of an OpenFluor file, which has no mode of samples. In the result's model each spectrum has
// a peak of 1, and the samples' factor is their Fmax. Of the options, it uses those that
// [cp.Project] does.
func Apply(ctx context.Context, known *model.Model, samples *tensor.Dense, o cp.Options) (*cp.Result, error) {
	if err := cmp.Or(known.Validate(), tensor.Check(samples)); err != nil {
		return nil, err
	}
	fit := fitSpectra
	if len(known.Factors) == len(samples.Shape()) {
		fit = project
	}
	r, err := fit(ctx, known, samples, o)
	if err != nil {
		return nil, err
	}
	c, err := Describe(r.Model)
	if err != nil {
		return nil, err
	}
	r.Model.Factors[SampleMode] = c.Fmax
	r.Model.Factors[EmissionMode] = c.Emission
	r.Model.Factors[ExcitationMode] = c.Excitation
	r.Model.Weights = slices.Repeat([]float64{1}, len(c.Peaks))
	r.Model.Preprocessing = nil
	r.DataNorm = 0 // which was that of the scaled samples
	return r, nil
}

func project(ctx context.Context, m *model.Model, samples *tensor.Dense, o cp.Options) (*cp.Result, error) {
	if err := checkAxes(m.Axes); err != nil {
		return nil, fmt.Errorf("the model is not one of fluorescence: %w", err)
	}
	return cp.Project(ctx, m, samples, SampleMode, o)
}

func fitSpectra(ctx context.Context, spectra *model.Model, samples *tensor.Dense, o cp.Options) (*cp.Result, error) {
	to := reference.Target{Axes: samples.Axes(), Shape: samples.Shape(), Skip: []int{SampleMode}}
	library, err := reference.FromModel(spectra, to)
	if err != nil {
		return nil, err
	}
	nonnegative := true
	r, err := reference.Fit(ctx, samples, library, SampleMode, reference.Options{
		Loss:        cp.Gaussian,
		NonNegative: &nonnegative,
		All:         true,
		Weights:     o.Weights,
		Threads:     o.Threads,
	})
	if err != nil {
		return nil, err
	}
	for _, mode := range library.Modes() { // a peak may lie between the samples' wavelengths, or beyond them
		r.Model.Factors[mode] = library.Profiles[mode]
		r.Model.Axes[mode] = library.Axes[mode]
	}
	run := r.Model.Run
	return &cp.Result{
		Model:    r.Model,
		Run:      run,
		Fit:      1 - run.Error,
		Missing:  samples.Missing(),
		Warnings: r.Warnings,
	}, nil
}

// The steps that change the size of the fluorescence, as their descriptions begin.
const (
	spectralStep      = "spectral correction"
	blankStep         = "blank subtraction"
	ramanStep         = "Raman normalisation"
	normalisationStep = "normalisation by the instrument"
)

// CheckSteps returns an error unless the samples have had each of the steps of a model's own
// samples that makes their Fmax compare. The inner filter is the caller's to judge, since
// clear samples need no correction for it.
func (c *Corrected) CheckSteps(ofModel []string) error {
	for _, step := range []string{spectralStep, blankStep, ramanStep, normalisationStep} {
		switch then, now := hasStep(ofModel, step), hasStep(c.Steps, step); {
		case then && !now:
			return fmt.Errorf("the model's samples had %s, but these have not, so their Fmax would not compare: "+
				"give them their blanks by `blank`, or export them alike", step)
		case now && !then && step == ramanStep:
			return fmt.Errorf("the model's samples had no %s, so Fmax would be in other units: pass `keep-units`", step)
		}
	}
	return nil
}

// UnitAfter returns the unit of samples that have had some steps.
func UnitAfter(steps []string) string {
	if hasStep(steps, ramanStep) {
		return RamanUnits
	}
	return InstrumentUnits
}

func hasStep(steps []string, beginning string) bool {
	return slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, beginning) })
}
