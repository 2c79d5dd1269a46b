package table

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// A fieldReader builds one column from batches that several workers parse.
type fieldReader interface {
	// reserve is as for a [reserver].
	reserve(worker, rows int) fieldParser
	// join puts the batches together, and settles what their cells left open.
	join() (Column, error)
}

// A fieldParser parses a field of a block, up to any row that has an error.
type fieldParser func(*block) (row int, err error)

func (t *Table) newFieldReader(f Field, s *scan) fieldReader {
	switch f.Kind {
	case Numbers:
		parsers := slices.Repeat([]numberParser{{decimal: t.options.Decimal}}, s.Threads())
		return &numberReader{f.Column, t.separator, memory.NewPile[float64](s.expected), parsers}
	case Times:
		parsers := slices.Repeat([]timeParser{{zone: f.Zone}}, s.Threads())
		return &timeReader{f.Column, t.options.DateOrder, memory.NewPile[int64](s.expected), parsers}
	}
	return &labelReader{f.Column, memory.NewPile[int32](s.expected), make([]labelWorker, s.Threads())}
}

type labelReader struct {
	column  int
	codes   *memory.Pile[int32]
	workers []labelWorker
}

// A labelWorker fills its parts with codes of its own.
type labelWorker struct {
	*interner
	parts []*[]int32
}

func (r *labelReader) reserve(worker, rows int) fieldParser {
	w, part := &r.workers[worker], r.codes.Take(rows)
	w.parts = append(w.parts, part)
	if w.interner == nil {
		w.interner = newInterner()
	}
	return func(b *block) (_ int, err error) {
		*part, err = w.encode(*part, b, r.column)
		return 0, err
	}
}

func (r *labelReader) join() (c Column, err error) {
	workers := slices.DeleteFunc(r.workers, func(w labelWorker) bool { return w.interner == nil })
	places := make([][]int32, len(workers))
	for k, w := range workers[1:] {
		places[k+1], err = workers[0].absorb(w.interner)
		if err != nil {
			return c, err
		}
	}
	levels, sorted := Unite(workers[0].finish())
	for k, w := range workers {
		if k == 0 {
			places[k] = sorted[0]
		} else {
			Recode(places[k], sorted[0])
		}
		for _, part := range w.parts {
			Recode(*part, places[k])
		}
	}
	return Column{Levels: levels, Codes: r.codes.Join()}, nil
}

// Recode changes each code i to places[i].
func Recode(codes, places []int32) {
	for e, code := range codes {
		codes[e] = places[code]
	}
}

type numberReader struct {
	column    int
	separator byte
	numbers   *memory.Pile[float64]
	parsers   []numberParser
}

func (r *numberReader) reserve(worker, rows int) fieldParser {
	part := r.numbers.Take(rows)
	return func(b *block) (int, error) { return r.parsers[worker].column(extend(part, len(b.lines)), b, r.column) }
}

func (r *numberReader) join() (Column, error) {
	all := &r.parsers[0]
	for k := range r.parsers[1:] {
		all.merge(&r.parsers[k+1])
	}
	return Column{Numbers: r.numbers.Join()}, all.settle(r.separator)
}

type timeReader struct {
	column    int
	dateOrder string
	times     *memory.Pile[int64]
	parsers   []timeParser
}

func (r *timeReader) reserve(worker, rows int) fieldParser {
	part := r.times.Take(rows)
	return func(b *block) (_ int, err error) {
		times := extend(part, len(b.lines))
		for row, line := range b.lines {
			times[row], err = r.parsers[worker].parse(b.cell(row, r.column), line)
			if err != nil {
				return row, err
			}
		}
		return 0, nil
	}
}

func (r *timeReader) join() (Column, error) {
	all := &r.parsers[0]
	for k := range r.parsers[1:] {
		all.merge(&r.parsers[k+1])
	}
	c := Column{Times: r.times.Join(), Numeric: all.numeric.seen(), Undated: all.undated.seen()}
	return c, all.settle(c.Times, r.dateOrder)
}

// extend lengthens a part by n elements, and returns them.
func extend[T any](part *[]T, n int) []T {
	*part = (*part)[:len(*part)+n]
	return (*part)[len(*part)-n:]
}
