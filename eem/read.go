package eem

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// ReadOptions settle what files may leave open.
type ReadOptions struct {
	// Excitation gives the wavelength of each scan in a file that lacks them, as
	// Shimadzu's do.
	Excitation []float64
	// Blank says which files of a folder are blanks: those whose name holds this
	// text or matches it as a shell pattern. It may also be the path of one blank
	// for all samples, that of a folder of blanks named after their samples, or
	// [NoBlank]. By default a blank has the word "blank", "blk", "milliq", "mq" or
	// "nano" in its name, or the ending that an Aqualog gives it.
	Blank string
	// Skip lists files and folders that hold something else.
	Skip []string
	// Encoding names the encoding of text that is neither UTF-8 nor marked.
	Encoding string
	// Decimal is "point" or "comma", for files in which 1,234 could be either.
	Decimal string
	// Separator and Sheet are those of [tensorio.Options].
	Separator, Sheet string
	// MissingText lists words that mean "missing", such as "Over", besides NA and
	// the like.
	MissingText []string
	// Tables holds tables in memory, which [ReadQuantities] and [ReadDilution] take in
	// place of the paths that are their keys.
	Tables map[string]*tensorio.Table
}

func (o ReadOptions) table(format table.Format) table.Options {
	return table.Options{
		Format:    format,
		Encoding:  o.Encoding,
		Separator: o.Separator,
		Sheet:     o.Sheet,
		Decimal:   o.Decimal,
		Missing:   o.MissingText,
	}
}

// errNoMatrix is for a file that is something else, not a damaged matrix.
var errNoMatrix = errors.New("it holds no matrix with wavelengths along its top and down its first column")

const shimadzu = "Shimadzu"

// Read reads one matrix, as the file has it, from a table with wavelengths
// along its edges or from the text export of a Cary Eclipse, Aqualog,
// FluoroMax-4, Hitachi F-7000 or Shimadzu fluorometer.
func Read(r io.Reader, o ReadOptions) (*Matrix, error) { return read(r, table.CSV, o) }

func read(r io.Reader, format table.Format, o ReadOptions) (*Matrix, error) {
	lines, err := readLines(r, format, o)
	if err != nil {
		return nil, err
	}
	e := newExport(lines)
	var m *Matrix
	switch scans := e.caryScans(); {
	case len(e.body) < 2:
		return nil, errNoMatrix
	case scans != nil:
		m, err = e.cary(scans)
	case e.width() < 2:
		return nil, errNoMatrix
	case e.width() == 2:
		m, err = e.shimadzu(o.Excitation)
	default:
		m, err = e.grid()
	}
	if err != nil {
		return nil, err
	}
	return m, m.check()
}

// An export is a run of rows that each begin with a number, and what stands
// above them. Any log below them is dropped.
type export struct {
	*table.Lines
	above, body []table.Row
}

func readLines(r io.Reader, format table.Format, o ReadOptions) (*table.Lines, error) {
	lines, err := table.ReadLines(r, o.table(format))
	if err != nil {
		return nil, err
	}
	dropEmptyColumns(lines.Rows)
	return lines, nil
}

func newExport(lines *table.Lines) *export {
	isData := func(row table.Row) bool { return len(row.Cells) > 1 && table.CountNumbers(row.Cells[:1]) == 1 }
	e, rows := &export{Lines: lines}, lines.Rows
	first := slices.IndexFunc(rows, isData)
	if first < 0 {
		return e
	}
	end := len(rows)
	for end > first && table.CountNumbers(rows[end-1].Cells) <= 1 {
		end--
	}
	for end < len(rows) && table.CountNumbers(rows[end].Cells[:1]) == 1 { // a wavelength with no values
		end++
	}
	e.above, e.body = rows[:first], rows[first:end]
	return e
}

// dropEmptyColumns removes those that a spreadsheet leaves before and between the rest.
func dropEmptyColumns(rows []table.Row) {
	var used []bool
	for _, row := range rows {
		for column, cell := range row.Filled() {
			if column == len(used) {
				used = append(used, false)
			}
			used[column] = used[column] || cell != ""
		}
	}
	for column, isUsed := range slices.Backward(used) {
		for k := 0; !isUsed && k < len(rows); k++ {
			if column < len(rows[k].Cells) {
				rows[k].Cells = slices.Delete(rows[k].Cells, column, column+1)
			}
		}
	}
}

// width counts the columns of the body that hold anything.
func (e *export) width() (width int) {
	for _, row := range e.body {
		width = max(width, len(row.Filled()))
	}
	return width
}

// columns parses the body, and returns it column by column.
func (e *export) columns(width int) ([][]float64, error) {
	values, err := e.Numbers(e.body, width)
	if err != nil {
		return nil, err
	}
	columns := make([][]float64, width)
	for k, v := range values {
		if k%width == 0 && !isWavelength(v) {
			row := e.body[k/width]
			return nil, fmt.Errorf("line %d: %.40q is not a wavelength in nm", row.Line, row.Cells[0])
		}
		columns[k%width] = append(columns[k%width], v)
	}
	return columns, nil
}

func (e *export) mentions(text string) bool {
	return slices.ContainsFunc(e.above, func(row table.Row) bool { return strings.HasPrefix(row.Cells[0], text) })
}

// normalised looks for an Aqualog's "Normalized by 75.3", with a divisor other than 1.
func (e *export) normalised() bool {
	return slices.ContainsFunc(e.above, func(row table.Row) bool {
		divisor, stated := strings.CutPrefix(row.Cells[0], "Normalized by ")
		value, _ := table.Number(divisor)
		return stated && value != 1
	})
}

// fromScans returns the matrix that has an emission scan for each excitation.
func fromScans(format string, emission, excitation []float64, scans [][]float64) *Matrix {
	m := &Matrix{Format: format, Emission: excitation, Excitation: emission, Values: slices.Concat(scans...)}
	m.transpose()
	return m
}

// headingPattern matches a wavelength as people head a column with it: 250,
// "250 nm", "Ex 250", or X250 from R.
var headingPattern = regexp.MustCompile(`(?i)^(?:x|e[xm][a-z]*)?[ _=]*(\d[\d.,e+]*) ?(?:nm)?$`)

// headings returns the wavelengths in cells, or nil unless all hold one.
func headings(cells []string, pattern *regexp.Regexp) (nm []float64) {
	for _, cell := range cells {
		parts := pattern.FindStringSubmatch(cell)
		if parts == nil {
			return nil
		}
		w, _ := table.Number(parts[1])
		if !isWavelength(w) {
			return nil
		}
		nm = append(nm, w)
	}
	return nm
}

// grid reads a table with wavelengths along its top and down its first column.
func (e *export) grid() (*Matrix, error) {
	top, err := e.takeTop()
	if err != nil {
		return nil, err
	}
	columns, err := e.columns(1 + len(top))
	if err != nil {
		return nil, err
	}
	m := fromScans("table", columns[0], top, columns[1:])
	switch {
	case e.mentions("Data Points"):
		m.Format, m.Saturation = "Hitachi", 9999.9
	case e.mentions("Sample - Blank") || e.mentions("Normalized by"):
		m.Format = "Aqualog"
		m.BlankSubtracted = e.mentions("Sample - Blank")
		m.Normalised = e.normalised()
	case m.looksTransposed():
		m.Format = "table with excitation down its rows"
		m.transpose()
	}
	return m, nil
}

// takeTop returns the wavelengths that head the columns.
func (e *export) takeTop() ([]float64, error) {
	for k, row := range e.above {
		top := headings(row.Filled()[1:], headingPattern)
		if all := headings(row.Filled(), headingPattern); len(all) == e.width()-1 {
			top = all // R leaves out the corner
		}
		if len(top) < 2 {
			continue
		}
		for _, between := range e.above[k+1:] {
			if table.CountNumbers(between.Cells) > 1 {
				return nil, fmt.Errorf("line %d: %.40q is not a wavelength in nm", between.Line, between.Cells[0])
			}
		}
		return top, nil
	}
	// The corner holds a number, as from MATLAB, or is left out, as by R.
	cells, width := e.body[0].Filled(), e.width()
	if top := headings(cells[max(0, len(cells)-width+1):], headingPattern); checkWavelengths(top) == nil {
		e.body = e.body[1:]
		return top, nil
	}
	if len(e.above) > 0 && table.CountNumbers(e.above[len(e.above)-1].Cells) >= width/2 {
		return nil, fmt.Errorf("line %d does not hold a wavelength in nm for each column", e.above[len(e.above)-1].Line)
	}
	if e.mentions("Wavelength (nm)") && width%2 == 0 && cells[0] == e.body[0].Cells[2] {
		return nil, errors.New("it has a Cary Eclipse's pairs of columns, " +
			"but no names such as lake_EX_250.00 that give their excitation")
	}
	return nil, errNoMatrix
}

// looksTransposed reports whether both the grid and the signal say that the
// rows are excitation: light is emitted at longer wavelengths than it is absorbed.
func (m *Matrix) looksTransposed() bool {
	const beyondScatter = 20 // nm
	if slices.Min(m.Emission)+slices.Max(m.Emission) > slices.Min(m.Excitation)+slices.Max(m.Excitation) {
		return false
	}
	var stokes float64
	for i, em := range m.Emission {
		for j, v := range m.row(i) {
			if shift := em - m.Excitation[j]; math.Abs(shift) > beyondScatter && !math.IsNaN(v) {
				stokes += math.Copysign(v, shift)
			}
		}
	}
	return stokes < 0
}
