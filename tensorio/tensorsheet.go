package tensorio

import (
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

func tensorSheet(x tensor.Tensor, o WriteOptions) table.Sheet {
	if asMatrix(Outline(x), o) {
		return matrixSheet(x)
	}
	values := Column{Name: "value", Numbers: x.Values()}
	sheet := table.Sheet{Name: "data", Rows: values.len()}
	stride := sheet.Rows
	for mode, size := range x.Shape() {
		stride /= size
		axis, step := x.Axes()[mode], stride
		label := func(e int) string { return axis.Label(e / step % size) }
		if listed, ok := x.(listedTensor); ok {
			index := listed.Cells().Index[mode]
			label = func(e int) string { return axis.Label(int(index[e])) }
		}
		sheet.Columns = append(sheet.Columns, table.Series{Name: longName(axis, mode), Text: label})
	}
	sheet.Columns = append(sheet.Columns, values.series())
	return sheet
}

// matrixSheet gives a matrix both edges if it has labels along either. If the
// labels are numbers, a blank corner marks them as labels.
func matrixSheet(x tensor.Tensor) table.Sheet {
	rows, columns := x.Axes()[0], x.Axes()[1]
	width, values := x.Shape()[1], x.Values()
	sheet := table.Sheet{Name: "data", Rows: x.Shape()[0]}
	sheet.NoHeader = len(rows.Labels)+len(rows.Coords)+len(columns.Labels)+len(columns.Coords) == 0
	if !sheet.NoHeader {
		corner := either(table.IsText(rows.Label(0)) && table.IsText(columns.Label(0)), rows.Name, "")
		sheet.Columns = append(sheet.Columns, table.Series{Name: corner, Text: rows.Label})
	}
	for j := range width {
		sheet.Columns = append(
			sheet.Columns,
			table.Series{Name: columns.Label(j), Number: func(i int) float64 { return values[i*width+j] }},
		)
	}
	return sheet
}
