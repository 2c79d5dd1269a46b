package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A cellList is what a reader of coordinates or of a long table found: cells
// in any order, perhaps repeated, with indices from 0.
type cellList struct {
	tensor.Cells
	// shape is the shape that the file states, or nil if the indices decide.
	shape []int
	// axes is nil, or has one axis for each mode.
	axes []tensor.Axis
	// base is the file's own first index, if it has indices.
	base model.IndexBase
	// absent is what the format means by an unlisted cell. If it is empty, the
	// user must say, unless every cell is listed.
	absent Absent
	// events says that the values count rows, so DefaultAbsent does not apply.
	events bool
	// with is nil until the cells are dealt.
	with Sharer
}

// deal trades the cells that this process has read for those of its slices.
func (l *cellList) deal(with Sharer) (err error) {
	l.with = with
	l.Cells, err = with.Deal(l.Cells, l.shape)
	return err
}

func (l *cellList) sharer() Sharer { return cmp.Or(l.with, Sharer(alone{})) }

// wholeLen counts the cells of all processes.
func (l *cellList) wholeLen() float64 { return l.sharer().Total(float64(l.Len())) }

// finish applies the options and puts the tensor in in. It returns notes for
// the description.
func (l *cellList) finish(in *Input, o Options) (notes []string, err error) {
	if err := l.place(o); err != nil {
		return nil, err
	}
	in.IndexBase = l.base
	if l.base != "" {
		notes = append(notes, "indices from "+string(l.base))
	}
	absent, err := l.meaning(o)
	if err != nil {
		return nil, err
	}
	if e := screen(l.Values, o); e >= 0 {
		return nil, infinite(l.position(e))
	}
	rule := cmp.Or(o.Repeats, tensor.Mean)
	if absent == AbsentZero || l.events {
		rule = cmp.Or(o.Repeats, tensor.Sum)
	}
	in.Tensor, in.Repeats, err = l.merged(absent, rule, o)
	if err != nil {
		return nil, err
	}
	in.Repeats = int(l.sharer().Total(float64(in.Repeats)))
	if in.Repeats > 0 {
		notes = append(notes, fmt.Sprintf("%s combined by %s", spell.Count(in.Repeats, "repeat"), rule))
	}
	return notes, setAxes(in.Tensor, l.axes)
}

// place settles the shape and axes.
func (l *cellList) place(o Options) error {
	if l.Len() == 0 && l.shape == nil {
		return errors.New("it lists no cells")
	}
	stated := l.shape != nil || len(o.Shape) > 0
	if err := l.settleShape(o); err != nil {
		return err
	}
	return l.like(o, stated)
}

func (l *cellList) settleShape(o Options) error {
	switch {
	case l.shape != nil:
		if err := agreeOnShape(l.shape, o); err != nil {
			return err
		}
	case len(o.Shape) == len(l.Index):
		l.shape = slices.Clone(o.Shape)
	case len(o.Shape) > 0:
		return fmt.Errorf("`shape` has %s, but the file has %d", spell.Count(len(o.Shape), "mode"), len(l.Index))
	default:
		for _, index := range l.Index {
			l.shape = append(l.shape, int(slices.Max(index))+1)
		}
	}
	return tensor.CheckShape(l.shape)
}

// meaning returns what unlisted cells stand for, or "" if nothing says.
func (l *cellList) meaning(o Options) (Absent, error) {
	zeroIsMissing := slices.Contains(o.Missing, 0)
	switch {
	case zeroIsMissing && o.Absent == AbsentZero:
		return "", errors.New("`absent=zero` contradicts `missing=0`")
	case zeroIsMissing:
		return AbsentMissing, nil
	case l.events:
		return cmp.Or(o.Absent, AbsentZero), nil
	}
	return cmp.Or(o.Absent, o.DefaultAbsent, l.absent), nil
}

// merged returns the tensor, and the number of entries that were combined with others.
func (l *cellList) merged(absent Absent, rule tensor.Repeats, o Options) (x tensor.Tensor, repeats int, err error) {
	before, spared := l.Len(), l.constructorSuffices(absent, rule)
	if !spared {
		repeats, err = l.Merge(l.shape, rule)
		if err != nil {
			return nil, 0, err
		}
	}
	if absent == "" && o.takesUnequalLengths() && l.listsWholeRows() {
		absent = AbsentMissing
	}
	x, err = l.tensor(absent)
	if err != nil {
		return nil, 0, err
	}
	if spared {
		repeats = before - len(x.Values())
	}
	if repeats == 0 || screen(x.Values(), Options{Threads: o.Threads}) < 0 {
		return x, repeats, nil
	}
	for index, value := range x.All() {
		if math.IsInf(value, 0) {
			err = fmt.Errorf("the values of cell %s are too large to add up", tensor.FormatIndex(index))
			break
		}
	}
	return nil, 0, err
}

// constructorSuffices reports whether the tensor's constructor merges by that rule
// and will drop no cell, so that merging first would only repeat its passes.
func (l *cellList) constructorSuffices(absent Absent, rule tensor.Repeats) bool {
	var least float64
	switch {
	case l.absent == "" && l.wholeLen() >= tensor.Size(l.shape): // it may be dense
		return false
	case absent == AbsentMissing && rule == tensor.Mean:
		least = math.Inf(-1)
	case absent != AbsentZero || rule != tensor.Sum:
		return false
	}
	var dropped atomic.Bool
	pool.For(len(l.Values), 0.5, func(lo, hi int) {
		for _, v := range l.Values[lo:hi] {
			if !(v > least) {
				dropped.Store(true)
				return
			}
		}
	})
	return !dropped.Load()
}

// tensor returns the kind of tensor that suits the merged cells.
func (l *cellList) tensor(absent Absent) (tensor.Tensor, error) {
	size, listed := tensor.Size(l.shape), l.wholeLen()
	switch {
	case l.absent == "" && listed == size:
		return l.dense()
	case absent == AbsentZero:
		return tensor.AdoptSparse(l.shape, l.Cells)
	case absent == AbsentMissing:
		return tensor.AdoptObserved(l.shape, l.Cells)
	}
	return nil, fmt.Errorf(
		"it lists %d of the %.0f cells of a %s tensor: say what the others are with `absent=zero` or `absent=missing`",
		int64(listed), size, tensor.FormatShape(l.shape))
}

// dense returns the tensor of a list that has every cell, or that stands for it if processes share them.
func (l *cellList) dense() (tensor.Tensor, error) {
	mode, _, count, err := l.sharer().Slices(l.shape)
	if err != nil {
		return nil, err
	}
	own, err := tensor.NewDense(slices.Replace(slices.Clone(l.shape), mode, mode+1, count), l.Values)
	if err != nil {
		return nil, err
	}
	return l.sharer().Block(own)
}

func (l *cellList) position(e int) []int { return l.At(e, make([]int, len(l.Index))) }

func setAxes(x tensor.Tensor, axes []tensor.Axis) error {
	for mode, axis := range axes {
		if err := x.SetAxis(mode, axis); err != nil {
			return err
		}
	}
	return nil
}
