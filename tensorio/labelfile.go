package tensorio

import "github.com/polyad-go/polyad/internal/codec/table"

// ReadLabels returns the labels in a column of a table, such as the items in stock.
// The spec is FILE:COLUMN or, for the column with the name of their mode or else the
// first, FILE. It uses the options that [ReadAxis] does.
func ReadLabels(spec, mode string, o Options) ([]string, error) {
	path, column := SplitPath(spec)
	return withSource(path, o, func(s *source) ([]string, error) {
		t, err := s.tableOfNames(o, column == "")
		if err != nil {
			return nil, err
		}
		switch {
		case column != "":
		case mode != "" && t.Has(mode):
			column = mode
		default:
			column = "1"
		}
		// Nothing tells a header from a label but its name, and a label must not be lost.
		chosen, err := t.Find(column)
		if err != nil {
			return nil, err
		}
		rows, err := t.AllRows()
		if err != nil {
			return nil, err
		}
		cells, err := table.Texts(rows, chosen)
		return plainLabels(cells), err
	})
}
