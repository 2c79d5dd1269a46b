package tensorio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that `zone` works on systems with no zone files

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// A tableMode is a mode that comes from a column of a long table.
type tableMode struct {
	field  table.Field
	source string    // the column's name
	bin    table.Bin // has no name unless the column's times or numbers are binned
	// binned is the bin whose labels the column holds, as in our own tables, if any.
	binned table.Bin
	// across says that the mode is not one column, but the names of a wide table's columns.
	across bool
	// dateOrder is the option, for a column of dates that has no bin.
	dateOrder string

	axis  tensor.Axis
	index []int32      // of each row
	typed table.Column // the column as text, if that was asked for
	// firstBlank is the first row, from 1, that has no label, or 0.
	firstBlank int
}

// planColumns finds the columns of the modes, and that of the values or -1.
func planColumns(t *table.Table, o Options) (modes []*tableMode, value int, err error) {
	if len(o.Modes)+either(o.Across != "", 1, 0) > tensor.MaxOrder {
		return nil, 0, fmt.Errorf("`modes` names %d columns, but a tensor has at most %d modes",
			len(o.Modes), tensor.MaxOrder)
	}
	t.SkipRowNumbers()
	if err := t.GuessHeader(); err != nil {
		return nil, 0, err
	}
	for _, spec := range o.Modes {
		m, err := findMode(t, spec)
		if err != nil {
			return nil, 0, fmt.Errorf("`modes`: %w", err)
		}
		modes = append(modes, m)
	}
	value = -1
	if o.Value != "" {
		value, err = findColumn(t, o.Value)
		if err != nil {
			return nil, 0, fmt.Errorf("`value`: %w", err)
		}
	}
	if err := nameModes(t, modes, value); err != nil {
		return nil, 0, err
	}
	if o.Across != "" {
		if slices.ContainsFunc(modes, func(m *tableMode) bool { return strings.EqualFold(m.axis.Name, o.Across) }) {
			return nil, 0, fmt.Errorf("`across` needs a new name, but %s is in `modes`", o.Across)
		}
		across := &tableMode{field: acrossField, source: o.Across, across: true}
		across.axis.Name = o.Across
		modes = append(modes, across)
	}
	if o.Like != nil {
		modes, err = followModel(modes, o)
		if err != nil {
			return nil, 0, err
		}
	}
	if len(o.SameLabels) == 1 && o.Like == nil {
		for mode, m := range modes {
			m.field.SharesLabels = !m.across && slices.Contains(o.SameLabels[0], mode)
		}
	}
	return modes, value, completeBins(t, modes, o)
}

// findMode reads COLUMN or COLUMN:BIN.
func findMode(t *table.Table, spec string) (m *tableMode, err error) {
	m = new(tableMode)
	if colon := strings.LastIndexByte(spec, ':'); colon >= 0 {
		bin, err := table.ParseBin(spec[colon+1:])
		// Has overlooks punctuation, so that a column x2 would pass for x:2.
		if t.Has(spec) && (err != nil || !t.Has(spec[:colon])) {
			m.binned = bin
		} else {
			m.bin, spec = bin, spec[:colon]
			if err != nil {
				return nil, err
			}
		}
	}
	m.field.Column, err = findColumn(t, spec)
	return m, err
}

// findColumn is the inverse of columnName.
func findColumn(t *table.Table, name string) (int, error) {
	if number, ok := strings.CutPrefix(name, unnamedColumn); ok && !t.Has(name) {
		name = number
	}
	return t.Find(name)
}

// nameModes names each mode after its column, and its bin too if the column
// feeds several.
func nameModes(t *table.Table, modes []*tableMode, value int) error {
	for _, m := range modes {
		m.source = columnName(t, m.field.Column)
		m.axis.Name = m.source
		if m.field.Column == value {
			return fmt.Errorf("%s is both a mode and the value", m.source)
		}
		for _, other := range modes {
			if other == m || other.field.Column != m.field.Column {
				continue
			}
			if other.bin == m.bin {
				return fmt.Errorf("`modes` names %s twice", m.source)
			}
			if m.bin.Name != "" {
				m.axis.Name = m.source + ":" + m.bin.Name
			}
		}
	}
	return nil
}

// followModel puts the modes in the model's order if they have its names, and
// bins times as it did.
func followModel(modes []*tableMode, o Options) ([]*tableMode, error) {
	if order := len(o.Like.Factors); len(modes) != order {
		return nil, fmt.Errorf("`modes` names %s, but the model has %s",
			spell.Count(len(modes), "column"), spell.Count(order, "mode"))
	}
	var ordered []*tableMode
	for mode := range modes {
		name := o.Like.Axis(mode).Name
		at := slices.IndexFunc(modes, func(m *tableMode) bool { return strings.EqualFold(m.axis.Name, name) })
		if at >= 0 && !strings.HasPrefix(name, unnamedColumn) {
			ordered = appendNew(ordered, modes[at])
		}
	}
	if len(ordered) == len(modes) {
		modes = ordered
	}
	for mode, m := range modes {
		theirs := o.Like.Axis(mode).Bin
		if theirs == "" || m.binned.Name != "" || m.across {
			continue
		}
		bin, err := table.ParseBin(theirs)
		if err != nil {
			return nil, err
		}
		if m.bin.Name != "" && m.bin != bin && !slices.Contains(o.FreeModes, mode) {
			return nil, fmt.Errorf("mode %d is binned by %s, but the model's by %s", mode+1, m.bin.Name, theirs)
		}
		m.bin = cmp.Or(m.bin, bin)
	}
	return modes, nil
}

// completeBins completes the fields and axes of the modes that are binned. Times are
// read in the zone that the user names, or else the model's, or else their own.
func completeBins(t *table.Table, modes []*tableMode, o Options) (err error) {
	zones := map[string]*time.Location{}
	for mode, m := range modes {
		m.axis.Bin = m.bin.Name
		m.dateOrder = o.DateOrder
		if m.bin.Step > 0 {
			m.field.Kind = table.Numbers
		} else if m.bin.Name != "" {
			name := cmp.Or(o.Zone, o.Like.Axis(mode).Zone, t.ZoneOf(m.field.Column))
			if zones[name] == nil {
				zones[name], err = table.Zone(name)
			}
			if err != nil {
				return err
			}
			m.field.Kind, m.field.Zone = table.Times, zones[name]
			m.axis.Zone = name
		}
	}
	if len(zones) > 0 || o.Like != nil {
		return nil
	}
	return flags{flagZone: o.Zone != ""}.refuse("modes that bin no times, as date:1d would")
}

// modelColumns returns the option Modes that selects the modes of o.Like from a table,
// or nil if its header lacks one of them.
func modelColumns(t *table.Table, o Options) (specs []string) {
	if o.Like == nil {
		return nil
	}
	for mode := range o.Like.Factors {
		axis := o.Like.Axis(mode)
		if o.Across != "" && strings.EqualFold(axis.Name, o.Across) {
			continue
		}
		spec := longName(axis, mode)
		column := strings.TrimSuffix(spec, ":"+axis.Bin)
		number, err := strconv.Atoi(strings.TrimPrefix(column, unnamedColumn))
		if !t.Has(spec) && !t.Has(column) && (err != nil || number > t.Width) {
			return nil
		}
		specs = append(specs, spec)
	}
	return specs
}

// longName heads a mode's column of labels. For a binned mode it ends in the bin.
func longName(axis tensor.Axis, mode int) string {
	name := cmp.Or(axis.Name, "mode"+strconv.Itoa(mode+1))
	if axis.Bin == "" {
		return name
	}
	return strings.TrimSuffix(name, ":"+axis.Bin) + ":" + axis.Bin
}
