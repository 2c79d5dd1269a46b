package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// eemFlags say how to read and correct fluorescence.
type eemFlags struct {
	files eem.ReadOptions
	eem.Corrections
	absorbance, emFactors, exFactors, dilution, standards string

	// What load found.
	corrected *eem.Corrected
	analytes  []eem.Quantity
}

func (f *eemFlags) register(cmd *cobra.Command) {
	groupPrepare.add(cmd, func(set *pflag.FlagSet) {
		parsedVar(
			set,
			"excitation",
			"the `WAVELENGTHS` that Shimadzu's files lack, as FROM:TO:STEP or a list",
			func(text string) (err error) {
				f.files.Excitation, err = parseSeries(text)
				return err
			},
		)
		set.StringSliceVar(&f.Exclude, "exclude", nil, "leave out these `SAMPLES`, as in a,b or sample=a,b")
		parsedVar(
			set, "ex-range", "keep the excitation `FROM:TO`, in nm", interval(&f.Excitation.From, &f.Excitation.To),
		)
		parsedVar(set, "em-range", "keep the emission `FROM:TO`, in nm", interval(&f.Emission.From, &f.Emission.To))
		set.StringVar(&f.exFactors, "ex-correction", "", "multiply by the instrument's excitation factors in `FILE`")
		set.StringVar(&f.emFactors, "em-correction", "", "multiply by the instrument's emission factors in `FILE`")
		set.StringVar(
			&f.files.Blank,
			"blank",
			"",
			"the `TEXT` in the name of each folder's blank, or one file for all, or none (default blank, milliq, mq or nano)",
		)
		set.StringVar(
			&f.absorbance,
			"absorbance",
			"",
			"correct for the inner filter by the spectra in `PATH`: a file for each sample, or a column",
		)
		set.Float64Var(&f.PathCM, "path-cm", 1, "the `LENGTH` over which --absorbance was measured")
		set.BoolVar(&f.KeepUnits, "keep-units", false, "do not convert to Raman units")
		parsedVar(
			set,
			"rayleigh",
			"remove this `BAND` round Rayleigh scatter: a half width in nm, BELOW:ABOVE or none; a second is for the second order (default 10)",
			bands(&f.Scatter.Rayleigh),
		)
		parsedVar(set, "raman", "the same `BAND` for Raman scatter (default 10)", bands(&f.Scatter.Raman))
		set.BoolVar(
			&f.Scatter.Interpolate,
			"interpolate",
			false,
			"fill the bands from either side, instead of leaving them missing",
		)
		set.StringVar(&f.dilution, "dilution", "", "multiply by this `FACTOR`, or by each sample's in a table")
		set.StringVar(
			&f.standards,
			"standards",
			"",
			"calibrate by the known concentrations in `FILE`: a row for each standard, a column for each analyte",
		)
	})
}

// bands returns a parser of one band for both orders, or one for each.
func bands(orders *[2]eem.Band) func(string) error {
	return func(text string) error {
		first, second, two := strings.Cut(text, ",")
		if !two {
			second = first
		}
		for k, word := range []string{first, second} {
			switch nm := parseNumbers(word, ":"); {
			case strings.EqualFold(word, "none") || nm != nil && slices.Min(nm) == 0 && slices.Max(nm) == 0:
				orders[k] = eem.Band{Keep: true}
			case nm == nil || len(nm) > 2 || slices.Min(nm) < 0:
				return errors.New("a band is a half width in nm, BELOW:ABOVE or none")
			case len(nm) == 1:
				orders[k] = eem.Band{Width: nm[0]}
			default:
				orders[k] = eem.Band{Below: nm[0], Above: nm[1]}
			}
		}
		return nil
	}
}

// load reads and corrects the samples.
func (f *eemFlags) load(s *session, path string, input *inputFlags) (*tensorio.Input, error) {
	if !(f.PathCM > 0) || input.cmd.Flags().Changed("path-cm") && f.absorbance == "" {
		return nil, usagef("--path-cm must be above 0, and needs --absorbance")
	}
	o, err := input.options()
	if err != nil {
		return nil, err
	}
	for k, name := range f.Exclude {
		f.Exclude[k] = strings.TrimPrefix(strings.TrimPrefix(name, "sample="), "1=")
	}
	f.Missing, f.files.Encoding, f.files.Decimal = o.Missing, o.Encoding, o.Decimal
	f.files.Skip = []string{f.absorbance, f.emFactors, f.exFactors, f.dilution, f.standards}
	s.inputs = append(s.inputs, f.files.Skip...)
	readSamples := f.readArray
	if info, err := os.Stat(path); err == nil && (info.IsDir() || o.Modes == nil && eem.IsTable(path)) {
		readSamples = f.readFolder
	}
	samples, err := readSamples(s, path, input)
	if err != nil {
		return nil, err
	}
	if err := f.readTables(samples); err != nil {
		return nil, err
	}
	f.corrected, err = eem.Correct(samples, f.Corrections)
	if err != nil {
		return nil, err
	}
	s.warn(f.corrected.Warnings...)
	return &tensorio.Input{Tensor: f.corrected.Tensor}, nil
}

func (f *eemFlags) readFolder(s *session, path string, input *inputFlags) ([]*eem.Matrix, error) {
	if err := refuse(input.cmd, "an array of samples", "var", "axis", "modes", "value", "header", "row-labels",
		"sheet"); err != nil {
		return nil, err
	}
	study, err := eem.ReadFolder(path, f.files)
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, study.Files...)
	s.notef("%s: %v", path, study)
	if study.Others != nil {
		s.warn("left out these files, which hold no matrix and which no flag names: " + table.List(study.Others))
	}
	if study.Blanks == nil && f.files.Blank != eem.NoBlank {
		s.warn(
			"found no blank, so none is subtracted and the units are the instrument's; --blank names one, and --blank none says that there is none",
		)
	}
	return study.Samples, nil
}

func (f *eemFlags) readArray(s *session, path string, input *inputFlags) ([]*eem.Matrix, error) {
	if err := refuse(input.cmd, "a folder of matrices", "blank", "excitation", "keep-units"); err != nil {
		return nil, err
	}
	x, err := s.loadDense(path, input)
	if err != nil {
		return nil, err
	}
	return eem.FromTensor(x)
}

// readTables reads the files that the flags name.
func (f *eemFlags) readTables(samples []*eem.Matrix) error {
	if factor := parseNumbers(f.dilution, ","); len(factor) == 1 {
		f.Dilution, f.dilution = map[string]float64{}, ""
		for _, m := range samples {
			f.Dilution[m.Name] = factor[0]
		}
	}
	return cmp.Or(
		readIfGiven("ex-correction", f.exFactors, &f.ExcitationFactors, eem.ReadSpectrum, f.files),
		readIfGiven("em-correction", f.emFactors, &f.EmissionFactors, eem.ReadSpectrum, f.files),
		readIfGiven("absorbance", f.absorbance, &f.Absorbance, eem.ReadAbsorbance, f.files),
		readIfGiven("dilution", f.dilution, &f.Dilution, eem.ReadDilution, f.files),
		readIfGiven("standards", f.standards, &f.analytes, eem.ReadQuantities, f.files),
	)
}

func readIfGiven[T any](
	flag, path string, into *T, read func(string, eem.ReadOptions) (T, error), o eem.ReadOptions,
) (err error) {
	if path == "" {
		return nil
	}
	*into, err = read(path, o)
	if err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	return nil
}
