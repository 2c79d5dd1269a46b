package eem

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// A Spectrum is an absorbance or a correction factor at each of some
// wavelengths, which rise or fall throughout.
type Spectrum struct{ Wavelengths, Values []float64 }

// Known returns the wavelengths and values of the points that are not missing.
func (s *Spectrum) Known() (points [2][]float64) {
	for i, v := range s.Values {
		if numbers.Finite(v) {
			points[0] = append(points[0], s.Wavelengths[i])
			points[1] = append(points[1], v)
		}
	}
	return points
}

// ReadSpectrum reads a table whose two columns are wavelength and value.
func ReadSpectrum(path string, o ReadOptions) (*Spectrum, error) {
	t, err := readSpectra(path, o)
	if err != nil {
		return nil, err
	}
	if len(t.spectra) != 1 {
		return nil, fmt.Errorf("%s has %d columns, but a spectrum has two: wavelength and value",
			path, len(t.spectra)+1)
	}
	return t.spectra[0], nil
}

// ReadAbsorbance reads spectra by sample: from a table with a column of
// wavelengths and a named column for each sample, or from a folder in which each
// has a file under its own name. Such a file has two columns or, as an Aqualog's
// has, one that is headed "Abs". The folder may hold the matrices too.
func ReadAbsorbance(path string, o ReadOptions) (map[string]*Spectrum, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readAbsorbanceFolder(path, o)
	}
	t, err := readSpectra(path, o)
	if err != nil {
		return nil, err
	}
	bySample := map[string]*Spectrum{}
	for k, name := range t.header {
		if bySample[name] != nil {
			return nil, fmt.Errorf("%s has two columns for %q", path, name)
		}
		bySample[name] = t.spectra[k]
	}
	if s := t.absorbance(); s != nil {
		bySample[stem(filepath.Base(path))] = s
	} else if t.header == nil {
		return nil, fmt.Errorf("%s has no header that names the sample of each column", path)
	}
	return bySample, nil
}

func readAbsorbanceFolder(folder string, o ReadOptions) (map[string]*Spectrum, error) {
	all, err := tables(folder, o.Skip)
	if err != nil {
		return nil, err
	}
	var paths []string
	var spectra []*Spectrum
	for _, path := range all {
		s, err := readOwnAbsorbance(filepath.Join(folder, path), o)
		if err != nil {
			return nil, err
		}
		if s != nil {
			paths = append(paths, path)
			spectra = append(spectra, s)
		}
	}
	bySample := map[string]*Spectrum{}
	for k, name := range distinctNames(paths) {
		bySample[name] = spectra[k]
	}
	for k, path := range paths {
		bySample[stem(path)] = spectra[k]
	}
	return bySample, nil
}

// readOwnAbsorbance returns nil for a file that is something else, such as a matrix.
func readOwnAbsorbance(path string, o ReadOptions) (*Spectrum, error) {
	t, err := readSpectra(path, o)
	switch {
	case errors.Is(err, errNoSpectrum):
		return nil, nil
	case err == nil && t.absorbance() != nil:
		return t.absorbance(), nil
	case err == nil:
		err = fmt.Errorf(`%s has %d columns, and not just one that is headed "Abs"`, path, len(t.spectra)+1)
	}
	if _, notMatrix := ReadFile(path, o); notMatrix != nil {
		return nil, err
	}
	return nil, nil
}

var errNoSpectrum = errors.New("it holds no rows of a wavelength and a value")

// A spectraTable holds the columns after the first, and any names above them.
type spectraTable struct {
	spectra []*Spectrum
	header  []string
}

var absorbanceHeading = regexp.MustCompile(`(?i)^abs(orbance)?\.?( ?[(\[].*)?$`)

// absorbance returns the only spectrum, or the only one that is headed so, or nil.
func (t spectraTable) absorbance() *Spectrum {
	if len(t.spectra) == 1 {
		return t.spectra[0]
	}
	if len(filter(t.header, absorbanceHeading.MatchString)) != 1 {
		return nil
	}
	return t.spectra[slices.IndexFunc(t.header, absorbanceHeading.MatchString)]
}

func readSpectra(path string, o ReadOptions) (spectraTable, error) {
	return withFile(path, func(r io.Reader, format table.Format) (t spectraTable, err error) {
		lines, err := readLines(r, format, o)
		if err != nil {
			return t, err
		}
		wavelengthsFirst(lines.Rows)
		e := newExport(lines)
		withNotes := e.width()
		width := withNotes
		for width > 2 && e.holdsNotes(width-1) {
			width--
		}
		if width < 2 || !slices.ContainsFunc(e.body, beginsWithWavelength) {
			return t, errNoSpectrum
		}
		for _, row := range slices.Backward(e.above) {
			if filled := len(row.Filled()); width <= filled && filled <= withNotes {
				t.header = row.Cells[1:width]
			}
		}
		for k, row := range e.body {
			e.body[k].Cells = row.Cells[:min(width, len(row.Cells))]
		}
		columns, err := e.columns(width)
		if err != nil {
			return t, err
		}
		for _, values := range columns[1:] {
			t.spectra = append(t.spectra, &Spectrum{columns[0], values})
		}
		return t, checkWavelengths(columns[0])
	})
}

func beginsWithWavelength(row table.Row) bool {
	nm, _ := table.Number(row.Cells[0])
	return isWavelength(nm)
}

var wavelengthHeading = regexp.MustCompile(`(?i)^wave ?length`)

// wavelengthsFirst moves to the front the one column that the first row calls wavelength.
func wavelengthsFirst(rows []table.Row) {
	if len(rows) == 0 || len(filter(rows[0].Cells, wavelengthHeading.MatchString)) != 1 {
		return
	}
	header := rows[0].Filled()
	column := slices.IndexFunc(header, wavelengthHeading.MatchString)
	if len(rows) < 2 || len(rows[1].Filled()) != len(header) || header[0] == "" { // it is a title
		return
	}
	for _, row := range rows {
		if column < len(row.Cells) {
			row.Cells[0], row.Cells[column] = row.Cells[column], row.Cells[0]
		}
	}
}

// holdsNotes reports whether a column of the body has no number.
func (e *export) holdsNotes(column int) bool {
	return !slices.ContainsFunc(e.body, func(row table.Row) bool { return isNumberAt(row, column) })
}

func isNumberAt(row table.Row, column int) bool {
	return column < len(row.Cells) && table.CountNumbers(row.Cells[column:column+1]) == 1
}

// at returns the spectrum at other wavelengths, along a curve through its known
// values. Beyond their ends it is NaN.
func (s *Spectrum) at(nm []float64, curve interp.FittablePredictor) ([]float64, error) {
	if len(s.Values) != len(s.Wavelengths) {
		return nil, fmt.Errorf("%d values do not match %d wavelengths", len(s.Values), len(s.Wavelengths))
	}
	if err := checkWavelengths(s.Wavelengths); err != nil {
		return nil, err
	}
	var xs, ys []float64
	places, _ := Range{}.pick(s.Wavelengths)
	for _, i := range places {
		if !math.IsNaN(s.Values[i]) {
			xs = append(xs, s.Wavelengths[i])
			ys = append(ys, s.Values[i])
		}
	}
	if len(xs) < 3 {
		curve = &interp.PiecewiseLinear{}
	}
	values := slices.Repeat([]float64{math.NaN()}, len(nm))
	if len(xs) < 2 {
		return values, nil
	}
	if err := curve.Fit(xs, ys); err != nil {
		return nil, err
	}
	for i, w := range nm {
		if xs[0] <= w && w <= xs[len(xs)-1] {
			values[i] = curve.Predict(w)
		}
	}
	return values, nil
}

// over is at for a spectrum that must cover all the wavelengths, which are
// those that the option can narrow.
func (s *Spectrum) over(nm []float64, curve interp.FittablePredictor, option string) ([]float64, error) {
	values, err := s.at(nm, curve)
	i := slices.IndexFunc(values, math.IsNaN)
	if i < 0 {
		return values, err
	}
	known := s.Known()[0]
	if len(known) < 2 {
		return nil, errors.New("it has fewer than two values")
	}
	return nil, fmt.Errorf("it does not reach %.6g nm; `%s=%g:%g` keeps the wavelengths that it covers",
		nm[i], option, slices.Min(known), slices.Max(known))
}
