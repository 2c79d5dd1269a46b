package tensorio

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// roleNames lists the usual names of the columns of heads, relations and tails.
var roleNames = [3][]string{
	{"head", "subject", "source", "from", "head entity", "head id", "entity1", "e1", "node1", "subj", "src", "h", "s"},
	{
		"relation", "predicate", "relationship", "property", "relation id", "edge", "type", "label",
		"rel", "pred", "r", "p",
	},
	{"tail", "object", "target", "to", "tail entity", "tail id", "entity2", "e2", "node2", "obj", "dst", "t", "o"},
}

// tripleColumns returns the columns of the heads, relations, tails and any times, and
// whether the user or a header chose their order.
func tripleColumns(t *table.Table, o Options) (columns []string, chosen bool, err error) {
	if len(o.Modes) > 0 {
		if len(o.Modes) != timeRole && len(o.Modes) != timeRole+1 {
			return nil, false, fmt.Errorf("`modes` names %s, but a triple has head, relation, tail and perhaps a time",
				spell.Count(len(o.Modes), "column"))
		}
		return o.Modes, true, takeUsualHeader(t)
	}
	if t.Width < len(roleNames) {
		return nil, false, fmt.Errorf("it has %s, but a triple has head, relation and tail",
			spell.Count(t.Width, "column"))
	}
	places := usualColumns(t)
	chosen = places != nil
	if !chosen {
		places = []int{0, 1, 2}
	}
	if err := takeUsualHeader(t); err != nil {
		return nil, false, err
	}
	times, err := timeColumn(t, places)
	if err != nil {
		return nil, false, err
	}
	if times >= 0 {
		places = append(places, times)
	}
	for _, place := range places {
		columns = append(columns, strconv.Itoa(place+1))
	}
	if err := checkOtherColumns(t, places, columns); err != nil {
		return nil, false, err
	}
	t.Width = slices.Max(places) + 1 // so that a later row with more is an error
	return columns, chosen, nil
}

// checkOtherColumns refuses cells in the first rows that lie outside those places.
func checkOtherColumns(t *table.Table, places []int, columns []string) error {
	if t.Width == len(places) {
		return nil
	}
	rows, err := t.FirstRows()
	for _, row := range rows {
		for column, cell := range row.Cells[:min(t.Width, len(row.Cells))] {
			if cell != "" && !slices.Contains(places, column) {
				return fmt.Errorf("line %d has %.40q in column %d, which is not taken for a head, relation, tail or "+
					"time: to leave it out, pass `modes=%s`, in which a fourth column is the time",
					row.Line, cell, column+1, strings.Join(columns, ","))
			}
		}
	}
	return err
}

// usualColumns returns the places of three columns with usual names, or nil.
func usualColumns(t *table.Table) (places []int) {
	for _, names := range roleNames {
		name := slices.IndexFunc(names, t.Has)
		if name < 0 {
			return nil
		}
		header := t.Header
		if header == nil {
			header = t.Head[0].Cells
		}
		isNamed := func(cell string) bool { return table.SameName(cell, names[name]) }
		places = append(places, slices.IndexFunc(header, isNamed))
	}
	return places
}

func takeUsualHeader(t *table.Table) error {
	if usualColumns(t) == nil {
		return nil
	}
	return t.TakeHeader()
}
