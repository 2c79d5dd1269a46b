package linalg

import "github.com/polyad-go/polyad/internal/base/pool"

// A Stream gives values that are not held in memory, such as those of a file.
type Stream interface {
	Len() int
	// Read sets dst to the values from first on. It may be called from several goroutines.
	Read(dst []float64, first int) error
}

// streamBlock is how many values are taken from a stream at a time: enough to make each
// call worth its cost, and few enough to stay in the second-level cache.
const streamBlock = 1 << 15

// readStream sets dst to a stream's values from first on, or ends the call that is under way.
func readStream(s Stream, dst []float64, first int) {
	if err := s.Read(dst, first); err != nil {
		pool.Abort(err)
	}
}

// A section is a stream's values lo to hi−1.
type section struct {
	whole  Stream
	lo, hi int
}

func (s section) Len() int { return s.hi - s.lo }

func (s section) Read(dst []float64, first int) error { return s.whole.Read(dst, s.lo+first) }

// Changed returns the stream of the values as change leaves them. That is given copies of
// blocks, with the place of the first value of each, on several goroutines.
func (v Values) Changed(change func(block []float64, first int)) Stream { return changed{v, change} }

type changed struct {
	Values
	change func(block []float64, first int)
}

func (c changed) Read(dst []float64, first int) error {
	for lo := 0; lo < len(dst); lo += streamBlock {
		block := dst[lo:min(lo+streamBlock, len(dst))]
		if c.Stream == nil {
			c.Values.Read(block, first+lo)
		} else if err := c.Stream.Read(block, first+lo); err != nil {
			return err
		}
		c.change(block, first+lo)
	}
	return nil
}

// ReadInParallel is [Values.Read] on a pool's threads.
func (v Values) ReadInParallel(p *pool.Pool, dst []float64, first int) {
	p.Split(len(dst), 1, func(_, lo, hi int) { v.Read(dst[lo:hi], first+lo) })
}
