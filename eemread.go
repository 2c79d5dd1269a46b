package polyad

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensorio"
)

func (r *EEM) declareCorrections(set *optionSet) {
	set.group = GroupPreparation
	set.add(&r.Excitation, "excitation", "the `WAVELENGTHS` that Shimadzu's files lack, as FROM:TO:STEP or a list")
	set.add(&r.ExRange, "ex-range", "keep the excitation `FROM:TO`, in nm")
	set.add(&r.EmRange, "em-range", "keep the emission `FROM:TO`, in nm")
	set.add(&r.ExCorrection, "ex-correction", "multiply by the instrument's excitation factors in `FILE`")
	set.add(&r.EmCorrection, "em-correction", "multiply by the instrument's emission factors in `FILE`")
	set.add(&r.Blank, "blank", "the `TEXT` in the names of blanks, a folder of blanks named after their samples, "+
		"one file for all, or none (default blank, blk, milliq, mq or nano)")
	set.add(&r.Absorbance, "absorbance",
		"correct for the inner filter by the spectra in `PATH`: a file for each sample, a column, or none")
	set.add(&r.PathCM, "path-cm", "the `LENGTH` over which `absorbance` was measured").byDefault(1).positive()
	set.add(&r.KeepUnits, "keep-units", "do not convert to Raman units")
	set.add(&r.Rayleigh, "rayleigh", "remove this `BAND` round Rayleigh scatter: a half width in nm, BELOW:ABOVE or "+
		"none; a second is for the second order (default 10)")
	set.add(&r.Raman, "raman", "the same `BAND` for Raman scatter (default 10)")
	set.add(&r.Interpolate, "interpolate", "fill the bands from either side, instead of leaving them missing")
	set.table(&r.Dilution, "dilution", "multiply by this `FACTOR`, or by each sample's in a table")
	set.table(&r.Standards, "standards",
		"calibrate by the known concentrations in `FILE`: a row for each standard, a column for each analyte")
}

// corrections returns those that need no file.
func (r *EEM) corrections() (eem.Corrections, error) {
	c := eem.Corrections{
		Emission:   eem.Range(valueOr(r.EmRange, Interval{})),
		Excitation: eem.Range(valueOr(r.ExRange, Interval{})),
		PathCM:     valueOr(r.PathCM, 1),
		KeepUnits:  r.KeepUnits,
		Scatter:    eem.Scatter{Interpolate: r.Interpolate},
	}
	if r.PathCM != nil && r.Absorbance == "" {
		return c, usagef("`path-cm` needs `absorbance`")
	}
	for _, name := range r.Exclude {
		c.Exclude = append(c.Exclude, strings.TrimPrefix(strings.TrimPrefix(name, "sample="), "1="))
	}
	err := cmp.Or(
		fitting.Blame("rayleigh", parseBands(r.Rayleigh, &c.Scatter.Rayleigh)),
		fitting.Blame("raman", parseBands(r.Raman, &c.Scatter.Raman)),
	)
	return c, err
}

// parseBands reads one band for both orders, or one for each.
func parseBands(text string, orders *[2]eem.Band) error {
	if text == "" {
		return nil
	}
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

// fileOptions returns how to read the study's files.
func (r *EEM) fileOptions() (o eem.ReadOptions, err error) {
	o = eem.ReadOptions{
		Blank:    r.Blank,
		Encoding: r.Encoding,
		Decimal:  r.Decimal,
		Skip:     []string{r.Absorbance, r.EmCorrection, r.ExCorrection, r.Dilution, r.Standards},
	}
	if r.Excitation != "" {
		o.Excitation, err = parseSeries(r.Excitation)
	}
	return o, fitting.Blame("excitation", err)
}

// load reads and corrects the samples.
func (e *eemStudy) load(s *session, raw reader) (*dataset, error) {
	r := e.request
	corrections, err := r.corrections()
	if err != nil {
		return nil, err
	}
	files, err := r.fileOptions()
	if err != nil {
		return nil, err
	}
	o, err := raw.options()
	if err != nil {
		return nil, err
	}
	corrections.Missing = o.Missing
	files.Tables = s.host.Tables
	files.MissingText = o.MissingText
	s.inputs = append(s.inputs, files.Skip...)
	if e.known != nil && len(e.known.Factors) == 3 && r.Axis == nil {
		raw.like = e.known // which gives an array its wavelengths
		raw.freeModes = []int{eem.SampleMode}
	}
	samples, err := r.readSamples(s, raw, files)
	if err != nil {
		return nil, err
	}
	corrections.ExcitationFactors = e.corrections.ExcitationFactors // those of a model, if any
	corrections.EmissionFactors = e.corrections.EmissionFactors
	e.corrections = corrections
	if err := e.readTables(s, &e.corrections, samples, files); err != nil {
		return nil, err
	}
	e.corrected, err = eem.Correct(samples, e.corrections)
	if err != nil {
		return nil, err
	}
	s.warn(e.corrected.Warnings...)
	if e.known != nil {
		if err := e.checkAlike(s); err != nil {
			return nil, err
		}
	}
	return &dataset{Input: &tensorio.Input{Tensor: e.corrected.Tensor}, source: r.Data, corrections: e.record()}, nil
}

// readsFiles reports whether the data is an instrument's files, and not an array.
func (r *EEM) readsFiles() bool {
	info, err := os.Stat(r.Data.Path)
	return err == nil && r.Data.isFile() && (info.IsDir() || r.Modes == nil && eem.IsTable(r.Data.Path))
}

func (r *EEM) readSamples(s *session, raw reader, files eem.ReadOptions) ([]*eem.Matrix, error) {
	if r.readsFiles() {
		return r.readFolder(s, files)
	}
	if err := s.options.refuse("a folder of matrices", "blank", "excitation", "keep-units"); err != nil {
		return nil, err
	}
	x, err := s.loadDense(r.Data, raw)
	if err != nil {
		return nil, err
	}
	samples, err := eem.FromTensor(x)
	for i, sample := range samples {
		sample.Name = r.Data.IndexBase.Label(x.Axes()[eem.SampleMode], i)
	}
	return samples, err
}

func (r *EEM) readFolder(s *session, files eem.ReadOptions) ([]*eem.Matrix, error) {
	err := s.options.refuse("an array of samples", "var", "axis", "modes", "value", "header", "row-labels", "sheet")
	if err != nil {
		return nil, err
	}
	study, err := eem.ReadFolder(r.Data.Path, files)
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, study.Files...)
	s.notef("%s: %v", r.Data, study)
	s.warn(study.Warnings...)
	return study.Samples, nil
}

// readTables reads the files that the options name.
func (e *eemStudy) readTables(s *session, c *eem.Corrections, samples []*eem.Matrix, files eem.ReadOptions) error {
	r := e.request
	dilutionFile := r.Dilution
	if factor := parseNumbers(r.Dilution, ","); len(factor) == 1 {
		dilutionFile = ""
		c.Dilution = map[string]float64{}
		for _, m := range samples {
			c.Dilution[m.Name] = factor[0]
		}
	}
	absorbance := r.Absorbance
	if absorbance == noAbsorbance {
		absorbance = ""
	}
	return cmp.Or(
		readIfGiven(s, "ex-correction", r.ExCorrection, &c.ExcitationFactors, eem.ReadSpectrum, files),
		readIfGiven(s, "em-correction", r.EmCorrection, &c.EmissionFactors, eem.ReadSpectrum, files),
		readIfGiven(s, "absorbance", absorbance, &c.Absorbance, eem.ReadAbsorbance, files),
		readIfGiven(s, "dilution", dilutionFile, &c.Dilution, eem.ReadDilution, files),
		readIfGiven(s, "standards", r.Standards, &e.analytes, eem.ReadQuantities, files),
	)
}

func readIfGiven[T any](
	s *session, option, path string, into *T, read func(string, eem.ReadOptions) (T, error), files eem.ReadOptions,
) (err error) {
	if path == "" {
		return nil
	}
	usual := tensorio.Options{Encoding: files.Encoding, Decimal: files.Decimal, MissingText: files.MissingText}
	*into, err = readOtherTaking(s, cellOptions, path, usual, func(o tensorio.Options) (T, error) {
		files.Encoding = o.Encoding
		files.Separator = o.Separator
		files.Sheet = o.Sheet
		files.Decimal = o.Decimal
		files.MissingText = o.MissingText
		return read(path, files)
	})
	if err != nil {
		return fmt.Errorf("`%s`: %w", option, err)
	}
	return nil
}
