package reference

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// align is [tensor.Align], but that numeric labels which form a grid count as coordinates,
// since a table has no other way to give wavelengths.
func align(own tensor.Axis, ownSize int, target tensor.Axis, size int) (tensor.Alignment, error) {
	if isGrid(own.Coords) && len(target.Coords) > 0 {
		own.Labels = nil
	}
	return tensor.Align(own, ownSize, target, size)
}

// isGrid tells an instrument's steps, which vary little, from the gaps between ids.
func isGrid(coords []float64) bool {
	const mostVariation = 3
	if len(coords) < 3 {
		return false
	}
	steps := make([]float64, len(coords)-1)
	for k := range steps {
		steps[k] = math.Abs(coords[k+1] - coords[k])
	}
	return floats.Max(steps) <= mostVariation*floats.Min(steps)
}

// On returns the library with the target's rows, and warnings of any interpolation. It
// refuses a target with labels that it lacks, or with coordinates beyond its own.
func (l *Library) On(to Target) (_ *Library, warnings []string, err error) {
	if err := l.check(); err != nil {
		return nil, nil, err
	}
	if len(l.Profiles) != len(to.Shape) {
		return nil, nil, fmt.Errorf("the library is for data of %d modes, not %d", len(l.Profiles), len(to.Shape))
	}
	moved := newLibrary(l.Names, len(to.Shape))
	for _, mode := range l.Modes() {
		name := fitting.ModeName(to.Axes, mode)
		a, err := l.alignMode(mode, to)
		if err != nil {
			return nil, nil, err
		}
		if lacking := a.Lacking(); len(lacking) > 0 {
			return nil, nil, fmt.Errorf("the references run from %s, and have no values for %s of %s",
				span(l.Axes[mode], l.size(mode)), fitting.Labels(to.Axes[mode], lacking), name)
		}
		if a.Interpolated() > 0 {
			warnings = append(warnings, fmt.Sprintf(
				"the references have %s on another grid, and are interpolated at %s",
				name, spell.Count(a.Interpolated(), "point")))
		}
		moved.Profiles[mode] = a.Rows(l.Profiles[mode])
		moved.Axes[mode] = to.Axes[mode]
		if !to.Axes[mode].Keyed() {
			moved.Axes[mode] = l.Axes[mode]
		}
	}
	return moved, warnings, nil
}

// alignMode refuses sizes that differ where there are no labels, and unsound interpolation.
func (l *Library) alignMode(mode int, to Target) (tensor.Alignment, error) {
	name := fitting.ModeName(to.Axes, mode)
	a, err := align(l.Axes[mode], l.size(mode), to.Axes[mode], to.Shape[mode])
	switch {
	case err != nil:
		return a, fmt.Errorf("%s: %w", name, err)
	case a.By == tensor.ByPosition && !a.Same():
		return a, fmt.Errorf("the references have %d values for the %d of %s, and no labels to match them by",
			l.size(mode), to.Shape[mode], name)
	case a.Interpolated() == 0:
		return a, nil
	}
	const mostError = 0.05
	for r, reference := range l.Names {
		if interpolationError(l.Axes[mode].Coords, mat.Col(nil, r, l.Profiles[mode])) > mostError {
			return a, fmt.Errorf("the reference %q has %s on another grid, and changes too fast "+
				"between its own points to be interpolated", reference, name)
		}
	}
	return a, nil
}

// interpolationError estimates the relative error of a profile's linear interpolation. That
// grows as the square of the step, so it is a quarter of the error with which each point
// follows from its two neighbours. Without coordinates the steps are equal.
func interpolationError(coords, profile []float64) float64 {
	misses := make([]float64, len(profile))
	for i := 1; i < len(profile)-1; i++ {
		share := 0.5
		if coords != nil {
			share = (coords[i] - coords[i-1]) / (coords[i+1] - coords[i-1])
		}
		misses[i] = profile[i] - (1-share)*profile[i-1] - share*profile[i+1]
	}
	return floats.Norm(misses, 2) / floats.Norm(profile, 2) / 4
}

// Conform returns new samples with the library's labels, as a projection does with a model's.
// Labels that the library lacks are left out, which the warnings say. Those that the samples
// lack are missing, or zero in sparse data.
func (l *Library) Conform(x tensor.Tensor) (_ tensor.Tensor, warnings []string, err error) {
	labelled := l.Model()
	for mode := range l.Profiles {
		a, err := align(l.Axes[mode], labelled.Shape()[mode], x.Axes()[mode], x.Shape()[mode])
		if err != nil || a.By != tensor.ByLabel {
			labelled.Axes[mode] = tensor.Axis{} // which On will align or refuse
		} else if name := x.Axes()[mode].Name; name != "" {
			labelled.Axes[mode].Name = name
		}
	}
	return fitting.OnModelSlices(labelled, x)
}

// shared returns the indices of a target's mode to which the library gives values.
func (l *Library) shared(mode int, to Target) ([]int, error) {
	a, err := l.alignMode(mode, to)
	if err != nil {
		return nil, err
	}
	lacking := a.Lacking()
	return slices.DeleteFunc(numbers.Below(to.Shape[mode]), func(i int) bool {
		_, found := slices.BinarySearch(lacking, i)
		return found
	}), nil
}
