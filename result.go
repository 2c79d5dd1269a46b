package polyad

import (
	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A Result is what a request made. A command fills the fields that apply to it,
// whether or not it was told to save them.
type Result struct {
	// Model was fitted, projected, generated or read. Its Run says how well it fits.
	Model *model.Model
	// Tensor was predicted, filled, prepared, generated or read.
	Tensor tensor.Tensor
	// Tables holds each table under the name of the option that saves it.
	Tables map[string][]tensorio.Column
	// Page is the report, if one was asked for.
	Page *report.Page
	// Test scores the model on the test cells.
	Test *model.Score
	// Relations says how the components go with each condition of the option group.
	Relations []*condition.Relation
	// Evidence is that by which the rank was chosen.
	Evidence *diagnose.Evidence
	// Details is the result of the package that did the work, such as a
	// *complete.Result. Each request's comment gives the type.
	Details any

	Summary Summary
	// Saved has a sentence for each output that was written.
	Saved    []string
	Warnings []string
}

// A Summary says what a run found, for programs and for people.
type Summary struct {
	// Facts is the object that the manual describes under JSON.
	Facts map[string]any

	describe func(*page)
	spell    func(string) string
}

// Lines returns the summary for people. A line is a sentence or, if it has several
// cells, a row of a table. An empty line parts two paragraphs.
func (s Summary) Lines() [][]string {
	p := &page{spell: s.spell}
	if s.describe != nil {
		s.describe(p)
	}
	return p.lines
}

// An object is a summary's facts, or a part of them.
type object = map[string]any

// defined returns v, or for JSON's null nil if v is not finite.
func defined(v float64) any {
	if !numbers.Finite(v) {
		return nil
	}
	return v
}
