package tensor

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Storage is where a dense tensor's cells are kept.
type Storage struct {
	// One of these has the cells, and the others are nil.
	Float64 []float64
	Float32 []float32
	Stream  Stream
	// ColumnMajor says that the first index runs fastest, as in Fortran, MATLAB and R.
	ColumnMajor bool
}

// NewDenseOver returns a tensor over cells of either precision, in either order. A
// least-squares fit of complete data reads them where they lie. The caller must not
// change them while the tensor is in use.
func NewDenseOver(shape []int, s Storage) (*Dense, error) {
	f, err := newFrame(shape)
	switch {
	case err != nil:
		return nil, err
	case s.Float64 != nil && s.Float32 != nil:
		return nil, errors.New("the cells are given both as float64 and as float32")
	case s.Stream != nil && (s.Float64 != nil || s.Float32 != nil):
		return nil, errors.New("the cells are given both in memory and as a stream")
	case float64(s.values().Len()) != Size(shape):
		return nil, fmt.Errorf("a %s tensor has %.0f cells, not %d", FormatShape(shape), Size(shape), s.values().Len())
	}
	return s.under(f), nil
}

// under returns the tensor that has these cells under a frame of their size.
func (s Storage) under(f frame) *Dense {
	if s.isPlain() {
		return &Dense{frame: f, values: s.Float64}
	}
	x := &Dense{frame: f, other: new(convertible)}
	x.other.storage.Store(&s)
	if s.Stream != nil {
		x.other.measures = sync.OnceValue(func() measures { return measureStream(s.values()) })
	}
	return x
}

// Storage returns where x's cells are kept now.
func (x *Dense) Storage() Storage {
	if x.other != nil {
		return *x.other.storage.Load()
	}
	return Storage{Float64: x.values}
}

// View returns a tensor over x's storage, with a copy of its axes.
func (x *Dense) View() *Dense {
	view := x.Storage().under(frameOf(x))
	if IsStreamed(view) {
		view.other.measures = x.other.measures // which cost a pass
	}
	return view
}

// Len returns the number of cells.
func (x *Dense) Len() int { return x.Storage().values().Len() }

// CopyValues sets dst to the cells in row-major order, from the first on. A column-major
// [Stream] cannot be read so, and is first moved to memory as by [Dense.Values].
func (x *Dense) CopyValues(dst []float64, first int) {
	if x.Storage().scatters() {
		x.Values()
	}
	x.Storage().read(dst, first, x.shape)
}

// Len returns the number of cells that x lists.
func Len(x Tensor) int {
	if counted, ok := x.(interface{ Len() int }); ok {
		return counted.Len()
	}
	return len(x.Values())
}

// FirstWhere returns the first listed cell that passes a test: its place in row-major order, or −1
// if there is none, and its value. A [Stream] is searched in its own order. Several goroutines
// may call the test at once.
func FirstWhere(x Tensor, test func(float64) bool) (place int, value float64) {
	if IsStreamed(x) {
		return x.(*Dense).firstStoredWhere(test)
	}
	for block := range blocksOf(x) {
		k := firstIn(len(block), func(lo, hi int) int { return slices.IndexFunc(block[lo:hi], test) })
		if k >= 0 {
			return place + k, block[k]
		}
		place += len(block)
	}
	return -1, 0
}

// blocksOf yields the listed values in row-major order, in blocks that may share their memory.
func blocksOf(x Tensor) iter.Seq[[]float64] {
	d, dense := x.(*Dense)
	if !dense || d.Storage().isPlain() {
		return slices.Values([][]float64{x.Values()})
	}
	return func(yield func([]float64) bool) {
		buffer := make([]float64, min(chunkSize, d.Len()))
		for lo := 0; lo < d.Len(); lo += chunkSize {
			block := buffer[:min(chunkSize, d.Len()-lo)]
			d.CopyValues(block, lo)
			if !yield(block) {
				return
			}
		}
	}
}

func (s Storage) isPlain() bool { return s.Float32 == nil && s.Stream == nil && !s.ColumnMajor }

func (s Storage) values() linalg.Values {
	return linalg.Values{Float64: s.Float64, Float32: s.Float32, Stream: s.Stream}
}

// place returns where a cell lies.
func (s Storage) place(shape, index []int) (place int) {
	for k := range shape {
		mode := k
		if s.ColumnMajor {
			mode = len(shape) - 1 - k
		}
		place = place*shape[mode] + index[mode]
	}
	return place
}

// read sets dst to the cells in row-major order, from the first on.
func (s Storage) read(dst []float64, first int, shape []int) {
	values := s.values()
	if !s.ColumnMajor {
		values.Read(dst, first)
		return
	}
	last := len(shape) - 1
	index := make([]int, len(shape))
	stride := numbers.Product(shape[:last])
	for len(dst) > 0 {
		from := s.place(shape, Unravel(index, shape, first))
		fibre := dst[:min(len(dst), shape[last]-index[last])]
		for i := range fibre {
			fibre[i] = values.At(from + i*stride)
		}
		dst = dst[len(fibre):]
		first += len(fibre)
	}
}

// A convertible holds cells that become float64s in row-major order when they are first wanted so.
type convertible struct {
	storage    atomic.Pointer[Storage]
	converting sync.Mutex
	// measures is nil unless the cells began as a stream.
	measures func() measures
}

func (c *convertible) convert(shape []int) []float64 {
	if s := c.storage.Load(); s.isPlain() {
		return s.Float64
	}
	c.converting.Lock()
	defer c.converting.Unlock()
	if old := c.storage.Load(); !old.isPlain() {
		if old.Stream != nil {
			memory.Require("a copy of the whole tensor, which these options take,", 8*Size(shape))
		}
		c.storage.Store(&Storage{Float64: old.rowMajor(shape)})
	}
	return c.storage.Load().Float64
}
