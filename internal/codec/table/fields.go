package table

import (
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/base/group"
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

func (t *Table) newFieldReader(f Field, s *scan, numbers []numberParser, shared *labelSet) fieldReader {
	switch f.Kind {
	case Numbers:
		return &numberReader{f.Column, memory.NewPile[float64](s.expected), numbers}
	case Times:
		parsers := slices.Repeat([]timeParser{{zone: f.Zone}}, s.Threads())
		return &timeReader{f.Column, t.options.DateOrder, memory.NewPile[int64](s.expected), parsers}
	}
	if !f.SharesLabels {
		shared = newLabelSet(s.Threads())
	}
	return &labelReader{f.Column, memory.NewPile[int32](s.expected), shared}
}

// A labelSet collects the labels of one column or of several.
type labelSet struct {
	workers []labelWorker
	// levels joins the workers' labels when it is first called.
	levels func() ([]string, error)
}

func newLabelSet(threads int) *labelSet {
	workers := make([]labelWorker, threads)
	return &labelSet{workers, sync.OnceValues(func() ([]string, error) { return joinLabels(workers) })}
}

type labelReader struct {
	column int
	codes  *memory.Pile[int32]
	*labelSet
}

// A labelWorker fills its parts with codes of its own.
type labelWorker struct {
	*interner
	parts []*[]int32
	// categories holds the ordered ones that it has met.
	categories []*Vector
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

func (r *labelReader) join() (Column, error) {
	levels, err := r.levels()
	return Column{Levels: levels, Codes: r.codes.Join()}, err
}

// joinLabels returns the labels of all workers, and changes their codes to match.
func joinLabels(workers []labelWorker) (levels []string, err error) {
	workers = slices.DeleteFunc(slices.Clone(workers), func(w labelWorker) bool { return w.interner == nil })
	places := make([][]int32, len(workers))
	for k, w := range workers[1:] {
		places[k+1], err = workers[0].absorb(w.interner)
		if err != nil {
			return nil, err
		}
	}
	labels := workers[0].finish()
	if missing := slices.Index(labels, notAvailable); missing >= 0 {
		labels[missing] = ""
	}
	levels, sorted := Unite(labels)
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
	return levels, nil
}

// Recode changes each code i to places[i].
func Recode(codes, places []int32) {
	for e, code := range codes {
		codes[e] = places[code]
	}
}

type numberReader struct {
	column  int
	numbers *memory.Pile[float64]
	parsers []numberParser
}

func (r *numberReader) reserve(worker, rows int) fieldParser {
	part := r.numbers.Take(rows)
	return func(b *block) (int, error) {
		row := r.parsers[worker].column(extend(part, len(b.lines)), 1, b, r.column, 0)
		if row < len(b.lines) {
			return row, notANumber(b.cell(row, r.column))
		}
		return 0, nil
	}
}

func (r *numberReader) join() (Column, error) { return Column{Numbers: r.numbers.Join()}, nil }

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
			times[row], err = r.parsers[worker].parse(b.cell(row, r.column), b.value(row, r.column), line)
			if err != nil {
				return row, err
			}
		}
		return 0, nil
	}
}

func (r *timeReader) join() (Column, error) {
	return joinTimes(nil, r.parsers, r.times.Join(), r.dateOrder)
}

func joinTimes(g *group.Group, parsers []timeParser, times []int64, dateOrder string) (Column, error) {
	all := &parsers[0]
	for k := range parsers[1:] {
		all.merge(&parsers[k+1])
	}
	all.share(g)
	return Column{Times: times, Numeric: all.numeric.seen(), Undated: all.undated.seen()}, all.settle(times, dateOrder)
}

// extend lengthens a part by n elements, and returns them.
func extend[T any](part *[]T, n int) []T {
	*part = (*part)[:len(*part)+n]
	return (*part)[len(*part)-n:]
}
