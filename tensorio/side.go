package tensorio

import (
	"cmp"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// ReadSide reads a matrix whose rows stand for the indices of one mode of x, and
// whose columns stand for those of a second mode, if one is given. Whether a
// table's first column and row hold labels is settled by those of the modes.
//
// With one mode, a column of a few categories becomes a column of zeros and ones for
// each, and columns of names and of other ids are left out.
func ReadSide(path string, x tensor.Tensor, modes ...int) (*Input, error) {
	return LoadSide(path, Options{}, x, modes...)
}

// LoadSide is [ReadSide] with options. With Modes, the table is a long one.
func LoadSide(path string, o Options, x tensor.Tensor, modes ...int) (_ *Input, err error) {
	defer pool.Recover(&err)
	if len(modes) != 1 && len(modes) != 2 {
		return nil, fmt.Errorf("a matrix goes with one mode or two, not %d", len(modes))
	}
	for _, mode := range modes {
		if err := tensor.CheckMode(mode, len(x.Shape())); err != nil {
			return nil, err
		}
	}
	o.Like = nil
	in, err := loadSide(path, o, x, modes)
	if err != nil {
		return nil, err
	}
	for edge, mode := range modes {
		if warning := naming.Lookalikes(in.Tensor.Axes()[edge].Labels, x.Axes()[mode].Labels); warning != "" {
			in.Warnings = appendNew(in.Warnings, warning)
		}
	}
	return in, nil
}

// loadSide tries the ways in which a table may be laid out, the most telling first.
func loadSide(path string, o Options, x tensor.Tensor, modes []int) (*Input, error) {
	if o.Modes != nil {
		return loadMatrix(path, o)
	}
	withEdges := func(header, rowLabels Choice) Options {
		own := o
		own.Header = cmp.Or(o.Header, header)
		own.RowLabels = cmp.Or(o.RowLabels, rowLabels)
		own.Totals = cmp.Or(o.Totals, "keep") // one feature may well be the sum of others
		return own
	}
	in, err := loadMatrix(path, withEdges(either(len(modes) == 2, Yes, ""), Yes))
	if err == nil && namesIndices(in.Tensor.Axes()[0].Labels, x, modes[0]) {
		return in, nil
	}
	if len(modes) == 1 && o.RowLabels != No {
		if in, err := loadFeatures(path, o, x, modes[0]); in != nil || err != nil {
			return in, err
		}
	}
	in, err = loadMatrix(path, o)
	if err == nil {
		return in, nil
	}
	// Numbers that could be labels are not, if the mode has none such and the rows fit.
	for _, header := range []Choice{No, ""} {
		bare, bareErr := loadMatrix(path, withEdges(header, No))
		if bareErr == nil && bare.Tensor.Shape()[0] == x.Shape()[modes[0]] &&
			(header == No || !table.NamesKey(bare.Tensor.Axes()[1].Label(0))) {
			return bare, nil
		}
	}
	return nil, err
}

// loadFeatures returns nil for what is no table, or is better read as a matrix.
func loadFeatures(path string, o Options, x tensor.Tensor, mode int) (*Input, error) {
	isTable := false
	in, err := withTable(path, o, "a table", func(f *format, t *table.Table) (*Input, error) {
		isTable = true
		c, err := readFeatures(t, o, x, mode)
		if c == nil || err != nil {
			return nil, err
		}
		return c.input(f.name, Options{Missing: o.Missing})
	})
	if !isTable {
		return nil, nil
	}
	return in, err
}

func loadMatrix(path string, o Options) (*Input, error) {
	in, err := Load(path, o)
	if err == nil && (in.Tensor == nil || len(in.Tensor.Shape()) != 2) {
		return nil, fmt.Errorf("%s: it holds a %s, not a matrix", path, in.Description)
	}
	return in, err
}

// namesIndices reports whether labels are distinct and at least half are the
// mode's. If the mode has no labels, they must be its numbers, in order.
func namesIndices(labels []string, x tensor.Tensor, mode int) bool {
	axis, size := x.Axes()[mode], x.Shape()[mode]
	find, found := axis.Indexer(size), 0
	for i, label := range labels {
		switch place := find(label); {
		case len(axis.Labels) == 0 && place != i:
			return false
		case place != tensor.Unseen:
			found++
		}
	}
	return found > 0 && 2*found >= min(size, len(labels)) && table.AllDistinct(labels)
}
