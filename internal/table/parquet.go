package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/polyad-go/polyad/internal/memory"
)

const (
	parquetBatchCells = 1 << 16

	// pandasIndex is the column in which pandas keeps an unnamed index.
	pandasIndex = "__index_level_0__"

	// julianEpoch is the Julian day of 1 January 1970, from which INT96 times count.
	julianEpoch = 2440588
)

func (t *Table) openParquet(r io.Reader) (_ source, err error) {
	defer survive(Parquet, &err)
	whole, err := checkedWhole(r, checkParquet)
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("this is not a readable Parquet file: %w", err)
	}
	p := &parquetReader{rows: parquet.NewReader(file), line: 1}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		t.Header = append(t.Header, strings.TrimSpace(strings.Join(path, ".")))
		p.spell = append(p.spell, parquetSpeller(leaf))
	}
	if len(t.Header) == 0 {
		return nil, errNoRows
	}
	// Row labels come first, as they do when pandas writes CSV.
	if last := len(t.Header) - 1; t.Header[last] == pandasIndex {
		t.Header, p.shift = slices.Insert(t.Header[:last], 0, ""), 1
	}
	return p.next, nil
}

// checkedWhole returns a file for reading at any offset, if it passes the check.
func checkedWhole(r io.Reader, check func(*io.SectionReader) error) (*io.SectionReader, error) {
	whole, ok := r.(*io.SectionReader)
	if !ok {
		data, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		whole = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	return whole, check(whole)
}

type parquetReader struct {
	rows  parquet.RowReader
	spell []func(parquet.Value) string
	shift int // by how many places the columns are rotated
	line  int // of the last row, the header being line 1
}

func (p *parquetReader) next() (_ batch, err error) {
	defer survive(Parquet, &err)
	width := len(p.spell)
	records := make([]parquet.Row, max(1, parquetBatchCells/width))
	n, err := p.rows.ReadRows(records)
	if err != nil && (n == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	if n == 0 {
		return nil, io.ErrNoProgress
	}
	rows, cells := make([]Row, n), make([]string, n*width)
	var held memory.Growth // a dictionary can repeat a long text in every row
	for i, record := range records[:n] {
		p.line++
		rows[i] = Row{p.line, cells[i*width : (i+1)*width]}
		for _, value := range record {
			if !value.IsNull() {
				rows[i].Cells[(value.Column()+p.shift)%width] = p.spell[value.Column()](value)
			}
		}
		if err := held.Add(restOfTable, rows[i].bytes()); err != nil {
			return nil, err
		}
	}
	return batchOf(rows), nil
}

// parquetSpeller returns how to turn a column's values into text.
func parquetSpeller(leaf parquet.LeafColumn) func(parquet.Value) string {
	if leaf.MaxRepetitionLevel > 0 {
		return func(parquet.Value) string { return "(a list)" }
	}
	logical := leaf.Node.Type().LogicalType()
	if logical == nil {
		return spellPhysical
	}
	switch kind := logical.Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string { return spellTime(time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC()) }
	case *format.TimeType:
		return func(v parquet.Value) string { return instant(v, kind.Unit).Format(time.TimeOnly) }
	case *format.TimestampType:
		if kind.IsAdjustedToUTC {
			return func(v parquet.Value) string { return instant(v, kind.Unit).Format(time.RFC3339Nano) }
		}
		return func(v parquet.Value) string { return spellTime(instant(v, kind.Unit)) }
	case *format.DecimalType:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(kind.Scale, 400))), nil)
		return func(v parquet.Value) string {
			return new(big.Rat).SetFrac(unscaled(v), unit).FloatString(int(min(kind.Scale, 400)))
		}
	case *format.IntType:
		if !kind.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64()&(1<<kind.BitWidth-1), 10) }
		}
	case *format.UUIDType:
		return func(v parquet.Value) string { return fmt.Sprintf("%x", v.ByteArray()) }
	}
	return spellPhysical
}

func spellPhysical(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.Itoa(int(v.Int32()))
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(integer(v), 10)
	case parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'g', -1, 32)
	case parquet.Double:
		return formatNumber(v.Double())
	case parquet.Int96:
		words := v.Int96()
		return spellTime(time.Unix((int64(words[2])-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])).UTC())
	}
	return strings.TrimSpace(string(v.ByteArray()))
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func instant(v parquet.Value, unit format.TimeUnit) time.Time {
	tick := int64(unit.Value.Duration())
	perSecond := int64(time.Second) / tick
	return time.Unix(integer(v)/perSecond, integer(v)%perSecond*tick).UTC()
}

// unscaled returns a decimal's digits. Long ones are big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(integer(v))
	}
	data := v.ByteArray()
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}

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
		if group.Group[name] = parquet.Leaf(parquet.DoubleType); s.Columns[j].Text != nil {
			group.Group[name] = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
		}
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()...)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("table", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20))
	s.NoHeader = true
	for row := range rowsOf(s, func(text string) parquet.Value { return parquet.ByteArrayValue([]byte(text)) }, parquet.DoubleValue) {
		for j := range row {
			row[j] = row[j].Level(0, 0, j)
		}
		if _, err := out.WriteRows([]parquet.Row{row}); err != nil {
			return err
		}
	}
	return out.Close()
}
