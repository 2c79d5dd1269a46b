package tensorio

import (
	"cmp"
	"errors"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/tensor"
)

// A Sharer divides one tensor among several processes, as the command does under
// MPI. Every process calls its methods in the same order.
type Sharer interface {
	// Place returns this process's number, from 0, and how many there are.
	Place() (process, processes int)
	// Max replaces values by their maxima over the processes, and Total adds one up.
	Max(values []float64)
	Total(value float64) float64
	// Deal trades the cells that this process has read for those that it is to hold.
	Deal(cells tensor.Cells, shape []int) (tensor.Cells, error)
	// Slices returns which slices of a full array this process is to hold.
	Slices(shape []int) (mode, first, count int, err error)
	// Block returns what stands for the whole tensor, given this process's part.
	Block(own tensor.Tensor) (tensor.Tensor, error)
}

// LoadShare reads this process's share of a .npy file, of one or more FROSTT files, or of a
// long table in Parquet files or a folder of them.
func LoadShare(paths []string, o Options, with Sharer) (_ *Input, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("there are no files")
	}
	if extension, _ := extensions(paths[0]); len(paths) == 1 && extension == ".npy" {
		return withSource(paths[0], o, func(s *source) (*Input, error) { return readSlices(s, o, with) })
	}
	if namesParquet(paths[0]) {
		return loadParquet(paths, o, with)
	}
	return loadListed(paths, o, with)
}

// alone is the Sharer of a single process.
type alone struct{}

func (alone) Place() (int, int)                                      { return 0, 1 }
func (alone) Max([]float64)                                          {}
func (alone) Total(value float64) float64                            { return value }
func (alone) Deal(cells tensor.Cells, _ []int) (tensor.Cells, error) { return cells, nil }
func (alone) Slices(shape []int) (int, int, int, error)              { return 0, 0, shape[0], nil }
func (alone) Block(own tensor.Tensor) (tensor.Tensor, error)         { return own, nil }

var errNotPlain = errors.New("only an ordinary, uncompressed file can be read in parts")

// readSlices returns this process's slices of a NumPy array.
func readSlices(s *source, o Options, with Sharer) (*Input, error) {
	if s.plain == nil {
		return nil, errNotPlain
	}
	h, err := npy.ReadHeader(s.stream)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(o.flags().refuse(npyFormat.noun), h.CheckReal(), tensor.CheckShape(h.Shape), agreeOnShape(h.Shape, o))
	if err != nil {
		return nil, err
	}
	if float64(s.plain.Size()-h.Length) < h.Bytes() {
		return nil, errTruncated
	}
	mode, first, count, err := with.Slices(h.Shape)
	if err != nil {
		return nil, err
	}
	cells, err := h.LoadSlices(s.plain, h.Length, mode, first, count, o.Threads)
	if err != nil {
		return nil, err
	}
	own, err := tensor.NewDenseOver(slices.Replace(slices.Clone(h.Shape), mode, mode+1, count), cells)
	if err != nil {
		return nil, err
	}
	if e := screenDense(own, o); e >= 0 {
		index := tensor.Unravel(slices.Clone(h.Shape), own.Shape(), e)
		index[mode] += first
		return nil, infinite(index)
	}
	o.Shape, o.Like = nil, nil
	own, err = finishDense(own, o)
	if err != nil {
		return nil, err
	}
	in := &Input{Format: npyFormat.name}
	in.Tensor, err = with.Block(own)
	if err != nil {
		return nil, err
	}
	in.describe(0, []string{in.Format, string(h.Type)})
	return in, nil
}
