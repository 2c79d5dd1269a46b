package tensorio

import (
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A Column is a column of results. It has either Text or Numbers.
type Column struct {
	Name    string
	Text    []string
	Numbers []float64
}

func (c Column) series() table.Series {
	if c.Text != nil {
		return table.Series{Name: c.Name, Text: func(i int) string { return c.Text[i] }}
	}
	return table.Series{Name: c.Name, Number: func(i int) float64 { return c.Numbers[i] }}
}

func (c Column) len() int { return max(len(c.Text), len(c.Numbers)) }

// LabelColumns returns the columns that say what the indices of a mode of that
// size stand for: their labels under the given name, and any titles.
func LabelColumns(name string, axis tensor.Axis, size int) []Column {
	labels := Column{Name: name, Text: make([]string, size)}
	for i := range labels.Text {
		labels.Text[i] = axis.Label(i)
	}
	if len(axis.Titles) == 0 {
		return []Column{labels}
	}
	return []Column{labels, {Name: "title", Text: axis.Titles}}
}

// WriteTable saves columns of one length as CSV, TSV, a workbook or Parquet, by
// the path's extension. Text stays text, even if it looks like a formula.
func WriteTable(path string, columns ...Column) (err error) {
	defer pool.Recover(&err)
	sheet, err := columnSheet(columns)
	if err != nil {
		return err
	}
	return writeSheet(path, sheet)
}

// PrintTable is [WriteTable] to a stream, as CSV.
func PrintTable(w io.Writer, columns ...Column) error {
	sheet, err := columnSheet(columns)
	if err != nil {
		return err
	}
	return table.Write(w, table.CSV, sheet)
}

// CheckTableOutput is [CheckOutput] for [WriteTable].
func CheckTableOutput(path string, rows, columns int, inputs ...string) error {
	_, err := tableOutput(path, rows, columns, inputs)
	return err
}

func tableOutput(path string, rows, columns int, inputs []string) (output, error) {
	out, err := newOutput(path, "a table", func(f *format) bool { return f.table != "" })
	if err == nil {
		err = table.Fits(out.format.table, float64(rows), float64(columns))
	}
	if err != nil {
		return out, &atomicfile.Error{Path: path, Err: err}
	}
	return out, out.check(8*float64(rows)*float64(columns), inputs)
}

func writeSheet(path string, sheet table.Sheet) error {
	out, err := tableOutput(path, sheet.Rows, len(sheet.Columns), nil)
	if err != nil {
		return err
	}
	return out.write(func(w io.Writer) error { return table.Write(w, out.format.table, sheet) })
}

func columnSheet(columns []Column) (table.Sheet, error) {
	rows := 0
	if len(columns) > 0 {
		rows = columns[0].len()
	}
	return resultSheet(rows, nil, columns)
}

func resultSheet(rows int, labels []table.Series, results []Column) (table.Sheet, error) {
	sheet := table.Sheet{Name: "results", Rows: rows, Columns: slices.Clone(labels)}
	for _, c := range results {
		if c.len() != rows {
			return sheet, fmt.Errorf("column %q has %s, but the table has %d",
				c.Name, spell.Count(c.len(), "row"), rows)
		}
		sheet.Columns = append(sheet.Columns, c.series())
	}
	return sheet, nil
}
