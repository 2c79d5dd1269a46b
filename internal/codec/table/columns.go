package table

import (
	"math"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/group"
)

// A Kind says what a column holds.
type Kind int

// The kinds of column.
const (
	Labels Kind = iota
	Numbers
	Times
)

// A Field asks for one column. The same column may be asked for twice.
type Field struct {
	Column int
	Kind   Kind
	// Zone is where times given as numbers (UTC if nil) or with an offset (as
	// written if nil) are read off the clock.
	Zone *time.Location
	// SharesLabels says that the field's labels will be united with those of the others
	// that say so. Its levels may then be those of them all, which is quicker.
	SharesLabels bool
}

// A Column holds the cells of one field, in file order.
type Column struct {
	// Levels holds the distinct labels in the order of [Unite] or of ordered
	// categories, and Codes each row's place among them.
	Levels []string
	Codes  []int32
	// ordered says that the levels are in an order of their own.
	ordered bool
	// Numbers holds each row's number, or NaN if it is missing.
	Numbers []float64
	// Times holds each row's clock time in seconds from the start of 1970, or NoTime.
	Times []int64
	// Numeric says that times were given as numbers, and Undated without a date.
	Numeric, Undated bool
	// group is the processes that each have some of the rows, and all of the levels.
	group *group.Group
}

func (c *Column) len() int { return max(len(c.Codes), len(c.Numbers), len(c.Times)) }

// label returns a row's label, which is empty in a column of numbers or times.
func (c *Column) label(row int) string {
	if c.Codes == nil {
		return ""
	}
	return c.Levels[c.Codes[row]]
}

func (c *Column) isMissing(row int) bool {
	switch {
	case c.Codes != nil:
		return c.Levels[c.Codes[row]] == ""
	case c.Numbers != nil:
		return math.IsNaN(c.Numbers[row])
	}
	return c.Times[row] == NoTime
}

func (c *Column) missingRows() (rows []int) {
	if c.Codes != nil && !slices.Contains(c.Levels, "") {
		return nil
	}
	for row := range c.len() {
		if c.isMissing(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// dropRows leaves out some rows, which are in order, and the labels that only they had.
func dropRows(columns []Column, rows []int) {
	for k := range columns {
		c := &columns[k]
		c.Codes, c.Numbers, c.Times = without(c.Codes, rows), without(c.Numbers, rows), without(c.Times, rows)
		c.dropUnusedLevels()
	}
}

func without[T any](cells []T, rows []int) []T {
	if cells == nil {
		return nil
	}
	kept, next := cells[:0], 0
	for _, row := range rows {
		kept = append(kept, cells[next:row]...)
		next = row + 1
	}
	return append(kept, cells[next:]...)
}

func (c *Column) dropUnusedLevels() {
	used := make([]bool, len(c.Levels))
	for _, code := range c.Codes {
		used[code] = true
	}
	used = Either(c.group, used)
	places := make([]int32, len(c.Levels))
	kept, moved := make([]string, 0, len(c.Levels)), false // other columns may share the levels
	for code, level := range c.Levels {
		if used[code] {
			moved = moved || len(kept) != code
			places[code] = int32(len(kept))
			kept = append(kept, level)
		}
	}
	c.Levels = kept
	if moved {
		Recode(c.Codes, places)
	}
}

// Reorder puts the levels in the order of some labels, with any others after them.
func (c *Column) Reorder(labels []string) {
	codes := make(map[string]int, len(c.Levels))
	for code, level := range c.Levels {
		codes[level] = code
	}
	places := make([]int32, len(c.Levels))
	var levels []string
	for _, label := range slices.Concat(labels, c.Levels) {
		if code, ok := codes[label]; ok {
			places[code] = int32(len(levels))
			levels = append(levels, label)
			delete(codes, label)
		}
	}
	c.Levels, c.ordered = levels, true
	Recode(c.Codes, places)
}

// Rename changes a level, and moves it to its place among the others.
func (c *Column) Rename(level int, label string) {
	c.Levels[level] = label
	order := c.Levels
	levels, places := Unite(c.Levels)
	c.Levels = levels
	Recode(c.Codes, places[0])
	if c.ordered {
		c.Reorder(order)
	}
}
