package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Feature has a number for each row, which is NaN where it is not known.
type Feature struct {
	Name   string
	Values []float64
	// IsCategory says that the values are 1 in the rows of a category, and 0 elsewhere.
	IsCategory bool
}

// Features returns a column of numbers as one feature, and a column of categories as
// one for each category, which is 1 in the rows that have it. Letter case does not
// matter, and a cell may list several, as in Comedy|Drama. It returns none for a column
// of more categories than that, or unless chosen, for one whose every row has its own.
func (t *Table) Features(rows []Row, column, mostCategories int, chosen bool) ([]Feature, error) {
	cells, err := Texts(rows, column)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(t.Name(column), fmt.Sprint("column ", column+1))
	if mostlyNumbers(rows, column) {
		numbers, err := t.Numbers(rows, column)
		return []Feature{{Name: name, Values: numbers}}, err
	}
	var listed []string
	var owners []int
	for i, cell := range cells {
		for word := range strings.SplitSeq(strings.ToLower(cell), "|") {
			if category := strings.TrimSpace(word); !IsMissing(category) {
				listed = append(listed, category)
				owners = append(owners, i)
			}
		}
	}
	categories, places := Unite(listed)
	areNames := len(categories) == len(listed) && len(listed) >= len(rows)
	if len(categories) == 0 || len(categories) > mostCategories || areNames && !chosen {
		return nil, nil
	}
	features := make([]Feature, len(categories))
	for k, category := range categories {
		features[k] = Feature{name + "=" + category, make([]float64, len(rows)), true}
	}
	for k, place := range places[0] {
		features[place].Values[owners[k]] = 1
	}
	return features, nil
}

// mostlyNumbers reports whether over half of the cells that are not missing are numbers,
// and none is a code with a leading zero, as some postcodes are.
func mostlyNumbers(rows []Row, column int) bool {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return IsMissing(row.Cells[column]) })
	numbers := 0
	for _, row := range rows {
		if row.value(column).kind == Text && hasLeadingZero(row.Cells[column]) {
			return false
		}
		if row.value(column).kind.isNumber() || isNumber(row.Cells[column]) {
			numbers++
		}
	}
	return 2*numbers > len(rows)
}
