package tensorio

import (
	"fmt"
	"math"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// asMatrix reports whether a tensor is written as a matrix rather than long.
func asMatrix(x TensorOutline, o WriteOptions) bool { return len(x.Shape) == 2 && !x.Listed && !o.Long }

func tableHolds(kind table.Format, x TensorOutline, o WriteOptions) error {
	switch {
	case asMatrix(x, o):
		return table.Fits(kind, float64(x.Shape[0]), float64(x.Shape[1])+1)
	case x.Listed:
		return table.Fits(kind, float64(x.Entries), float64(len(x.Shape)+1))
	}
	return table.Fits(kind, tensor.Size(x.Shape), float64(len(x.Shape)+1))
}

func tensorSheet(x tensor.Tensor, o WriteOptions) (table.Sheet, error) {
	if listed, ok := x.(listedTensor); ok {
		return listedSheet(x, listed.Cells())
	}
	if asMatrix(Outline(x), o) {
		return matrixSheet(x), nil
	}
	return longSheet(x), nil
}

// longSheet lists every cell of a full array.
func longSheet(x tensor.Tensor) table.Sheet {
	sheet := table.Sheet{Name: "data", Rows: tensor.Len(x)}
	stride := sheet.Rows
	for mode, size := range x.Shape() {
		stride /= size
		axis, step := x.Axes()[mode], stride
		label := func(e int) string { return axis.Label(e / step % size) }
		sheet.Columns = append(sheet.Columns, table.Series{Name: longName(axis, mode), Text: label})
	}
	sheet.Columns = append(sheet.Columns, table.Series{Name: "value", Number: rawarray.Lookup(x)})
	return sheet
}

// listedSheet lists a tensor's cells. A long table knows only the slices that it names, so
// further rows name the empty ones, with the value that an unlisted cell has.
func listedSheet(x tensor.Tensor, cells tensor.Cells) (table.Sheet, error) {
	n := cells.Len()
	sheet := table.Sheet{Name: "data", Rows: n}
	for mode, size := range x.Shape() {
		axis, index := x.Axes()[mode], cells.Index[mode]
		if size > 2*n+mostEmptySlices {
			return sheet, fmt.Errorf("a table needs a row to keep each empty slice, and mode %d has at least %d: "+
				"use .npz or .mat, or .tns with `shape`", mode+1, size-n)
		}
		empty := emptySlices(index, size)
		sheet.Rows = max(sheet.Rows, n+len(empty))
		label := func(e int) string {
			switch {
			case e < n:
				return axis.Label(int(index[e]))
			case e-n < len(empty):
				return axis.Label(empty[e-n])
			}
			return axis.Label(0)
		}
		sheet.Columns = append(sheet.Columns, table.Series{Name: longName(axis, mode), Text: label})
	}
	unlisted := either(Outline(x).Observed, math.NaN(), 0)
	value := func(e int) float64 {
		if e < n {
			return cells.Values[e]
		}
		return unlisted
	}
	sheet.Columns = append(sheet.Columns, table.Series{Name: "value", Number: value})
	return sheet, nil
}

// mostEmptySlices is how many rows a table may spend on empty slices, beyond one for
// each of its cells.
const mostEmptySlices = 1 << 20

func emptySlices(index []int32, size int) (empty []int) {
	used := make([]bool, size)
	for _, i := range index {
		used[i] = true
	}
	for i := range used {
		if !used[i] {
			empty = append(empty, i)
		}
	}
	return empty
}

// matrixSheet gives a matrix both edges if it has labels along either. If the
// labels are numbers, a blank corner marks them as labels.
func matrixSheet(x tensor.Tensor) table.Sheet {
	rows, columns := x.Axes()[0], x.Axes()[1]
	width, valueAt := x.Shape()[1], rawarray.Lookup(x)
	sheet := table.Sheet{Name: "data", Rows: x.Shape()[0]}
	sheet.NoHeader = len(rows.Labels)+len(rows.Coords)+len(columns.Labels)+len(columns.Coords) == 0
	if !sheet.NoHeader {
		corner := either(table.IsText(rows.Label(0)) && table.IsText(columns.Label(0)), rows.Name, "")
		sheet.Columns = append(sheet.Columns, table.Series{Name: corner, Text: rows.Label})
	}
	for j := range width {
		value := func(i int) float64 { return valueAt(i*width + j) }
		sheet.Columns = append(sheet.Columns, table.Series{Name: columns.Label(j), Number: value})
	}
	return sheet
}
