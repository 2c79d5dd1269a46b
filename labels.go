package polyad

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// title returns what to call an index: where it has no name, its number as
// the user's files count.
func title(axis tensor.Axis, i int, base model.IndexBase) string {
	if base == model.FromZero && len(axis.Labels)+len(axis.Titles)+len(axis.Coords) == 0 {
		return strconv.Itoa(i)
	}
	return axis.Title(i)
}

// key is title without the names that were joined to the labels.
func key(axis tensor.Axis, i int, base model.IndexBase) string {
	axis.Titles = nil
	return title(axis, i, base)
}

func shorten(label string) string { return spell.Short(label, shownRunes) }

// findLabel returns the index that a person means by a label or a title: as
// typed or, if that leaves no doubt, in another letter case.
func findLabel(m *model.Model, mode int, label string) (int, error) {
	axis, size := m.Axes[mode], m.Shape()[mode]
	label = cmp.Or(strings.TrimSpace(label), "NA") // as a table's blank cells are read
	if len(axis.Labels)+len(axis.Coords) > 0 {
		if i := axis.Indexer(size)(label); i != tensor.Unseen {
			return i, nil
		}
	}
	var matches []int
	for i := range size {
		names := []string{key(axis, i, m.IndexBase), title(axis, i, m.IndexBase)}
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, label) }) {
			matches = append(matches, i)
		}
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%s has no label %q (its first is %q)",
			modeName(m.Axes, mode), label, title(axis, 0, m.IndexBase))
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%q could be %s or %s of %s",
		label, axis.Label(matches[0]), axis.Label(matches[1]), modeName(m.Axes, mode))
}
