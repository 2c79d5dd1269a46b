// Package condition relates the scores of a model's components to what is known of the
// samples: a category, such as a diagnosis, or a number, such as a dose.
//
// [Relate] gives each component an effect size, and the p-value of a permutation test that
// is corrected for the number of components.
package condition

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// A Condition is one fact about each sample.
type Condition struct {
	Name string
	// Levels names the groups of a category. It is nil for a number.
	Levels []string
	// Values holds each sample's number, or its place in Levels. It is NaN if unknown.
	Values []float64
}

// Parse reads a column of a table. Numbers of more than two values are a number, and
// anything else is a category. Blank cells, NA and the like are unknown.
func Parse(name string, cells []string) Condition {
	if slices.ContainsFunc(cells, table.IsText) {
		return Category(name, cells)
	}
	c := Condition{Name: name, Values: make([]float64, len(cells))}
	distinct := map[float64]bool{}
	cells = slices.Clone(cells)
	for i, cell := range cells {
		if value, ok := table.Number(cell); ok {
			c.Values[i] = value
			distinct[value] = true
		} else {
			c.Values[i] = math.NaN()
			cells[i] = ""
		}
	}
	if len(distinct) <= 2 {
		return Category(name, cells)
	}
	return c
}

// Category returns the condition that puts each sample in the group that is named, even
// by a number. Blanks, NA and the like are unknown, but "none" is a group.
func Category(name string, groups []string) Condition {
	c := Condition{Name: name, Values: slices.Repeat([]float64{math.NaN()}, len(groups))}
	var known []int
	for i, group := range groups {
		if !table.IsMissing(group) || strings.EqualFold(group, "none") {
			known = append(known, i)
		}
	}
	levels, places := table.Unite(numbers.Pick(groups, known))
	c.Levels = levels
	for k, i := range known {
		c.Values[i] = float64(places[0][k])
	}
	return c
}

// Known lists the samples that have a value.
func (c Condition) Known() []int {
	return slices.DeleteFunc(numbers.Below(len(c.Values)), func(i int) bool { return math.IsNaN(c.Values[i]) })
}

// Unknown lists the others.
func (c Condition) Unknown() []int {
	return slices.DeleteFunc(numbers.Below(len(c.Values)), func(i int) bool { return !math.IsNaN(c.Values[i]) })
}

// members lists the samples of each level.
func (c Condition) members() [][]int {
	members := make([][]int, len(c.Levels))
	for _, i := range c.Known() {
		level := int(c.Values[i])
		members[level] = append(members[level], i)
	}
	return members
}

// validate returns an error if the condition is not well formed.
func (c Condition) validate() error {
	known := numbers.Pick(c.Values, c.Known())
	if len(known) == 0 {
		return errors.New("it gives no value")
	}
	for _, value := range known {
		isLevel := value == math.Trunc(value) && value >= 0 && value < float64(len(c.Levels))
		if math.IsInf(value, 0) || c.Levels != nil && !isLevel {
			return fmt.Errorf("%v is not one of its values", value)
		}
	}
	if c.Levels == nil {
		if slices.Min(known) == slices.Max(known) {
			return fmt.Errorf("all have the value %v, which leaves nothing to compare", known[0])
		}
		return nil
	}
	if empty := slices.IndexFunc(c.members(), func(m []int) bool { return m == nil }); empty >= 0 {
		return fmt.Errorf("the group %q is empty", c.Levels[empty])
	}
	return nil
}

// Check returns an error unless there is something to compare: a number that varies, or
// at least two groups, of at least two samples each.
func (c Condition) Check() error {
	if err := c.validate(); err != nil || c.Levels == nil {
		return err
	}
	var lone []string
	for level, members := range c.members() {
		if len(members) == 1 {
			lone = append(lone, c.Levels[level])
		}
	}
	switch {
	case len(c.Levels) == 1:
		return fmt.Errorf("all are in the one group %q, which leaves nothing to compare", c.Levels[0])
	case len(lone) == len(c.Levels):
		return errors.New("each would be a group of its own: choose another column with FILE:COLUMN")
	case lone != nil:
		return fmt.Errorf("it has %s of one: %s; a group needs two members, and NA leaves one out",
			spell.Count(len(lone), "group"), table.List(lone))
	}
	return nil
}
