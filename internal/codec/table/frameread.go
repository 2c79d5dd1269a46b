package table

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// runTasks has the threads share some tasks, and returns the error of the earliest.
func runTasks(threads *pool.Pool, tasks int, run func(worker, task int) error) error {
	errs := make([]error, tasks)
	var taken atomic.Int64
	threads.Run(threads.Threads(), func(worker int) {
		for task := int(taken.Add(1)) - 1; task < tasks; task = int(taken.Add(1)) - 1 {
			errs[task] = run(worker, task)
			if errs[task] != nil {
				taken.Store(int64(tasks))
			}
		}
	})
	return cmp.Or(errs...)
}

// A frameField builds one column from parts that several workers read.
type frameField struct {
	read func(worker int, p part) error
	join func() (Column, error)
}

// readFrame returns the given fields of the rows that are not blank.
func (t *Table) readFrame(fields []Field) (columns []Column, last lastRow, err error) {
	columns, err = t.readFrameFields(fields)
	if err != nil {
		return nil, last, err
	}
	blank, err := t.blankRows(columns)
	if t.Group().Any(len(blank) > 0) {
		dropRows(columns, blank)
	}
	return columns, lastRow{line: FirstFrameLine + t.frame.wholeRows() - 1}, err
}

// readFrameFields has the threads share the fields of all parts.
func (t *Table) readFrameFields(fields []Field) ([]Column, error) {
	f := t.frame
	if err := memory.Check(restOfTable, float64(f.rows)*float64(rowBytes(fields))); err != nil {
		return nil, err
	}
	threads := pool.New(t.options.Threads)
	defer threads.Close()
	parsers := t.numberParsers(threads.Threads())
	readers := make([]frameField, len(fields))
	for k, field := range fields {
		readers[k] = t.newFrameField(field, parsers)
	}
	err := runTasks(threads, len(f.parts)*len(fields), func(worker, task int) error {
		return readers[task%len(fields)].read(worker, f.parts[task/len(fields)])
	})
	if err != nil {
		return nil, err
	}
	columns := make([]Column, len(fields))
	joiners := threads
	if t.Group() != nil {
		joiners = nil // the processes must join their fields in the same order
	}
	err = runTasks(joiners, len(fields), func(_, k int) (err error) {
		columns[k], err = readers[k].join()
		columns[k].group = t.Group()
		return err
	})
	numbers := mergeAll(parsers)
	numbers.share(t.Group())
	return columns, cmp.Or(err, t.settleNumbers(numbers))
}

func (t *Table) newFrameField(field Field, numbers []numberParser) frameField {
	threads, rows := len(numbers), t.frame.rows
	switch field.Kind {
	case Numbers:
		c := Column{Numbers: memory.Make[float64](rows)}
		return frameField{
			read: func(worker int, p part) error {
				return t.numberConverter(&numbers[worker]).read(t, p, field.Column, c.Numbers[p.first:])
			},
			join: func() (Column, error) { return c, nil },
		}
	case Times:
		times := memory.Make[int64](rows)
		parsers := slices.Repeat([]timeParser{{zone: field.Zone}}, threads)
		return frameField{
			read: func(worker int, p part) error {
				return t.timeConverter(&parsers[worker]).read(t, p, field.Column, times[p.first:])
			},
			join: func() (Column, error) { return joinTimes(t.Group(), parsers, times, t.options.DateOrder) },
		}
	}
	codes := memory.Make[int32](rows)
	workers := make([]labelWorker, threads)
	converters := make([]*converter[int32], threads)
	converters[0] = t.labelConverter(&workers[0]) // a process may have no rows
	return frameField{
		read: func(worker int, p part) error {
			w, own := &workers[worker], codes[p.first:p.first+p.rows]
			if converters[worker] == nil {
				converters[worker] = t.labelConverter(w)
			}
			w.parts = append(w.parts, &own)
			return converters[worker].read(t, p, field.Column, own)
		},
		join: func() (Column, error) {
			levels, err := joinLabels(workers)
			if err != nil {
				return Column{}, err
			}
			c := Column{Levels: levels, Codes: codes}
			c.dropUnusedLevels()
			c.group = t.Group()
			c.shareLevels()
			c.followCategories(workers)
			return c, nil
		},
	}
}

// followCategories puts the levels in the order of any ordered categories. A blank
// comes last.
func (c *Column) followCategories(workers []labelWorker) {
	// Parts may list different categories. The choice must not depend on the threads or processes.
	fuller := func(a, b []string) []string {
		if cmp.Or(len(b)-len(a), slices.Compare(b, a)) > 0 {
			return b
		}
		return a
	}
	var order []string
	for _, w := range workers {
		for _, v := range w.categories {
			own := make([]string, v.Len())
			for i := range own {
				own[i] = Label(string(v.appendLabel(nil, i)))
			}
			order = fuller(order, own)
		}
	}
	if order := group.Merge(c.group, order, fuller); len(order) > 0 {
		c.Reorder(order)
	}
}

// blankRows returns the rows of a frame that are blank in every column, of which
// some have been read.
func (t *Table) blankRows(columns []Column) (rows []int, err error) {
	rows = columns[0].missingRows()
	for _, c := range columns[1:] {
		rows = slices.DeleteFunc(rows, func(row int) bool { return !c.isMissing(row) })
	}
	for column, c := range t.frame.columns {
		if len(rows) == 0 {
			break
		}
		if c.kind == nested || c.role == partitionRole {
			continue
		}
		filled := make([]bool, t.frame.rows)
		finder := converter[bool]{convert: func(v *Vector, _ int, filled []bool) ([]bool, error) {
			for i := range v.Len() {
				filled = append(filled, !v.isMissing(i))
			}
			return filled, nil
		}}
		for _, p := range t.frame.parts {
			err = errors.Join(err, finder.read(t, p, column, filled[p.first:]))
		}
		rows = slices.DeleteFunc(rows, func(row int) bool { return filled[row] })
	}
	return rows, err
}
