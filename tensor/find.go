package tensor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
)

// Find returns the mode, counting from 0, that a person means by a number from
// 1 or by a name in any letter case. A negative number counts from the last.
func Find(axes []Axis, name string) (int, error) {
	name = strings.TrimSpace(name)
	number, err := strconv.Atoi(name)
	if err == nil && number >= 1 && number <= len(axes) {
		return number - 1, nil
	}
	if err == nil && number < 0 && number >= -len(axes) {
		return len(axes) + number, nil
	}
	var exact, loose []int
	known := make([]string, len(axes))
	for mode, axis := range axes {
		known[mode] = strconv.Itoa(mode + 1)
		if axis.Name == "" {
			continue
		}
		known[mode] += " (" + axis.Name + ")"
		if axis.Name == name {
			exact = append(exact, mode)
		}
		if strings.EqualFold(axis.Name, name) {
			loose = append(loose, mode)
		}
	}
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(loose) == 1:
		return loose[0], nil
	case len(loose) > 1:
		return 0, fmt.Errorf("modes %d and %d are both named %q: give a number", loose[0]+1, loose[1]+1, name)
	}
	return 0, fmt.Errorf("there is no mode %q: the modes are %s", name, strings.Join(known, ", "))
}

// Indexer returns the inverse of [Axis.Label] for a mode of that size: a
// function from a label to its first index, or to [Unseen]. Labels must match
// exactly, except that 7.0 is 7; coordinates may be spelled in any way.
func (a Axis) Indexer(size int) func(label string) int {
	switch {
	case len(a.Labels) > 0:
		return labelIndexer(a.Labels)
	case len(a.Coords) > 0:
		index := indexer(a.Coords)
		return func(label string) int {
			if coord, err := strconv.ParseFloat(label, 64); err == nil {
				return index(coord)
			}
			return Unseen
		}
	}
	return func(label string) int {
		if n, err := strconv.Atoi(label); err == nil && n >= 1 && n <= size {
			return n - 1
		}
		return Unseen
	}
}

// labelIndexer prefers a label as it is spelled to another with the same key.
func labelIndexer(labels []string) func(string) int {
	exact := indexer(labels)
	byKey := map[string]int{}
	for i, label := range slices.Backward(labels) {
		if key := naming.Key(label); key != label {
			byKey[key] = i
		}
	}
	return func(label string) int {
		if i := exact(label); i != Unseen {
			return i
		}
		key := naming.Key(label)
		if i, ok := byKey[key]; ok {
			return i
		}
		return exact(key)
	}
}

func indexer[T comparable](keys []T) func(T) int {
	indices := make(map[T]int, len(keys))
	for i := len(keys) - 1; i >= 0; i-- {
		indices[keys[i]] = i
	}
	return func(key T) int {
		if i, ok := indices[key]; ok {
			return i
		}
		return Unseen
	}
}
