package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// CountLines returns one more than the number of line feeds.
func CountLines(text *io.SectionReader, p *pool.Pool) (int, error) {
	const step = 256 << 10
	errs := make([]error, p.Threads())
	var lines atomic.Int64
	p.Split(int(text.Size()/step)+1, step/10, func(part, lo, hi int) {
		buffer := make([]byte, min(step, text.Size()))
		for k := lo; k < hi && errs[part] == nil; k++ {
			n, err := text.ReadAt(buffer, int64(k)*step)
			if !errors.Is(err, io.EOF) {
				errs[part] = err
			}
			lines.Add(int64(bytes.Count(buffer[:n], []byte{'\n'})))
		}
	})
	return int(lines.Load()) + 1, errors.Join(errs...)
}

// WriteLines writes n lines of about width numbers. All threads call spell, which
// appends lines lo to hi.
func WriteLines(w io.Writer, n, width int, spell func(text []byte, lo, hi int) []byte) (err error) {
	step := max(1, (1<<14)/max(1, width))
	var p *pool.Pool
	if n > step {
		p = pool.NewHelper()
		defer p.Close()
	}
	// One task of a round writes what the last round spelled.
	pieces := 4 * p.Threads()
	spelled, next := make([][]byte, pieces), make([][]byte, pieces)
	for first := 0; first < n+pieces*step && err == nil; first += pieces * step {
		p.Run(1+pieces, func(task int) {
			if task > 0 {
				lo := min(n, first+(task-1)*step)
				next[task-1] = next[task-1][:0]
				if lo < n {
					next[task-1] = spell(next[task-1], lo, min(n, lo+step))
				}
				return
			}
			for _, text := range spelled {
				if err == nil && len(text) > 0 {
					_, err = w.Write(text)
				}
			}
		})
		spelled, next = next, spelled
	}
	return err
}

// A Filler counts the bytes of lines that hold no data, such as comments. They
// take no memory, so nothing else would stop a stream that is made of them. A nil
// Filler, as for a plain file, sets no limit.
type Filler struct{ bytes atomic.Int64 }

const (
	// WidestField is the most that a number, or the space round a cell, takes in earnest.
	WidestField = 64

	freeFiller    = 8 << 20
	fillerPerByte = 8 // of data
)

// Add counts more filler. Threads may call it at once.
func (f *Filler) Add(bytes int) {
	if f != nil && bytes > 0 {
		f.bytes.Add(int64(bytes))
	}
}

// Check returns an error if a text of that many bytes is nearly all filler.
func (f *Filler) Check(bytes int64) error {
	if f == nil {
		return nil
	}
	if filler := f.bytes.Load(); filler > freeFiller && filler > fillerPerByte*(bytes-filler) {
		return fmt.Errorf("nearly all of its first %s is blank space or lines with no data; "+
			"if that is as it should be, save it as a file of plain text", memory.Format(float64(bytes)))
	}
	return nil
}
