package coord

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

// blockSize is small enough that text is still in cache when it is parsed. It
// is also the longest line.
const blockSize = 256 << 10

// entries parses the rest of the file on all threads.
func (r *reader) entries(l layout) (e *entries, err error) {
	p := pool.New(r.Threads)
	defer p.Close()
	f := &feed{layout: l, text: r.rest(), header: r.lines, line: r.number + 1}
	if r.Whole != nil {
		f.expected, err = textio.CountLines(r.Whole, p)
		if err != nil {
			return nil, err
		}
		if err := memory.Check(fmt.Sprintf("reading %d lines", f.expected), l.bytes(f.expected)); err != nil {
			return nil, err
		}
	}
	for range l.order {
		f.index = append(f.index, memory.NewPile[int32](f.expected))
	}
	if l.valued {
		f.values = memory.NewPile[float64](f.expected)
	}
	p.Run(p.Threads(), func(int) {
		buffer := make([]byte, blockSize+1+textio.Padding)
		for b := f.next(buffer); b != nil; b = f.next(buffer) {
			r.filler.Add(b.parse(buffer))
			if b.err != nil {
				f.done.Store(true)
			}
		}
	})
	return f.join(p)
}

// A feed cuts text into blocks, and gives each a place for its entries.
type feed struct {
	layout
	mu     sync.Mutex
	text   io.Reader
	header *lines
	line   int // the next block's first
	// carry is the start of a line that the last block cut short.
	carry []byte

	index    []*memory.Pile[int32]
	values   *memory.Pile[float64]
	expected int // lines, if they could be counted beforehand
	held     memory.Growth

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
	b := &block{layout: f.layout, firstLine: f.line, lines: bytes.Count(text, []byte{'\n'})}
	f.line += b.lines
	if err == nil && f.expected == 0 {
		err = f.held.Add("the rest of the entries", f.bytes(b.lines))
	}
	if err == nil {
		err = f.header.advance(len(text))
	}
	if err != nil {
		f.err = err
		f.done.Store(true)
		return nil
	}
	for _, pile := range f.index {
		b.index = append(b.index, pile.Take(b.lines))
	}
	if f.valued {
		b.values = f.values.Take(b.lines)
	}
	f.blocks = append(f.blocks, b)
	return b
}

// read returns the next whole lines.
func (f *feed) read(buffer []byte) ([]byte, error) {
	n := copy(buffer, f.carry)
	for n < blockSize { // not io.ReadFull, which would hide that a compressed file is cut short
		more, err := f.text.Read(buffer[n:blockSize])
		n += more
		if errors.Is(err, io.EOF) {
			f.done.Store(true)
			buffer[n] = '\n'
			return buffer[:n+1], nil
		} else if err != nil {
			return nil, err
		}
	}
	end := bytes.LastIndexByte(buffer[:n], '\n') + 1
	if end == 0 {
		return nil, atLine(f.line, errLongLine)
	}
	f.carry = append(f.carry[:0], buffer[end:n]...)
	return buffer[:end], nil
}

// join puts the blocks' entries end to end.
func (f *feed) join(p *pool.Pool) (*entries, error) {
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
	e.Index = make([][]int32, f.order)
	p.Run(f.fields(), func(field int) {
		if field < f.order {
			e.Index[field] = f.index[field].Join()
		} else {
			e.Values = f.values.Join()
		}
	})
	return e, nil
}
