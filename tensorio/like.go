package tensorio

import (
	"fmt"
	"math"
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
	// moves[mode][i] is the model's index for the file's index i. It is nil for
	// a mode whose indices stay.
	moves [][]int32
}

// align matches modes by label where both sides have labels, and otherwise by
// position. Unless the file stated its shape, it may be smaller than the model's.
func align(shape []int, axes []tensor.Axis, stated bool, o Options) (alignment, error) {
	want := o.Like.Shape()
	if len(shape) != len(want) {
		return alignment{}, fmt.Errorf("it has %s, but the model has %d", spell.Count(len(shape), "mode"), len(want))
	}
	a := alignment{slices.Clone(shape), make([]tensor.Axis, len(shape)), make([][]int32, len(shape))}
	copy(a.axes, axes)
	for mode, own := range a.axes {
		var theirs tensor.Axis
		if mode < len(o.Like.Axes) {
			theirs = o.Like.Axes[mode]
		}
		switch {
		case slices.Contains(o.FreeModes, mode):
			if own.Name == "" {
				a.axes[mode].Name = theirs.Name
			}
			continue
		case len(own.Labels) > 0 && len(theirs.Labels) > 0 && !slices.Equal(own.Labels, theirs.Labels):
			moves, err := matchLabels(own.Labels, theirs.Labels)
			if err != nil {
				return alignment{}, fmt.Errorf("mode %d: %w", mode+1, err)
			}
			a.moves[mode] = moves
		case shape[mode] > want[mode] || stated && shape[mode] < want[mode]:
			return alignment{}, fmt.Errorf("mode %d has size %d, but the model's has size %d",
				mode+1, shape[mode], want[mode])
		case len(own.Coords) > 0 && len(theirs.Coords) > 0 && !slices.EqualFunc(own.Coords, theirs.Coords, sameCoordinate):
			return alignment{}, fmt.Errorf("the coordinates of mode %d differ from the model's", mode+1)
		}
		a.shape[mode], a.axes[mode] = want[mode], theirs
	}
	return a, nil
}

// sameCoordinate allows for one side having been stored as float32.
func sameCoordinate(a, b float64) bool { return float32(a) == float32(b) }

func matchLabels(own, theirs []string) ([]int32, error) {
	const taken = -1
	places := make(map[string]int32, len(theirs))
	for i, label := range theirs {
		places[label] = int32(i)
	}
	moves := make([]int32, len(own))
	for i, label := range own {
		place, ok := places[label]
		if !ok {
			return nil, fmt.Errorf("the model has no label %q", label)
		}
		if place == taken {
			return nil, fmt.Errorf("the label %q is there twice", label)
		}
		moves[i], places[label] = place, taken
	}
	return moves, nil
}

func (l *cellList) like(o Options, stated bool) error {
	if o.Like == nil {
		return nil
	}
	a, err := align(l.shape, l.axes, stated, o)
	if err != nil {
		return err
	}
	for mode, moves := range a.moves {
		if moves != nil {
			for e, i := range l.Index[mode] {
				l.Index[mode][e] = moves[i]
			}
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
	if len(o.FreeModes) == 1 && len(shape) == len(o.Like.Factors)-1 { // a single new sample
		shape = slices.Insert(slices.Clone(shape), o.FreeModes[0], 1)
		axes = slices.Insert(slices.Clone(axes), o.FreeModes[0], tensor.Axis{})
	}
	a, err := align(shape, axes, true, o)
	if err != nil {
		return nil, err
	}
	x, err = tensor.NewDense(shape, x.Values())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(a.moves, func(moves []int32) bool { return moves != nil }) {
		x, err = a.scatter(x)
		if err != nil {
			return nil, err
		}
	}
	return x, setAxes(x, a.axes)
}

func (a alignment) scatter(x *tensor.Dense) (*tensor.Dense, error) {
	moved, err := tensor.NewDense(a.shape, nil)
	if err != nil {
		return nil, err
	}
	for e := range moved.Values() {
		moved.Values()[e] = math.NaN()
	}
	target := make([]int, len(a.shape))
	for index, value := range x.All() {
		for mode, i := range index {
			target[mode] = i
			if a.moves[mode] != nil {
				target[mode] = int(a.moves[mode][i])
			}
		}
		moved.Set(value, target...)
	}
	return moved, nil
}

// relabel changes the indices to a model's, and returns the labels that it lacks.
func (m *tableMode) relabel(like *model.Model, mode int) (unknown []string) {
	axis := axisOf(like, mode)
	find := axis.Indexer(like.Shape()[mode])
	findTitle := tensor.Axis{Labels: uniqueOnly(axis.Titles)}.Indexer(0)
	fromZero := like.IndexBase == model.FromZero && len(axis.Labels)+len(axis.Coords) == 0
	places := make([]int32, len(m.axis.Labels))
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
	table.Recode(m.index, places)
	return unknown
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

func axisOf(m *model.Model, mode int) tensor.Axis {
	if m == nil || mode >= len(m.Axes) {
		return tensor.Axis{}
	}
	return m.Axes[mode]
}
