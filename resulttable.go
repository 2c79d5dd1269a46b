package polyad

import "github.com/polyad-go/polyad/tensorio"

// textColumn returns the column that holds some text for each item.
func textColumn[T any](name string, items []T, of func(T) string) tensorio.Column {
	column := tensorio.Column{Name: name, Text: make([]string, len(items))}
	for i, item := range items {
		column.Text[i] = of(item)
	}
	return column
}

// numberColumn returns the column that holds a number for each item.
func numberColumn[T any](name string, items []T, of func(T) float64) tensorio.Column {
	column := tensorio.Column{Name: name, Numbers: make([]float64, len(items))}
	for i, item := range items {
		column.Numbers[i] = of(item)
	}
	return column
}

// cellsOf returns the rows of a table of results. A missing number is nil.
func cellsOf(columns []tensorio.Column) [][]any {
	rows := make([][]any, max(len(columns[0].Text), len(columns[0].Numbers)))
	for _, column := range columns {
		for i, text := range column.Text {
			rows[i] = append(rows[i], text)
		}
		for i, number := range column.Numbers {
			rows[i] = append(rows[i], defined(number))
		}
	}
	return rows
}

// rowFacts returns an object for each row of a table of results.
func rowFacts(columns []tensorio.Column) (facts []object) {
	for _, cells := range cellsOf(columns) {
		row := object{}
		for k, cell := range cells {
			row[columns[k].Name] = cell
		}
		facts = append(facts, row)
	}
	return facts
}

// columns adds a table of results, as a paragraph.
func (p *page) columns(columns []tensorio.Column) {
	var names []any
	for _, column := range columns {
		names = append(names, column.Name)
	}
	p.gap()
	p.row(names...)
	for _, cells := range cellsOf(columns) {
		for k, cell := range cells {
			if cell == nil {
				cells[k] = "-"
			}
		}
		p.row(cells...)
	}
}
