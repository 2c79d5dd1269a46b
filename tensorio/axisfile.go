package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// ReadAxis returns the axis of a mode of that size, with names or numbers added
// from a table. The spec is FILE or FILE:COLUMN.
//
// If the axis has labels and a column of the table holds them, rows are joined
// by that key and give Titles. Otherwise the table needs a row for each index,
// in order: numbers that rise or fall give Coords, and anything else Labels or,
// if they repeat or the axis has some, Titles.
//
// Of the options it uses Header, Separator, Sheet, Encoding, Decimal, MissingText, Stdin and Table.
func ReadAxis(spec string, axis tensor.Axis, size int, o Options) (tensor.Axis, error) {
	axis, _, err := LoadAxis(spec, axis, size, o)
	return axis, err
}

// LoadAxis is [ReadAxis] that also warns of labels which look alike but do not match, and of
// rows that are numbered out of order.
func LoadAxis(spec string, axis tensor.Axis, size int, o Options) (_ tensor.Axis, warnings []string, err error) {
	path, column := SplitPath(spec)
	var keys []string
	named, err := withSource(path, o, func(s *source) (tensor.Axis, error) {
		t, err := s.tableOfNames(o, column == "")
		if err != nil {
			return axis, err
		}
		f, err := readAxisFile(t, column)
		if err != nil {
			return axis, err
		}
		if key := f.keyColumn(axis); key >= 0 {
			keys = f.columns[key]
			return f.join(axis, key)
		}
		warnings = f.doubtOrder(axis, size)
		return f.byPosition(axis, size, o.Header == No)
	})
	if keys == nil && len(axis.Labels) > 0 { // the labels are not the file's
		return named, nil, err
	}
	if warning := naming.Lookalikes(keys, named.Labels); warning != "" {
		warnings = append(warnings, warning)
	}
	return named, warnings, err
}

// doubtOrder warns if a column numbers the rows in another order than that in which they are taken.
func (f axisFile) doubtOrder(axis tensor.Axis, size int) []string {
	key := f.numberColumn(axis, size)
	find := tensor.Axis{}.Indexer(size)
	if key < 0 || slices.IsSortedFunc(f.columns[key], func(a, b string) int { return find(a) - find(b) }) {
		return nil
	}
	return []string{fmt.Sprintf("its rows are taken in order, though column %d numbers them otherwise; "+
		"if those numbers are the mode's indices, sort the rows by them", key+1)}
}

// tableOfNames opens a table in any format. With phrases, spaces do not part its cells.
func (s *source) tableOfNames(o Options, phrases bool) (*table.Table, error) {
	if s.extension == folderExtension && !holdsParts(s.path) {
		return nil, errors.New("it is a folder, not a table")
	}
	options := o.tableOptions(table.CSV)
	isSigned := func(f *format) bool { return f.table != "" && f.signature != nil && f.signature(s.head) }
	if f := findFormat(isSigned); f != nil {
		options.Format = f.table
	}
	options.Phrases = phrases
	return s.table(options)
}

// SplitPath splits FILE:SUFFIX, unless the colon is part of the file's name. The suffix
// may hold colons too.
func SplitPath(spec string) (path, suffix string) {
	colon := strings.LastIndexByte(spec, ':')
	if _, err := os.Stat(spec); err == nil || colon < 1 || strings.ContainsAny(spec[colon:], `/\`) {
		return spec, ""
	}
	for at := colon; at > 0; at = strings.LastIndexByte(spec[:at], ':') {
		if file, err := os.Stat(spec[:at]); err == nil && !file.IsDir() {
			return spec[:at], spec[at+1:]
		}
	}
	return spec[:colon], spec[colon+1:]
}

// An axisFile is a table of names.
type axisFile struct {
	*table.Table
	rows    []table.Row
	columns [][]string
	chosen  int // the column that the user named, or -1
}

func readAxisFile(t *table.Table, column string) (f axisFile, err error) {
	f = axisFile{Table: t, columns: make([][]string, t.Width), chosen: -1}
	if err := t.GuessHeader(); err != nil {
		return f, err
	}
	if column != "" {
		f.chosen, err = t.Find(column)
		if err != nil {
			return f, err
		}
	}
	f.rows, err = t.AllRows()
	if err != nil {
		return f, err
	}
	for column := range f.columns {
		f.columns[column], err = table.Texts(f.rows, column)
		if err != nil && (f.chosen < 0 || f.chosen == column) {
			return f, err
		}
	}
	return f, nil
}

func plainLabels(cells []string) []string {
	labels := make([]string, len(cells))
	for i, cell := range cells {
		labels[i] = table.Label(cell)
	}
	return labels
}

// keyColumn returns the column that is named as the axis is or holds the most
// of its labels, or -1 if none holds half. The chosen one is the last resort.
func (f axisFile) keyColumn(axis tensor.Axis) int {
	best, most := -1, 0
	if f.Width == 1 || len(axis.Labels) == 0 {
		return best
	}
	find := axis.Indexer(len(axis.Labels))
	for j, cells := range f.columns {
		found := map[int]bool{tensor.Unseen: true}
		for _, cell := range cells {
			found[find(cell)] = true
		}
		n := len(found) - 1
		if n > 0 && j != f.chosen && axis.Name != "" && strings.EqualFold(f.Name(j), axis.Name) {
			return j
		}
		if 2*n >= len(axis.Labels) && (n > most || n == most && best == f.chosen) {
			best, most = j, n
		}
	}
	return best
}

// names returns the column that goes with the key, and settles the spelling of its numbers.
func (f axisFile) names(key int) (column int, err error) {
	column, err = f.choose(key)
	if err == nil {
		f.columns[column], err = f.SettledTexts(f.rows, column)
	}
	return column, err
}

// choose returns the chosen column, or else the first of text, or else the only
// one besides the key.
func (f axisFile) choose(key int) (int, error) {
	if f.chosen >= 0 {
		return f.chosen, nil
	}
	for j, cells := range f.columns {
		if j != key && len(cells) > 0 && slices.ContainsFunc(cells[min(1, len(cells)-1):], table.IsText) {
			return j, nil
		}
	}
	switch {
	case f.Width == 1:
		return 0, nil
	case f.Width == 2 && key >= 0:
		return 1 - key, nil
	}
	return 0, fmt.Errorf("it has %d columns: choose one with FILE:COLUMN", f.Width)
}

func (f axisFile) join(axis tensor.Axis, key int) (tensor.Axis, error) {
	column, err := f.names(key)
	if err != nil {
		return axis, err
	}
	titles, repeated := map[string]string{}, map[string]string{}
	for i, cell := range f.columns[key] {
		label, title := naming.Key(cell), f.columns[column][i]
		if old, ok := titles[label]; ok && old != title {
			repeated[label] = old
		}
		titles[label] = title
	}
	axis.Titles = make([]string, len(axis.Labels))
	for i := range axis.Labels {
		label := naming.Key(axis.Labels[i])
		if other, ok := repeated[label]; ok {
			return axis, fmt.Errorf("it names %q both %q and %q", label, other, titles[label])
		}
		axis.Titles[i] = titles[label]
	}
	if coords := table.Scale(axis.Titles); coords != nil && !table.NamesKey(f.Name(column)) {
		axis.Coords = coords
	}
	return axis, nil
}

func (f axisFile) byPosition(axis tensor.Axis, size int, noHeader bool) (tensor.Axis, error) {
	column, err := f.names(-1)
	if err != nil {
		return axis, err
	}
	cells := f.columns[column]
	if len(axis.Labels) > 0 && f.Width > 1 {
		return axis, fmt.Errorf("no column holds the mode's labels, which are %s", table.List(axis.Labels))
	}
	if len(cells) == size+1 && f.Header == nil && !noHeader && table.IsText(cells[0]) {
		usual := slices.Contains([]string{"name", "label", strings.ToLower(axis.Name)}, strings.ToLower(cells[0]))
		if f.Width == 1 && !usual {
			return axis, fmt.Errorf("it has %d rows, but the mode has %d; if %q is a header, add :%[3]s to the "+
				"file's name, and if the last index is unused, pass `shape`", len(cells), size, cells[0])
		}
		cells = cells[1:]
	}
	if len(cells) != size {
		return axis, fmt.Errorf("it has %s, but the mode has %d", spell.Count(len(cells), "row"), size)
	}
	coords := table.Scale(cells)
	switch {
	case coords != nil && !table.NamesKey(f.Name(column)):
		axis.Coords = coords
		axis.Name = cmp.Or(axis.Name, f.Name(column))
	case len(axis.Labels) == 0 && table.AllDistinct(plainLabels(cells)):
		axis.Labels = plainLabels(cells)
	default:
		axis.Titles = cells
	}
	return axis, nil
}
