package rawarray

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// ErrNotIndex is the cause when an array of indices holds something else.
var ErrNotIndex = fmt.Errorf("not a whole number from 0 to %d", math.MaxInt32)

// ReadIndices is [Layout.Read] for indices, which take half the memory.
func (l Layout) ReadIndices(r io.Reader) ([]int32, error) {
	if err := memory.Check("the array", 4*l.Count()); err != nil {
		return nil, err
	}
	indices := memory.Make[int32](int(l.Count()))
	if l.ColumnMajor && len(l.Shape) > 1 {
		values, err := l.Read(r)
		return indices, cmp.Or(err, narrow(indices, values))
	}
	if l.Type == Int32 {
		return indices, l.readInt32(indices, r)
	}
	values, raw := make([]float64, min(len(indices), tileSize)), l.newRaw(len(indices))
	for chunk := range slices.Chunk(indices, tileSize) {
		part := values[:len(chunk)]
		if err := cmp.Or(decode(l, part, 0, raw, streamed(r)), narrow(chunk, part)); err != nil {
			return nil, err
		}
	}
	return indices, nil
}

// ReadIndicesAt is ReadIndices, in parallel, for a vector at an offset of a file.
func (l Layout) ReadIndicesAt(file *io.SectionReader, offset int64, threads int) ([]int32, error) {
	if l.Type != Int32 {
		return l.ReadIndices(io.NewSectionReader(file, offset, int64(l.Bytes())))
	}
	if err := memory.Check("the array", l.Bytes()); err != nil {
		return nil, err
	}
	indices := memory.Make[int32](int(l.Count()))
	p := pool.New(threads)
	defer p.Close()
	errs := make([]error, p.Threads())
	size := int64(Int32.Size())
	p.Split(len(indices), 1, func(part, lo, hi int) {
		errs[part] = l.readInt32(indices[lo:hi], io.NewSectionReader(file, offset+int64(lo)*size, int64(hi-lo)*size))
	})
	return indices, cmp.Or(errs...)
}

// readInt32 reads indices that need no conversion, checking each piece while it is in cache.
func (l Layout) readInt32(indices []int32, r io.Reader) error {
	for chunk := range slices.Chunk(indices, 1<<16) {
		if _, err := io.ReadFull(r, memory.Bytes(chunk)); err != nil {
			return err
		}
		reorder(memory.Bytes(chunk), Int32.Size(), l.BigEndian)
		var signs int32
		for _, index := range chunk {
			signs |= index
		}
		if signs < 0 {
			return fmt.Errorf("%v is %w", slices.Min(chunk), ErrNotIndex)
		}
	}
	return nil
}

func narrow(indices []int32, values []float64) error {
	for i, v := range values {
		indices[i] = int32(v)
		if v < 0 || float64(indices[i]) != v {
			return fmt.Errorf("%v is %w", v, ErrNotIndex)
		}
	}
	return nil
}

func validStarts(starts []int32, n int) bool {
	return len(starts) > 0 && starts[0] == 0 && int(starts[len(starts)-1]) == n && slices.IsSorted(starts)
}

// ExpandStarts returns the row of each of n entries of a compressed sparse
// matrix, given where each row's entries start and the last row's end.
func ExpandStarts(starts []int32, n int) (rows []int32, ok bool) {
	if !validStarts(starts, n) {
		return nil, false
	}
	rows = memory.Make[int32](n)
	for row, end := range starts[1:] {
		for e := starts[row]; e < end; e++ {
			rows[e] = int32(row)
		}
	}
	return rows, true
}
