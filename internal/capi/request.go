package capi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A call is part 0 of the caller's message.
type call struct {
	// Request is what polyad.DecodeRequest takes. It refers to the values by their names.
	Request    json.RawMessage `json:"request"`
	Values     []value         `json:"values"`
	Illustrate bool            `json:"illustrate"`
}

// A value is one of the kinds below, with a name.
type value struct {
	Name   string       `json:"name"`
	Tensor *wireTensor  `json:"tensor"`
	Table  []wireColumn `json:"table"`
	Model  *wireModel   `json:"model"`
	// Recording makes the tensor an EEG recording.
	Recording *wireRecording `json:"recording"`
	// Mapped says where the tensor lies in a file, if it is mapped from one.
	Mapped *tensorio.ArrayFile `json:"mapped"`
	// Contents is the part that holds the bytes of the file that Name is the path of.
	Contents int `json:"contents"`
}

// An array is a part that holds numbers, of a type that NumPy calls so.
type array struct {
	Part int    `json:"part"`
	Type string `json:"type"`
	// Lent says that a reply refers to a part of the caller's message.
	Lent bool `json:"lent,omitempty"`
}

// A wireTensor is dense, unless it has an index. Entries to predict have no values.
type wireTensor struct {
	Shape       []int           `json:"shape"`
	Axes        []tensor.Axis   `json:"axes"`
	Values      *array          `json:"values"`
	ColumnMajor bool            `json:"column_major"`
	Index       []array         `json:"index"`
	Absent      tensorio.Absent `json:"absent"`
}

// A wireModel gives the parts that hold a model's streams. Records is 0 if there are none.
type wireModel struct {
	Parameters int `json:"parameters"`
	Records    int `json:"records"`
}

// lentParts are those of the caller's message.
type lentParts [][]byte

func view[T memory.Number](parts lentParts, a array) []T { return memory.View[T](parts[a.Part]) }

// readRequest also tells the host what it must know of the call.
func readRequest(parts lentParts, host *polyad.Host) (polyad.Request, error) {
	var c call
	if err := json.Unmarshal(parts[0], &c); err != nil {
		return nil, err
	}
	host.Illustrate = c.Illustrate
	host.Tables = map[string]*tensorio.Table{}
	var sources []polyad.Source
	for _, v := range c.Values {
		source, err := parts.source(v)
		if err != nil && v.Contents > 0 { // whose reader names the file
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		sources = append(sources, source)
		if source.Table != nil {
			host.Tables[v.Name] = source.Table
		}
	}
	request, err := polyad.DecodeRequest(c.Request, sources...)
	if err != nil {
		return nil, errors.New(spell.Options(err.Error(), Spell))
	}
	return request, nil
}

func (parts lentParts) source(v value) (source polyad.Source, err error) {
	source.Path = v.Name
	switch {
	case v.Recording != nil:
		source.Recording, err = parts.recording(v.Recording, v.Tensor)
	case v.Tensor != nil && v.Tensor.Index != nil:
		source.IndexBase = model.FromZero
		source.Entries, err = parts.entries(v.Tensor)
	case v.Tensor != nil:
		source.IndexBase = model.FromZero
		source.Array = v.Mapped
		source.Tensor, err = parts.dense(v.Tensor)
	case v.Model != nil:
		source.Model, err = parts.model(v.Model)
	case v.Contents > 0 && strings.EqualFold(filepath.Ext(v.Name), ".set"):
		source.Recording, err = eeg.DecodeSet(parts.file(v.Contents), v.Name)
	case v.Contents > 0:
		source.Contents = parts.file(v.Contents)
	default:
		source.Table, err = parts.table(v.Table)
	}
	return source, err
}

func (parts lentParts) file(part int) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(parts[part]), 0, int64(len(parts[part])))
}

func (parts lentParts) dense(t *wireTensor) (*tensor.Dense, error) {
	storage := tensor.Storage{ColumnMajor: t.ColumnMajor}
	if t.Values.Type == "float32" {
		storage.Float32 = view[float32](parts, *t.Values)
	} else {
		storage.Float64 = view[float64](parts, *t.Values)
	}
	x, err := tensor.NewDenseOver(t.Shape, storage)
	if err != nil {
		return nil, err
	}
	for mode, axis := range t.Axes {
		if err := x.SetAxis(mode, axis); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (parts lentParts) entries(t *wireTensor) (*tensorio.Entries, error) {
	e := &tensorio.Entries{Shape: t.Shape, Axes: t.Axes, Absent: t.Absent}
	if t.Values != nil {
		e.Values = view[float64](parts, *t.Values)
	}
	for _, index := range t.Index {
		narrow, err := parts.indices(index)
		if err != nil {
			return nil, err
		}
		e.Index = append(e.Index, narrow)
	}
	return e, nil
}

func (parts lentParts) indices(a array) ([]int32, error) {
	if a.Type == "int32" {
		return view[int32](parts, a), nil
	}
	wide := view[int64](parts, a)
	narrow := make([]int32, len(wide))
	for e, i := range wide {
		narrow[e] = int32(i)
		if int64(narrow[e]) != i {
			return nil, fmt.Errorf("the index %d is beyond the largest size of a mode, %d", i, tensor.MaxSize)
		}
	}
	return narrow, nil
}

func (parts lentParts) model(streams *wireModel) (*model.Model, error) {
	m, err := modelfile.Read(parts.file(streams.Parameters))
	if err != nil || streams.Records == 0 {
		return m, err
	}
	return m, modelfile.ReadRecords(parts.file(streams.Records), m)
}
