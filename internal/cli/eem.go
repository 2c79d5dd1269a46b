package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensorio"
)

// An eemJob is one run of the command eem.
type eemJob struct {
	preparedFit
	eemFlags
	fmaxPath, concentrationsPath, openFluorPath string
	example, noSplitHalf                        bool

	components   *eem.Components
	calibrations []eem.Calibration
}

func eemCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eem FOLDER",
		Short: "Correct fluorescence matrices and fit PARAFAC",
		Long: `Read the excitation-emission matrices in a folder and those within it, correct
them as staRdom does, and fit nonnegative PARAFAC to the samples, each scaled to
the same size (--scale none leaves them as they are). Split-half validation follows.

The files are tables with wavelengths along their edges, or the text exports of a
Cary Eclipse, Aqualog, FluoroMax-4, Hitachi F-7000 or Shimadzu. Each sample takes
the blank in its own folder. FOLDER may also be a sample × emission × excitation array.`,
		Example: `  polyad eem study --write-example
  polyad eem study/samples --absorbance study/absorbance --rank 3 --report study.html
  polyad eem study/samples --rayleigh 20:5,10 --ex-range 250:400 --no-fit --corrected corrected.npz`,
		Args: arguments(1, 1),
	}
	var j eemJob
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.BoolVar(
			&j.example, "write-example", false, "only write a simulated raw study into FOLDER, which must be new",
		)
	})
	j.eemFlags.register(cmd)
	j.preparedFit.register(s, cmd, "corrected")
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		set.BoolVar(&j.noSplitHalf, "no-split-half", false, "skip the validation, which fits six halves of the samples")
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &j.fmaxPath, "fmax", "save each sample's Fmax in the table `FILE`")
		outputVar(
			set,
			&j.concentrationsPath,
			"concentrations",
			"save what --standards gives for each sample in the table `FILE`",
		)
		outputVar(set, &j.openFluorPath, "openfluor", "save the spectra in `FILE`, for the OpenFluor database")
	})
	j.defaults, j.explain = eem.FitOptions(), j.describe
	cmd.RunE = func(_ *cobra.Command, args []string) error { return j.run(args[0]) }
	return cmd
}

func (j *eemJob) run(path string) error {
	switch {
	case j.example && j.set.NFlag() > 1:
		return usagef("--write-example takes no other flag")
	case j.example:
		return j.writeExample(path)
	case j.concentrationsPath != "" && j.standards == "":
		return usagef("--concentrations needs --standards")
	case j.noFit && j.standards != "":
		return usagef("--standards needs a fit, which --no-fit leaves out")
	}
	if err := j.read(j.load, path); err != nil {
		return err
	}
	if err := j.checkResults(); err != nil {
		return err
	}
	if err := j.preparedFit.run(j.corrected.Steps); err != nil || j.noFit {
		return err
	}
	return j.saveResults()
}

func (j *eemJob) writeExample(folder string) error {
	if err := eem.WriteExample(folder); err != nil {
		return err
	}
	j.job.notef("Wrote a simulated study of 16 mixtures of three fluorophores in %s.", folder)
	return nil
}

func (j *eemJob) checkResults() error {
	if err := j.job.checkTableOutputs(j.corrected.Tensor.Shape()[eem.SampleMode], 2, j.fmaxPath,
		j.concentrationsPath); err != nil {
		return err
	}
	if j.openFluorPath != "" {
		if err := atomicfile.Check(j.openFluorPath, reportBytes, j.job.inputs...); err != nil {
			return err
		}
	}
	return j.corrected.CheckStandards(j.analytes)
}

func (j *eemJob) describe(ctx context.Context, result *cp.Result, f *fitted) (err error) {
	j.components, err = eem.Describe(result.Model)
	if err != nil {
		return err
	}
	var warnings []string
	j.calibrations, warnings, err = j.components.Calibrate(j.analytes)
	if err != nil {
		return err
	}
	f.warnings = slices.Concat(f.warnings, j.components.Warnings, warnings)
	f.add(j.object(), j.summary, func() []report.Section { return j.components.Sections(j.corrected, j.calibrations) })
	f.ownComponents = true
	if j.noSplitHalf {
		return nil
	}
	return j.validate(ctx, result, f)
}

func (j *eemJob) validate(ctx context.Context, result *cp.Result, f *fitted) error {
	v, err := diagnose.SplitHalf(ctx, j.corrected.Tensor, result.Model, eem.SampleMode, result.Options)
	if errors.Is(err, diagnose.ErrNotApplicable) {
		f.warnings, f.extra["split_half"] = append(f.warnings, err.Error()), nil
		return nil
	} else if err != nil {
		return err
	}
	if !v.Valid {
		f.warnings = append(f.warnings, eem.Verdict(v))
	}
	f.add(object{"split_half": object{"valid": v.Valid, "least": v.Least, "congruences": eem.Congruences(v)}},
		func(p *page) { p.row(); p.linef("The %s.", eem.Verdict(v)) },
		func() []report.Section { return []report.Section{j.components.ValidationSection(v)} })
	return nil
}

func (j *eemJob) object() object {
	components, calibrations := []object{}, []object{}
	for r, peak := range j.components.Peaks {
		components = append(
			components,
			object{
				"excitation": peak.Excitation,
				"emission":   peak.Emission,
				"fmax":       mat.Col(nil, r, j.components.Fmax),
			},
		)
	}
	for _, c := range j.calibrations {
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
		"samples": j.components.Axes[eem.SampleMode].Labels, "unit": j.corrected.Unit, "steps": j.corrected.Steps,
		"components": components, "calibrations": calibrations,
	}
}

func (j *eemJob) summary(p *page) {
	p.row()
	p.row("Component", "Excitation", "Emission", "Fmax ("+j.corrected.Unit+")")
	for r, peak := range j.components.Peaks {
		fmax := j.components.Fmax.ColView(r)
		p.row(
			fmt.Sprint("C", r+1),
			fmt.Sprintf("%.0f nm", peak.Excitation),
			fmt.Sprintf("%.0f nm", peak.Emission),
			report.Number(mat.Min(fmax))+" to "+report.Number(mat.Max(fmax)),
		)
	}
	if j.calibrations != nil {
		p.row()
		p.row("Analyte", "Component", "Slope", "Intercept", "R²")
	}
	for _, c := range j.calibrations {
		p.row(shorten(c.Analyte), fmt.Sprint("C", c.Component+1), c.Slope, c.Intercept, fmt.Sprintf("%.4f", c.R2))
	}
}

func (j *eemJob) saveResults() error {
	samples := tensorio.Column{Name: "sample", Text: j.components.Axes[eem.SampleMode].Labels}
	fmax, concentrations := []tensorio.Column{samples}, []tensorio.Column{samples}
	for r := range j.components.Peaks {
		fmax = append(fmax, tensorio.Column{Name: fmt.Sprint("C", r+1), Numbers: mat.Col(nil, r, j.components.Fmax)})
	}
	for _, c := range j.calibrations {
		concentrations = append(concentrations, tensorio.Column{Name: c.Analyte, Numbers: c.Found})
	}
	err := cmp.Or(
		j.job.saveTable(j.fmaxPath, "Fmax", fmax...),
		j.job.saveTable(j.concentrationsPath, "the concentrations", concentrations...),
	)
	if err != nil || j.openFluorPath == "" {
		return err
	}
	if err := atomicfile.Write(j.openFluorPath, j.writeOpenFluor); err != nil {
		return err
	}
	j.job.notef("Saved the spectra in %s.", j.openFluorPath)
	return nil
}

func (j *eemJob) writeOpenFluor(w io.Writer) error {
	return j.components.WriteOpenFluor(
		w, map[string]string{"unit": j.corrected.Unit, "preprocess": strings.Join(j.corrected.Steps, "; ")},
	)
}
