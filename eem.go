package polyad

import (
	"context"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/model"
)

// EEM corrects fluorescence matrices and fits PARAFAC. It gives the tables "fmax",
// "concentrations" and "indices". Its details are a *eem.Components.
type EEM struct {
	Data         Source
	WriteExample bool
	// Model, or an OpenFluor file, is applied to the samples in place of a fit.
	Model Source

	// Excitation is FROM:TO:STEP or a list.
	Excitation                 string
	ExRange, EmRange           *Interval
	ExCorrection, EmCorrection string
	Blank                      string
	Absorbance                 string
	PathCM                     *float64
	KeepUnits                  bool
	// Rayleigh and Raman are each a half width, BELOW:ABOVE or "none", or two such
	// between commas for the two orders.
	Rayleigh, Raman string
	Interpolate     bool
	// Dilution is a number, or a table's path.
	Dilution  string
	Standards string

	Rank Rank
	Fitting
	NoSplitHalf bool
	Reading
	Saving
	Resampling
	Corrected                       string
	NoFit                           bool
	Fmax, Concentrations, OpenFluor string
	Indices                         string
}

var eemCommand = Command{
	Name:    "eem",
	Purpose: "Correct fluorescence matrices and fit PARAFAC",
	Description: "Read the excitation-emission matrices in a folder and those within it, correct them as staRdom " +
		"does, and fit nonnegative PARAFAC to the samples, each scaled to the same size (`scale=none` leaves them " +
		"as they are). Split-half validation follows.\n\n" +
		"The files are tables with wavelengths along their edges, or the text exports of a Cary Eclipse, Aqualog, " +
		"FluoroMax-4, Hitachi F-7000 or Shimadzu. Each sample takes the blank that bears its name, or else those " +
		"of its folder. The data may also be a sample × emission × excitation array.\n\n" +
		"With `model`, the samples are corrected as that model's were, and get their Fmax from its spectra.",
	New: func() Request { return new(EEM) },
}

func (r *EEM) signal() signalFit {
	return signalFit{&r.Rank, &r.Fitting, &r.Reading, &r.Saving, &r.Resampling, "corrected", &r.Corrected, &r.NoFit}
}

func (r *EEM) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the folder of matrices, or an array").required()
	set.add(&r.WriteExample, "write-example", "only write a simulated raw study into the folder, which must be new")
	set.add(&r.Model, "model", "in place of a fit, apply `MODEL` and its corrections, or an OpenFluor file").
		Group = GroupPreparation
	r.declareCorrections(set)
	r.signal().declare(set, "the first")
	set.reword("exclude", "leave out these `SAMPLES`, as in a,b or sample=a,b").Repeats = false
	set.group = GroupFitting
	set.add(&r.NoSplitHalf, "no-split-half", "skip the validation, which fits six halves of the samples")
	set.output(&r.Fmax, "fmax", "save each sample's Fmax in the table `FILE`")
	set.output(&r.Concentrations, "concentrations", "save what `standards` gives for each sample in the table `FILE`")
	set.output(&r.OpenFluor, "openfluor", "save the spectra in `FILE`, for the OpenFluor database")
	set.output(&r.Indices, "indices", "save each sample's FI, HIX, BIX and Coble's peaks in the table `FILE`")
}

func (r *EEM) run(ctx context.Context, s *session) error {
	switch {
	case r.WriteExample:
		return r.writeExample(s)
	case r.Concentrations != "" && r.Standards == "":
		return usagef("`concentrations` needs `standards`")
	case r.NoFit && r.Standards != "":
		return usagef("`standards` needs a fit, which `no-fit` leaves out")
	}
	study := &eemStudy{request: r}
	if r.Model.given() {
		if err := study.loadKnown(s); err != nil {
			return err
		}
	}
	signal := study.request.signal()
	j, err := signal.read(s, r.Data, func(raw reader) (*dataset, error) { return study.load(s, raw) })
	if err != nil {
		return err
	}
	if err := study.checkOutputs(s); err != nil {
		return err
	}
	if err := study.saveIndices(s); err != nil {
		return err
	}
	if study.known != nil && !r.NoFit {
		if err := signal.announce(j, study.corrected.Steps); err != nil {
			return err
		}
		return study.apply(ctx, j, cp.Options{Threads: r.Threads}, nil)
	}
	return signal.run(ctx, j, study.corrected.Steps, cpFit{
		defaults: eem.FitOptions(),
		explain: func(ctx context.Context, result *cp.Result, f *fitted) error {
			return study.explain(ctx, s, result, f)
		},
	})
}

func (r *EEM) writeExample(s *session) error {
	for _, o := range s.options.all {
		if o.Given() && o.Group != GroupArguments && o.Name != "write-example" {
			return usagef("`write-example` takes no other option")
		}
	}
	if err := eem.WriteExample(r.Data.Path); err != nil {
		return err
	}
	s.savedf("Wrote a simulated study of 16 mixtures of three fluorophores in %s.", r.Data)
	s.summarise(object{"output": r.Data.Path}, nil)
	return nil
}

// An eemStudy is what one run of an EEM request has read and found.
type eemStudy struct {
	request *EEM
	// known is the model that is applied, if one is. alreadyCorrected says that the samples
	// come as an array, though its own came as an instrument's files.
	known            *model.Model
	alreadyCorrected bool

	corrections eem.Corrections
	indices     *eem.Indices
	corrected   *eem.Corrected
	analytes    []eem.Quantity

	components   *eem.Components
	calibrations []eem.Calibration
}
