package tensorio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An alignment says how a file's indices become those of Options.Like.
type alignment struct {
	shape []int
	axes  []tensor.Axis
	// moves holds the alignments of the modes whose indices change.
	moves map[int]tensor.Alignment
}

// align matches modes as [tensor.Align] does. Unless the file stated its shape, it
// may be smaller than the model's. New samples keep a mode that has what the model
// lacks, for the projection to leave out or interpolate.
func align(shape []int, axes []tensor.Axis, stated bool, o Options) (alignment, error) {
	want := o.Like.Shape()
	if len(shape) != len(want) {
		return alignment{}, fmt.Errorf("it has %s, but the model has %d", spell.Count(len(shape), "mode"), len(want))
	}
	if err := checkModeOrder(axes, o.Like); err != nil {
		return alignment{}, err
	}
	a := alignment{slices.Clone(shape), make([]tensor.Axis, len(shape)), map[int]tensor.Alignment{}}
	copy(a.axes, axes)
	for mode, own := range a.axes {
		theirs := o.Like.Axis(mode)
		a.axes[mode].Name = cmp.Or(own.Name, theirs.Name)
		if slices.Contains(o.FreeModes, mode) {
			continue
		}
		var match tensor.Alignment
		if own.Keyed() && theirs.Keyed() {
			var err error
			match, err = tensor.Align(own, shape[mode], theirs, want[mode])
			if err != nil {
				return alignment{}, fmt.Errorf("mode %d: %w", mode+1, err)
			}
		}
		switch unknown := slices.Index(match.Places, tensor.Unseen); {
		case match.By == tensor.ByPosition:
			if shape[mode] > want[mode] || stated && shape[mode] < want[mode] {
				return alignment{}, fmt.Errorf("mode %d has size %d, but the model's has size %d",
					mode+1, shape[mode], want[mode])
			}
		case len(o.FreeModes) > 0 && (unknown >= 0 || match.Interpolated() > 0):
			continue
		case match.By == tensor.ByCoordinate && (unknown >= 0 || match.Interpolated() > 0):
			return alignment{}, fmt.Errorf("the coordinates of mode %d differ from the model's", mode+1)
		case unknown >= 0:
			return alignment{}, fmt.Errorf("mode %d: the model has no label %q", mode+1, own.Label(unknown))
		case !match.Same():
			a.moves[mode] = match
		}
		a.shape[mode], a.axes[mode] = want[mode], theirs
	}
	return a, nil
}

// checkModeOrder refuses a mode that the model has in another place. Their sizes may agree by chance.
func checkModeOrder(axes []tensor.Axis, like *model.Model) error {
	for mode, own := range axes {
		if own.Name == "" || own.Name == like.Axis(mode).Name {
			continue
		}
		theirs := slices.IndexFunc(like.Axes, func(axis tensor.Axis) bool { return axis.Name == own.Name })
		if theirs >= 0 {
			return fmt.Errorf("%q is its mode %d, but the model's mode %d: put the modes in the model's order",
				own.Name, mode+1, theirs+1)
		}
	}
	return nil
}

func (l *cellList) like(o Options, stated bool) error {
	if o.Like == nil {
		return nil
	}
	a, err := align(l.shape, l.axes, stated, o)
	if err != nil {
		return err
	}
	for mode, match := range a.moves {
		for e, i := range l.Index[mode] {
			l.Index[mode][e] = int32(match.Places[i])
		}
	}
	l.shape, l.axes = a.shape, a.axes
	return nil
}

// denseLike puts x in the model's order. Slices that it lacks are missing.
func denseLike(x *tensor.Dense, o Options) (*tensor.Dense, error) {
	if o.Like == nil {
		return x, nil
	}
	shape, axes := x.Shape(), x.Axes()
	newSamples := len(o.FreeModes) == 1 || len(o.FreeModes) == 2 && o.Like.Kind == model.PARAFAC2
	if newSamples && len(shape) == len(o.Like.Factors)-1 { // a single one
		shape = slices.Insert(slices.Clone(shape), o.FreeModes[0], 1)
		axes = slices.Insert(slices.Clone(axes), o.FreeModes[0], tensor.Axis{})
	}
	a, err := align(shape, axes, true, o)
	if err != nil {
		return nil, err
	}
	x, err = tensor.NewDenseOver(shape, x.Storage())
	if err != nil {
		return nil, err
	}
	for mode, match := range a.moves {
		moved, err := match.Move(x, mode, a.axes[mode])
		if err != nil {
			return nil, err
		}
		x = moved.(*tensor.Dense)
	}
	return x, setAxes(x, a.axes)
}

// relabel changes the indices to a model's, and returns the labels that it lacks.
func (m *tableMode) relabel(like *model.Model, mode int) (unknown []string) {
	places, unknown := m.placesIn(like, mode)
	table.Recode(m.index, places)
	return unknown
}

// adopt gives the mode a model's indices and axis, and returns its size. New samples
// keep the labels that the model lacks, after its own, for the projection to leave out.
func (m *tableMode) adopt(mode int, o Options) (size int, err error) {
	places, unknown := m.placesIn(o.Like, mode)
	axis, size := o.Like.Axis(mode), o.Like.Shape()[mode]
	if len(unknown) > 0 {
		if len(o.FreeModes) == 0 || len(axis.Labels) == 0 || len(unknown) == len(places) {
			return 0, fmt.Errorf("the model has no %s in mode %d (%s)", table.List(unknown), mode+1, m.axis.Name)
		}
		axis = tensor.Axis{Name: axis.Name, Labels: slices.Concat(axis.Labels, unknown)}
	}
	for i, place := range places {
		if place == tensor.Unseen {
			places[i] = int32(size)
			size++
		}
	}
	table.Recode(m.index, places)
	m.axis = axis
	return size, nil
}

// placesIn returns a model's index for each of the mode's labels, and those that it lacks.
func (m *tableMode) placesIn(like *model.Model, mode int) (places []int32, unknown []string) {
	axis := like.Axis(mode)
	find := axis.Indexer(like.Shape()[mode])
	findTitle := tensor.Axis{Labels: uniqueOnly(axis.Titles)}.Indexer(0)
	fromZero := like.IndexBase == model.FromZero && len(axis.Labels)+len(axis.Coords) == 0
	places = make([]int32, len(m.axis.Labels))
	for i, label := range m.axis.Labels {
		place := find(label)
		if n, err := strconv.Atoi(label); fromZero && err == nil {
			place = find(strconv.Itoa(n + 1))
		}
		if place == tensor.Unseen {
			place = findTitle(label)
		}
		places[i] = int32(place)
		if place == tensor.Unseen {
			unknown = append(unknown, label)
		}
	}
	return places, unknown
}

// uniqueOnly blanks the titles that several labels share.
func uniqueOnly(titles []string) []string {
	uses := map[string]int{}
	for _, title := range titles {
		uses[title]++
	}
	unique := make([]string, len(titles))
	for i, title := range titles {
		if uses[title] == 1 {
			unique[i] = title
		}
	}
	return unique
}
