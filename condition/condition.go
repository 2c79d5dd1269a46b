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
