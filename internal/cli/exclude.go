package cli

import (
	"encoding/csv"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// An exclusion is the slices that --exclude leaves out.
type exclusion struct {
	exclude []string
	// whole is the data as it was read, if any is left out. Files that go with the
	// data are read against it.
	whole *tensorio.Input
	// kept holds the indices that remain in each mode that has lost some.
	kept map[int][]int
}

func (e *exclusion) define(set *pflag.FlagSet) {
	set.StringArrayVar(
		&e.exclude, "exclude", nil, "leave out some slices, as `MODE=LABELS`, such as sample=3,7; repeatable",
	)
}

// narrow returns the data without the slices. A label that leaves one of the
// united modes leaves them all.
func (e *exclusion) narrow(s *session, in *tensorio.Input, united []int) (*tensorio.Input, error) {
	if e.exclude == nil {
		return in, nil
	}
	if in.Tensor == nil {
		return nil, usagef("--exclude is for data, not models")
	}
	e.whole, e.kept = in, map[int][]int{}
	for _, spec := range e.exclude {
		if err := e.add(spec, united); err != nil {
			return nil, usagef("--exclude %s: %w", spec, err)
		}
	}
	narrowed := *in
	x, err := e.slice(in.Tensor)
	for mode, kept := range e.kept {
		if err == nil {
			err = x.SetAxis(mode, e.axis(mode).Select(kept))
		}
	}
	if err != nil {
		return nil, err
	}
	s.notef("--exclude leaves %s.", tensor.FormatShape(x.Shape()))
	narrowed.Tensor = x
	return &narrowed, nil
}

// axis returns a mode's axis, labelled with its numbers if nothing else would
// say which slices remain.
func (e *exclusion) axis(mode int) tensor.Axis {
	axis := e.whole.Tensor.Axes()[mode]
	if len(axis.Labels)+len(axis.Coords) > 0 {
		return axis
	}
	for i := range e.whole.Tensor.Shape()[mode] {
		if e.whole.IndexBase != model.FromZero {
			i++
		}
		axis.Labels = append(axis.Labels, strconv.Itoa(i))
	}
	return axis
}

func (e *exclusion) add(spec string, united []int) error {
	name, labels, err := splitExclusion(spec)
	if err != nil {
		return err
	}
	x := e.whole.Tensor
	mode, err := tensor.Find(x.Axes(), name)
	if err != nil {
		return err
	}
	axis, size := e.axis(mode), x.Shape()[mode]
	find, stays := axis.Indexer(size), slices.Repeat([]bool{e.kept[mode] == nil}, size)
	for _, i := range e.kept[mode] {
		stays[i] = true
	}
	for _, label := range labels {
		i := find(label)
		if i == tensor.Unseen {
			i = slices.Index(axis.Titles, label)
		}
		if i < 0 {
			return usagef("%s has no %q: it runs from %s to %s",
				modeName(x.Axes(), mode), label, axis.Label(0), axis.Label(size-1))
		}
		stays[i] = false
	}
	var kept []int
	for i, stay := range stays {
		if stay {
			kept = append(kept, i)
		}
	}
	e.kept[mode] = kept
	if kept == nil {
		return errors.New("nothing would be left")
	}
	for _, other := range united {
		if slices.Contains(united, mode) {
			e.kept[other] = kept
		}
	}
	return nil
}

// splitExclusion reads MODE=LABELS. A label that holds a comma is quoted.
func splitExclusion(spec string) (mode string, labels []string, err error) {
	mode, list, _ := strings.Cut(spec, "=")
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	labels, err = reader.Read()
	if err != nil {
		return "", nil, errors.New("write MODE=LABELS, as in sample=3,7")
	}
	return mode, labels, nil
}

// slice leaves the slices out of a tensor that has the whole data's shape.
func (e *exclusion) slice(x tensor.Tensor) (_ tensor.Tensor, err error) {
	for _, mode := range slices.Sorted(maps.Keys(e.kept)) {
		x, err = tensor.Select(x, mode, e.kept[mode])
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

// narrowCells renumbers cells of the whole data, and drops those of the slices.
func (e *exclusion) narrowCells(cells *tensor.Cells) (*tensor.Cells, error) {
	if e.whole == nil {
		return cells, nil
	}
	narrowed := choose(*cells, func(index []int, _ float64) bool {
		stays := true
		for mode, kept := range e.kept {
			if stays && index[mode] != tensor.Unseen {
				index[mode], stays = slices.BinarySearch(kept, index[mode])
			}
		}
		return stays
	})
	if narrowed.Len() == 0 {
		return nil, errors.New("--exclude leaves no cell to test on")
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

// lacksSlices reports whether a model was fitted under --exclude.
func lacksSlices(m *model.Model) bool { return ranWith(m, "exclude") }
