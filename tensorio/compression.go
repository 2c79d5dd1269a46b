package tensorio

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// A compression wraps a whole file, of any format.
type compression struct {
	extension, magic string
	reader           func(*bufio.Reader) (io.ReadCloser, error)
	writer           func(io.Writer) (io.WriteCloser, error)
}

var compressions = []*compression{
	{
		extension: ".gz", magic: "\x1f\x8b\x08",
		reader: func(r *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		writer: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		extension: ".zst", magic: "\x28\xb5\x2f\xfd",
		reader: openZstd,
		writer: func(w io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(w, zstd.WithEncoderConcurrency(zstdThreads()))
		},
	},
}

// zstdThreads returns how many blocks of a stream may be under way at once. With 1, the
// library starts no goroutines.
func zstdThreads() int {
	const mostUseful = 4
	if pool.Limited() {
		return 1
	}
	return min(mostUseful, pool.Allowed())
}

// openZstd makes sure of the memory for the window that the first frame claims.
func openZstd(r *bufio.Reader) (io.ReadCloser, error) {
	const usualWindow = 1 << 27 // the most that the zstd command accepts by default
	var frame zstd.Header
	head, _ := r.Peek(zstd.HeaderMaxSize)
	_ = frame.Decode(head) // the decoder reports any damage
	window := frame.WindowSize
	if frame.SingleSegment {
		window = frame.FrameContentSize
	}
	if err := memory.Check("unpacking it", 2*float64(window)); err != nil {
		return nil, err
	}
	d, err := zstd.NewReader(r,
		zstd.WithDecoderMaxWindow(max(window, usualWindow)), zstd.WithDecoderConcurrency(zstdThreads()))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

func compressionNamed(extension string) *compression {
	for _, c := range compressions {
		if c.extension == extension {
			return c
		}
	}
	return nil
}

func compressionOf(head []byte) *compression {
	for _, c := range compressions {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return c
		}
	}
	return nil
}

// around returns fill with its output compressed. A nil c compresses nothing.
func (c *compression) around(fill func(io.Writer) error) func(io.Writer) error {
	if c == nil {
		return fill
	}
	return func(w io.Writer) error {
		packed, err := c.writer(w)
		if err != nil {
			return err
		}
		return cmp.Or(fill(packed), packed.Close())
	}
}
