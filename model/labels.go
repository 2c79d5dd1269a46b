package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/polyad-go/polyad/tensor"
)

// Title returns what to show for an index. Where it has no name, that is its number
// as the data's files count.
func (b IndexBase) Title(axis tensor.Axis, i int) string {
	if b == FromZero && len(axis.Titles) == 0 && !axis.Keyed() {
		return strconv.Itoa(i)
	}
	return axis.Title(i)
}

// Label is Title without the titles that were joined to the labels.
func (b IndexBase) Label(axis tensor.Axis, i int) string {
	axis.Titles = nil
	return b.Title(axis, i)
}

// An UnknownLabelError says that a mode of a model lacks a label.
type UnknownLabelError struct {
	// Mode is the mode's name, and First the title of its first index.
	Mode, Label, First string
}

func (e *UnknownLabelError) Error() string {
	return fmt.Sprintf("%s has no label %q (its first is %q)", e.Mode, e.Label, e.First)
}

// Labels finds the indices of one mode of a model. It is safe for concurrent use.
type Labels struct {
	name string
	axis tensor.Axis
	size int
	base IndexBase

	// The tables are built when they are first needed.
	asTyped   func() func(label string) int
	inAnyCase func() map[string][]int
	lookups   atomic.Int64
}

// Labels returns the labels of a mode.
func (m *Model) Labels(mode int) *Labels {
	axis := m.Axes[mode]
	name := cmp.Or(axis.Name, "mode "+strconv.Itoa(mode+1))
	return newLabels(name, axis, m.Shape()[mode], m.IndexBase)
}

func newLabels(name string, axis tensor.Axis, size int, base IndexBase) *Labels {
	l := &Labels{name: name, axis: axis, size: size, base: base}
	l.asTyped = sync.OnceValue(func() func(string) int { return l.axis.Indexer(size) })
	l.inAnyCase = sync.OnceValue(l.byLowerCase)
	return l
}

// Label returns the key of an index.
func (l *Labels) Label(i int) string { return l.base.Label(l.axis, i) }

// Title returns what to show for an index: its title, or else its label.
func (l *Labels) Title(i int) string { return l.base.Title(l.axis, i) }

// Find returns the index that a person means by a label or a title: as typed or, if
// that leaves no doubt, in another letter case. If there is none, the error is an
// [*UnknownLabelError].
func (l *Labels) Find(label string) (int, error) {
	label = cmp.Or(strings.TrimSpace(label), "NA") // as a table's blank cells are read
	if i := l.findAsTyped(label); i != tensor.Unseen {
		return i, nil
	}
	matches := l.inAnyCase()[strings.ToLower(label)]
	switch len(matches) {
	case 0:
		return 0, &UnknownLabelError{Mode: l.name, Label: label, First: l.Title(0)}
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%q could be %s or %s of %s", label, l.Label(matches[0]), l.Label(matches[1]), l.name)
}

func (l *Labels) findAsTyped(label string) int {
	const mostScans = 16 // which together cost less than building the table
	if !l.axis.Keyed() {
		return l.findNumber(label)
	}
	if l.lookups.Add(1) <= mostScans {
		if i := slices.Index(l.axis.Labels, label); i >= 0 {
			return i
		}
	}
	return l.asTyped()(label)
}

func (l *Labels) findNumber(label string) int {
	if number, err := strconv.Atoi(label); err == nil && l.base == FromZero {
		label = strconv.Itoa(number + 1)
	}
	return l.asTyped()(label)
}

// byLowerCase returns the indices that have each label or title.
func (l *Labels) byLowerCase() map[string][]int {
	indices := make(map[string][]int, l.size)
	for i := range l.size {
		label, title := strings.ToLower(l.Label(i)), strings.ToLower(l.Title(i))
		indices[label] = append(indices[label], i)
		if title != label {
			indices[title] = append(indices[title], i)
		}
	}
	return indices
}
