package coord

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// blockSize is small enough that text is still in cache when it is parsed. It
// is also the longest line.
const blockSize = 256 << 10

// entries is the body of a file: a line for each cell.
type entries struct {
	// Cells holds the indices as written less one, until they are settled.
	tensor.Cells
	extent
	count int
}

// entries parses the rest of the file on all threads.
func (r *reader) entries(l layout) (*entries, error) {
	p := pool.New(r.Threads)
	defer p.Close()
	f := &feed{layout: l, r: r.rest(), firstLine: r.number + 1}
	if r.Whole != nil {
		lines, err := countLines(r.Whole, p)
		if err != nil {
			return nil, err
		}
		if err := l.check(lines); err != nil {
			return nil, err
		}
		f.room, f.roomLines = l.make(lines), lines
	}
	p.Run(p.Threads(), func(int) {
		buffer := make([]byte, blockSize+1+padding)
		for b := f.next(buffer); b != nil; b = f.next(buffer) {
			if b.parse(buffer); b.err != nil {
				f.done.Store(true)
			}
		}
	})
	return f.join()
}

// countLines returns an upper bound on the number of lines.
func countLines(text *io.SectionReader, p *pool.Pool) (int, error) {
	blocks := int(text.Size()/blockSize) + 1
	errs := make([]error, p.Threads())
	var lines atomic.Int64
	p.Split(blocks, blockSize/10, func(part, lo, hi int) {
		buffer := make([]byte, blockSize)
		for b := lo; b < hi && errs[part] == nil; b++ {
			n, err := text.ReadAt(buffer, int64(b)*blockSize)
			if !errors.Is(err, io.EOF) {
				errs[part] = err
			}
			lines.Add(int64(bytes.Count(buffer[:n], newline)))
		}
	})
	return int(lines.Load()) + 1, errors.Join(errs...)
}

var newline = []byte{'\n'}

// A feed cuts text into blocks, and gives each a place for its entries.
type feed struct {
	layout
	mu        sync.Mutex
	r         io.Reader
	firstLine int
	// carry is the start of a line that the last block cut short.
	carry []byte
	// room is the final arrays, if the lines could be counted beforehand.
	room      tensor.Cells
	roomLines int

	lines  int
	blocks []*block
	err    error
	done   atomic.Bool
}

// next fills buffer with the next block's text. It returns nil at the end.
func (f *feed) next(buffer []byte) *block {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.done.Load() {
		return nil
	}
	text, err := f.read(buffer)
	b := &block{layout: f.layout, firstLine: f.firstLine + f.lines, lines: bytes.Count(text, newline)}
	if f.lines += b.lines; err == nil && f.lines > f.roomLines && len(f.blocks)%checkEvery == 0 {
		err = f.check(f.lines) // for the copy that join will make
	}
	switch {
	case err != nil:
		f.err = err
		f.done.Store(true)
		return nil
	case f.lines > f.roomLines:
		b.cells = f.make(b.lines)
	default:
		b.cells = window(f.room, f.lines-b.lines, f.lines)
	}
	f.blocks = append(f.blocks, b)
	return b
}

// checkEvery is how many blocks of a stream pass between checks of memory.
const checkEvery = 64

// read returns the next whole lines.
func (f *feed) read(buffer []byte) ([]byte, error) {
	n := copy(buffer, f.carry)
	for n < blockSize { // not io.ReadFull, which would hide that a compressed file is cut short
		more, err := f.r.Read(buffer[n:blockSize])
		if n += more; errors.Is(err, io.EOF) {
			f.done.Store(true)
			buffer[n] = '\n'
			return buffer[:n+1], nil
		} else if err != nil {
			return nil, err
		}
	}
	end := bytes.LastIndexByte(buffer[:n], '\n') + 1
	if end == 0 {
		return nil, atLine(f.firstLine+f.lines, errLongLine)
	}
	f.carry = append(f.carry[:0], buffer[end:n]...)
	return buffer[:end], nil
}

// join puts the blocks' entries end to end. Nothing moves if they were parsed
// into the final arrays and every line held an entry.
func (f *feed) join() (*entries, error) {
	e := new(entries)
	for _, b := range f.blocks {
		if b.err != nil {
			return nil, b.err
		}
		e.count += b.count
		e.add(&b.extent)
	}
	if f.err != nil {
		return nil, f.err
	}
	if f.lines > f.roomLines {
		f.room = f.make(e.count)
	}
	e.Cells = window(f.room, 0, e.count)
	at := 0
	for _, b := range f.blocks {
		part := window(b.cells, 0, b.count)
		for mode, column := range part.Index {
			copy(e.Index[mode][at:], column)
		}
		if f.valued {
			copy(e.Values[at:], part.Values)
		}
		at += b.count
	}
	return e, nil
}

func (l layout) check(n int) error {
	return memory.Check(fmt.Sprintf("reading %d lines", n), float64(n)*float64(4*l.order+8*(l.fields()-l.order)))
}

func (l layout) make(n int) tensor.Cells {
	c := tensor.Cells{Index: make([][]int32, l.order)}
	for mode := range c.Index {
		c.Index[mode] = memory.Make[int32](n)
	}
	if l.valued {
		c.Values = memory.Make[float64](n)
	}
	return c
}

// window returns cells lo to hi, in the same memory.
func window(c tensor.Cells, lo, hi int) tensor.Cells {
	w := tensor.Cells{Index: make([][]int32, len(c.Index))}
	for mode, column := range c.Index {
		w.Index[mode] = column[lo:hi]
	}
	if c.Values != nil {
		w.Values = c.Values[lo:hi]
	}
	return w
}

// expect returns an error unless there are as many entries as a header says.
func (e *entries) expect(n float64) error {
	if float64(e.count) != n {
		return fmt.Errorf("the header declares %.0f entries, but the file has %d", n, e.count)
	}
	return nil
}

// settle makes the indices count from 0 and checks them against shape. It
// finds the base and the shape from the indices where they are not given.
func (e *entries) settle(base model.IndexBase, shape []int) (model.IndexBase, []int, error) {
	first := 1
	switch {
	case base == model.FromOne && e.zeroLine > 0:
		return "", nil, atLine(e.zeroLine, errors.New("an index is 0, but indices count from 1 (see --index-base)"))
	case base == model.FromZero || e.zeroLine > 0:
		base, first = model.FromZero, 0
		for _, column := range e.Index {
			for i := range column {
				column[i]++
			}
		}
	default:
		base = model.FromOne
	}
	if shape == nil {
		for mode := range e.Index {
			shape = append(shape, e.largest[mode].index+1-first)
		}
	}
	if len(shape) != len(e.Index) {
		return "", nil, fmt.Errorf("the file has %d modes, but the shape %s has %d", len(e.Index), tensor.FormatShape(shape), len(shape))
	}
	for mode, size := range shape {
		if largest := e.largest[mode]; largest.index-first >= size {
			return "", nil, atLine(largest.line,
				fmt.Errorf("mode %d has the index %d, outside %d to %d", mode+1, largest.index, first, size-1+first))
		}
	}
	return base, shape, tensor.CheckShape(shape)
}
