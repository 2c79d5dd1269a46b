package rawarray

import (
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/tensor"
)

// MaxInflation is the most that deflate can expand its input, which bounds
// what a compressed array can truthfully claim to hold.
const MaxInflation = 1032

// Drain reads what follows an array, since a compressed stream ends with its checksum.
// It stops, with no error, if that end is very far off.
func Drain(r io.Reader) error {
	_, err := io.Copy(io.Discard, io.LimitReader(r, 256<<20))
	return err
}

// A Layout says how an array stands in a file.
type Layout struct {
	Type        Type
	BigEndian   bool
	ColumnMajor bool
	Shape       []int
}

// Count returns the number of elements, as a float so that it cannot overflow.
func (l Layout) Count() float64 {
	if slices.Contains(l.Shape, 0) {
		return 0
	}
	n := 1.0
	for _, size := range l.Shape {
		n *= float64(size)
	}
	return n
}

// Bytes returns the array's size in the file.
func (l Layout) Bytes() float64 { return l.Count() * float64(l.Type.Size()) }

// Read returns, in row-major order, the array that comes next in a stream.
func (l Layout) Read(r io.Reader) ([]float64, error) { return read[float64](l, nil, true, streamed(r)) }

// ReadAt is Read, in parallel, for the array at an offset of a file. Zero
// threads means one for each CPU.
func (l Layout) ReadAt(file *io.SectionReader, offset int64, threads int) ([]float64, error) {
	return readAt[float64](l, file, offset, threads)
}

// Load is Read for a tensor's data, which stays float32 if it is.
func (l Layout) Load(r io.Reader) (s tensor.Storage, err error) {
	if l.Type == Float32 {
		s.Float32, err = read[float32](l, nil, true, streamed(r))
	} else {
		s.Float64, err = l.Read(r)
	}
	return s, err
}

// LoadAt is to Load as ReadAt is to Read.
func (l Layout) LoadAt(file *io.SectionReader, offset int64, threads int) (s tensor.Storage, err error) {
	if l.Type == Float32 {
		s.Float32, err = readAt[float32](l, file, offset, threads)
	} else {
		s.Float64, err = l.ReadAt(file, offset, threads)
	}
	return s, err
}

// Widened returns what Load has read as Read would have.
func Widened(s tensor.Storage) []float64 {
	if s.Float32 == nil {
		return s.Float64
	}
	values := memory.Make[float64](len(s.Float32))
	widen[float32](values, memory.Bytes(s.Float32))
	return values
}

// A float is a type in which arrays are kept. Only a file's float32s are kept as float32.
type float interface{ float32 | float64 }

func readAt[T float](l Layout, file *io.SectionReader, offset int64, threads int) ([]T, error) {
	if l.Bytes() > float64(file.Size()-offset) {
		return nil, io.ErrUnexpectedEOF
	}
	var p *pool.Pool
	if l.Count() > 8*tileSize {
		p = pool.New(threads)
		defer p.Close()
	}
	return read[T](l, p, false, func(b []byte, at int64) error {
		if n, err := file.ReadAt(b, offset+at); n < len(b) {
			return err
		}
		return nil
	})
}

// A fetcher fills b with the bytes at an offset from the array's start.
type fetcher func(b []byte, offset int64) error

func streamed(r io.Reader) fetcher {
	return func(b []byte, _ int64) error {
		_, err := io.ReadFull(r, b)
		return err
	}
}

func read[T float](l Layout, p *pool.Pool, stream bool, fetch fetcher) ([]T, error) {
	if l.Count() == 0 {
		return nil, nil
	}
	if err := memory.Check("the array", float64(sizeOf[T]())*l.Count()); err != nil {
		return nil, err
	}
	values := memory.Make[T](int(l.Count()))
	t := newTiling(l.Shape, l.ColumnMajor, stream)
	errs := make([]error, p.Threads())
	p.Split(t.count(), tileSize, func(part, lo, hi int) {
		buffer, raw := newBuffer[T](t), l.newRaw(len(values))
		for k := lo; k < hi; k++ {
			at := t.tile(k)
			staged, run := stage(t, at, values, buffer), at.width
			if at.width == t.slabSize {
				run = len(staged) // whole slabs follow each other
			}
			for s := range len(staged) / run {
				errs[part] = decode(l, staged[s*run:][:run], (at.slab+s)*t.slabSize+at.start, raw, fetch)
				if errs[part] != nil {
					return
				}
			}
			transpose(t, at, values, staged, false)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return values, nil
}

// newRaw returns aligned room for the bytes of a tile of an array of n elements.
func (l Layout) newRaw(n int) []byte {
	return memory.Bytes(make([]uint64, (min(n, tileSize)*l.Type.Size()+7)/8))
}

// decode fills dst with the file's elements from first on.
func decode[T float](l Layout, dst []T, first int, raw []byte, fetch fetcher) error {
	c := codecs[l.Type]
	wide, converts := any(&dst).(*[]float64)
	converts = converts && l.Type != Float64
	for lo := 0; lo < len(dst); lo += tileSize {
		chunk := dst[lo:min(lo+tileSize, len(dst))]
		b := raw[:len(chunk)*c.size]
		if !converts {
			b = memory.Bytes(chunk)
		}
		if err := fetch(b, int64(first+lo)*int64(c.size)); err != nil {
			return err
		}
		reorder(b, c.size, l.BigEndian)
		if converts {
			c.decode((*wide)[lo:][:len(chunk)], b)
		}
	}
	return nil
}

// Write writes an array whose values are in row-major order. A value that an
// integer type cannot hold exactly, or that overflows a float type, is an error.
func (l Layout) Write(w io.Writer, values []float64) error {
	if len(values) == 0 {
		return nil
	}
	return l.writeRuns(w, len(values), inOrder(l.Shape, values, l.ColumnMajor))
}

// writeRuns writes so many values, which come in the file's order.
func (l Layout) writeRuns(w io.Writer, count int, runs iter.Seq[[]float64]) error {
	c, raw := codecs[l.Type], l.newRaw(count)
	for run := range runs {
		for chunk := range slices.Chunk(run, tileSize) {
			b := memory.Bytes(chunk)
			if l.Type != Float64 || l.BigEndian != HostIsBigEndian {
				b = raw[:len(chunk)*c.size]
				if i := c.encode(b, chunk); i >= 0 {
					return l.Type.misfit(chunk[i])
				}
				reorder(b, c.size, l.BigEndian)
			}
			if _, err := w.Write(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// byColumns yields row-major values in column-major order, in runs that share
// their memory.
func byColumns(shape []int, values []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		t := newTiling(shape, true, true)
		buffer := newBuffer[float64](t)
		for k := range t.count() {
			at := t.tile(k)
			staged := stage(t, at, values, buffer)
			transpose(t, at, values, staged, true)
			if !yield(staged) {
				return
			}
		}
	}
}
