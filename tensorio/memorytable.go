package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// A Table is a table in memory, such as a pandas frame. Given as [Options.Table], it
// is read exactly as a Parquet file with the same columns would be. It is never changed,
// and no result shares its memory.
type Table struct {
	// Columns all have as many rows.
	Columns []TableColumn
}

// A TableColumn is a named column of one type.
type TableColumn struct {
	Name string
	// Values is a []float64, []float32, []int64, []uint64, []bool or []string, or else
	// [Timestamps] or [Durations]. NaN and blank text are missing.
	Values any
	// Codes, if not nil, makes Values a list of categories, and gives each row's place in
	// it. A negative code is missing. Categories that no row has are left out.
	Codes []int32
	// Ordered keeps the categories in their order, where labels are otherwise sorted.
	Ordered bool
	// Missing, if not nil, marks the rows that have no value.
	Missing []bool
	// Index says that the column labels the rows, as a level of a pandas index does. It
	// may have no name. Leave out an index that merely counts the rows from 0.
	Index bool
}

// Timestamps are times, as NumPy and Arrow keep them.
type Timestamps struct {
	// Ticks count units from the start of 1970. The least int64, NumPy's NaT, is missing.
	Ticks []int64
	Unit  time.Duration
	// Zone is a name such as "Europe/Paris" or an offset such as "+02:00", and the ticks
	// then count in UTC. Without one they are clock times.
	Zone string
}

// Durations are lengths of time. As values they are read in seconds.
type Durations struct {
	// Ticks count units. The least int64 is missing.
	Ticks []int64
	Unit  time.Duration
}

func memoryTableFormat() *format { return tableFormat(table.Memory, "a table in memory", nil) }

func (t *Table) open(o table.Options) (*table.Table, error) {
	columns := make([]table.FrameColumn, len(t.Columns))
	for k, c := range t.Columns {
		run, err := c.run()
		if err != nil {
			return nil, fmt.Errorf("column %.40q: %w", c.Name, err)
		}
		columns[k] = table.FrameColumn{Name: c.Name, Run: run, Index: c.Index}
	}
	return table.OpenFrame(columns, o)
}

func (c TableColumn) run() (table.Run, error) {
	v, err := vectorOf(c.Values)
	if err != nil {
		return table.Run{}, err
	}
	v.Ordered = c.Ordered && c.Codes != nil
	r := table.Run{Vector: v, Codes: c.Codes}
	if c.Missing != nil && len(c.Missing) != r.Rows() {
		return r, fmt.Errorf("it has %d rows, but says of %d whether they are missing", r.Rows(), len(c.Missing))
	}
	if !slices.Contains(c.Missing, true) {
		return r, nil
	}
	r.Codes = make([]int32, len(c.Missing))
	for row, isMissing := range c.Missing {
		switch {
		case isMissing:
			r.Codes[row] = -1
		case c.Codes != nil:
			r.Codes[row] = c.Codes[row]
		default:
			r.Codes[row] = int32(row)
		}
	}
	return r, nil
}

func vectorOf(values any) (*table.Vector, error) {
	v := new(table.Vector)
	switch values := values.(type) {
	case []float64:
		v.Type, v.Floats = table.Float, values
	case []float32:
		v.SetSingles(values)
	case []int64:
		v.Type, v.Ints = table.Integer, values
	case []uint64:
		v.SetUnsigned(values)
	case []bool:
		v.Type, v.Ints = table.Boolean, make([]int64, len(values))
		for i, set := range values {
			v.Ints[i] = either[int64](set, 1, 0)
		}
	case []string:
		v.Type, v.Texts = table.Text, values
	case Timestamps:
		zone, err := table.StoredZone(values.Zone)
		v = &table.Vector{Type: table.Timestamp, Ints: values.Ticks, Tick: values.Unit, Zone: zone}
		return v, cmp.Or(err, checkUnit(values.Unit))
	case Durations:
		return &table.Vector{Type: table.Duration, Ints: values.Ticks, Tick: values.Unit}, checkUnit(values.Unit)
	default:
		return nil, fmt.Errorf("values of type %T are not read", values)
	}
	return v, nil
}

func checkUnit(unit time.Duration) error {
	if unit <= 0 || unit%time.Second != 0 && time.Second%unit != 0 {
		return errors.New("its unit must be whole seconds, or divide a second")
	}
	return nil
}
