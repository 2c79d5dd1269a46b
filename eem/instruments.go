package eem

import (
	"fmt"
	"math"
	"regexp"
	"slices"
)

// caryPattern matches the name of a scan, such as lake_EX_250.00.
var caryPattern = regexp.MustCompile(`(?i)_EX_([\d.,]+)$`)

// caryScans returns the excitation of each scan, if this is a Cary Eclipse file.
func (e *export) caryScans() []float64 {
	for _, row := range e.above {
		names := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" })
		if excitation := headings(names, caryPattern); excitation != nil {
			return excitation
		}
	}
	return nil
}

// cary reads a column of wavelengths and one of intensities for each scan.
func (e *export) cary(excitation []float64) (*Matrix, error) {
	columns, err := e.columns(2 * len(excitation))
	if err != nil {
		return nil, err
	}
	// The monochromator reports where it stopped, which varies a little.
	emission := columns[0]
	slack := math.Abs(emission[1]-emission[0]) / 4
	scans := make([][]float64, len(excitation))
	for j := range scans {
		scans[j] = columns[2*j+1]
		for i, em := range columns[2*j] {
			if math.Abs(em-emission[i]) > slack {
				return nil, fmt.Errorf("line %d: the scan at %g nm has emission %g nm, but the first scan has %g nm",
					e.body[i].Line, excitation[j], em, emission[i])
			}
		}
	}
	return fromScans("Cary Eclipse", emission, excitation, scans), nil
}

// shimadzu reads emission scans that stand end to end in two columns.
func (e *export) shimadzu(excitation []float64) (*Matrix, error) {
	first := e.body[0].Cells[0]
	n := 1
	for n < len(e.body) && e.body[n].Cells[0] != first {
		n++
	}
	if n < 2 || n == len(e.body) || headings([]string{first}, headingPattern) == nil {
		return nil, errNoMatrix
	}
	columns, err := e.columns(2)
	if err != nil {
		return nil, err
	}
	emission := columns[0][:n]
	for i, em := range columns[0] {
		if em != emission[i%n] {
			return nil, fmt.Errorf("line %d has emission %g nm where the first scan has %g nm",
				e.body[i].Line, em, emission[i%n])
		}
	}
	scans := slices.Collect(slices.Chunk(columns[1], n))
	switch last := scans[len(scans)-1]; {
	case len(last) < n:
		return nil, fmt.Errorf("the last scan has %d of %d wavelengths: is the file cut short?", len(last), n)
	case len(excitation) == 0:
		return nil, fmt.Errorf("the file does not give the excitation of its %d scans: pass `excitation=FROM:TO:STEP`",
			len(scans))
	case len(excitation) != len(scans):
		return nil, fmt.Errorf("the file has %d scans, but `excitation` gives %d wavelengths",
			len(scans), len(excitation))
	}
	return fromScans(shimadzu, emission, slices.Clone(excitation), scans), nil
}
