package tensor

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Basis is what the indices of two axes are matched by.
type Basis int

// The bases.
const (
	ByPosition Basis = iota
	ByLabel
	ByCoordinate
)

// An Alignment carries values from the indices of one axis, the source, to those
// of another, the target.
type Alignment struct {
	By Basis
	// Places holds the target's index for each of the source's, and Sources the
	// reverse. An index with no counterpart has [Unseen].
	Places, Sources []int
	// between holds the target's indices that lie between two of the source's.
	between map[int]blend
}

// A blend is a point a share of the way from one index to another.
type blend struct {
	below, above int
	share        float64
}

func (b blend) of(below, above float64) float64 { return (1-b.share)*below + b.share*above }

// Align matches the indices of two axes of the given sizes: by label if both have
// labels, else by coordinate if both have coordinates, and else by position. Labels
// that are numbers, but not merely 1, 2, 3…, can serve as coordinates. A coordinate
// of the target that the source lacks is interpolated, if it is within its range.
//
// It returns an error if a label or coordinate that must be looked up is there twice,
// or if the coordinates have different units.
func Align(source Axis, sourceSize int, target Axis, targetSize int) (Alignment, error) {
	for _, err := range []error{source.Check(sourceSize), target.Check(targetSize)} {
		if err != nil {
			return Alignment{}, err
		}
	}
	a := Alignment{
		Places:  slices.Repeat([]int{Unseen}, sourceSize),
		Sources: slices.Repeat([]int{Unseen}, targetSize),
	}
	if len(source.Labels) > 0 && len(target.Labels) > 0 {
		a.By = ByLabel
		return a, a.matchLabels(source.Labels, target)
	}
	from, to := source.coordinates(), target.coordinates()
	if from == nil || to == nil {
		a.matchPositions()
		return a, nil
	}
	if source.Unit != "" && target.Unit != "" && source.Unit != target.Unit {
		return a, fmt.Errorf("coordinates in %s cannot be matched with those in %s", source.Unit, target.Unit)
	}
	a.By = ByCoordinate
	return a, a.matchCoordinates(from, to)
}

// coordinates returns the axis's own, or else its labels if they can serve.
func (a Axis) coordinates() []float64 {
	if len(a.Coords) > 0 {
		return a.Coords
	}
	var coords []float64
	counting := true
	for i, label := range a.Labels {
		coord, err := strconv.ParseFloat(label, 64)
		if err != nil || !numbers.Finite(coord) {
			return nil
		}
		coords = append(coords, coord)
		counting = counting && coord == coords[0]+float64(i) && (coords[0] == 0 || coords[0] == 1)
	}
	if counting {
		return nil
	}
	return coords
}

func (a *Alignment) matchPositions() {
	for i := range min(len(a.Places), len(a.Sources)) {
		a.Places[i], a.Sources[i] = i, i
	}
}

func (a *Alignment) matchLabels(labels []string, target Axis) error {
	if slices.Equal(labels, target.Labels) {
		a.matchPositions()
		return nil
	}
	find := target.Indexer(len(a.Sources))
	for i, label := range labels {
		place := find(label)
		if place == Unseen {
			continue
		}
		if a.Sources[place] != Unseen {
			return fmt.Errorf("the label %q is there twice", label)
		}
		a.Places[i], a.Sources[place] = place, i
	}
	return nil
}

func (a *Alignment) matchCoordinates(from, to []float64) error {
	if slices.EqualFunc(from, to, sameCoordinate) {
		a.matchPositions()
		return nil
	}
	if !numbers.AllFinite(from) || !numbers.AllFinite(to) {
		return errors.New("the coordinates are not all finite")
	}
	sorted := slices.Clone(from)
	order := make([]int, len(from))
	floats.Argsort(sorted, order)
	for k := 1; k < len(sorted); k++ {
		if sorted[k] == sorted[k-1] {
			return fmt.Errorf("the coordinate %v is there twice", sorted[k])
		}
	}
	a.between = map[int]blend{}
	for place, coord := range to {
		above := sort.SearchFloat64s(sorted, coord)
		nearest := min(above, len(sorted)-1)
		if above > 0 && coord-sorted[above-1] < math.Abs(sorted[nearest]-coord) {
			nearest = above - 1
		}
		switch i := order[nearest]; {
		case sameCoordinate(sorted[nearest], coord) && a.Places[i] != Unseen:
			return fmt.Errorf("the coordinate %v is there twice", coord)
		case sameCoordinate(sorted[nearest], coord):
			a.Places[i], a.Sources[place] = place, i
		case above > 0 && above < len(sorted):
			share := (coord - sorted[above-1]) / (sorted[above] - sorted[above-1])
			a.between[place] = blend{order[above-1], order[above], share}
		}
	}
	return nil
}

// sameCoordinate allows for one of two having been stored as float32, and for the
// rounding of a grid that was computed.
func sameCoordinate(a, b float64) bool {
	return float64(float32(a)) == b || a == float64(float32(b)) || math.Abs(a-b) <= 1e-14*math.Abs(a)
}

// Same reports whether the two axes list the same things in the same order.
func (a Alignment) Same() bool {
	for i, place := range a.Places {
		if place != i {
			return false
		}
	}
	return len(a.Places) == len(a.Sources)
}

// Interpolated counts the target's indices that lie between two of the source's.
func (a Alignment) Interpolated() int { return len(a.between) }

// Lacking lists the target's indices that get no value.
func (a Alignment) Lacking() (indices []int) {
	for place, i := range a.Sources {
		if _, interpolated := a.between[place]; i == Unseen && !interpolated {
			indices = append(indices, place)
		}
	}
	return indices
}

// Unused lists the source's indices whose values go nowhere.
func (a Alignment) Unused() (indices []int) {
	blended := map[int]bool{}
	for _, b := range a.between {
		blended[b.below], blended[b.above] = true, true
	}
	for i, place := range a.Places {
		if place == Unseen && !blended[i] {
			indices = append(indices, i)
		}
	}
	return indices
}
