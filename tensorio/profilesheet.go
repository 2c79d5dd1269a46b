package tensorio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

const profilesName = "profiles"

// profilesSheet has a row for each point of each sample of a PARAFAC2 model: their numbers,
// any labels or coordinates, and the profiles.
func profilesSheet(m *model.Model) table.Sheet {
	shape, rank, values := m.Shape(), m.Rank(), m.Profiles.Values()
	length := shape[model.VaryingMode]
	indices := []func(row int) int{
		model.SampleMode:  func(row int) int { return row / length },
		model.VaryingMode: func(row int) int { return row % length },
	}
	var numbers, labels, components []table.Series
	for mode, index := range indices {
		axis := m.Axis(mode)
		name := longName(axis, mode)
		numbers = append(numbers,
			table.Series{Name: name + " number", Number: func(row int) float64 { return float64(index(row) + 1) }})
		if len(axis.Labels) > 0 {
			label := func(row int) string { return axis.Labels[index(row)] }
			labels = append(labels, table.Series{Name: name, Text: label})
		} else if len(axis.Coords) > 0 {
			coordinate := func(row int) float64 { return axis.Coords[index(row)] }
			labels = append(labels, table.Series{Name: name, Number: coordinate})
		}
	}
	for r := range rank {
		components = append(components, table.Series{
			Name: "component" + strconv.Itoa(r+1), Number: func(row int) float64 { return values[row*rank+r] },
		})
	}
	columns := slices.Concat(numbers, labels, components)
	return table.Sheet{Name: profilesName, Rows: shape[model.SampleMode] * length, Columns: columns}
}

func excelHoldsProfiles(m ModelOutline) error {
	const otherColumns = 4
	if m.Kind != model.PARAFAC2 || len(m.Shape) != 3 {
		return nil
	}
	err := table.Fits(table.Excel, tensor.Size(m.Shape[:model.ChannelMode]), float64(m.rank(0)+otherColumns))
	if err != nil {
		return fmt.Errorf("the profiles: %w, by naming a folder", err)
	}
	return nil
}

// profiles reads those of a PARAFAC2 model that has its factors.
func (read sheetReader) profiles(m *model.Model) error {
	if m.Kind != model.PARAFAC2 || len(m.Factors) != 3 {
		return nil
	}
	s, err := read(profilesName)
	if err != nil {
		return err
	}
	shape, components := m.Shape()[:model.ChannelMode], s.components()
	values := s.numbersAt(components...)
	if err := cmp.Or(s.checkOrder(shape...), s.err); err != nil {
		return err
	}
	if len(components) != m.Rank() {
		return fmt.Errorf("%s has %d components, not %d", s.name, len(components), m.Rank())
	}
	m.Profiles, err = tensor.NewDense(append(shape, m.Rank()), values)
	return err
}
