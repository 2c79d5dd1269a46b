package tensorio

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/polyad-go/polyad/internal/atomicfile"
	"github.com/polyad-go/polyad/internal/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// modelSheets lays a model out for people: a sheet for each mode, the weights
// or core, and the few other things that its values depend on.
func modelSheets(m *model.Model) []table.Sheet {
	var sheets []table.Sheet
	for mode, factor := range m.Factors {
		if factor != nil {
			sheets = append(sheets, factorSheet(m, mode))
		}
	}
	if m.Core != nil {
		core := tensorSheet(m.Core, WriteOptions{Long: true})
		core.Name = "core"
		sheets = append(sheets, core)
	} else {
		sheets = append(sheets, table.Sheet{Name: "weights", Rows: len(m.Weights), Columns: []table.Series{
			{Name: "component", Number: func(r int) float64 { return float64(r + 1) }},
			Column{Name: "weight", Numbers: m.Weights}.series(),
		}})
	}
	if multilinearOnly(outlineOfModel(m)) != nil {
		sheets = append(sheets, settingsSheet(m))
	}
	return sheets
}

func factorSheet(m *model.Model, mode int) table.Sheet {
	axis, factor := axisOf(m, mode), m.Factors[mode]
	size, rank := factor.Dims()
	sheet := table.Sheet{Name: cmp.Or(axis.Name, "mode"+strconv.Itoa(mode+1)), Rows: size}
	labels := LabelColumns(longName(axis, mode), axis, size)
	if len(axis.Labels) == 0 && len(axis.Coords) > 0 {
		labels[0].Text, labels[0].Numbers = nil, axis.Coords // as numbers, they can be plotted
	}
	for _, c := range labels {
		sheet.Columns = append(sheet.Columns, c.series())
	}
	for r := range rank {
		sheet.Columns = append(sheet.Columns, table.Series{
			Name: "component" + strconv.Itoa(r+1), Number: func(i int) float64 { return factor.At(i, r) },
		})
	}
	if mode < len(m.Offsets) && len(m.Offsets[mode]) > 0 {
		sheet.Columns = append(sheet.Columns, Column{Name: "offset", Numbers: m.Offsets[mode]}.series())
	}
	return sheet
}

func settingsSheet(m *model.Model) table.Sheet {
	var steps model.Steps
	if m.Preprocessing != nil {
		steps = m.Preprocessing.Steps
	}
	modes := func(list []int) []string { return []string{either(len(list) > 0, tensor.FormatIndex(list), "")} }
	sheet, _ := columnSheet([]Column{ // each has one row
		{Name: "mean", Numbers: []float64{m.Mean}},
		{Name: "link", Text: []string{string(cmp.Or(m.Link, "identity"))}},
		{Name: "transform", Text: []string{steps.Transform}},
		{Name: "centred modes", Text: modes(steps.Center)},
		{Name: "scaled modes", Text: modes(steps.Scale)},
	})
	sheet.Name = "model"
	return sheet
}

func excelHoldsModel(m ModelOutline) error {
	const otherColumns = 3 // label, title and offset
	core := 1.0
	for mode, size := range m.Shape {
		if err := table.Fits(table.Excel, float64(size), float64(m.rank(mode)+otherColumns)); err != nil {
			return fmt.Errorf("mode %d: %w, by naming a folder", mode+1, err)
		}
		core *= float64(m.rank(mode))
	}
	if err := table.Fits(table.Excel, core, float64(len(m.Shape)+1)); err != nil && m.Kind == model.Tucker {
		return fmt.Errorf("the core: %w, by naming a folder", err)
	}
	return nil
}

func writeModelFolder(folder string, m *model.Model) error {
	sheets := modelSheets(m)
	for i, name := range table.Names(sheets) {
		err := atomicfile.Write(filepath.Join(folder, name+".csv"), func(w io.Writer) error { return table.Write(w, table.CSV, sheets[i]) })
		if err != nil {
			return err
		}
	}
	return nil
}
