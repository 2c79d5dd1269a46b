package tensorio

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A featureTable describes the indices of a mode, with a row for each.
type featureTable struct {
	axisFile
	key int // the column of the mode's labels, or -1 if rows go by position
}

// readFeatures reads a table that has columns of categories, or the mode's labels in a
// column other than the first. For any other table it returns nil.
func readFeatures(t *table.Table, o Options, x tensor.Tensor, mode int) (*contents, error) {
	axis, size := x.Axes()[mode], x.Shape()[mode]
	if t.Header == nil && o.Header != No {
		find := axis.Indexer(size)
		first := t.Head[0].Cells
		isLabel := func(cell string) bool { return find(cell) != tensor.Unseen }
		if table.CountNumbers(first) == 0 && !slices.ContainsFunc(first, isLabel) {
			if err := t.TakeHeader(); err != nil {
				return nil, err
			}
		}
	}
	ignored, err := t.IgnoredColumns()
	if err != nil {
		return nil, err
	}
	file, err := readAxisFile(t, "")
	if err != nil {
		return nil, err
	}
	f := featureTable{file, file.keyColumn(axis)}
	if f.key < 0 && namesIndices(f.columns[0], x, mode) {
		f.key = 0
	}
	if f.key < 0 && len(f.rows) != size {
		return nil, nil
	}
	return f.contents(ignored)
}

func (f featureTable) contents(isIgnored []bool) (*contents, error) {
	// A category needs a few rows to be of use, unless there are few of them anyway.
	mostCategories := max(20, min(200, len(f.rows)/5))
	var features []table.Feature
	var categorical, ignored []string
	for column, cells := range f.columns {
		name := columnName(f.Table, column)
		isUnnamed := f.Header != nil && f.Name(column) == ""
		isBlank := !slices.ContainsFunc(cells, func(c string) bool { return c != "" })
		if column == f.key || isUnnamed || isBlank || isIgnored[column] {
			continue
		}
		own, err := f.Features(f.rows, column, mostCategories, false)
		switch {
		case f.key < 0 && column == 0 && (own == nil || table.NamesKey(name)):
			return nil, nil // these are labels, but not the mode's
		case table.NamesKey(name) || own == nil:
			ignored = append(ignored, name)
		case err != nil:
			return nil, err
		default:
			features = append(features, own...)
			if own[0].IsCategory {
				categorical = append(categorical, name)
			}
		}
	}
	isKeyedElsewhere := f.key > 0 && table.AllDistinct(f.columns[f.key]) && !table.AllDistinct(f.columns[0])
	if len(features) == 0 || len(categorical)+len(ignored) == 0 && !isKeyedElsewhere && !f.IsKey(0) {
		return nil, nil
	}
	x, err := f.matrix(features)
	if err != nil {
		return nil, err
	}
	notes := append(slices.Clip(f.Notes), spell.Count(len(features), "feature"))
	if categorical != nil {
		notes = append(notes, "one for each category of "+table.List(categorical))
	}
	if ignored != nil {
		notes = append(notes, "left out: "+table.List(ignored))
	}
	c := &contents{dense: x, notes: notes}
	if warning := naming.Lookalikes(x.Axes()[1].Labels); warning != "" {
		c.warnings = []string{warning}
	}
	return c, nil
}

func (f featureTable) matrix(features []table.Feature) (*tensor.Dense, error) {
	x, err := tensor.NewDense([]int{len(f.rows), len(features)}, nil)
	if err != nil {
		return nil, err
	}
	var rows, columns tensor.Axis
	for j, feature := range features {
		columns.Labels = append(columns.Labels, feature.Name)
		for i, value := range feature.Values {
			x.Values()[i*len(features)+j] = value
		}
	}
	if f.key >= 0 {
		rows = tensor.Axis{Name: f.Name(f.key), Labels: plainLabels(f.columns[f.key])}
		if !table.AllDistinct(rows.Labels) {
			return nil, fmt.Errorf("%s has a label twice, but each needs one row; "+
				"for a long table, pass `modes=%[1]s,FEATURE`", columnName(f.Table, f.key))
		}
	}
	return x, setAxes(x, []tensor.Axis{rows, columns})
}
