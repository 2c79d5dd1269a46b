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
	values, raw := make([]float64, min(len(indices), tileSize)), l.newRaw(len(indices))
	for chunk := range slices.Chunk(indices, tileSize) {
		if err := cmp.Or(
			l.decode(values[:len(chunk)], 0, raw, streamed(r)),
			narrow(chunk, values[:len(chunk)]),
		); err != nil {
			return nil, err
		}
	}
	return indices, nil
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

// ExpandStarts returns the row of each of n entries of a compressed sparse
// matrix, given where each row's entries start and the last row's end.
func ExpandStarts(starts []int32, n int) (rows []int32, ok bool) {
	if len(starts) == 0 || starts[0] != 0 || int(starts[len(starts)-1]) != n || !slices.IsSorted(starts) {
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
