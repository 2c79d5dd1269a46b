package tensorio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// The names of a model's sheets, other than those of its modes.
const (
	weightsName, coreName, settingsName = "weights", "core", "model"
	modesName                           = "polyad" // by which a model is recognised
	totalsName, logMeansName            = "totals", "log_means"
)

// What the first column of a mode's sheet holds.
const byLabel, byCoordinate, byNumber = "labels", "coordinates", "numbers"

func meansName(mode int) string { return "center" + strconv.Itoa(mode+1) }

// modelSheets lays a model out for people: a sheet for each mode, the weights
// or core, and the few other things that its values depend on.
func modelSheets(m *model.Model) []table.Sheet {
	rest := []table.Sheet{sizesSheet(m), settingsSheet(m)}
	if m.Profiles != nil {
		rest = append(rest, profilesSheet(m))
	}
	if len(stepsOf(m).Normalise) > 0 {
		rest = append(rest, fibreSheet(totalsName, "total", m.Preprocessing.Totals))
	}
	if len(stepsOf(m).CLR) > 0 {
		rest = append(rest, fibreSheet(logMeansName, "mean", m.Preprocessing.LogMeans))
	}
	for k, mode := range stepsOf(m).Center {
		rest = append(rest, numberedSheet(meansName(mode), "fibre", "mean", m.Preprocessing.Means[k]))
	}
	names := modeSheetNames(outlineOfModel(m))
	var factors []table.Sheet
	for mode, factor := range m.Factors {
		if factor != nil {
			factors = append(factors, factorSheet(m, mode, names[mode]))
		}
	}
	return slices.Concat(factors, rest, []table.Sheet{modesSheet(m, names)})
}

// fixedSheetNames lists the sheets that are not those of modes.
func fixedSheetNames(kind model.Kind, steps model.Steps) []string {
	names := []string{modesName, either(kind.HasCore(), coreName, weightsName), settingsName}
	if kind == model.PARAFAC2 {
		names = append(names, profilesName)
	}
	if len(steps.Normalise) > 0 {
		names = append(names, totalsName)
	}
	if len(steps.CLR) > 0 {
		names = append(names, logMeansName)
	}
	for _, mode := range steps.Center {
		names = append(names, meansName(mode))
	}
	return names
}

// modeSheetNames returns the name of each mode's sheet, or "" where a start leaves
// the mode out. A mode gives way if it has the name of another sheet.
func modeSheetNames(m ModelOutline) []string {
	var sheets []table.Sheet
	for _, name := range fixedSheetNames(m.Kind, m.fibreSteps()) {
		sheets = append(sheets, table.Sheet{Name: name})
	}
	fixed := len(sheets)
	var modes []int
	for mode, axis := range m.Axes {
		if mode >= len(m.Shape) || m.Shape[mode] > 0 {
			modes = append(modes, mode)
			sheets = append(sheets, table.Sheet{Name: cmp.Or(axis.Name, "mode"+strconv.Itoa(mode+1))})
		}
	}
	names := make([]string, len(m.Axes))
	for k, name := range table.Names(sheets)[fixed:] {
		names[modes[k]] = name
	}
	return names
}

func stepsOf(m *model.Model) model.Steps {
	if m.Preprocessing == nil {
		return model.Steps{}
	}
	return m.Preprocessing.Steps
}

func sizesSheet(m *model.Model) table.Sheet {
	if !m.Kind.HasCore() {
		return numberedSheet(weightsName, "component", "weight", m.Weights)
	}
	core := longSheet(m.Core)
	core.Name = coreName
	return core
}

func numberedSheet(name, row, value string, values []float64) table.Sheet {
	return table.Sheet{Name: name, Rows: len(values), Columns: []table.Series{
		{Name: row, Number: func(i int) float64 { return float64(i + 1) }},
		Column{Name: value, Numbers: values}.series(),
	}}
}

func fibreSheet(name, value string, f model.FibreValues) table.Sheet {
	sheet := numberedSheet(name, "fibre", value, f.Values)
	sheet.Columns[0].Number = func(k int) float64 { return float64(f.Fibres[k] + 1) }
	return sheet
}

// modesSheet says which sheet holds each mode.
func modesSheet(m *model.Model, sheets []string) table.Sheet {
	text := func(name string, of func(tensor.Axis) string) table.Series {
		return table.Series{Name: name, Text: func(mode int) string { return of(m.Axis(mode)) }}
	}
	return table.Sheet{Name: modesName, Rows: len(sheets), Columns: []table.Series{
		{Name: "mode", Number: func(mode int) float64 { return float64(mode + 1) }},
		Column{Name: "sheet", Text: sheets}.series(),
		text("name", func(a tensor.Axis) string { return a.Name }),
		text("unit", func(a tensor.Axis) string { return a.Unit }),
		text("bin", func(a tensor.Axis) string { return a.Bin }),
		text("zone", func(a tensor.Axis) string { return a.Zone }),
		text("rows", func(a tensor.Axis) string {
			return either(len(a.Labels) > 0, byLabel, either(len(a.Coords) > 0, byCoordinate, byNumber))
		}),
	}}
}

func factorSheet(m *model.Model, mode int, name string) table.Sheet {
	axis, factor := m.Axis(mode), m.Factors[mode]
	size, _ := factor.Dims()
	sheet := table.Sheet{Name: name, Rows: size}
	labels := LabelColumns(longName(axis, mode), axis, size)
	if len(axis.Labels) == 0 && len(axis.Coords) > 0 {
		labels[0].Text, labels[0].Numbers = nil, axis.Coords // as numbers, they can be plotted
	} else if len(axis.Coords) > 0 {
		labels = append(labels, Column{Name: "coordinate", Numbers: axis.Coords})
	}
	for _, c := range labels {
		sheet.Columns = append(sheet.Columns, c.series())
	}
	sheet.Columns = append(sheet.Columns, componentColumns("component", factor)...)
	if low, high := m.Bands.Of(mode); low != nil {
		sheet.Columns = slices.Concat(sheet.Columns, componentColumns("low", low), componentColumns("high", high))
	}
	if mode < len(m.Offsets) && len(m.Offsets[mode]) > 0 {
		sheet.Columns = append(sheet.Columns, Column{Name: "offset", Numbers: m.Offsets[mode]}.series())
	}
	if k := slices.Index(stepsOf(m).Scale, mode); k >= 0 {
		sheet.Columns = append(sheet.Columns, Column{Name: "scale", Numbers: m.Preprocessing.Scales[k]}.series())
	}
	return sheet
}

// componentColumns returns the columns of a factor, or of one end of its bands, numbered from 1.
func componentColumns(name string, f *mat.Dense) (columns []table.Series) {
	for r := range f.RawMatrix().Cols {
		columns = append(columns, table.Series{
			Name: name + strconv.Itoa(r+1), Number: func(i int) float64 { return f.At(i, r) },
		})
	}
	return columns
}

func settingsSheet(m *model.Model) table.Sheet {
	steps := stepsOf(m)
	modes := func(list []int) []string { return []string{either(len(list) > 0, tensor.FormatIndex(list), "")} }
	columns := []Column{ // each has one row
		{Name: "kind", Text: []string{string(m.Kind)}},
		{Name: "mean", Numbers: []float64{m.Mean}},
		{Name: "link", Text: []string{string(cmp.Or(m.Link, "identity"))}},
		{Name: "transform", Text: []string{steps.Transform}},
		{Name: "centred modes", Text: modes(steps.Center)},
		{Name: "scaled modes", Text: modes(steps.Scale)},
		{Name: "index base", Text: []string{string(m.IndexBase)}},
	}
	if len(steps.Normalise) > 0 {
		columns = append(columns,
			Column{Name: "normalised mode", Text: modes(steps.Normalise)},
			Column{Name: "normalised total", Numbers: []float64{m.Preprocessing.Total}})
	}
	if len(steps.CLR) > 0 {
		columns = append(columns,
			Column{Name: "clr mode", Text: modes(steps.CLR)},
			Column{Name: "clr zero", Numbers: []float64{m.Preprocessing.ZeroValue}})
	}
	sheet, _ := columnSheet(columns)
	sheet.Name = settingsName
	return sheet
}

func excelHoldsModel(m ModelOutline) error {
	const otherColumns = 5 // label, title, coordinate, offset and scale
	core := 1.0
	for mode, size := range m.Shape {
		if err := table.Fits(table.Excel, float64(size), float64(m.rank(mode)+otherColumns)); err != nil {
			return fmt.Errorf("mode %d: %w, by naming a folder", mode+1, err)
		}
		core *= float64(m.rank(mode))
	}
	for _, mode := range slices.Concat(m.Normalise, m.CLR, m.Center) {
		if err := table.Fits(table.Excel, tensor.Size(m.Shape)/float64(m.Shape[mode]), 2); err != nil {
			return fmt.Errorf("the means or totals across mode %d: %w, by naming a folder", mode+1, err)
		}
	}
	if err := excelHoldsProfiles(m); err != nil {
		return err
	}
	if err := table.Fits(table.Excel, core, float64(len(m.Shape)+1)); err != nil && m.Kind.HasCore() {
		return fmt.Errorf("the core: %w, by naming a folder", err)
	}
	return nil
}
