// Package matfile reads and writes MATLAB's MAT-files of versions 4 and 5, as
// MathWorks' "MAT-File Format" specifies them. MATLAB's options -v6 and -v7
// both give version 5, the second compressed.
package matfile

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// A Class is a family of MATLAB values.
type Class string

// The classes.
const (
	Numeric Class = "numeric" // logical arrays too
	Sparse  Class = "sparse"
	Text    Class = "text"
	Cell    Class = "cell"
	Struct  Class = "struct"
	Object  Class = "object" // an old-style one: a struct with a class name
	// Opaque values, such as strings, tables and function handles, have an
	// undocumented form and are not read.
	Opaque Class = "opaque"
)

// A Header says what an array is.
type Header struct {
	Name      string
	Class     Class
	ClassName string
	Shape     []int
	// Type is a numeric array's class in MATLAB. The file may hold a narrower one.
	Type rawarray.Type
	// Complex arrays are read without their values.
	Complex bool
}

// An Array is a MATLAB value. Its methods accept nil, so lookups can be chained.
type Array struct {
	Header
	// Values holds a numeric array in row-major order, or a sparse one's entries.
	Values []float64
	// Singles takes the place of Values for a numeric array that the file holds in float32.
	Singles []float32
	// Tensor, if not nil, takes the place of Values for a numeric array that is to be written.
	Tensor *tensor.Dense
	// Index holds the row and column, from 0, of each sparse entry. They are read
	// in any order, and must be given to a writer by columns.
	Index [2][]int32
	// Rows holds text.
	Rows []string
	// Fields names the fields of a struct or object.
	Fields []string
	// Elements holds cells, or each struct's fields in turn, in column-major order.
	Elements []*Array
}

// NewNumeric returns an array of doubles over values in row-major order.
func NewNumeric(values []float64, shape ...int) *Array {
	return &Array{Header: Header{Class: Numeric, Type: rawarray.Float64, Shape: shape}, Values: values}
}

// NewText returns a row of ASCII text.
func NewText(ascii string) *Array {
	return &Array{Header: Header{Class: Text, Shape: []int{1, len(ascii)}}, Rows: []string{ascii}}
}

// NewCell returns a column of cells.
func NewCell(cells ...*Array) *Array {
	return &Array{Header: Header{Class: Cell, Shape: []int{len(cells), 1}}, Elements: cells}
}

// NewObject returns an object that has a value for each field.
func NewObject(class string, fields []string, values ...*Array) *Array {
	return &Array{Header: Header{Class: Object, ClassName: class, Shape: []int{1, 1}}, Fields: fields, Elements: values}
}

// Len returns the number of cells, or of structs that have fields.
func (a *Array) Len() int {
	if a == nil {
		return 0
	}
	return len(a.Elements) / max(1, len(a.Fields))
}

// Field returns a field of a single struct or object, or nil.
func (a *Array) Field(name string) *Array { return a.FieldAt(0, name) }

// FieldAt returns a field of element i of a struct array, or nil.
func (a *Array) FieldAt(i int, name string) *Array {
	if i >= a.Len() || !slices.Contains(a.Fields, name) {
		return nil
	}
	return a.Elements[i*len(a.Fields)+slices.Index(a.Fields, name)]
}

// Cell returns the cell at a row and column of the first page, or nil.
func (a *Array) Cell(row, column int) *Array {
	if a.Len() == 0 || a.Class != Cell || row >= a.Shape[0] || column >= a.Shape[1] {
		return nil
	}
	return a.Elements[column*a.Shape[0]+row]
}

// Numbers returns the Values of a real numeric array, into which it moves any Singles,
// and otherwise nil.
func (a *Array) Numbers() []float64 {
	if a == nil || a.Class != Numeric {
		return nil
	}
	a.setCells(tensor.Storage{Float64: rawarray.Widened(a.Cells())})
	return a.Values
}

// Cells returns the values of a numeric array as a tensor's data.
func (a *Array) Cells() tensor.Storage { return tensor.Storage{Float64: a.Values, Float32: a.Singles} }

func (a *Array) setCells(s tensor.Storage) { a.Values, a.Singles = s.Float64, s.Float32 }

// Strings returns the rows of text, or the text in each cell, without the
// blanks that pad it. It returns nil for anything else.
func (a *Array) Strings() []string {
	if a == nil {
		return nil
	}
	var texts []string
	for _, row := range a.Rows {
		texts = append(texts, strings.TrimRight(row, " \x00"))
	}
	if a.Class == Cell {
		for _, cell := range a.Elements {
			if cell.Class != Text && !slices.Contains(cell.Shape, 0) {
				return nil
			}
			texts = append(texts, cell.Text())
		}
	}
	return texts
}

// Text returns Strings as lines of one string.
func (a *Array) Text() string { return strings.Join(a.Strings(), "\n") }

// textRows cuts UTF-16 code units, in column-major order, into rows.
func textRows(units []uint16, count int) []string {
	if len(units) == 0 {
		return nil
	}
	rows, row := make([]string, count), make([]uint16, len(units)/count)
	for i := range rows {
		for j := range row {
			row[j] = units[j*count+i]
		}
		rows[i] = string(utf16.Decode(row))
	}
	return rows
}

func codeUnits(values []float64) []uint16 {
	units := make([]uint16, len(values))
	for i, v := range values {
		units[i] = uint16(v)
	}
	return units
}

func (h Header) count() float64 { return rawarray.Layout{Shape: h.Shape}.Count() }
