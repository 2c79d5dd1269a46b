package rawarray_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/rawarray"
)

func TestCompressedColumnsAreListedByRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{1, 200_000}, {3, 100_000}, {513, 700}, {40_000, 9}} {
		height, width := shape[0], shape[1]
		m := rawarray.CompressedColumns{Height: height, Starts: []int32{0}}
		for j := range width {
			for i := range height {
				if j%4 > 0 && random.IntN(2) == 0 { // some columns are empty
					m.Rows = append(m.Rows, int32(i))
					m.Values = append(m.Values, float64(i*width+j))
				}
			}
			m.Starts = append(m.Starts, int32(len(m.Rows)))
		}
		want := slices.Sorted(slices.Values(m.Values))
		list, ok := m.Entries(3)
		if !ok || !slices.Equal(list.Values, want) {
			t.Fatalf("%v: the values are not in row-major order", shape)
		}
		for e, value := range list.Values {
			if int(list.Rows[e])*width+int(list.Columns[e]) != int(value) {
				t.Fatalf("%v: %v is at %d, %d", shape, value, list.Rows[e], list.Columns[e])
			}
		}
		m.Rows[5] = int32(height)
		if _, ok := m.Entries(3); ok {
			t.Errorf("%v: a row outside the matrix passes", shape)
		}
	}
}
