package rawarray

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// ErrChanged is the cause of a [Stream]'s error if its file is not as it was.
var ErrChanged = errors.New("the file was changed or cut short while it was in use")

// A Stream reads an array from its file whenever its values are wanted, and so holds none.
// It implements tensor.Stream.
//
// It copies from the file rather than map it. So pages that have been read are no part of the
// process's size, no address space is needed, and a file that shrinks gives an error, not a fault.
type Stream struct {
	// Progress, if not nil, is told how many times over the array has been read, in steps
	// of a hundredth. It is called from several goroutines.
	Progress func(passes float64)

	layout Layout
	file   *os.File
	offset int64
	opened fs.FileInfo
	// hashes holds that of each block as it was first read, or else 0. They show the changes
	// that leave the file's time as it was, as writes through a mapping may.
	hashes []atomic.Uint32
	read   atomic.Int64
}

// A stream hashes blocks of hashedBlock elements, and reads up to blocksPerRead of them at a time.
const hashedBlock, blocksPerRead = 1 << 11, 17

var hashSeed = maphash.MakeSeed()

// Stream returns the stream of the array at an offset of a file, which must stay open.
func (l Layout) Stream(file *os.File, offset int64) (*Stream, error) {
	opened, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if l.Bytes() > float64(opened.Size()-offset) {
		return nil, io.ErrUnexpectedEOF
	}
	hashes := make([]atomic.Uint32, int(l.Count())/hashedBlock+1)
	return &Stream{layout: l, file: file, offset: offset, opened: opened, hashes: hashes}, nil
}

// HeldBytes returns how much memory [Layout.Load] takes.
func (l Layout) HeldBytes() float64 {
	if l.Type == Float32 {
		return l.Bytes()
	}
	return 8 * l.Count()
}

// Len returns the number of elements.
func (s *Stream) Len() int { return int(s.layout.Count()) }

// Read sets dst to the elements from first on, in the file's order.
func (s *Stream) Read(dst []float64, first int) error {
	if err := s.readChecked(dst, first); err != nil {
		return fmt.Errorf("%s: %w", s.file.Name(), err)
	}
	step := int64(s.Len()/100 + 1)
	read := s.read.Add(int64(len(dst)))
	if s.Progress != nil && read/step > (read-int64(len(dst)))/step {
		s.Progress(float64(read) / float64(s.Len()))
	}
	return nil
}

// A readBuffer has room for the blocks of one read, and is aligned for any type of element.
type readBuffer [blocksPerRead * hashedBlock]float64

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

func (s *Stream) readChecked(dst []float64, first int) error {
	scratch := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(scratch)
	c := codecs[s.layout.Type]
	for end := first + len(dst); first < end; {
		block := first / hashedBlock
		lo := block * hashedBlock
		hi := min(lo+blocksPerRead*hashedBlock, (end+hashedBlock-1)/hashedBlock*hashedBlock, s.Len())
		raw := memory.Bytes(scratch[:])[:(hi-lo)*c.size]
		if err := s.readBlocks(raw, block); err != nil {
			return err
		}
		count := min(hi, end) - first
		raw = raw[(first-lo)*c.size:][:count*c.size]
		reorder(raw, c.size, s.layout.BigEndian)
		c.decode(dst[:count], raw)
		dst = dst[count:]
		first += count
	}
	// A write sets the time before it changes any byte, so what was read before this check is the old file's.
	now, err := s.file.Stat()
	if err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
		return ErrChanged
	}
	return err
}

// readBlocks fills raw with the bytes of the blocks from one on, and checks their hashes.
func (s *Stream) readBlocks(raw []byte, block int) error {
	blockBytes := hashedBlock * s.layout.Type.Size()
	n, err := s.file.ReadAt(raw, s.offset+int64(block)*int64(blockBytes))
	switch {
	case n < len(raw) && errors.Is(err, io.EOF):
		return ErrChanged
	case n < len(raw):
		return err
	}
	for ; len(raw) > 0; block++ {
		size := min(blockBytes, len(raw))
		hash, known := uint32(maphash.Bytes(hashSeed, raw[:size]))|1, &s.hashes[block]
		if !known.CompareAndSwap(0, hash) && known.Load() != hash {
			return ErrChanged
		}
		raw = raw[size:]
	}
	return nil
}
