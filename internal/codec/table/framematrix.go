package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// frameMatrix reads a frame as a matrix. Its index, or else a first column that does
// not hold numbers, labels the rows.
func (t *Table) frameMatrix(ignored []bool) (*Matrix, error) {
	side, columns, err := t.matrixColumns(ignored)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Rows: t.frame.rows, Columns: len(columns), lastLine: FirstFrameLine + t.frame.rows - 1}
	for _, column := range columns {
		m.ColumnLabels = append(m.ColumnLabels, Label(t.Name(column)))
	}
	m.Values, err = t.frameValues(columns)
	if err != nil {
		return nil, err
	}
	if side >= 0 {
		m.Corner = t.Name(side)
		m.RowLabels, err = t.frameLabels(side)
		return m, err
	}
	first := edge{lines: m.columnLines(), name: t.Name(columns[0]), named: true}
	if t.options.RowLabels != "" || m.Columns == 1 || !first.mayBeLabels() {
		return m, nil
	}
	labels, err := t.frameLabels(columns[0])
	if err != nil {
		return nil, err
	}
	return nil, errSideInDoubt(labels)
}

// matrixColumns returns the column of row labels, or -1, and those of values.
func (t *Table) matrixColumns(ignored []bool) (side int, columns []int, err error) {
	var index []int
	for column, c := range t.frame.columns {
		switch {
		case ignored[column]:
		case c.role == partitionRole:
			return 0, nil, fmt.Errorf("its folders give the column %.40q, which is not data: "+
				"pass %s, or `ignore=%[1]s` for a matrix", c.name, t.suggestModes())
		case c.role == indexRole:
			index = append(index, column)
		default:
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return 0, nil, errors.New("`ignore` leaves no columns")
	}
	answer, first := t.options.RowLabels, t.frame.columns[columns[0]]
	switch {
	case answer == No:
		return -1, columns, nil
	case len(index) > 1:
		return 0, nil, fmt.Errorf("its index has %d levels, so it is no matrix: pass %s", len(index), t.suggestModes())
	case len(index) == 1:
		return index[0], columns, nil
	case answer == Yes, len(columns) > 1 && (first.name == "" || t.isUnlikeValues(first, columns[1:])):
		return columns[0], columns[1:], nil
	}
	return -1, columns, nil
}

// isUnlikeValues reports whether a column's type sets it apart from columns of values.
func (t *Table) isUnlikeValues(c frameColumn, others []int) bool {
	hasSameType := func(column int) bool { return t.frame.columns[column].kind == c.kind }
	return !c.kind.isNumber() || c.kind.isSeconds() && !slices.ContainsFunc(others, hasSameType)
}

func (t *Table) frameLabels(column int) ([]string, error) {
	const labelBytes = 64
	if err := memory.Check(restOfTable, labelBytes*float64(t.frame.rows)); err != nil {
		return nil, err
	}
	labels := make([]string, t.frame.rows)
	speller := converter[string]{convert: func(v *Vector, _ int, labels []string) ([]string, error) {
		for i := range v.Len() {
			labels = append(labels, Label(t.textAt(v, i)))
		}
		return labels, nil
	}}
	for _, p := range t.frame.parts {
		if err := speller.read(t, p, column, labels[p.first:]); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// frameValues returns columns in row-major order. A task reads a band of columns that
// is a cache line wide, and then writes it row by row.
func (t *Table) frameValues(columns []int) ([]float64, error) {
	threads := pool.New(t.options.Threads)
	defer threads.Close()
	width, parts := len(columns), t.frame.parts
	band := max(1, min(8, width*len(parts)/threads.Threads(), width))
	bands := (width + band - 1) / band
	longest := slices.MaxFunc(parts, func(a, b part) int { return a.rows - b.rows }).rows
	cells := float64(t.frame.rows)*float64(width) + float64(threads.Threads()*band)*float64(longest)
	if err := memory.Check(restOfTable, 8*cells); err != nil {
		return nil, err
	}
	values := memory.Make[float64](t.frame.rows * width)
	parsers := t.numberParsers(threads.Threads())
	buffers := make([][]float64, threads.Threads())
	err := runTasks(threads, len(parts)*bands, func(worker, task int) error {
		if buffers[worker] == nil {
			buffers[worker] = memory.Make[float64](band * longest)
		}
		p, left, buffer := parts[task/bands], task%bands*band, buffers[worker]
		own := columns[left:min(width, left+band)]
		numbers := t.numberConverter(&parsers[worker])
		for k, column := range own {
			if err := numbers.read(t, p, column, buffer[k*p.rows:]); err != nil {
				return t.notAMatrix(err, column)
			}
		}
		for i := range p.rows {
			row := values[(p.first+i)*width+left:][:len(own)]
			for k := range row {
				row[k] = buffer[k*p.rows+i]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, t.settleNumbers(mergeAll(parsers))
}
