// Package history arranges the cells that a model has seen as lists of
// recommendations need them: each user's items, and the contexts that occur. A file
// of records holds both, so that one list can be made without reading the rest.
package history

import (
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// TimesLast lists the modes, with those that are binned times after the others. The
// first two are taken for the users and the items.
func TimesLast(axes []tensor.Axis) []int {
	var plain, times []int
	for mode, axis := range axes {
		if axis.Bin == "" {
			plain = append(plain, mode)
		} else {
			times = append(times, mode)
		}
	}
	return append(plain, times...)
}

// A Table holds the items that each user has seen in any context.
type Table struct {
	// User u has Items[Starts[u]:Starts[u+1]], ascending.
	Starts []int
	Items  []int32
}

// NewTable returns the table of a model's seen cells, which is empty if it has none.
func NewTable(m *model.Model, user, item int) Table {
	t := Table{Starts: make([]int, m.Shape()[user]+1)}
	if m.Seen == nil {
		return t
	}
	for _, u := range m.Seen[user] {
		t.Starts[u+1]++
	}
	for u := range len(t.Starts) - 1 {
		t.Starts[u+1] += t.Starts[u]
	}
	next := slices.Clone(t.Starts)
	t.Items = make([]int32, len(m.Seen[item]))
	for e, u := range m.Seen[user] {
		t.Items[next[u]] = m.Seen[item][e]
		next[u]++
	}
	t.dropRepeats()
	return t
}

func (t *Table) dropRepeats() {
	users, kept := len(t.Starts)-1, 0
	for u := range users {
		items := t.Of(u)
		slices.Sort(items)
		t.Starts[u] = kept
		kept += copy(t.Items[kept:], slices.Compact(items))
	}
	t.Starts[users] = kept
	t.Items = t.Items[:kept]
}

// Of returns a user's items.
func (t Table) Of(user int) []int32 {
	return slices.Clip(t.Items[t.Starts[user]:t.Starts[user+1]])
}
