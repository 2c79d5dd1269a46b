package fitting

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Key names a stream of random numbers that can be read in any order. So a
// start depends neither on the threads nor on which rows a process holds.
type Key uint64

// With returns the key of a part of the stream, such as a start, mode or row.
// It is the output function of SplitMix64 (Steele, Lea and Flood 2014).
func (k Key) With(part int) Key {
	z := uint64(k) + 0x9e3779b97f4a7c15*uint64(part+1)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return Key(z ^ z>>31)
}

// Uniform returns the key's number between 0 and 1, exclusive.
func (k Key) Uniform() float64 { return (float64(int64(k>>12)) + 0.5) * 0x1p-52 }

// RandomFactor returns rows of a factor of that size whose columns have about
// unit norm: those listed, or all for nil. Its elements are uniform, and
// positive or centred on zero.
func RandomFactor(p *pool.Pool, key Key, size, rank int, rows []int, positive bool) linalg.Matrix {
	width, least := math.Sqrt(3/float64(size)), 0.0
	if !positive {
		width, least = 2*width, -width
	}
	if rows != nil {
		size = len(rows)
	}
	factor := linalg.New(size, rank)
	p.Split(size, 2*float64(rank), func(_, lo, hi int) {
		for k := lo; k < hi; k++ {
			row, values := key.With(k), factor.Row(k)
			if rows != nil {
				row = key.With(rows[k])
			}
			for r := range values {
				values[r] = least + width*row.With(r).Uniform()
			}
		}
	})
	return factor
}
