package polyad

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A rarityLimit says in how many cells each label of a mode must occur.
type rarityLimit struct {
	spec string
	mode int
	// Either cells is a count, or percent is a share of the slice's known cells.
	cells, percent float64
}

// parseRarityLimits reads MODE=N or MODE=N%.
func parseRarityLimits(specs []string, axes []tensor.Axis) (limits []rarityLimit, err error) {
	for _, spec := range specs {
		name, amount, _ := strings.Cut(spec, "=")
		number, isPercent := strings.CutSuffix(strings.TrimSpace(amount), "%")
		least, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		limit := rarityLimit{spec: spec}
		switch {
		case err == nil && isPercent && least >= 0 && least <= 100:
			limit.percent = least
		case err == nil && !isPercent && least >= 0 && least == math.Floor(least):
			limit.cells = least
		default:
			return nil, usagef("`min-cells` %s: write MODE=N or MODE=N%%, as in gene=3 or taxon=10%%", spec)
		}
		limit.mode, err = Mode(name).find("min-cells", axes)
		if err != nil {
			return nil, err
		}
		limits = append(limits, limit)
	}
	return limits, nil
}

// common returns the indices that meet the limit in x. A label of the united modes
// is counted in them all.
func (l rarityLimit) common(x tensor.Tensor, modes []int) []int {
	nonzero, known := tensor.Occurrences(x, modes...)
	return slices.DeleteFunc(numbers.Below(len(known)), func(i int) bool {
		return nonzero[i] < l.cells || 100*nonzero[i] < l.percent*max(known[i], 1)
	})
}

// dropRare leaves out the labels that occur too seldom in counted, which has the
// data's shape. That makes others rarer, so it goes on until all that remain pass.
func (s *session) dropRare(d *dataset, specs []string, counted tensor.Tensor) error {
	limits, err := parseRarityLimits(specs, counted.Axes())
	if err != nil {
		return err
	}
	earlier := d.beginExclusion()
	for settled := false; !settled; {
		settled = true
		for _, limit := range limits {
			modes := d.withUnited(limit.mode)
			common := limit.common(counted, modes)
			if len(common) == 0 {
				return usagef("`min-cells` %s: no label of %s occurs so often",
					limit.spec, modeName(counted.Axes(), limit.mode))
			}
			if len(common) == counted.Shape()[limit.mode] {
				continue
			}
			settled = false
			for _, mode := range modes {
				d.keepOnly(mode, common)
				counted, err = tensor.Select(counted, mode, common)
				if err != nil {
					return err
				}
			}
		}
	}
	return s.applyExclusion(d, "min-cells", earlier)
}

// lacksRareLabels reports whether a model's data was filtered by how often labels occur.
func lacksRareLabels(m *model.Model) bool { return m.Treatment().Reading["min-cells"] != nil }

// dropRareLike leaves out the labels that a model's fit found rare, but in the modes of
// new samples. Counting again could differ, since the fit did not count its test cells.
func (s *session) dropRareLike(d *dataset, m *model.Model, free []int) error {
	if len(d.Tensor.Shape()) != len(m.Factors) {
		return nil // which the caller judges
	}
	earlier := d.beginExclusion()
	for mode, size := range d.Tensor.Shape() {
		if slices.Contains(free, mode) || size <= m.Shape()[mode] {
			continue
		}
		axis := d.namedAxis(mode)
		if d.kept[mode] != nil {
			axis = axis.Select(d.kept[mode])
		}
		find := m.Axes[mode].Indexer(m.Shape()[mode])
		kept := slices.DeleteFunc(numbers.Below(size), func(i int) bool { return find(axis.Label(i)) == tensor.Unseen })
		if len(kept) == 0 {
			return fmt.Errorf("the model has none of the data's labels in %s", modeName(m.Axes, mode))
		}
		d.keepOnly(mode, kept)
	}
	if len(d.kept) == 0 {
		return nil
	}
	return s.applyExclusion(d, "min-cells", earlier)
}

// filterRare applies the reader's limits on how often labels occur.
func (s *session) filterRare(d *dataset, r reader) error {
	switch {
	case len(r.MinCells) == 0:
		return nil
	case d.Tensor == nil:
		return usagef("`min-cells` is for data, not models")
	case r.shared:
		return usagef("`min-cells` runs on a single process only: apply it with convert first")
	case r.awaitsTest:
		return nil
	case r.filteredFor != nil:
		return s.dropRareLike(d, r.filteredFor, nil)
	}
	return s.dropRare(d, r.MinCells, d.Tensor)
}

// filterRareWithoutTest is filterRare for a fit whose test cells are not to be counted.
func (j *fitJob) filterRareWithoutTest() error {
	counted := j.data.Tensor
	if j.hidesTest() {
		rest, err := j.withoutTest()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(rest.Values(), isEntryOf(counted)) {
			counted = rest
		}
		j.hidden = 0 // until hideTest counts those that remain
	}
	return j.dropRare(j.data, j.reader.MinCells, counted)
}
