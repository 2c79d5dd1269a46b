package tensorio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// tableFormat returns a format of rows and columns. It is named after its kind.
func tableFormat(kind table.Format, noun string, extensions []string, own ...flag) *format {
	return &format{
		name:       string(kind),
		noun:       noun,
		extensions: extensions,
		table:      kind,
		read: func(s *source, o Options) (*contents, error) {
			t, err := openTable(s, kind, o)
			if err != nil {
				return nil, err
			}
			return readTable(t, o)
		},
		readFlags: append(own, flagModes, flagValue, flagAcross, flagHeader, flagRowLabels, flagTotals,
			flagZone, flagDateOrder, flagDecimal, flagIgnore, flagMissingText),
		write: func(w io.Writer, x tensor.Tensor, o WriteOptions) error {
			sheet, err := tensorSheet(x, o)
			if err != nil {
				return err
			}
			return table.Write(w, kind, sheet)
		},
		writeFlags: []flag{flagLong},
		holds:      func(x TensorOutline, o WriteOptions) error { return tableHolds(kind, x, o) },
	}
}

func csvFormat() *format {
	f := tableFormat(table.CSV, "a text table", []string{".csv", ".txt", ".dat"}, flagEncoding, flagSeparator)
	f.resembles = func(head []byte) bool {
		text := textOf(head)
		return bytes.IndexByte(text, 0) < 0 && bytes.ContainsAny(text, ",;\t |:")
	}
	return f
}

func tsvFormat() *format {
	return tableFormat(table.TSV, "a text table", []string{".tsv", ".tab"}, flagEncoding, flagSeparator)
}

func excelFormat() *format {
	f := tableFormat(table.Excel, "an Excel workbook", []string{".xlsx"}, flagSheet)
	// A workbook is a zip file, as a NumPy archive is. Its first member tells which.
	f.signature = func(head []byte) bool {
		const nameAt = 30
		isFirst := func(name string) bool { return bytes.HasPrefix(head[min(nameAt, len(head)):], []byte(name)) }
		return bytes.HasPrefix(head, []byte("PK\x03\x04")) &&
			slices.ContainsFunc([]string{"[Content_Types]", "xl/", "docProps/", "_rels/", "customXml/"}, isFirst)
	}
	readData := f.read
	f.read = func(s *source, o Options) (*contents, error) {
		if o.Sheet == "" && len(o.Modes) == 0 {
			if c, err := readModelBook(s); c != nil || err != nil {
				return c, err
			}
		}
		return readData(s, o)
	}
	f.writeModel = func(w io.Writer, m *model.Model) error { return table.Write(w, table.Excel, modelSheets(m)...) }
	f.holdsModel = excelHoldsModel
	return f
}

func parquetFormat() *format {
	f := tableFormat(table.Parquet, "a Parquet file", []string{".parquet", ".pq"})
	f.signature = func(head []byte) bool { return bytes.HasPrefix(head, []byte("PAR1")) }
	return f
}

func (o Options) tableOptions(kind table.Format) table.Options {
	return table.Options{
		Format:    kind,
		Encoding:  o.Encoding,
		Separator: o.Separator,
		Sheet:     o.Sheet,
		Totals:    o.Totals,
		Header:    table.Answer(o.Header),
		RowLabels: table.Answer(o.RowLabels),
		Decimal:   o.Decimal,
		DateOrder: o.DateOrder,
		Missing:   o.MissingText,
		Ignore:    o.Ignore,
		Threads:   o.Threads,
	}
}

// UseTable opens a table for this module's packages that read columns of their own.
// It puts the file's name before any error.
func UseTable(path string, o Options, use func(*table.Table) error) (err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	_, err = withTable(path, o, "a table", func(_ *format, t *table.Table) (any, error) {
		t.SkipRowNumbers()
		return nil, use(t)
	})
	return err
}

// withTable is withSource for a file that must be a table, of the sort that noun says.
func withTable[T any](
	path string, o Options, noun string, use func(*format, *table.Table) (T, error),
) (none T, err error) {
	if err := o.check(); err != nil {
		return none, err
	}
	return withSource(path, o, func(s *source) (T, error) {
		f, err := recognise(s)
		if err != nil {
			return none, err
		}
		if f.table == "" && s.extension == folderExtension {
			return none, fmt.Errorf("it is a folder, not %s", noun)
		} else if f.table == "" {
			return none, fmt.Errorf("it is %s, not %s", f.noun, noun)
		}
		if err := o.flags().refuse(f.noun, f.readFlags...); err != nil {
			return none, err
		}
		t, err := openTable(s, f.table, o)
		if err != nil {
			return none, err
		}
		return use(f, t)
	})
}

func openTable(s *source, kind table.Format, o Options) (*table.Table, error) {
	return s.table(o.tableOptions(kind))
}

func (s *source) table(o table.Options) (*table.Table, error) {
	switch {
	case s.held != nil:
		return s.held.open(o)
	case s.extension == folderExtension:
		return s.openParts(o)
	case o.Format != table.Parquet && o.Format != table.Excel:
		o.Whole = s.plain
		return table.Open(s.stream, o)
	}
	whole, err := s.sections()
	if err != nil {
		return nil, err
	}
	return table.Open(whole, o)
}

// readTable reads a long table if its modes are known, and otherwise a matrix.
func readTable(t *table.Table, o Options) (*contents, error) {
	o, err := withModes(t, o)
	switch {
	case err != nil:
		return nil, err
	case o.Modes == nil:
		return readMatrix(t, o)
	}
	return readLong(t, o)
}

// withModes returns the options with the columns of o.Like's modes, unless they name others.
// Modes is nil if the table is a matrix.
func withModes(t *table.Table, o Options) (Options, error) {
	if len(o.Modes) > 0 {
		return o, nil
	}
	o.Modes = modelColumns(t, o)
	if o.Modes == nil {
		return o, nil
	}
	t.SkipRowNumbers()
	if o.Value != "" || o.Across != "" || t.Width <= len(o.Modes) {
		return o, nil
	}
	// A column's name carries over from the model's own data. Counting does not, since these
	// rows may have been counted already.
	if value := o.Like.Treatment().Reading["value"]; len(value) == 1 && table.IsText(value[0]) && t.Has(value[0]) {
		o.Value = value[0]
		return o, nil
	}
	return o, fmt.Errorf("name its column of values with `value`, or count its rows with `modes=%s`",
		strings.Join(o.Modes, ","))
}

func readMatrix(t *table.Table, o Options) (*contents, error) {
	given := flags{
		flagValue:     o.Value != "",
		flagAcross:    o.Across != "",
		flagZone:      o.Zone != "",
		flagDateOrder: o.DateOrder != "",
	}
	if err := given.refuse("a matrix; name the columns of a long table with `modes`"); err != nil {
		return nil, err
	}
	m, err := t.Matrix()
	if err != nil {
		return nil, err
	}
	x, err := tensor.NewDense([]int{m.Rows, m.Columns}, m.Values)
	if err != nil {
		return nil, err
	}
	axes := []tensor.Axis{{Name: m.Corner, Labels: m.RowLabels}, {Labels: m.ColumnLabels}}
	c := &contents{dense: x}
	for mode, axis := range axes {
		if warning := naming.Lookalikes(axis.Labels, o.Like.Axis(mode).Labels); warning != "" {
			c.warnings = append(c.warnings, warning)
		}
		if coords := table.Scale(axis.Labels); len(coords) > 1 && !table.NamesKey(axis.Name) {
			axes[mode].Coords = coords
		}
	}
	labelsDiffer := m.RowLabels != nil && m.ColumnLabels != nil && !slices.Equal(m.RowLabels, m.ColumnLabels)
	if len(o.SameLabels) > 0 && (m.Rows != m.Columns || labelsDiffer) {
		return nil, errors.New("to share labels, a matrix needs the same ones in the same order along both edges")
	}
	edges := fmt.Sprintf("a matrix with %s and %s", either(m.ColumnLabels != nil, "a header", "no header"),
		either(m.RowLabels != nil, "row labels", "no row labels"))
	c.notes = append(slices.Clip(t.Notes), edges)
	return c, setAxes(x, axes)
}
