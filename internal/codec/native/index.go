package native

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A file of many seen cells also holds an index, from which one user's items and the
// contexts that occur can be read alone. It follows from the cells, so the digest
// does not cover it.

// fewestIndexed is the number of cells below which all are read in about a millisecond.
const fewestIndexed = 1 << 16

// historyKey names an array of a [history.Table], as in history1_2_starts.
func historyKey(user, item int, part string) string {
	return fmt.Sprintf("history%d_%d_%s", user+1, item+1, part)
}

func contextKey(mode int) string { return "contexts" + strconv.Itoa(mode+1) }

func writeIndex(archive *npy.Writer, m *model.Model) error {
	count := tensor.Cells{Index: m.Seen}.Len()
	if count < fewestIndexed || count > math.MaxInt32 || len(m.Axes) != len(m.Seen) {
		return nil
	}
	modes := history.TimesLast(m.Axes)
	user, item := modes[0], modes[1]
	table := history.NewTable(m, user, item)
	archive.Indices(historyKey(user, item, "starts"), []int{len(table.Starts)}, numbers.Convert[int32](table.Starts))
	archive.Indices(historyKey(user, item, "items"), []int{len(table.Items)}, table.Items)

	contexts := history.ContextModes(m, user, item)
	sizes := numbers.Pick(m.Shape(), contexts)
	if len(contexts) == 0 || tensor.Size(sizes) > history.FewCombinations {
		return nil
	}
	columns, err := history.Distinct(numbers.Pick(m.Seen, contexts), sizes)
	for k, column := range columns {
		archive.Indices(contextKey(contexts[k]), []int{len(column)}, column)
	}
	return err
}

// HasIndex reports whether an archive holds the records of a model that was read
// without them, and an index of them.
func HasIndex(m *model.Model, archive npy.Archive) bool {
	modes := history.TimesLast(m.Axes)
	return checkOwner(m, archive) == nil && archive.Find(historyKey(modes[0], modes[1], "starts")) != nil
}

// ErrNotIndexed says that what was asked for can only be had from all of the records.
var ErrNotIndexed = errors.New("the index does not have that")

var errDamagedIndex = errors.New("its index is damaged")

// ReadHistory returns the items of one user of a model whose records were deferred.
func ReadHistory(m *model.Model, user, item, who int) ([]int32, error) {
	return useDeferred(m, func(archive npy.Archive) ([]int32, error) {
		starts, all := archive.Find(historyKey(user, item, "starts")), archive.Find(historyKey(user, item, "items"))
		if starts == nil || all == nil {
			return nil, ErrNotIndexed
		}
		ends, err := starts.IndexRange(who, who+2)
		if err != nil {
			return nil, err
		}
		items, err := all.IndexRange(int(ends[0]), int(ends[1]))
		if err != nil {
			return nil, err
		}
		if !slices.IsSorted(items) || len(items) > 0 && int(slices.Max(items)) >= m.Shape()[item] {
			return nil, errDamagedIndex
		}
		return items, nil
	})
}

// ReadContexts returns, for a model whose records were deferred, a column for each of
// some modes, whose rows are the combinations that occur. They may repeat.
func ReadContexts(m *model.Model, modes []int) ([][]int32, error) {
	return useDeferred(m, func(archive npy.Archive) (columns [][]int32, err error) {
		for _, mode := range modes {
			member := archive.Find(contextKey(mode))
			if member == nil {
				return nil, ErrNotIndexed
			}
			column, err := member.Indices()
			if err != nil {
				return nil, err
			}
			columns = append(columns, column)
		}
		if (tensor.Cells{Index: columns}).CheckIndices(numbers.Pick(m.Shape(), modes)) != nil {
			return nil, errDamagedIndex
		}
		return columns, nil
	})
}

// ReadDeferred returns a copy of a model whose records were deferred, with all of them.
func ReadDeferred(m *model.Model) (*model.Model, error) {
	return useDeferred(m, func(archive npy.Archive) (*model.Model, error) { return WithRecords(m, archive) })
}

// useDeferred opens a model's records, and puts their file's name before any error.
func useDeferred[T any](m *model.Model, use func(npy.Archive) (T, error)) (result T, err error) {
	file, err := os.Open(m.Detached.File)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return result, err
	}
	archive, err := npy.OpenArchive(io.NewSectionReader(file, 0, info.Size()))
	if err == nil {
		err = checkOwner(m, archive) // a later fit may have replaced the file
	}
	if err == nil {
		result, err = use(archive)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", m.Detached.File, err)
	}
	return result, nil
}
