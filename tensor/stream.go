package tensor

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Stream gives cells that are not held in memory, such as those of a large file. It must
// give the same values each time.
//
// Fits and writers return the errors of a stream as their own. A tensor's methods cannot, and
// panic with them, as does [Dense.Values] if the cells do not fit in memory.
type Stream interface {
	// Len returns the number of cells.
	Len() int
	// Read sets dst to the cells from first on, in the order of the [Storage]. It may be
	// called from several goroutines at once.
	Read(dst []float64, first int) error
}

// IsStreamed reports whether x is a dense tensor whose cells come from a [Stream].
func IsStreamed(x Tensor) bool {
	d, dense := x.(*Dense)
	return dense && d.Storage().Stream != nil
}

// Changed returns a tensor over a [Stream] of x's cells as change leaves them. Whenever
// cells are read, change is given copies of blocks of them in the order of x's [Storage], with
// the place of the first, on several goroutines.
func (x *Dense) Changed(change func(block []float64, first int)) *Dense {
	s := x.Storage()
	return Storage{Stream: s.values().Changed(change), ColumnMajor: s.ColumnMajor}.under(frameOf(x))
}

// Load returns a tensor that holds the cells of x's [Stream] in memory, if they fit, or x itself
// if it has none.
func (x *Dense) Load() (_ *Dense, err error) {
	defer pool.Recover(&err)
	if !IsStreamed(x) {
		return x, nil
	}
	if err := memory.Check("a dense "+FormatShape(x.shape)+" tensor", 8*Size(x.shape)); err != nil {
		return nil, err
	}
	return &Dense{frame: frameOf(x), values: x.Storage().rowMajor(x.shape)}, nil
}

// StoredIndex fills index with the position of the cell at a place in x's [Storage], and returns it.
func (x *Dense) StoredIndex(index []int, place int) []int {
	return x.Storage().unravel(index, x.shape, place)
}

func (s Storage) unravel(index, shape []int, place int) []int {
	if !s.ColumnMajor {
		return Unravel(index, shape, place)
	}
	for mode, size := range shape {
		index[mode] = place % size
		place /= size
	}
	return index
}

// scatters reports whether cells that follow each other in row-major order lie far apart in a stream.
func (s Storage) scatters() bool { return s.Stream != nil && s.ColumnMajor }

// rowMajor returns a copy of the cells in row-major order.
func (s Storage) rowMajor(shape []int) []float64 {
	values := memory.Make[float64](s.values().Len())
	if !s.scatters() {
		pool.For(len(values), 1, func(lo, hi int) { s.read(values[lo:hi], lo, shape) })
		return values
	}
	stride := numbers.Product(shape[1:])
	pool.For(len(values), 1, func(place, hi int) {
		index := make([]int, len(shape))
		s.values().Slice(place, hi).EachBlock(func(block []float64) {
			for len(block) > 0 {
				to := Storage{}.place(shape, s.unravel(index, shape, place))
				fibre := block[:min(len(block), shape[0]-index[0])]
				for i, v := range fibre {
					values[to+i*stride] = v
				}
				block = block[len(fibre):]
				place += len(fibre)
			}
		})
	})
	return values
}

// firstStoredWhere is [FirstWhere] for the first such cell in the order of x's storage.
func (x *Dense) firstStoredWhere(test func(float64) bool) (place int, value float64) {
	values := x.Storage().values()
	buffer := make([]float64, chunkSize)
	for lo := 0; lo < values.Len(); lo += chunkSize {
		block := buffer[:min(chunkSize, values.Len()-lo)]
		values.Read(block, lo)
		if k := slices.IndexFunc(block, test); k >= 0 {
			return x.offset(x.StoredIndex(make([]int, len(x.shape)), lo+k)), block[k]
		}
	}
	return -1, 0
}

// hideInStream returns x with NaN in some cells.
func (x *Dense) hideInStream(hidden iter.Seq[[]int]) *Dense {
	var places []int
	for index := range hidden {
		places = append(places, x.Storage().place(x.shape, index))
	}
	slices.Sort(places)
	return x.Changed(func(block []float64, first int) {
		lo, _ := slices.BinarySearch(places, first)
		hi, _ := slices.BinarySearch(places, first+len(block))
		for _, place := range places[lo:hi] {
			block[place-first] = math.NaN()
		}
	})
}

// measures are what a single pass finds out about a stream.
type measures struct{ missing, norm, sum float64 }

func measureStream(values linalg.Values) (all measures) {
	chunks := measureChunks(values, func(chunk []float64) measures {
		m := measures{norm: chunkNorm(chunk), sum: floats.Sum(chunk)}
		if math.IsNaN(m.sum) {
			m.missing = float64(numbers.CountNaN(chunk))
			m.sum = sum(chunk)
		}
		return m
	})
	norms := make([]float64, len(chunks))
	for k, m := range chunks {
		all.missing += m.missing
		all.sum += m.sum
		norms[k] = m.norm
	}
	all.norm = linalg.Norm(nil, norms)
	return all
}
