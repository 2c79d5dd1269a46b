package table

import (
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/polyad-go/polyad/internal/memory"
)

const restOfTable = "the rest of the table"

func (t *Table) threads() int {
	if t.options.Threads > 0 {
		return min(t.options.Threads, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// scan parses a table's batches on t.threads() workers, which take turns to
// read. It returns the results in file order, or the error nearest the top.
// Besides its result, parse returns how many bytes that holds.
func scan[T any](t *Table, parse func(worker int, rows batch) (T, int, error)) ([]T, error) {
	var (
		mu      sync.Mutex
		workers sync.WaitGroup
		results []T
		errs    []error
		done    bool
		held    memory.Growth
	)
	take := func() (rows batch, slot int) {
		mu.Lock()
		defer mu.Unlock()
		if done {
			return nil, 0
		}
		rows, err := t.nextBatch()
		if err != nil {
			if done = true; !errors.Is(err, io.EOF) {
				errs = append(errs, err)
			}
			return nil, 0
		}
		results, errs = append(results, *new(T)), append(errs, nil)
		return rows, len(results) - 1
	}
	for worker := range t.threads() {
		workers.Go(func() {
			for rows, slot := take(); rows != nil; rows, slot = take() {
				result, size, err := parse(worker, rows)
				mu.Lock()
				if err == nil {
					err = held.Add(restOfTable, float64(size))
				}
				results[slot], errs[slot], done = result, err, done || err != nil
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}
