package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that --zone works on systems with no zone files

	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A tableMode is a mode that comes from a column of a long table.
type tableMode struct {
	field  table.Field
	source string    // the column's name
	bin    table.Bin // has no name unless the column holds times
	// binned says that the column holds the labels of bins, as our own tables do.
	binned bool

	axis  tensor.Axis
	index []int32      // of each row
	typed table.Column // the column as text, if that was asked for
}

// planColumns finds the columns of the modes, and that of the values or -1.
func planColumns(t *table.Table, o Options) (modes []*tableMode, value int, err error) {
	if len(o.Modes) > tensor.MaxOrder {
		return nil, 0, fmt.Errorf("--modes names %d columns, but a tensor has at most %d modes", len(o.Modes), tensor.MaxOrder)
	}
	if err := t.GuessHeader(); err != nil {
		return nil, 0, err
	}
	for _, spec := range o.Modes {
		m, err := findMode(t, spec)
		if err != nil {
			return nil, 0, fmt.Errorf("--modes: %w", err)
		}
		modes = append(modes, m)
	}
	if value = -1; o.Value != "" {
		if value, err = findColumn(t, o.Value); err != nil {
			return nil, 0, fmt.Errorf("--value: %w", err)
		}
	}
	if err := nameModes(t, modes, value); err != nil {
		return nil, 0, err
	}
	if o.Like != nil {
		if modes, err = followModel(modes, o); err != nil {
			return nil, 0, err
		}
	}
	return modes, value, placeInZones(modes, o)
}

// findMode reads COLUMN or COLUMN:BIN.
func findMode(t *table.Table, spec string) (m *tableMode, err error) {
	m = new(tableMode)
	if colon := strings.LastIndexByte(spec, ':'); colon >= 0 {
		bin, err := table.ParseBin(spec[colon+1:])
		if t.Has(spec) {
			m.binned = err == nil
		} else if m.bin, spec = bin, spec[:colon]; err != nil {
			return nil, err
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
				return fmt.Errorf("--modes names %s twice", m.source)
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
		return nil, fmt.Errorf("--modes names %s, but the model has %s", counted(len(modes), "column"), counted(order, "mode"))
	}
	var ordered []*tableMode
	for mode := range modes {
		name := axisOf(o.Like, mode).Name
		at := slices.IndexFunc(modes, func(m *tableMode) bool { return strings.EqualFold(m.axis.Name, name) })
		if at >= 0 && !strings.HasPrefix(name, unnamedColumn) {
			ordered = appendNew(ordered, modes[at])
		}
	}
	if len(ordered) == len(modes) {
		modes = ordered
	}
	for mode, m := range modes {
		theirs := axisOf(o.Like, mode).Bin
		if theirs == "" || m.binned {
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

// placeInZones completes the fields and axes of the modes that hold times.
func placeInZones(modes []*tableMode, o Options) error {
	zones := map[string]*time.Location{"": nil}
	timed := false
	for mode, m := range modes {
		if m.bin.Name == "" {
			continue
		}
		name := cmp.Or(o.Zone, axisOf(o.Like, mode).Zone)
		if _, ok := zones[name]; !ok {
			zone, err := loadZone(name)
			if err != nil {
				return err
			}
			zones[name] = zone
		}
		m.field.Kind, m.field.Zone, m.axis.Bin, m.axis.Zone, timed = table.Times, zones[name], m.bin.Name, name, true
	}
	if timed || o.Like != nil {
		return nil
	}
	return flags{flagZone: o.Zone != "", flagDateOrder: o.DateOrder != ""}.refuse("modes that bin no times, as date:1d would")
}

func loadZone(name string) (*time.Location, error) {
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	// "Local" would mean something else on the next machine.
	if zone, err := time.LoadLocation(name); err == nil && name != "Local" {
		return zone, nil
	}
	return nil, fmt.Errorf("--zone %s is unknown: give a name such as Europe/Paris, or an offset such as +02:00", name)
}

// modelColumns returns the --modes that select a model's modes from a table, or
// nil if its header lacks one of them.
func modelColumns(t *table.Table, like *model.Model) (specs []string) {
	if like == nil {
		return nil
	}
	for mode := range like.Factors {
		axis := axisOf(like, mode)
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

// longName heads a mode's column of labels. For times it ends in the bin.
func longName(axis tensor.Axis, mode int) string {
	name := cmp.Or(axis.Name, "mode"+strconv.Itoa(mode+1))
	if axis.Bin == "" {
		return name
	}
	return strings.TrimSuffix(name, ":"+axis.Bin) + ":" + axis.Bin
}

// fill sets the mode's labels and indices. A mode of times with its own extent
// has a slice for every bin, whether or not it occurs.
func (m *tableMode) fill(c table.Column, own bool) (warning string, err error) {
	if m.bin.Name == "" {
		m.fillLabels(c)
		return "", nil
	}
	if c.Undated && m.bin.NeedsDate() {
		return "", fmt.Errorf("times of day with no date cannot be binned by %s", m.bin.Name)
	}
	earliest, latest := int64(0), int64(-1)
	for _, t := range c.Times {
		if t != table.NoTime && latest < earliest {
			earliest, latest = t, t
		} else if t != table.NoTime {
			earliest, latest = min(earliest, t), max(latest, t)
		}
	}
	if own && c.Numeric && m.bin.NeedsDate() && resembleDays(earliest, latest) {
		return "", fmt.Errorf("numbers are read as seconds, but %d to %d look like days: write them as dates, such as 2020-04-23", earliest, latest)
	}
	first, size := int64(0), int64(m.bin.Cycle)
	if size == 0 && latest >= earliest {
		first = m.bin.Slice(earliest)
		size = m.bin.Slice(latest) - first + 1
	}
	if size > maxBins {
		return "", fmt.Errorf("from %s to %s there are %d bins of %s, but the limit is %d: check the dates, or use longer bins",
			m.bin.Label(first), m.bin.Label(first+size-1), size, m.bin.Name, maxBins)
	}
	if err := memory.Check("the labels of the bins", 64*float64(size)); err != nil {
		return "", err
	}
	m.index = make([]int32, len(c.Times))
	used := make([]bool, size+1) // the last stands for a missing time
	for e, t := range c.Times {
		if m.index[e] = int32(size); t != table.NoTime {
			m.index[e] = int32(m.bin.Slice(t) - first)
		}
		used[m.index[e]] = true
	}
	return m.labelBins(first, used, own)
}

// noLabel is the label of the level that blank cells form.
const noLabel = "NA"

func (m *tableMode) fillLabels(c table.Column) {
	if m.axis.Labels, m.index = c.Levels, c.Codes; m.typed.Codes != nil {
		m.index = slices.Clone(c.Codes)
	}
	if blank := slices.Index(c.Levels, ""); blank >= 0 {
		labels, places := table.Unite(slices.Replace(slices.Clone(c.Levels), blank, blank+1, noLabel))
		m.axis.Labels = labels
		m.move(places[0])
	}
	m.axis.Coords = coordinates(m.source, m.axis.Labels)
}

// maxBins is a year of seconds, or sixty years of minutes.
const maxBins = 1 << 25

// resembleDays reports whether numbers that span less than a day as seconds are
// a spreadsheet's day numbers, years, or dates such as 20200423.
func resembleDays(low, high int64) bool {
	within := func(from, to int64) bool { return low >= from && high <= to }
	return within(20000, 60000) || within(1800, 2200) || within(18000101, 22001231) && high-low < 1e6 && low%100 <= 31 && low/100%100 <= 12
}

// labelBins names the bins from first on, and warns of a long gap among them.
func (m *tableMode) labelBins(first int64, used []bool, keepEmpty bool) (warning string, err error) {
	size := len(used) - 1
	places := make([]int32, len(used))
	gap, longest, end := 0, 0, 0
	for i := range size {
		if gap++; used[i] {
			gap = 0
		}
		if gap > longest {
			longest, end = gap, i
		}
		if places[i] = int32(len(m.axis.Labels)); used[i] || keepEmpty {
			m.axis.Labels = append(m.axis.Labels, m.bin.Label(first+int64(i)))
		}
	}
	if len(m.axis.Labels) == 0 && keepEmpty {
		return "", errors.New("the column holds no times")
	}
	if places[size] = int32(len(m.axis.Labels)); used[size] {
		m.axis.Labels = append(m.axis.Labels, noLabel)
	}
	m.move(places)
	m.axis.Coords = table.Scale(m.axis.Labels)
	if keepEmpty && m.bin.Cycle == 0 && longest >= max(10, size/4) {
		warning = fmt.Sprintf("%d of its %d bins lie in one gap, from %s to %s; check for a stray date",
			longest, size, m.bin.Label(first+int64(end-longest+1)), m.bin.Label(first+int64(end)))
	}
	return warning, nil
}
