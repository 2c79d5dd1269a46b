package polyad

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// An exclusion is the slices that were left out of some data.
type exclusion struct {
	// whole is the data as it was read, if any is left out. Files that go with the
	// data are read against it.
	whole *tensorio.Input
	// kept holds the indices that remain in each mode that has lost some.
	kept map[int][]int
}

// exclude leaves slices out of the data, each spec as MODE=LABELS. A label that
// leaves one of the united modes leaves them all.
func (s *session) exclude(d *dataset, specs []string) error {
	if len(specs) == 0 {
		return nil
	}
	if d.Tensor == nil {
		return usagef("`exclude` is for data, not models")
	}
	earlier := d.beginExclusion()
	for _, spec := range specs {
		if err := d.dropSlices(spec); err != nil {
			return usagef("`exclude` %s: %w", spec, err)
		}
	}
	return s.applyExclusion(d, "exclude", earlier)
}

// beginExclusion returns the indices that have been kept so far.
func (d *dataset) beginExclusion() map[int][]int {
	if d.whole == nil {
		d.exclusion = exclusion{whole: d.Input, kept: map[int][]int{}}
	}
	return maps.Clone(d.kept)
}

// keepOnly narrows a mode to some of the indices that it still has.
func (e *exclusion) keepOnly(mode int, indices []int) {
	if e.kept[mode] != nil {
		indices = numbers.Pick(e.kept[mode], indices)
	}
	e.kept[mode] = indices
}

// withUnited returns a mode with those that share its labels.
func (d *dataset) withUnited(mode int) []int {
	if slices.Contains(d.united, mode) {
		return d.united
	}
	return []int{mode}
}

// applyExclusion makes the data what an option has left of it. Its modes have
// been narrowed to the earlier indices already.
func (s *session) applyExclusion(d *dataset, option string, earlier map[int][]int) (err error) {
	x := d.Tensor
	for _, mode := range slices.Sorted(maps.Keys(d.kept)) {
		places := slices.Clone(d.kept[mode])
		for k := 0; k < len(places) && earlier[mode] != nil; k++ {
			places[k], _ = slices.BinarySearch(earlier[mode], places[k])
		}
		x, err = tensor.Select(x, mode, places)
		if err != nil {
			return err
		}
	}
	for mode, kept := range d.kept {
		if err := x.SetAxis(mode, d.namedAxis(mode).Select(kept)); err != nil {
			return err
		}
	}
	s.notef("`%s` leaves %s.", option, tensor.FormatShape(x.Shape()))
	narrowed := *d.Input
	narrowed.Tensor = x
	d.Input = &narrowed
	return nil
}

// namedAxis returns a mode's axis, labelled with its numbers if nothing else would
// say which slices remain.
func (e *exclusion) namedAxis(mode int) tensor.Axis {
	axis := e.whole.Tensor.Axes()[mode]
	if len(axis.Labels)+len(axis.Coords) > 0 {
		return axis
	}
	labels := make([]string, e.whole.Tensor.Shape()[mode])
	for i := range labels {
		labels[i] = e.whole.IndexBase.Label(axis, i)
	}
	axis.Labels = labels
	return axis
}

func (d *dataset) dropSlices(spec string) error {
	name, labels, err := splitExclusion(spec)
	if err != nil {
		return err
	}
	mode, err := tensor.Find(d.whole.Tensor.Axes(), name)
	if err != nil {
		return err
	}
	dropped, err := d.findSlices(mode, labels)
	if err != nil {
		return err
	}
	kept := slices.Clone(d.kept[mode])
	if kept == nil {
		kept = numbers.Below(d.whole.Tensor.Shape()[mode])
	}
	kept = slices.DeleteFunc(kept, func(i int) bool { return dropped[i] })
	if len(kept) == 0 {
		return errors.New("nothing would be left")
	}
	for _, other := range d.withUnited(mode) {
		d.kept[other] = kept
	}
	return nil
}

// findSlices returns the set of the indices that have those labels or titles.
func (e *exclusion) findSlices(mode int, labels []string) (map[int]bool, error) {
	x := e.whole.Tensor
	axis, size := e.namedAxis(mode), x.Shape()[mode]
	find := axis.Indexer(size)
	found := map[int]bool{}
	for _, label := range labels {
		i := find(label)
		if i == tensor.Unseen {
			i = slices.Index(axis.Titles, label)
		}
		if i < 0 {
			return nil, fmt.Errorf("%s has no %q: it runs from %s to %s",
				modeName(x.Axes(), mode), label, axis.Label(0), axis.Label(size-1))
		}
		found[i] = true
	}
	return found, nil
}

// splitExclusion reads MODE=LABELS. A label that holds a comma is quoted.
func splitExclusion(spec string) (mode string, labels []string, err error) {
	mode, list, _ := strings.Cut(spec, "=")
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace = true
	reader.LazyQuotes = true
	labels, err = reader.Read()
	if err != nil {
		return "", nil, errors.New("write MODE=LABELS, as in sample=3,7")
	}
	return mode, labels, nil
}

// narrow leaves the slices out of a tensor that has the whole data's shape.
func (e *exclusion) narrow(x tensor.Tensor) (_ tensor.Tensor, err error) {
	for _, mode := range slices.Sorted(maps.Keys(e.kept)) {
		x, err = tensor.Select(x, mode, e.kept[mode])
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

// narrowCells renumbers cells of the whole data, and drops those of the slices.
func (e *exclusion) narrowCells(cells tensor.Cells) (*tensor.Cells, error) {
	if e.whole == nil {
		return &cells, nil
	}
	narrowed := cells.Filter(func(index []int, _ float64) bool {
		stays := true
		for mode, kept := range e.kept {
			if stays && index[mode] != tensor.Unseen {
				index[mode], stays = slices.BinarySearch(kept, index[mode])
			}
		}
		return stays
	})
	if narrowed.Len() == 0 {
		return nil, errors.New("`exclude` or `min-cells` leaves no cell to test on")
	}
	return &narrowed, nil
}

// remaining returns what goes with the indices that a mode keeps, nil being all.
func remaining[T any](all []T, kept []int) []T {
	if kept == nil {
		return all
	}
	return numbers.Pick(all, kept)
}

// renumbers reports whether slices have left a mode that only positions identify.
func (e *exclusion) renumbers(mode int) bool {
	return e.kept[mode] != nil && len(e.whole.Tensor.Axes()[mode].Labels) == 0
}
