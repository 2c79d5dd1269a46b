package table

import (
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

const restOfTable = "the rest of the table"

// A scan is a pass of all threads over a table's rows of data.
type scan struct {
	*pool.Pool
	table *Table
	used  []bool
	// The result takes rowBytes for each row. There is known to be memory for
	// the expected rows, which are 0 if the file does not tell their number.
	rowBytes, expected int

	mu   sync.Mutex
	rows int // the most in the batches so far
	held memory.Growth
	errs []error // of each batch
	done bool
}

// newScan starts threads, which the caller must close.
func (t *Table) newScan(used []bool, rowBytes int) *scan {
	s := &scan{Pool: pool.New(t.options.Threads), table: t, used: used, rowBytes: rowBytes}
	rows := t.source.mostRows(t.Width, s.Pool)
	if memory.Check(restOfTable, float64(rows)*float64(rowBytes)) == nil {
		s.expected = rows
	}
	return s
}

// A reserver makes room for a batch of at most that many rows, and returns what
// parses its blocks there. It is called for one batch at a time, in file order.
type reserver func(worker, rows int) func(*block) error

// run returns the error nearest the top of the table.
func (s *scan) run(reserve reserver) error {
	s.Run(s.Threads(), func(worker int) {
		g := &gatherer{block: block{width: s.table.Width}, table: s.table, used: s.used}
		for b, slot := s.take(g, worker, reserve); b != nil; b, slot = s.take(g, worker, reserve) {
			err := b.gather(g)
			err = cmp.Or(g.flush(), err)
			if err != nil {
				s.mu.Lock()
				s.errs[slot] = err
				s.done = true
				s.mu.Unlock()
			}
		}
	})
	return cmp.Or(s.errs...)
}

// take returns the next batch and its place, or nil.
func (s *scan) take(g *gatherer, worker int, reserve reserver) (batch, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done {
		return nil, 0
	}
	b, err := s.table.nextBatch(&g.buffer)
	if err == nil {
		rows := b.mostRows(g.width)
		s.rows += rows
		if s.rows > s.expected {
			err = s.held.Add(restOfTable, float64(rows)*float64(s.rowBytes))
		}
	}
	s.done = err != nil
	if errors.Is(err, io.EOF) {
		return nil, 0
	}
	s.errs = append(s.errs, err)
	if err != nil {
		return nil, 0
	}
	g.parse = reserve(worker, b.mostRows(g.width))
	return b, len(s.errs) - 1
}
