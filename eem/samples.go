package eem

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// key is the form in which the names of samples are compared.
func key(name string) string { return strings.ToLower(table.Canonical(name)) }

// match returns what a map holds for each sample, and the samples that it lacks.
// A name may be in another letter case, or keep its file's extension or ending.
// Repeats that an Aqualog numbers, as in "lake (01)", may share an entry.
func match[T any](bySample map[string]T, samples []string) (found []T, lacking []string) {
	loose, sorted := map[string]T{}, slices.Sorted(maps.Keys(bySample))
	for _, simplify := range []func(string) string{withoutEnding, withoutExtension, strings.TrimSpace} {
		for _, name := range sorted { // the closer spelling comes later, and wins
			loose[key(simplify(name))] = bySample[name]
		}
	}
	found = make([]T, len(samples))
	for k, name := range samples {
		value, ok := bySample[name]
		for _, spelling := range []string{name, withoutEnding(name), repeatNumber.ReplaceAllString(name, "")} {
			if !ok {
				value, ok = loose[key(spelling)]
			}
		}
		if !ok {
			lacking = append(lacking, name)
		}
		found[k] = value
	}
	return found, lacking
}

var repeatNumber = regexp.MustCompile(` \(\d\d\)$`)

func withoutExtension(name string) string {
	if IsTable(name) {
		return stem(name)
	}
	return name
}

// withoutEnding keeps an ending that says that the file is not about the sample's
// fluorescence or absorbance.
func withoutEnding(name string) string {
	sample, role := splitRole(withoutExtension(name))
	if role == ownBlank || role == transmittanceSpectrum {
		return name
	}
	return sample
}

// A Quantity is a number that is known for some samples, such as the
// concentration of a compound.
type Quantity struct {
	Name     string
	BySample map[string]float64
}

var sampleHeading = regexp.MustCompile(`(?i)^(sample|file)[ _.]?(s|name|id)?$`)

// ReadQuantities reads a table whose first column, or the one called "sample",
// names samples. It returns each other column that holds numbers, without its
// empty cells.
func ReadQuantities(path string, o ReadOptions) (quantities []Quantity, err error) {
	if held := o.Tables[path]; held != nil {
		err = tensorio.UseTable("-", tensorio.Options{Table: held, Name: path}, func(t *table.Table) error {
			quantities, err = findQuantities(t)
			return err
		})
		return quantities, err
	}
	return withFile(path, func(r io.Reader, format table.Format) ([]Quantity, error) {
		t, err := table.Open(r, o.table(format))
		if err == nil && table.CountNumbers(t.Head[0].Cells) == 0 {
			err = t.TakeHeader()
		}
		if err != nil {
			return nil, err
		}
		return findQuantities(t)
	})
}

func findQuantities(t *table.Table) ([]Quantity, error) {
	rows, err := t.FirstRows()
	if err != nil {
		return nil, err
	}
	fields := []table.Field{{Column: sampleColumn(t), Kind: table.Labels}}
	for column := range t.Width {
		isNumber := func(row table.Row) bool { return isNumberAt(row, column) }
		if column != fields[0].Column && slices.ContainsFunc(rows, isNumber) {
			fields = append(fields, table.Field{Column: column, Kind: table.Numbers})
		}
	}
	if len(fields) == 1 {
		return nil, errors.New("it needs a column of sample names, and one of numbers")
	}
	return readQuantities(t, fields)
}

// sampleColumn returns the one that is called so, or else the first that is not empty.
func sampleColumn(t *table.Table) int {
	if named := slices.IndexFunc(t.Header, sampleHeading.MatchString); named >= 0 || len(t.Head) == 0 {
		return max(0, named)
	}
	first := t.Width - 1
	for _, row := range t.Head {
		if filled := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" }); filled >= 0 {
			first = min(first, filled)
		}
	}
	return first
}

func readQuantities(t *table.Table, fields []table.Field) (quantities []Quantity, err error) {
	columns, err := t.Read(fields...)
	if err != nil {
		return nil, err
	}
	for k, column := range columns[1:] {
		place := fields[k+1].Column
		q := Quantity{cmp.Or(t.Name(place), fmt.Sprint("column ", place+1)), map[string]float64{}}
		for row, value := range column.Numbers {
			if math.IsNaN(value) {
				continue
			}
			sample := columns[0].Levels[columns[0].Codes[row]]
			if earlier, ok := q.BySample[sample]; ok && earlier != value {
				return nil, fmt.Errorf("%q has both %g and %g under %s", sample, earlier, value, q.Name)
			}
			q.BySample[sample] = value
		}
		quantities = append(quantities, q)
	}
	return quantities, nil
}

// ReadDilution reads the factor by which each sample was diluted: the table's
// only column of numbers, or the one called "dilution".
func ReadDilution(path string, o ReadOptions) (map[string]float64, error) {
	quantities, err := ReadQuantities(path, o)
	if err != nil {
		return nil, err
	}
	for _, q := range quantities {
		if len(quantities) == 1 || strings.HasPrefix(key(q.Name), "dilution") {
			return q.BySample, nil
		}
	}
	return nil, fmt.Errorf(`%s has several columns of numbers, and none is called "dilution"`, path)
}
