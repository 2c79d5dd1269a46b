package capi

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"unsafe"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/cli"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A reply is part 0 of the answer to a call. It may hold both a result and a failure.
type reply struct {
	Failure  *failure `json:"failure,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	// Facts is a part of JSON, which the caller need not parse until it is asked for them.
	Facts   int                     `json:"facts,omitempty"`
	Summary string                  `json:"summary,omitempty"`
	Model   *wireModel              `json:"model,omitempty"`
	Tensor  *wireTensor             `json:"tensor,omitempty"`
	Tables  map[string][]wireColumn `json:"tables,omitempty"`
	// Page is a part of HTML.
	Page int `json:"page,omitempty"`
}

type replyWriter struct {
	reply
	parts [][]byte
}

func newReplyWriter() *replyWriter { return &replyWriter{parts: make([][]byte, 1)} }

func (w *replyWriter) note(note string)    { w.Notes = append(w.Notes, note) }
func (w *replyWriter) warn(warning string) { w.Warnings = append(w.Warnings, warning) }

// finish returns the message.
func (w *replyWriter) finish(err error) [][]byte {
	w.Failure = failureOf(err)
	text, err := json.Marshal(w.reply)
	if err != nil {
		return newReplyWriter().finish(err)
	}
	w.parts[0] = text
	return w.parts
}

func (w *replyWriter) addPart(part []byte) int {
	w.parts = append(w.parts, part)
	return len(w.parts) - 1
}

func (w *replyWriter) addStream(write func(io.Writer) error) (part int, err error) {
	var stream bytes.Buffer
	err = write(&stream)
	return w.addPart(stream.Bytes()), err
}

func (w *replyWriter) addResult(r *polyad.Result, lent lentParts) (err error) {
	w.Notes = append(w.Notes, r.Saved...)
	if r.Model != nil {
		w.Model, err = w.addModel(r.Model)
		if err != nil {
			return err
		}
	}
	x, err := heldTensor(r.Tensor)
	if err != nil {
		return err
	}
	if x != nil {
		w.Tensor = w.addTensor(x, lent)
	}
	w.Tables = map[string][]wireColumn{}
	for option, columns := range r.Tables {
		w.Tables[Keyword(option)] = w.addColumns(columns)
	}
	if r.Page != nil {
		w.Page, err = w.addStream(r.Page.Write)
		if err != nil {
			return err
		}
	}
	return w.addSummary(r.Summary)
}

// heldTensor returns a result's tensor in memory, or nil if it is a stream that would crowd
// that. Such a tensor has been saved.
func heldTensor(x tensor.Tensor) (tensor.Tensor, error) {
	switch {
	case !tensor.IsStreamed(x):
		return x, nil
	case !memory.Spares(8 * tensor.Size(x.Shape())):
		return nil, nil
	}
	return x.(*tensor.Dense).Load()
}

func (w *replyWriter) addSummary(summary polyad.Summary) error {
	if summary.Facts == nil {
		return nil
	}
	facts, err := json.Marshal(summary.Facts)
	if err != nil {
		return err
	}
	w.Facts = w.addPart(facts)
	var text strings.Builder
	err = cli.PrintLines(&text, summary.Lines())
	w.Summary = text.String()
	return err
}

func (w *replyWriter) addModel(m *model.Model) (streams *wireModel, err error) {
	streams = new(wireModel)
	streams.Parameters, err = w.addStream(func(to io.Writer) error { return modelfile.Write(to, m) })
	if err == nil && modelfile.HasRecords(m) {
		streams.Records, err = w.addStream(func(to io.Writer) error { return modelfile.WriteRecords(to, m) })
	}
	return streams, err
}

func (w *replyWriter) addArray(part []byte, element string) *array {
	return &array{Part: w.addPart(part), Type: element}
}

func (w *replyWriter) addTensor(x tensor.Tensor, lent lentParts) *wireTensor {
	t := &wireTensor{Shape: x.Shape(), Axes: x.Axes()}
	switch x := x.(type) {
	case *tensor.Dense:
		w.addStorage(t, x.Storage(), lent)
	case *tensor.Sparse:
		w.addCells(t, x.Cells(), tensorio.AbsentZero)
	case *tensor.Observed:
		w.addCells(t, x.Cells(), tensorio.AbsentMissing)
	}
	return t
}

// addStorage refers to the caller's own array, if the tensor still lies in that.
func (w *replyWriter) addStorage(t *wireTensor, s tensor.Storage, lent lentParts) {
	t.ColumnMajor = s.ColumnMajor
	values, element := memory.Bytes(s.Float64), "float64"
	if s.Float32 != nil {
		values, element = memory.Bytes(s.Float32), "float32"
	}
	for k, part := range lent {
		if unsafe.SliceData(part) == unsafe.SliceData(values) && len(part) == len(values) {
			t.Values = &array{Part: k, Type: element, Lent: true}
			return
		}
	}
	t.Values = w.addArray(values, element)
}

func (w *replyWriter) addCells(t *wireTensor, cells tensor.Cells, absent tensorio.Absent) {
	t.Absent = absent
	t.Values = w.addArray(memory.Bytes(cells.Values), "float64")
	for _, index := range cells.Index {
		t.Index = append(t.Index, *w.addArray(memory.Bytes(index), "int32"))
	}
}

func (w *replyWriter) addColumns(columns []tensorio.Column) (added []wireColumn) {
	for _, c := range columns {
		column := wireColumn{Name: c.Name, Text: c.Text}
		if c.Numbers != nil {
			column.Numbers = w.addArray(memory.Bytes(c.Numbers), "float64")
		}
		added = append(added, column)
	}
	return added
}

// progressMessage leaves out a value that is not known yet.
func progressMessage(p polyad.Progress) [][]byte {
	state := map[string]any{"sweep": p.Sweep, "max_iter": p.MaxIter, "measure": p.Measure}
	if p.Passes > 0 {
		state["passes"] = p.Passes
	}
	if numbers.Finite(p.Value) {
		state["value"] = p.Value
	}
	text, _ := json.Marshal(state) // which holds only finite numbers and text
	return [][]byte{text}
}
