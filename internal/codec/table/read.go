package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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

// Read parses the given fields of all rows of data. It refuses rows of totals.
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
		rows := labelledLines{
			count:  columns[0].len(),
			length: len(values),
			at:     func(row, i int) float64 { return columns[n+i].Numbers[row] },
			label:  func(row int) string { return labelOfRow(columns[:n], row) },
		}
		last := rows.count - 1
		return endsInTotals(columns) || last > 0 && (rows.isSummary(last) || rows.isCalledMargin(last))
	})
	if err != nil {
		return nil, nil, err
	}
	across := labelledLines{
		count:  len(values),
		length: columns[0].len(),
		at:     func(i, row int) float64 { return columns[n+i].Numbers[row] },
		label:  func(i int) string { return t.Name(values[i]) },
	}
	if err := across.refuseIDs(0); err != nil {
		return nil, nil, err
	}
	kept = slices.Clone(values)
	err = t.settleMargins(across, func(i int) string { return t.describeColumn(values[i]) }, func(i int) {
		columns = slices.Delete(columns, n+i, n+i+1)
		kept = slices.Delete(kept, i, i+1)
	})
	return columns, kept, err
}

// labelOfRow joins a row's labels.
func labelOfRow(columns []Column, row int) string {
	labels := mapped(columns, func(c Column) string { return c.label(row) })
	return strings.TrimSpace(strings.Join(labels, " "))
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
	rows := columns[0].wholeLen()
	if rows == 0 {
		return nil, errNoRows
	}
	if err := t.checkCount(rows); err != nil {
		return nil, err
	}
	if last.isCalledTotal || endsInTotals(columns) {
		drop, err := t.dropsTotals(fmt.Sprint("line ", last.line))
		switch {
		case err != nil:
			return nil, err
		case drop && rows == 1:
			return nil, errNoRows
		case drop:
			var own []int
			if row := columns[0].lastRowHere(); row >= 0 {
				own = append(own, row)
			}
			dropRows(columns, own)
		}
	}
	return columns, t.settleSubtotals(fields, columns)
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
	*l = lastRow{b.lines[row], isTotalLabel(b.cell(row, 0)) && slices.Contains(b.row(nil, row), "")}
}
