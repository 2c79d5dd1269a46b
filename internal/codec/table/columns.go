package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A Kind says what a column holds.
type Kind int

// The kinds of column.
const (
	Labels Kind = iota
	Numbers
	Times
)

// A Field asks for one column. The same column may be asked for twice.
type Field struct {
	Column int
	Kind   Kind
	// Zone is where times given as numbers (UTC if nil) or with an offset (as
	// written if nil) are read off the clock.
	Zone *time.Location
	// SharesLabels says that the field's labels will be united with those of the others
	// that say so. Its levels may then be those of them all, which is quicker.
	SharesLabels bool
}

// A Column holds the cells of one field, in file order.
type Column struct {
	// Levels holds the distinct labels in the order of [Unite] or of ordered
	// categories, and Codes each row's place among them.
	Levels []string
	Codes  []int32
	// ordered says that the levels are in an order of their own.
	ordered bool
	// Numbers holds each row's number, or NaN if it is missing.
	Numbers []float64
	// Times holds each row's clock time in seconds from the start of 1970, or NoTime.
	Times []int64
	// Numeric says that times were given as numbers, and Undated without a date.
	Numeric, Undated bool
}

func (c *Column) len() int { return max(len(c.Codes), len(c.Numbers), len(c.Times)) }

func (c *Column) isMissing(row int) bool {
	switch {
	case c.Codes != nil:
		return c.Levels[c.Codes[row]] == ""
	case c.Numbers != nil:
		return math.IsNaN(c.Numbers[row])
	}
	return c.Times[row] == NoTime
}

func (c *Column) missingRows() (rows []int) {
	if c.Codes != nil && !slices.Contains(c.Levels, "") {
		return nil
	}
	for row := range c.len() {
		if c.isMissing(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// dropRows leaves out some rows, which are in order, and the labels that only they had.
func dropRows(columns []Column, rows []int) {
	for k := range columns {
		c := &columns[k]
		c.Codes, c.Numbers, c.Times = without(c.Codes, rows), without(c.Numbers, rows), without(c.Times, rows)
		c.dropUnusedLevels()
	}
}

func without[T any](cells []T, rows []int) []T {
	if cells == nil {
		return nil
	}
	kept, next := cells[:0], 0
	for _, row := range rows {
		kept = append(kept, cells[next:row]...)
		next = row + 1
	}
	return append(kept, cells[next:]...)
}

func (c *Column) dropUnusedLevels() {
	used := make([]bool, len(c.Levels))
	for _, code := range c.Codes {
		used[code] = true
	}
	places := make([]int32, len(c.Levels))
	kept, moved := make([]string, 0, len(c.Levels)), false // other columns may share the levels
	for code, level := range c.Levels {
		if used[code] {
			moved = moved || len(kept) != code
			places[code] = int32(len(kept))
			kept = append(kept, level)
		}
	}
	c.Levels = kept
	if moved {
		Recode(c.Codes, places)
	}
}

// Reorder puts the levels in the order of some labels, with any others after them.
func (c *Column) Reorder(labels []string) {
	codes := make(map[string]int, len(c.Levels))
	for code, level := range c.Levels {
		codes[level] = code
	}
	places := make([]int32, len(c.Levels))
	var levels []string
	for _, label := range slices.Concat(labels, c.Levels) {
		if code, ok := codes[label]; ok {
			places[code] = int32(len(levels))
			levels = append(levels, label)
			delete(codes, label)
		}
	}
	c.Levels, c.ordered = levels, true
	Recode(c.Codes, places)
}

// Rename changes a level, and moves it to its place among the others.
func (c *Column) Rename(level int, label string) {
	c.Levels[level] = label
	order := c.Levels
	levels, places := Unite(c.Levels)
	c.Levels = levels
	Recode(c.Codes, places[0])
	if c.ordered {
		c.Reorder(order)
	}
}

// rowBytes returns the memory that a row of the fields takes.
func rowBytes(fields []Field) (bytes int) {
	for _, f := range fields {
		bytes += 4
		if f.Kind != Labels {
			bytes += 4
		}
	}
	return bytes
}

// Read parses the given fields of all rows of data. It refuses a last row of totals.
func (t *Table) Read(fields ...Field) ([]Column, error) { return t.read(fields, endsInTotals) }

// ReadAcross is Read for a table that has several columns of values beside its fields.
// It returns the fields and then those of the values that do not hold totals.
func (t *Table) ReadAcross(fields []Field, values []int) (columns []Column, kept []int, err error) {
	n := len(fields)
	fields = slices.Clone(fields)
	for _, column := range values {
		fields = append(fields, Field{Column: column, Kind: Numbers})
	}
	columns, err = t.read(fields, func(columns []Column) bool {
		rows := margins{
			count:  columns[0].len(),
			length: len(values),
			at:     func(row, i int) float64 { return columns[n+i].Numbers[row] },
			label:  func(int) string { return "" },
		}
		return endsInTotals(columns) || rows.count > 2 && rows.isEvident(rows.count-1, summary.isSum)
	})
	if err != nil {
		return nil, nil, err
	}
	across := margins{
		count:  len(values),
		length: columns[0].len(),
		at:     func(i, row int) float64 { return columns[n+i].Numbers[row] },
		label:  func(i int) string { return t.Name(values[i]) },
	}
	margin := across.find()
	if margin < 0 {
		return columns, values, nil
	}
	drop, err := t.dropsTotals(fmt.Sprintf("column %.40q", across.label(margin)))
	if drop {
		columns = slices.Delete(columns, n+margin, n+margin+1)
		values = slices.Delete(slices.Clone(values), margin, margin+1)
	}
	return columns, values, err
}

func (t *Table) read(fields []Field, endsInTotals func([]Column) bool) ([]Column, error) {
	read := t.readRows
	if t.frame != nil {
		read = t.readFrame
	}
	columns, last, err := read(fields)
	if err != nil {
		return nil, err
	}
	rows := columns[0].len()
	if rows == 0 {
		return nil, errNoRows
	}
	if err := t.checkCount(rows); err != nil {
		return nil, err
	}
	if !last.isCalledTotal && !endsInTotals(columns) {
		return columns, nil
	}
	drop, err := t.dropsTotals(fmt.Sprint("line ", last.line))
	if drop && rows == 1 {
		return nil, errNoRows
	} else if drop {
		dropRows(columns, []int{rows - 1})
	}
	return columns, err
}

// readRows reads the fields of text or a sheet.
func (t *Table) readRows(fields []Field) (columns []Column, last lastRow, err error) {
	used := make([]bool, t.Width)
	for _, f := range fields {
		used[f.Column] = true
	}
	s := t.newScan(used, rowBytes(fields))
	defer s.Close()
	numbers := t.numberParsers(s.Threads())
	readers := make([]fieldReader, len(fields))
	shared := newLabelSet(s.Threads())
	for f, field := range fields {
		readers[f] = t.newFieldReader(field, s, numbers, shared)
	}
	var lasts []*lastRow
	err = s.run(func(worker, rows int) func(*block) error {
		parsers := make([]fieldParser, len(fields))
		for f, r := range readers {
			parsers[f] = r.reserve(worker, rows)
		}
		last := new(lastRow)
		lasts = append(lasts, last)
		return func(b *block) error {
			last.see(b)
			return t.parseFields(b, fields, parsers)
		}
	})
	if err != nil {
		return nil, last, err
	}
	for _, own := range lasts {
		last = cmp.Or(*own, last)
	}
	columns = make([]Column, len(fields))
	err = runTasks(s.Pool, len(fields), func(_, f int) (err error) {
		columns[f], err = readers[f].join()
		return err
	})
	return columns, last, cmp.Or(err, t.settleNumbers(mergeAll(numbers)))
}

// parseFields returns the error in the earliest row.
func (t *Table) parseFields(b *block, fields []Field, parsers []fieldParser) (first error) {
	earliest := len(b.lines)
	for f, parse := range parsers {
		if row, err := parse(b); err != nil && row < earliest {
			earliest, first = row, t.cellError(b.lines[row], fields[f].Column, err)
		}
	}
	return first
}

// A lastRow is the last of a batch. Its line is 0 if there is none.
type lastRow struct {
	line int
	// isCalledTotal says that it begins with such a word, and has a blank cell.
	isCalledTotal bool
}

func (l *lastRow) see(b *block) {
	row := len(b.lines) - 1
	*l = lastRow{b.lines[row], IsTotal(b.cell(row, 0)) && slices.Contains(b.row(nil, row), "")}
}
