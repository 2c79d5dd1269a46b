package travel

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// Links describes a road network, including links that nobody has driven.
type Links struct {
	IDs      []string
	Features []Feature
	// Regions holds each link's region, or is nil. A link with none is its own.
	Regions []string
	// Ignored names the columns of a file that were not taken for features.
	Ignored []string
}

// A Feature has a number for each link, which is NaN where it is not known.
type Feature struct {
	Name   string
	Values []float64
}

// String describes the links in one line.
func (l *Links) String() string {
	text := spell.Count(len(l.IDs), "link")
	if l.Regions != nil {
		regions, _ := table.Unite(l.Regions)
		text += " in " + spell.Count(len(regions), "region")
	}
	if names := featureNames(l.Features); len(names) > 0 {
		text += ", described by " + table.List(names)
	}
	if len(l.Ignored) > 0 {
		text += " (left out: " + table.List(l.Ignored) + ")"
	}
	return text
}

// finder returns the function from an id to its first place among some, or to [tensor.Unseen].
func finder(ids []string) func(string) int {
	return tensor.Axis{Labels: ids}.Indexer(len(ids))
}

// startingWith returns the links with some of them first, so that passes which
// point into those need no copy, and any of those that it lacks.
func (l *Links) startingWith(first []string) (sorted *Links, lacking []string) {
	find := finder(l.IDs)
	taken := make([]bool, len(l.IDs))
	var order []int
	for _, id := range first {
		if link := find(id); link < 0 {
			lacking = append(lacking, id)
		} else {
			taken[link], order = true, append(order, link)
		}
	}
	for link := range l.IDs {
		if !taken[link] {
			order = append(order, link)
		}
	}
	sorted = &Links{IDs: numbers.Pick(l.IDs, order), Regions: numbers.Pick(l.Regions, order)}
	for _, f := range l.Features {
		sorted.Features = append(sorted.Features, Feature{f.Name, numbers.Pick(f.Values, order)})
	}
	return sorted, lacking
}

func featureNames(features []Feature) (names []string) {
	for _, f := range features {
		names = append(names, f.Name)
	}
	return names
}

func (l *Links) check() error {
	seen := make(map[string]bool, len(l.IDs))
	for _, id := range l.IDs {
		if seen[naming.Key(id)] {
			return fmt.Errorf("link %.40q is listed twice", id)
		}
		seen[naming.Key(id)] = true
	}
	if l.Regions != nil && len(l.Regions) != len(l.IDs) {
		return fmt.Errorf("there are regions for %d of %d links", len(l.Regions), len(l.IDs))
	}
	for _, f := range l.Features {
		if len(f.Values) != len(l.IDs) ||
			slices.ContainsFunc(f.Values, func(v float64) bool { return math.IsInf(v, 0) }) {
			return fmt.Errorf("the feature %.40q needs a finite number, or NaN, for each link", f.Name)
		}
	}
	return nil
}
