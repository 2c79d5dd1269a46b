package tensorio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// readModelBook returns nil, and rewinds the source, unless it holds a model.
func readModelBook(s *source) (*contents, error) {
	whole, err := s.sections()
	if err != nil {
		return nil, err
	}
	rewound := func() io.Reader { return io.NewSectionReader(whole, 0, whole.Size()) }
	s.stream = bufio.NewReader(rewound())
	return sheetReader(func(name string) (*savedSheet, error) {
		return readSheet(rewound(), "sheet "+name, table.Options{Format: table.Excel, Sheet: name})
	}).contents()
}

// A sheetReader reads, by name, the sheets that modelSheets makes.
type sheetReader func(name string) (*savedSheet, error)

// modes returns the sheet that lists a model's modes, or nil if this is data.
func (read sheetReader) modes() *savedSheet {
	modes, _ := read(modesName)
	if modes == nil || modes.text("sheet") == nil {
		return nil
	}
	return modes
}

func (read sheetReader) contents() (*contents, error) {
	modes := read.modes()
	if modes == nil {
		return nil, nil
	}
	m := new(model.Model)
	steps, err := read.settings(m)
	if err != nil {
		return nil, err
	}
	scales := make([][]float64, len(modes.rows))
	for mode := range modes.rows {
		scales[mode], err = read.addMode(m, modes, mode)
		if err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(
		modes.checkOrder(len(modes.rows)),
		read.sizes(m),
		read.profiles(m),
		read.preprocessing(m, steps, scales),
	); err != nil {
		return nil, err
	}
	if slices.Contains(m.Factors, nil) {
		return &contents{model: m}, nil // a start, which the fit checks
	}
	return &contents{model: m}, m.Validate()
}

func (read sheetReader) settings(m *model.Model) (steps model.Steps, err error) {
	s, err := read(settingsName)
	if err != nil {
		return steps, err
	}
	modes := func(column string) (list []int) {
		for word := range strings.FieldsFuncSeq(s.cell(column, 0), func(r rune) bool { return !unicode.IsDigit(r) }) {
			number, _ := strconv.Atoi(word) // out of range, it is no mode
			list = append(list, number-1)
		}
		return list
	}
	m.Kind = model.Kind(s.cell("kind", 0))
	m.IndexBase = model.IndexBase(s.cell("index base", 0))
	m.Link = model.Link(strings.TrimPrefix(s.cell("link", 0), "identity"))
	if mean := s.numbers("mean"); len(mean) > 0 {
		m.Mean = mean[0]
	}
	return model.Steps{
		Normalise: modes("normalised mode"),
		CLR:       modes("clr mode"),
		Transform: s.cell("transform", 0),
		Center:    modes("centred modes"),
		Scale:     modes("scaled modes"),
	}, s.err
}

// addMode appends a mode to the model, and returns any scales of its slices.
func (read sheetReader) addMode(m *model.Model, modes *savedSheet, mode int) (scales []float64, err error) {
	about := func(column string) string { return modes.cell(column, mode) }
	m.Axes = append(m.Axes, tensor.Axis{
		Name: about("name"), Unit: about("unit"), Bin: about("bin"), Zone: about("zone"),
	})
	m.Factors = append(m.Factors, nil)
	if about("sheet") == "" {
		return nil, nil
	}
	s, err := read(about("sheet"))
	if err != nil {
		return nil, err
	}
	axis := &m.Axes[mode]
	axis.Titles, axis.Coords = s.text("title"), s.numbers("coordinate")
	switch about("rows") {
	case byLabel:
		axis.Labels = s.textAt(0)
	case byCoordinate:
		axis.Coords = s.numbersAt(0)
	default:
		err = s.checkOrder(len(s.rows))
	}
	if offsets := s.numbers("offset"); offsets != nil {
		m.Offsets = append(m.Offsets, make([][]float64, len(modes.rows)-len(m.Offsets))...)
		m.Offsets[mode] = offsets
	}
	components := s.components()
	if len(components) == 0 {
		return nil, fmt.Errorf("%s has no column component1", s.name)
	}
	m.Factors[mode] = mat.NewDense(len(s.rows), len(components), s.numbersAt(components...))
	scales = s.numbers("scale")
	return scales, cmp.Or(err, s.err)
}

// components returns the places of the columns component1, component2 and so on.
func (s *savedSheet) components() (columns []int) {
	for r := 1; s.find("component"+strconv.Itoa(r)) > 0; r++ {
		columns = append(columns, s.find("component"+strconv.Itoa(r)))
	}
	return columns
}

func (read sheetReader) sizes(m *model.Model) (err error) {
	if err := m.Kind.Check(); err != nil {
		return err
	}
	if !m.Kind.HasCore() {
		m.Weights, err = read.array(weightsName, m.Rank())
		return err
	}
	values, err := read.array(coreName, m.Ranks()...)
	if err == nil {
		m.Core, err = tensor.NewDense(m.Ranks(), values)
	}
	return err
}

func (read sheetReader) preprocessing(m *model.Model, steps model.Steps, scales [][]float64) error {
	if steps.IsZero() {
		return nil
	}
	p := &model.Preprocessing{Steps: steps, Shape: m.Shape()}
	if err := cmp.Or(
		tensor.CheckModes(steps.Center, len(scales)),
		tensor.CheckModes(steps.Scale, len(scales)),
	); err != nil {
		return fmt.Errorf("the settings: %w", err)
	}
	if err := read.compositions(p); err != nil {
		return err
	}
	for _, mode := range steps.Center {
		means, err := read.array(meansName(mode), int(tensor.Size(slices.Delete(m.Shape(), mode, mode+1))))
		if err != nil {
			return err
		}
		p.Means = append(p.Means, means)
	}
	for _, mode := range steps.Scale {
		p.Scales = append(p.Scales, scales[mode])
	}
	m.Preprocessing = p
	return nil
}

// compositions reads what undoes normalising and log-ratios.
func (read sheetReader) compositions(p *model.Preprocessing) (err error) {
	if len(p.Normalise) > 0 {
		p.Totals, p.Total, err = read.fibres(totalsName, "normalised total")
	}
	if len(p.CLR) > 0 && err == nil {
		p.LogMeans, p.ZeroValue, err = read.fibres(logMeansName, "clr zero")
	}
	return err
}

// fibres returns the values in a sheet that lists fibres, and the setting that goes with them.
func (read sheetReader) fibres(name, setting string) (f model.FibreValues, value float64, err error) {
	settings, err := read(settingsName)
	if err != nil {
		return f, 0, err
	}
	if given := settings.numbers(setting); len(given) > 0 {
		value = given[0]
	}
	s, err := read(name)
	if err != nil {
		return f, 0, err
	}
	for _, number := range s.numbersAt(0) {
		f.Fibres = append(f.Fibres, int(number)-1)
	}
	f.Values = s.numbersAt(len(s.header) - 1)
	return f, value, cmp.Or(settings.err, s.err)
}

// array returns the last column of a sheet that lists an array of that shape.
func (read sheetReader) array(name string, shape ...int) ([]float64, error) {
	s, err := read(name)
	if err != nil {
		return nil, err
	}
	values := s.numbersAt(len(s.header) - 1)
	return values, cmp.Or(s.checkOrder(shape...), s.err)
}
