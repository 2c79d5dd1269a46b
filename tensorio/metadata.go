package tensorio

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unicode/utf16"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

const (
	formatName    = "polyad"
	formatVersion = 1
	// tensorKind stands in place of a kind of model in a file of data.
	tensorKind model.Kind = "tensor"
)

// metadata is the JSON that holds, in a .npz or .mat file, all but the arrays.
type metadata struct {
	stamp
	Kind model.Kind `json:"kind"`
	// Variable names the array or object that is described, if there is just one.
	Variable  string          `json:"variable,omitempty"`
	Shape     []int           `json:"shape"`
	Axes      []tensor.Axis   `json:"axes,omitempty"`
	Absent    Absent          `json:"absent,omitempty"`
	IndexBase model.IndexBase `json:"index_base,omitempty"`

	Mean          float64      `json:"mean,omitempty"`
	Link          model.Link   `json:"link,omitempty"`
	Preprocessing *model.Steps `json:"preprocessing,omitempty"`
	Sides         []model.Side `json:"sides,omitempty"`
	Draws         int          `json:"draws,omitempty"`
	ZerosKnown    bool         `json:"zeros_known,omitempty"`
	Run           *savedRun    `json:"run,omitempty"`
}

// A stamp is the part of the metadata that no later version will change.
type stamp struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
}

// savedRun shadows the numbers of a run that need not be finite.
type savedRun struct {
	model.Run
	Error     nullable   `json:"error"`
	Objective nullable   `json:"objective"`
	DataNorm  nullable   `json:"data_norm"`
	History   []nullable `json:"history,omitempty"`
	Start     *metadata  `json:"start,omitempty"`
}

// A nullable is written as null unless it is finite, and null is read as NaN.
type nullable float64

func (n nullable) MarshalJSON() ([]byte, error) {
	if !numbers.Finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

func (n *nullable) UnmarshalJSON(text []byte) error {
	*n = nullable(math.NaN())
	return json.Unmarshal(text, (*float64)(n))
}

func convertNumbers[To, From ~float64 | int32 | int](from []From) []To {
	to := slices.Grow([]To(nil), len(from))
	for _, v := range from {
		to = append(to, To(v))
	}
	return to
}

// tensorMetadata returns nil if the array alone says everything.
func tensorMetadata(x tensor.Tensor, variable string) *metadata {
	meta := &metadata{
		stamp:    stamp{formatName, formatVersion},
		Kind:     tensorKind,
		Variable: variable,
		Shape:    x.Shape(),
		Axes:     x.Axes(),
	}
	if _, ok := x.(*tensor.Observed); ok {
		meta.Absent = AbsentMissing
	} else if !slices.ContainsFunc(x.Axes(), func(a tensor.Axis) bool { return !reflect.ValueOf(a).IsZero() }) {
		return nil
	}
	return meta
}

func modelMetadata(m *model.Model) *metadata {
	meta := &metadata{
		stamp:      stamp{formatName, formatVersion},
		Kind:       m.Kind,
		Shape:      m.Shape(),
		Axes:       m.Axes,
		IndexBase:  m.IndexBase,
		Mean:       m.Mean,
		Link:       m.Link,
		Sides:      m.Sides,
		Draws:      m.Draws.Count(),
		ZerosKnown: m.ZerosKnown,
	}
	if m.Preprocessing != nil {
		meta.Preprocessing = &m.Preprocessing.Steps
	}
	if r := m.Run; r != nil {
		meta.Run = &savedRun{
			Run: *r, Error: nullable(r.Error), Objective: nullable(r.Objective), DataNorm: nullable(r.DataNorm),
			History: convertNumbers[nullable](r.History),
		}
		if r.Start != nil {
			meta.Run.Start = modelMetadata(r.Start)
		}
	}
	return meta
}

// model is the inverse of modelMetadata. It leaves empty places for the arrays.
func (meta *metadata) model() *model.Model {
	m := emptyModel(meta.Kind, len(meta.Shape))
	copy(m.Axes, meta.Axes)
	m.IndexBase, m.Mean, m.Link, m.Sides = meta.IndexBase, meta.Mean, meta.Link, meta.Sides
	m.ZerosKnown = meta.ZerosKnown
	if meta.Draws > 0 {
		m.Draws = new(model.Draws)
	}
	if meta.Preprocessing != nil {
		m.Preprocessing = &model.Preprocessing{Steps: *meta.Preprocessing, Shape: meta.Shape}
	}
	if r := meta.Run; r != nil {
		m.Run = &r.Run
		m.Run.Error, m.Run.Objective, m.Run.DataNorm = float64(r.Error), float64(r.Objective), float64(r.DataNorm)
		m.Run.History = convertNumbers[float64](r.History)
		if r.Start != nil {
			m.Run.Start = r.Start.model()
		}
	}
	return m
}

// encode spells the JSON in ASCII, which every version of MATLAB reads alike.
func (meta *metadata) encode() ([]byte, error) {
	text, err := json.Marshal(meta)
	ascii := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r < 0x80 {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii, err
}

// decodeMetadata returns nil for text that some other program stored.
func decodeMetadata(text []byte) (*metadata, error) {
	var s stamp
	_ = json.Unmarshal(text, &s)
	if s.Format != formatName && !bytes.HasPrefix(text, []byte(`{"format":"`+formatName+`"`)) {
		return nil, nil
	}
	if s.Version > formatVersion {
		return nil, fmt.Errorf("it is in format version %d, but this polyad reads up to version %d: use a newer one",
			s.Version, formatVersion)
	}
	if err := memory.Check("its metadata",
		float64(len(text)+64*bytes.Count(text, []byte(","))+512*bytes.Count(text, []byte("{")))); err != nil {
		return nil, err
	}
	meta := new(metadata)
	if err := cmp.Or(json.Unmarshal(text, meta), meta.check(0)); err != nil {
		return nil, fmt.Errorf("its metadata is damaged: %w", err)
	}
	return meta, nil
}

// check bounds the lists for whose every element the file may have an array.
func (meta *metadata) check(depth int) error {
	const mostSides, mostStarts = 1 << 12, 16
	steps := cmp.Or(meta.Preprocessing, new(model.Steps))
	switch {
	case max(len(meta.Shape), len(steps.Center), len(steps.Scale)) > tensor.MaxOrder:
		return fmt.Errorf("it lists more than %d modes", tensor.MaxOrder)
	case len(meta.Sides) > mostSides:
		return fmt.Errorf("it lists %d side matrices", len(meta.Sides))
	case meta.Run == nil || meta.Run.Start == nil:
		return nil
	case depth == mostStarts: // only the latest start is of use
		meta.Run.Start = nil
		return nil
	}
	return meta.Run.Start.check(depth + 1)
}

// describe adds what the metadata, which may be nil, knows of a variable.
func (meta *metadata) describe(c *contents, variable string) error {
	if meta == nil || meta.Variable != variable {
		return nil
	}
	var shape []int
	switch {
	case c.dense != nil:
		shape = c.dense.Shape()
	case c.list != nil:
		shape = c.list.shape
	default:
		shape = c.model.Shape()
	}
	switch {
	case !slices.Equal(shape, meta.Shape) || len(meta.Axes) != len(shape):
		c.warnings = append(c.warnings, "the stored axes are for an array of another shape, and were left out")
	case c.dense != nil:
		return setAxes(c.dense, meta.Axes)
	case c.list != nil:
		c.list.axes, c.list.absent = meta.Axes, cmp.Or(meta.Absent, c.list.absent)
		return checkAxes(meta.Axes, shape)
	default:
		c.model.Axes, c.model.IndexBase = meta.Axes, meta.IndexBase
		if meta.Kind == model.NMF {
			c.model.Kind = model.NMF
		}
		return c.model.Validate()
	}
	return nil
}

func checkAxes(axes []tensor.Axis, shape []int) error {
	for mode, axis := range axes {
		if err := axis.Check(shape[mode]); err != nil {
			return fmt.Errorf("mode %d: %w", mode+1, err)
		}
	}
	return nil
}
