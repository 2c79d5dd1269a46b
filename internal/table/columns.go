package table

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/polyad-go/polyad/internal/memory"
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
}

// A Column holds the cells of one field, in file order.
type Column struct {
	// Levels holds the distinct labels as typed, in the order of [Unite], and
	// Codes each row's place among them.
	Levels []string
	Codes  []int32
	// Numbers holds each row's number, or NaN if it is missing.
	Numbers []float64
	// Times holds each row's clock time in seconds from the start of 1970, or NoTime.
	Times []int64
	// Numeric says that times were given as numbers, and Undated without a date.
	Numeric, Undated bool
}

// A part holds the columns of one batch, with codes that are its worker's own.
type part struct {
	worker, rows int
	columns      []Column
	line         int  // of the last row
	totals       bool // whether that row looks like totals
}

// A fieldParser is one worker's state for one field.
type fieldParser struct {
	labels  *interner
	numbers numberParser
	times   timeParser
}

// Read parses the given fields of all rows of data.
func (t *Table) Read(fields ...Field) ([]Column, error) {
	parsers := make([][]fieldParser, t.threads())
	for worker := range parsers {
		for _, f := range fields {
			parsers[worker] = append(parsers[worker],
				fieldParser{newInterner(), numberParser{decimal: t.options.Decimal}, timeParser{zone: f.Zone}})
		}
	}
	lastSize := make([]int, len(parsers))
	parts, err := scan(t, func(worker int, rows batch) (part, int, error) {
		p, err := t.parsePart(rows, fields, parsers[worker], lastSize[worker]*33/32)
		p.worker, lastSize[worker] = worker, p.rows
		return p, 8 * p.rows * len(fields), err
	})
	if err != nil {
		return nil, err
	}
	if parts = slices.DeleteFunc(parts, func(p part) bool { return p.rows == 0 }); len(parts) == 0 {
		return nil, errNoRows
	}
	if last := parts[len(parts)-1]; last.totals {
		return nil, TotalsError(last.line)
	}
	return t.joinAll(parts, fields, parsers)
}

// joinAll joins the fields side by side.
func (t *Table) joinAll(parts []part, fields []Field, parsers [][]fieldParser) ([]Column, error) {
	columns, errs := make([]Column, len(fields)), make([]error, len(fields))
	turns := make(chan struct{}, t.threads())
	var joins sync.WaitGroup
	for f, field := range fields {
		var ofField []*fieldParser
		for _, p := range parsers {
			ofField = append(ofField, &p[f])
		}
		turns <- struct{}{}
		joins.Go(func() {
			columns[f], errs[f] = t.join(parts, f, field.Kind, ofField)
			<-turns
		})
	}
	joins.Wait()
	return columns, cmp.Or(errs...)
}

func (t *Table) parsePart(rows batch, fields []Field, parsers []fieldParser, room int) (part, error) {
	p := part{columns: make([]Column, len(fields))}
	for f, field := range fields {
		switch c := &p.columns[f]; field.Kind {
		case Labels:
			c.Codes = make([]int32, 0, room)
		case Numbers:
			c.Numbers = make([]float64, 0, room)
		case Times:
			c.Times = make([]int64, 0, room)
		}
	}
	first, blank := "", false
	for row, err := range rows {
		if err != nil {
			return p, err
		}
		for f, field := range fields {
			c, cell := &p.columns[f], row.Cells[field.Column]
			switch field.Kind {
			case Labels:
				parsers[f].labels.put(&c.Codes, cell)
			case Numbers:
				c.Numbers = append(c.Numbers, 0)
				c.Numbers[p.rows], err = parsers[f].numbers.parse(cell, row.Line)
			case Times:
				c.Times = append(c.Times, 0)
				c.Times[p.rows], err = parsers[f].times.parse(cell, row.Line)
			}
			if err != nil {
				return p, t.cellError(row.Line, field.Column, err)
			}
		}
		first, blank, p.line = row.Cells[0], slices.Contains(row.Cells, ""), row.Line
		p.rows++
	}
	for f := range fields {
		parsers[f].labels.flush(&p.columns[f].Codes)
	}
	p.totals = blank && IsTotal(first)
	return p, nil
}

// join puts together the parts of field f, and settles what its cells left open.
func (t *Table) join(parts []part, f int, kind Kind, parsers []*fieldParser) (c Column, err error) {
	rows := 0
	for _, p := range parts {
		rows += p.rows
	}
	all := parsers[0]
	for _, p := range parsers[1:] {
		all.numbers.merge(&p.numbers)
		all.times.merge(&p.times)
	}
	var places [][]int32
	switch kind {
	case Labels:
		var lists [][]string
		for _, p := range parsers {
			lists = append(lists, p.labels.labels)
		}
		c.Levels, places = Unite(lists...)
		c.Codes = memory.Make[int32](rows)[:0]
	case Numbers:
		c.Numbers = memory.Make[float64](rows)[:0]
	case Times:
		c.Times = memory.Make[int64](rows)[:0]
	}
	for _, p := range parts {
		if codes := p.columns[f].Codes; kind == Labels {
			place := places[p.worker]
			for e, code := range codes {
				codes[e] = place[code]
			}
			c.Codes = append(c.Codes, codes...)
		}
		c.Numbers = append(c.Numbers, p.columns[f].Numbers...)
		c.Times = append(c.Times, p.columns[f].Times...)
		p.columns[f] = Column{}
	}
	if err := all.numbers.settle(t.separator); err != nil {
		return c, err
	}
	c.Numeric, c.Undated = all.times.numeric.seen(), all.times.undated.seen()
	return c, all.times.settle(c.Times, t.options.DateOrder)
}

// Numbers parses the cells of a column that Rows has yielded, on those lines. A
// missing value is NaN.
func (t *Table) Numbers(column int, cells []string, lines []int) (values []float64, err error) {
	parser := numberParser{decimal: t.options.Decimal}
	values = make([]float64, len(cells))
	for i, cell := range cells {
		if values[i], err = parser.parse(cell, lines[i]); err != nil {
			return nil, t.cellError(lines[i], column, err)
		}
	}
	return values, parser.settle(t.separator)
}

// IsTotal reports whether a label is a usual word for a row of totals.
func IsTotal(label string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, fold(label))
}

// TotalsError refuses a row of totals.
func TotalsError(line int) error {
	return fmt.Errorf("line %d holds totals, which would be counted as data: delete it", line)
}
