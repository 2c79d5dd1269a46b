package table

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// pandasMetadata is what pandas stores in a Parquet file to rebuild a frame from it.
type pandasMetadata struct {
	// Each level of the index is the name of a column, or a pandasRange.
	Index   []json.RawMessage `json:"index_columns"`
	Columns []struct {
		Field    string `json:"field_name"`
		Metadata struct{ Timezone string }
	}
}

// A pandasRange is an index of evenly spaced whole numbers, which has no column.
type pandasRange struct {
	Name              any
	Start, Stop, Step int64
}

// unnamedLevel matches the column of an index that has no name of its own.
var unnamedLevel = regexp.MustCompile(`^__index_level_\d+__$`)

func readPandasMetadata(file *parquet.File) (m pandasMetadata, err error) {
	if text, ok := file.Lookup("pandas"); ok {
		err = json.Unmarshal([]byte(text), &m)
	}
	if err != nil {
		return m, fmt.Errorf("its pandas metadata is damaged: %w", err)
	}
	return m, nil
}

// addZones gives the zones of a file that has no Arrow schema, as from fastparquet.
func (m pandasMetadata) addZones(fields map[string]arrowField) {
	for _, c := range m.Columns {
		if _, known := fields[c.Field]; !known && c.Metadata.Timezone != "" {
			fields[c.Field] = arrowField{zone: c.Metadata.Timezone}
		}
	}
}

// markIndex marks the columns of the index in a table of so many rows. If the index is
// a range, it adds a column and returns what fills that.
func (m pandasMetadata) markIndex(f *frame, rows int) (given []givenColumn) {
	for level, stored := range m.Index {
		var name string
		var r pandasRange
		if json.Unmarshal(stored, &name) == nil {
			markLevel(f, name, level)
		} else if json.Unmarshal(stored, &r) == nil && r.fits(rows) && (len(m.Index) > 1 || !r.isDefault()) {
			f.columns = append(f.columns, r.column(len(f.columns), level))
			given = append(given, r.run)
		}
	}
	for k, c := range f.columns {
		if unnamedLevel.MatchString(c.name) { // even where another program has dropped the metadata
			f.columns[k].role = indexRole
			f.columns[k].name = ""
		}
	}
	return given
}

func markLevel(f *frame, name string, level int) {
	for k := range f.columns {
		c := &f.columns[k]
		if c.name != name && c.name != name+".left" && c.name != name+".right" { // the ends of an interval
			continue
		}
		c.role, c.level = indexRole, level
	}
}

// isDefault reports whether the range merely counts the rows.
func (r pandasRange) isDefault() bool { return r.Name == nil && r.Start == 0 && r.Step == 1 }

// fits reports whether the range has so many rows. As in pandas, one of another length is
// left over from another table.
func (r pandasRange) fits(rows int) bool {
	steps := float64(r.Stop-r.Start) / float64(r.Step)
	return steps > float64(rows-1) && steps <= float64(rows)
}

func (r pandasRange) column(id, level int) frameColumn {
	c := frameColumn{kind: Integer, role: indexRole, level: level, id: id}
	if r.Name != nil {
		c.name = fmt.Sprint(r.Name)
	}
	return c
}

func (r pandasRange) run(_, first, rows int) Run {
	v := &Vector{Type: Integer, Ints: make([]int64, rows)}
	for i := range v.Ints {
		v.Ints[i] = r.Start + int64(first+i)*r.Step
	}
	return Run{Vector: v}
}

// StoredZone is Zone for a name that comes with the data.
func StoredZone(name string) (*time.Location, error) {
	zone, err := Zone(name)
	if err != nil {
		return nil, fmt.Errorf("its time zone %.40q is unknown", name)
	}
	return zone, nil
}

// periodFiller spells periods, which count from the one that holds the start of 1970,
// as pandas does.
func periodFiller(frequency string) (func(*Vector, encoding.Values, int), error) {
	spell := periodSpeller(frequency)
	if spell == nil {
		return nil, fmt.Errorf("periods of %.40q are not read: save them as times, by to_timestamp", frequency)
	}
	return func(v *Vector, data encoding.Values, n int) { v.Texts = mapped(data.Int64()[:n], spell) }, nil
}

func periodSpeller(frequency string) func(period int64) string {
	every := func(seconds int64, layout string) func(int64) string {
		return func(period int64) string { return time.Unix(period*seconds, 0).UTC().Format(layout) }
	}
	day := every(secondsPerDay, time.DateOnly)
	unit, anchor, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	switch unit {
	case "Y", "A":
		return func(year int64) string { return fmt.Sprint(1970 + year) }
	case "Q":
		return func(quarter int64) string { return fmt.Sprintf("%dQ%d", 1970+quarter>>2, quarter&3+1) }
	case "M":
		return func(month int64) string { return time.Unix(0, 0).UTC().AddDate(0, int(month), 0).Format("2006-01") }
	case "W":
		// Week 0 of those that end on a Sunday ends on 28 December 1969, which is day −4.
		end := int64(strings.Index("SUN MON TUE WED THU FRI SAT", anchor)/4 - 4)
		return func(week int64) string { return day(7*week+end-6) + "/" + day(7*week+end) }
	case "D":
		return day
	case "h", "H":
		return every(3600, "2006-01-02 15:04")
	case "min", "T":
		return every(60, "2006-01-02 15:04")
	case "s", "S":
		return every(1, time.DateTime)
	}
	return nil
}
