package rawarray

import (
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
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
func (l Layout) Read(r io.Reader) ([]float64, error) { return l.read(nil, true, streamed(r)) }

// ReadAt is Read, in parallel, for the array at an offset of a file. Zero
// threads means one for each CPU.
func (l Layout) ReadAt(file *io.SectionReader, offset int64, threads int) ([]float64, error) {
	if l.Bytes() > float64(file.Size()-offset) {
		return nil, io.ErrUnexpectedEOF
	}
	var p *pool.Pool
	if l.Count() > 8*tileSize {
		p = pool.New(threads)
		defer p.Close()
	}
	return l.read(p, false, func(b []byte, at int64) error {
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

func (l Layout) read(p *pool.Pool, stream bool, fetch fetcher) ([]float64, error) {
	if l.Count() == 0 {
		return nil, nil
	}
	if err := memory.Check("the array", 8*l.Count()); err != nil {
		return nil, err
	}
	values := memory.Make[float64](int(l.Count()))
	t := newTiling(l.Shape, l.ColumnMajor, stream)
	errs := make([]error, p.Threads())
	p.Split(t.count(), tileSize, func(part, lo, hi int) {
		buffer, raw := t.newBuffer(), l.newRaw(len(values))
		for k := lo; k < hi; k++ {
			at := t.tile(k)
			staged, run := t.staged(at, values, buffer), at.width
			if at.width == t.slabSize {
				run = len(staged) // whole slabs follow each other
			}
			for s := range len(staged) / run {
				errs[part] = l.decode(staged[s*run:][:run], (at.slab+s)*t.slabSize+at.start, raw, fetch)
				if errs[part] != nil {
					return
				}
			}
			t.transpose(at, values, staged, false)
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
func (l Layout) decode(dst []float64, first int, raw []byte, fetch fetcher) error {
	c := codecs[l.Type]
	for chunk := range slices.Chunk(dst, tileSize) {
		b := raw[:len(chunk)*c.size]
		if l.Type == Float64 {
			b = memory.Bytes(chunk)
		}
		if err := fetch(b, int64(first)*int64(c.size)); err != nil {
			return err
		}
		reorder(b, c.size, l.BigEndian)
		if l.Type != Float64 {
			c.decode(chunk, b)
		}
		first += len(chunk)
	}
	return nil
}

// Write writes an array whose values are in row-major order. A value that an
// integer type cannot hold exactly, or that overflows a float type, is an error.
func (l Layout) Write(w io.Writer, values []float64) error {
	if len(values) == 0 {
		return nil
	}
	c, raw := codecs[l.Type], l.newRaw(len(values))
	runs := slices.Values([][]float64{values})
	if l.ColumnMajor {
		runs = ByColumns(l.Shape, values)
	}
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

// ByColumns yields row-major values in column-major order, in runs that share
// their memory.
func ByColumns(shape []int, values []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		t := newTiling(shape, true, true)
		buffer := t.newBuffer()
		for k := range t.count() {
			at := t.tile(k)
			staged := t.staged(at, values, buffer)
			t.transpose(at, values, staged, true)
			if !yield(staged) {
				return
			}
		}
	}
}
