package rawarray

import "slices"

// ExpandStarts returns the row of each of n entries of a compressed sparse
// matrix, given where each row's entries start and the last row's end.
func ExpandStarts(starts []int32, n int) (rows []int32, ok bool) {
	if len(starts) == 0 || starts[0] != 0 || int(starts[len(starts)-1]) != n || !slices.IsSorted(starts) {
		return nil, false
	}
	rows = make([]int32, n)
	for row, end := range starts[1:] {
		for e := starts[row]; e < end; e++ {
			rows[e] = int32(row)
		}
	}
	return rows, true
}
