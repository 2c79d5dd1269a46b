package travel

import (
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// plainID spells a whole number without the ".0" that a program gives it once its
// column has a gap. Three zeros may be thousands, and stay.
func plainID(id string) string {
	point := strings.IndexAny(id, ".,")
	if point > 0 && (id[point+1:] == "0" || id[point+1:] == "00") && strings.Trim(id[:point], "-0123456789") == "" {
		return id[:point]
	}
	return id
}

func plainIDs(ids []string) []string {
	plain := make([]string, len(ids))
	for k, id := range ids {
		plain[k] = plainID(id)
	}
	return plain
}

// finder returns the function from an id to its first place among some, or to [tensor.Unseen].
func finder(ids []string) func(string) int {
	find := tensor.Axis{Labels: plainIDs(ids)}.Indexer(len(ids))
	return func(id string) int { return find(plainID(table.Canonical(id))) }
}

// withPlainIDs merges the levels of a column that spell the same id.
func withPlainIDs(c table.Column) table.Column {
	plain := plainIDs(c.Levels)
	if slices.Equal(plain, c.Levels) {
		return c
	}
	levels, places := table.Unite(plain)
	table.Recode(c.Codes, places[0])
	c.Levels = levels
	return c
}
