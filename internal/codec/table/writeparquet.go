package table

import (
	"cmp"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
)

// An orderedGroup keeps its fields in order, where a group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func writeParquet(w io.Writer, s Sheet) error {
	var names []string
	for _, c := range s.Columns {
		names = append(names, c.Name)
	}
	group := orderedGroup{Group: parquet.Group{}}
	for j, name := range distinctNames(names, "column") {
		group.Group[name] = parquet.Leaf(parquet.DoubleType)
		if s.Columns[j].Text != nil {
			group.Group[name] = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		}
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()...)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("table", group), parquet.Compression(&parquet.Snappy))
	// A group is held in memory, and is written column by column.
	groupRows := min(1<<20, max(1, rawarray.LookupWindow/max(1, len(s.Columns))))
	errs := make([]error, len(s.Columns))
	for first := 0; first < s.Rows; first += groupRows {
		end := min(s.Rows, first+groupRows)
		pool.For(len(errs), 20*float64(end-first), func(lo, hi int) {
			values := make([]parquet.Value, 0, 1024)
			for j := lo; j < hi; j++ {
				errs[j] = writeParquetColumn(out.ColumnWriters()[j], s.Columns[j], first, end, values)
			}
		})
		if err := cmp.Or(cmp.Or(errs...), out.Flush()); err != nil {
			return err
		}
	}
	return out.Close()
}

func writeParquetColumn(w *parquet.ColumnWriter, c Series, first, end int, values []parquet.Value) error {
	var text []byte
	for row := first; row < end; row++ {
		start := len(text)
		if c.Text != nil {
			text = append(text, c.Text(row)...)
			values = append(values, parquet.ByteArrayValue(text[start:]))
		} else {
			values = append(values, parquet.DoubleValue(c.Number(row)))
		}
		if len(values) == cap(values) || row == end-1 {
			if _, err := w.WriteRowValues(values); err != nil {
				return err
			}
			text, values = text[:0], values[:0]
		}
	}
	return nil
}
