package native

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"unicode/utf16"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// What stands in place of a kind of model in the files that hold none.
const (
	TensorKind  model.Kind = "tensor"
	recordsKind model.Kind = "records"
)

// Metadata is the JSON that holds, in a .npz or .mat file, all but the arrays.
type Metadata struct {
	stamp
	Kind model.Kind `json:"kind"`
	// Variable names the array or object that is described, if there is just one.
	Variable  string          `json:"variable,omitempty"`
	Shape     []int           `json:"shape"`
	Axes      []tensor.Axis   `json:"axes,omitempty"`
	Absent    string          `json:"absent,omitempty"`
	IndexBase model.IndexBase `json:"index_base,omitempty"`

	Mean          float64       `json:"mean,omitempty"`
	Link          model.Link    `json:"link,omitempty"`
	Preprocessing *model.Steps  `json:"preprocessing,omitempty"`
	Total         float64       `json:"normalised_total,omitempty"`
	ZeroValue     float64       `json:"clr_zero,omitempty"`
	Bounds        *model.Bounds `json:"bounds,omitempty"`
	Sides         []model.Side  `json:"sides,omitempty"`
	Draws         int           `json:"draws,omitempty"`
	Bands         *model.Bands  `json:"bands,omitempty"`
	ZerosKnown    bool          `json:"zeros_known,omitempty"`
	SeenMean      *float64      `json:"seen_mean,omitempty"`
	Run           *savedRun     `json:"run,omitempty"`
	// Records describes the records of the data, which a second file holds.
	Records *model.Detached `json:"records,omitempty"`
}

// savedRun shadows the numbers of a run that need not be finite.
type savedRun struct {
	model.Run
	Error     nullable   `json:"error"`
	Objective nullable   `json:"objective"`
	DataNorm  nullable   `json:"data_norm"`
	History   []nullable `json:"history,omitempty"`
	Start     *Metadata  `json:"start,omitempty"`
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

// New returns the metadata of a file of that kind and shape, with nothing more.
func New(kind model.Kind, shape []int) *Metadata {
	return &Metadata{stamp: stamp{formatName, firstVersion}, Kind: kind, Shape: shape}
}

// Describe returns the metadata of a model, without its records.
func Describe(m *model.Model) *Metadata {
	meta := &Metadata{
		stamp:      stamp{formatName, versionFor(m)},
		Kind:       m.Kind,
		Shape:      m.Shape(),
		Axes:       m.Axes,
		IndexBase:  m.IndexBase,
		Mean:       m.Mean,
		Link:       m.Link,
		Sides:      m.Sides,
		Draws:      m.Draws.Count(),
		Bands:      m.Bands,
		ZerosKnown: m.ZerosKnown,
		SeenMean:   m.SeenMean,
		Bounds:     m.Bounds,
	}
	if m.Preprocessing != nil {
		meta.Preprocessing = &m.Preprocessing.Steps
		meta.Total = m.Preprocessing.Total
		meta.ZeroValue = m.Preprocessing.ZeroValue
	}
	if r := m.Run; r != nil {
		meta.Run = &savedRun{
			Run: *r, Error: nullable(r.Error), Objective: nullable(r.Objective), DataNorm: nullable(r.DataNorm),
			History: numbers.Convert[nullable](r.History),
		}
		if r.Start != nil {
			meta.Run.Start = Describe(r.Start)
		}
	}
	return meta
}

// model is the inverse of Describe. It leaves empty places for the arrays.
func (meta *Metadata) model() *model.Model {
	m := emptyModel(meta.Kind, len(meta.Shape))
	copy(m.Axes, meta.Axes)
	m.IndexBase = meta.IndexBase
	m.Mean = meta.Mean
	m.Link = meta.Link
	m.Sides = meta.Sides
	m.Detached = meta.Records
	m.ZerosKnown = meta.ZerosKnown
	m.SeenMean = meta.SeenMean
	m.Bounds = meta.Bounds
	m.Bands = meta.Bands
	if meta.Draws > 0 {
		m.Draws = new(model.Draws)
	}
	if meta.Preprocessing != nil {
		m.Preprocessing = &model.Preprocessing{
			Steps: *meta.Preprocessing, Shape: meta.Shape, Total: meta.Total, ZeroValue: meta.ZeroValue,
		}
	}
	if r := meta.Run; r != nil {
		m.Run = &r.Run
		if m.Run.Treatment.Source == "" {
			m.Run.Treatment = model.TreatmentOf(m.Run.Command)
		}
		m.Run.Error = float64(r.Error)
		m.Run.Objective = float64(r.Objective)
		m.Run.DataNorm = float64(r.DataNorm)
		m.Run.History = numbers.Convert[float64](r.History)
		if r.Start != nil {
			m.Run.Start = r.Start.model()
		}
	}
	return m
}

// Encode spells the JSON in ASCII, which every version of MATLAB reads alike.
func (meta *Metadata) Encode() ([]byte, error) {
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

// Decode returns nil for text that some other program stored.
func Decode(text []byte) (*Metadata, error) {
	var s stamp
	_ = json.Unmarshal(text, &s)
	if s.Format != formatName && !bytes.HasPrefix(text, []byte(`{"format":"`+formatName+`"`)) {
		return nil, nil
	}
	if s.Version > latestVersion {
		return nil, fmt.Errorf("it is in format version %d, but this polyad reads up to version %d: use a newer one",
			s.Version, latestVersion)
	}
	decoded := len(text) + 64*bytes.Count(text, []byte(",")) + 512*bytes.Count(text, []byte("{"))
	if err := memory.Check("its metadata", float64(decoded)); err != nil {
		return nil, err
	}
	meta := new(Metadata)
	if err := cmp.Or(json.Unmarshal(text, meta), meta.check(0)); err != nil {
		return nil, fmt.Errorf("its metadata is damaged: %w", err)
	}
	return meta, nil
}

// check bounds the lists for whose every element the file may have an array.
func (meta *Metadata) check(depth int) error {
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
