package tensorio

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compression wraps a whole file, of any format.
type compression struct {
	extension, magic string
	reader           func(io.Reader) (io.ReadCloser, error)
	writer           func(io.Writer) (io.WriteCloser, error)
}

var compressions = []*compression{
	{
		extension: ".gz", magic: "\x1f\x8b\x08",
		reader: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		writer: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		extension: ".zst", magic: "\x28\xb5\x2f\xfd",
		reader: func(r io.Reader) (io.ReadCloser, error) {
			d, err := zstd.NewReader(r)
			if err != nil {
				return nil, err
			}
			return d.IOReadCloser(), nil
		},
		writer: func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	},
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
		return firstError(fill(packed), packed.Close())
	}
}
