package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A history is the data, slice by slice.
type history struct {
	Options
	data   tensor.Tensor
	slices []slice
	// sparse says that unlisted cells are zero, observed that they are missing,
	// and counts that the loss is Poisson's.
	sparse, observed, counts bool
	// signed says that some value is negative.
	signed bool
	// sliceSize is the number of cells in a slice.
	sliceSize float64
	// distinct lists, with a time index of 0, each cell of which some slice lists a
	// value. Its values are the first such slices, and ascend.
	// Places finds a key's position in it.
	distinct tensor.Cells
	places   map[uint64]int
}

// A slice holds the listed cells of one time, in row-major order.
type slice struct {
	known, holes tensor.Cells
	// keys tells the known cells apart, and holeKeys the holes. Both ascend.
	keys, holeKeys []uint64
	// places holds each known cell's position among the distinct cells.
	places []int
}

func newHistory(x tensor.Tensor, o Options) (*history, error) {
	shape := x.Shape()
	if err := memory.Check("the slices of the data", float64(tensor.Len(x))*float64(32+4*len(shape))); err != nil {
		return nil, err
	}
	h := &history{Options: o, data: x, slices: make([]slice, shape[o.Time])}
	h.sliceSize = tensor.Size(shape) / float64(len(h.slices))
	if h.sliceSize > math.MaxUint64 {
		return nil, fmt.Errorf("a slice has %.3g cells, which is too many to forecast", h.sliceSize)
	}
	if o.Period >= len(h.slices) {
		return nil, fmt.Errorf("`period` must be less than the data's %d slices", len(h.slices))
	}
	_, h.sparse = x.(*tensor.Sparse)
	_, h.observed = x.(*tensor.Observed)
	for t := range h.slices {
		h.slices[t].known.Index = make([][]int32, len(shape))
		h.slices[t].holes.Index = make([][]int32, len(shape))
	}
	whole := true
	for index, v := range x.All() {
		s := &h.slices[index[o.Time]]
		if math.IsNaN(v) {
			s.holes.Append(index, v)
			s.holeKeys = append(s.holeKeys, h.key(index))
			continue
		}
		s.known.Append(index, v)
		s.keys = append(s.keys, h.key(index))
		whole = whole && v == math.Trunc(v)
		h.signed = h.signed || v < 0
	}
	switch loss := o.Fit.Loss; {
	case loss == nil:
		h.counts = h.sparse && whole && !h.signed && h.isMostlyZero()
	case loss == cp.Poisson:
		h.counts = true
	case loss != cp.Gaussian:
		return nil, errors.New("the `loss` of a forecast is gaussian or poisson")
	}
	h.listDistinct()
	return h, nil
}

// isMostlyZero reports whether sparse data lists at most half of its cells.
func (h *history) isMostlyZero() bool {
	return float64(tensor.Len(h.data)) <= tensor.Size(h.data.Shape())/2
}

// key returns a cell's row-major place in its slice.
func (h *history) key(index []int) (key uint64) {
	for mode, size := range h.data.Shape() {
		if mode != h.Time {
			key = key*uint64(size) + uint64(index[mode])
		}
	}
	return key
}

func (h *history) listDistinct() {
	h.places = map[uint64]int{}
	h.distinct.Index = make([][]int32, len(h.data.Shape()))
	index := make([]int, len(h.data.Shape()))
	for t := range h.slices {
		s := &h.slices[t]
		s.places = make([]int, len(s.keys))
		for e, key := range s.keys {
			place, seen := h.places[key]
			if !seen {
				place = len(h.places)
				h.places[key] = place
				s.known.At(e, index)[h.Time] = 0
				h.distinct.Append(index, float64(t))
			}
			s.places[e] = place
		}
	}
}

// at returns the value of a cell of slice t, or NaN.
func (h *history) at(t int, key uint64) float64 {
	s := &h.slices[t]
	if e, found := slices.BinarySearch(s.keys, key); found {
		return s.known.Values[e]
	}
	if _, hole := slices.BinarySearch(s.holeKeys, key); hole || !h.sparse {
		return math.NaN()
	}
	return 0
}

// knownCells counts the cells of slice t that are not missing.
func (h *history) knownCells(t int) float64 {
	if h.sparse {
		return h.sliceSize - float64(h.slices[t].holes.Len())
	}
	return float64(h.slices[t].known.Len())
}

// active lists the slices before end that have a value other than zero.
func (h *history) active(end int) (times []int) {
	for t, s := range h.slices[:end] {
		if slices.ContainsFunc(s.known.Values, func(v float64) bool { return v != 0 }) {
			times = append(times, t)
		}
	}
	return times
}

// describe gives a forecast the bounds of the data and, so that a list of
// recommendations can leave them out, the cells that the past has had.
func (h *history) describe(m *model.Model) {
	run, time := *m.Run, h.Time
	run.Continued = &time
	m.Run = &run
	if !h.signed && !h.counts {
		m.Bounds = &model.Bounds{}
	}
	if h.sparse || h.observed {
		seen, _ := tensor.NewObserved(m.Shape(), h.distinct) // the cells lie within the shape
		m.Seen, m.ZerosKnown = seen.Cells().Index, h.sparse
	}
}
