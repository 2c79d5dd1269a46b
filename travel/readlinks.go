package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// ReadLinks reads a table with a header and a row for each link. A column of a few
// kinds, such as classes of road, gives a feature for each. Columns of names and of
// other links' ids are left out.
func ReadLinks(path string, c Columns, o tensorio.Options) (links *Links, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	err = tensorio.UseTable(path, o, func(t *table.Table) error {
		r := linkReader{t: t, region: -1}
		if err := r.findColumns(c); err != nil {
			return err
		}
		links = &r.Links
		return r.read()
	})
	if err != nil {
		return nil, err
	}
	return links, nil
}

type linkReader struct {
	Links
	t           *table.Table
	key, region int
	// chosen lists the columns that the user named as features.
	chosen []int
	lines  []int
}

func (r *linkReader) findColumns(c Columns) (err error) {
	if err := r.t.TakeHeader(); err != nil {
		return err
	}
	usual := DefaultColumns()
	// The trips' name or number for the column need not be this table's.
	if r.t.Has(usual.Link) && !r.t.Has(c.Link) {
		c.Link = ""
	}
	r.key, err = r.t.Find(cmp.Or(c.Link, usual.Link))
	if err != nil {
		return fmt.Errorf("`link-column`: %w", err)
	}
	if c.Region != "" || r.t.Has(usual.Region) {
		r.region, err = r.t.Find(cmp.Or(c.Region, usual.Region))
		if err != nil {
			return fmt.Errorf("`region-column`: %w", err)
		}
	}
	for _, name := range c.Features {
		column, err := r.t.Find(name)
		if err != nil {
			return fmt.Errorf("`features`: %w", err)
		}
		r.chosen = append(r.chosen, column)
	}
	return nil
}

func (r *linkReader) read() error {
	columns := make([][]string, r.t.Width)
	for row, err := range r.t.Rows() {
		if err != nil {
			return err
		}
		if row.Cells[r.key] == "" {
			return fmt.Errorf("line %d has no link", row.Line)
		}
		r.lines = append(r.lines, row.Line)
		for column, cell := range row.Cells {
			columns[column] = append(columns[column], table.Canonical(strings.Clone(cell)))
		}
	}
	r.IDs = plainIDs(columns[r.key])
	if len(r.IDs) == 0 {
		return errors.New("it lists no links")
	}
	if last := len(r.IDs) - 1; table.IsTotal(r.IDs[last]) {
		return table.TotalsError(r.lines[last])
	}
	if r.region >= 0 {
		r.Regions = columns[r.region]
	}
	for column, cells := range columns {
		if err := r.addFeatures(column, cells); err != nil {
			return err
		}
	}
	return r.check()
}

// mostKinds is how many different words a column may have, to count as kinds.
const mostKinds = 20

func (r *linkReader) addFeatures(column int, cells []string) error {
	name, chosen := r.t.Name(column), slices.Contains(r.chosen, column)
	filled := slices.DeleteFunc(slices.Clone(cells), table.IsMissing)
	switch {
	case !chosen && (column == r.key || column == r.region || len(filled) == 0):
		return nil
	case !chosen && (r.chosen != nil || name == "" || table.NamesKey(name) || r.listsLinks(filled)):
		r.Ignored = append(r.Ignored, name)
		return nil
	case 2*table.CountNumbers(filled) > len(filled):
		values, err := r.t.Numbers(column, cells, r.lines)
		r.Features = append(r.Features, Feature{name, values})
		return err
	}
	kinds, places := table.Unite(lowerCase(cells))
	switch few := len(kinds) <= mostKinds; {
	case chosen && !few:
		return fmt.Errorf("`features`: column %.40q holds neither numbers nor at most %d kinds", name, mostKinds)
	case !chosen && (!few || len(kinds) == len(cells)):
		r.Ignored = append(r.Ignored, name)
		return nil
	}
	for k, kind := range kinds {
		if table.IsMissing(kind) {
			continue
		}
		f := Feature{name + "=" + kind, make([]float64, len(cells))}
		for link, place := range places[0] {
			if int(place) == k {
				f.Values[link] = 1
			}
		}
		r.Features = append(r.Features, f)
	}
	return nil
}

func lowerCase(cells []string) []string {
	lower := make([]string, len(cells))
	for i, cell := range cells {
		lower[i] = strings.ToLower(cell)
	}
	return lower
}

// listsLinks reports whether cells name each link's neighbours: between them they
// name most links, and nothing else, and some name several.
func (r *linkReader) listsLinks(cells []string) bool {
	named := map[string]bool{}
	several := false
	for _, cell := range cells {
		ids := strings.FieldsFunc(cell, func(c rune) bool { return strings.ContainsRune(",;| ", c) })
		several = several || len(ids) > 1
		for _, id := range ids {
			named[id] = true
		}
	}
	most := 2*len(named) > len(r.IDs)
	for _, id := range r.IDs {
		delete(named, id)
	}
	return several && most && len(named) == 0
}
