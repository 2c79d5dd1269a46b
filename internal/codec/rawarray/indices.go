package rawarray

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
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
		if err := cmp.Or(l.decode(part, 0, raw, streamed(r)), narrow(chunk, part)); err != nil {
			return nil, err
		}
	}
	return indices, nil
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
