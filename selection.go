package polyad

import (
	"errors"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// selectSlices returns the indices that some specs, each MODE=FROM:TO, pick in each mode of
// a model. The ranges of one mode are united, and a mode with none is nil.
func selectSlices(m *model.Model, specs []string) ([][]int, error) {
	selected := make([][]int, len(m.Factors))
	for _, spec := range specs {
		mode, indices, err := findSelection(m, spec)
		if err != nil {
			return nil, usagef("`select` %s: %w", spec, err)
		}
		selected[mode] = append(selected[mode], indices...)
		slices.Sort(selected[mode])
		selected[mode] = slices.Compact(selected[mode])
	}
	return selected, nil
}

func findSelection(m *model.Model, spec string) (mode int, indices []int, err error) {
	name, ends, _ := strings.Cut(spec, "=")
	if strings.TrimSpace(ends) == "" {
		return 0, nil, errors.New("write MODE=FROM:TO, as in time=10:20")
	}
	mode, err = tensor.Find(m.Axes, name)
	if err != nil {
		return 0, nil, err
	}
	indices, err = m.Labels(mode).Range(ends)
	return mode, indices, err
}

// labelByPosition labels the selected slices of each mode that has neither labels nor
// coordinates with their numbers in the model, so that a table says which they are.
func labelByPosition(x *tensor.Dense, m *model.Model, selected [][]int) {
	for mode, indices := range selected {
		if m.Axes[mode].Keyed() {
			continue
		}
		axis := &x.Axes()[mode]
		for _, i := range indices {
			axis.Labels = append(axis.Labels, m.IndexBase.Label(m.Axes[mode], i))
		}
	}
}
