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
	rows   []table.Row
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

func (r *linkReader) read() (err error) {
	r.rows, err = r.t.AllRows()
	if err == nil {
		r.rows, err = r.t.WithoutTotals(r.rows, r.key)
	}
	if err != nil {
		return err
	}
	if len(r.rows) == 0 {
		return errors.New("it lists no links")
	}
	r.IDs, err = r.labels(r.key)
	if err != nil {
		return err
	}
	if blank := slices.Index(r.IDs, ""); blank >= 0 {
		return fmt.Errorf("line %d has no link", r.rows[blank].Line)
	}
	if r.region >= 0 {
		r.Regions, err = r.labels(r.region)
		if err != nil {
			return err
		}
	}
	for column := range r.t.Width {
		if err := r.addFeatures(column); err != nil {
			return err
		}
	}
	return r.check()
}

func (r *linkReader) labels(column int) ([]string, error) {
	labels, err := table.Texts(r.rows, column)
	for i, label := range labels {
		labels[i] = table.Label(label)
	}
	return labels, err
}

// mostKinds is how many different words a column may have, to count as kinds.
const mostKinds = 20

func (r *linkReader) addFeatures(column int) error {
	name := r.t.Name(column)
	chosen := slices.Contains(r.chosen, column)
	var filled []string
	for _, row := range r.rows {
		if cell := row.Cells[column]; !table.IsMissing(cell) {
			filled = append(filled, cell)
		}
	}
	switch {
	case !chosen && (column == r.key || column == r.region || len(filled) == 0):
		return nil
	case !chosen && (r.chosen != nil || name == "" || table.NamesKey(name) || r.listsLinks(filled)):
		r.Ignored = append(r.Ignored, name)
		return nil
	}
	features, err := r.t.Features(r.rows, column, mostKinds, chosen)
	switch {
	case err != nil:
		return err
	case features == nil && chosen:
		return fmt.Errorf("`features`: column %.40q holds neither numbers nor at most %d kinds", name, mostKinds)
	case features == nil:
		r.Ignored = append(r.Ignored, name)
	}
	for _, f := range features {
		r.Features = append(r.Features, Feature{f.Name, f.Values})
	}
	return nil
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
