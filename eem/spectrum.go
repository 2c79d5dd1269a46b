package eem

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// A Spectrum is an absorbance or a correction factor at each of some
// wavelengths, which rise or fall throughout.
type Spectrum struct{ Wavelengths, Values []float64 }

// ReadSpectrum reads a table whose two columns are wavelength and value.
func ReadSpectrum(path string, o ReadOptions) (*Spectrum, error) {
	spectra, _, err := readSpectra(path, o)
	if err != nil {
		return nil, err
	}
	if len(spectra) != 1 {
		return nil, fmt.Errorf("%s has %d columns, but a spectrum has two: wavelength and value", path, len(spectra)+1)
	}
	return spectra[0], nil
}

// ReadAbsorbance reads spectra by sample: from a table with a column of
// wavelengths and a named column for each sample, or from a folder in which
// each has a file of two columns under its own name.
func ReadAbsorbance(path string, o ReadOptions) (map[string]*Spectrum, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readAbsorbanceFolder(path, o)
	}
	spectra, header, err := readSpectra(path, o)
	if err != nil {
		return nil, err
	}
	bySample := map[string]*Spectrum{}
	for k, name := range header {
		if bySample[name] != nil {
			return nil, fmt.Errorf("%s has two columns for %q", path, name)
		}
		bySample[name] = spectra[k]
	}
	if len(spectra) == 1 {
		bySample[stem(filepath.Base(path))] = spectra[0]
	} else if header == nil {
		return nil, fmt.Errorf("%s has no header that names the sample of each column", path)
	}
	return bySample, nil
}

func readAbsorbanceFolder(folder string, o ReadOptions) (map[string]*Spectrum, error) {
	paths, err := tables(folder, nil)
	if err != nil {
		return nil, err
	}
	byPath, bySample := map[string]*Spectrum{}, map[string]*Spectrum{}
	for k, name := range distinctNames(paths) {
		s, err := ReadSpectrum(filepath.Join(folder, paths[k]), o)
		if err != nil && !errors.Is(err, errNoSpectrum) {
			return nil, err
		}
		if err == nil {
			byPath[stem(paths[k])], bySample[name] = s, s
		}
	}
	maps.Copy(bySample, byPath)
	return bySample, nil
}

var errNoSpectrum = errors.New("it holds no rows of a wavelength and a value")

// readSpectra returns the columns after the first, and any names above them.
func readSpectra(path string, o ReadOptions) (spectra []*Spectrum, header []string, err error) {
	spectra, err = withFile(path, func(r io.Reader, format table.Format) (spectra []*Spectrum, err error) {
		e, err := readExport(r, format, o)
		if err != nil {
			return nil, err
		}
		width := e.width()
		if width < 2 {
			return nil, errNoSpectrum
		}
		for _, row := range slices.Backward(e.above) {
			if len(row.Filled()) == width {
				header = row.Cells[1:width]
			}
		}
		columns, err := e.columns(width)
		if err != nil {
			return nil, err
		}
		for _, values := range columns[1:] {
			spectra = append(spectra, &Spectrum{columns[0], values})
		}
		return spectra, checkWavelengths(columns[0])
	})
	return spectra, header, err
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
			xs, ys = append(xs, s.Wavelengths[i]), append(ys, s.Values[i])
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
// those that the flag can narrow.
func (s *Spectrum) over(nm []float64, curve interp.FittablePredictor, flag string) ([]float64, error) {
	values, err := s.at(nm, curve)
	if i := slices.IndexFunc(values, math.IsNaN); i >= 0 {
		return nil, fmt.Errorf("it does not reach %.6g nm; %s leaves wavelengths out", nm[i], flag)
	}
	return values, err
}
