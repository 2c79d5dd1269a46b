// Package model holds fitted low-rank models and predicts from them.
//
// A model's value at a cell is built in steps: the multilinear part (CP or
// Tucker), plus the mean and offsets, through the link, and then back through
// the preprocessing into the data's own units.
package model

import (
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/tensor"
)

// Kind names a family of models.
type Kind string

// The kinds of model.
const (
	CP     Kind = "cp"
	NMF    Kind = "nmf" // two-way CP with nonnegative factors
	Tucker Kind = "tucker"
)

// MaxRank is the largest number of components in a mode.
const MaxRank = 4096

// A Model is a low-rank description of a tensor.
type Model struct {
	Kind Kind
	// Weights holds the size of each CP or NMF component.
	Weights []float64
	// Core joins the factors of a Tucker model.
	Core *tensor.Dense
	// Factors holds one matrix, size × rank, for each mode.
	Factors []*mat.Dense
	// Axes holds one axis for each mode.
	Axes []tensor.Axis
	// IndexBase is the first index, 0 or 1, in the data's coordinate files.
	IndexBase IndexBase

	// Mean is added to every cell, and Offsets[n][i], if there are any, to
	// every cell with index i in mode n.
	Mean    float64
	Offsets [][]float64
	// Link turns that sum into an expected value.
	Link Link
	// Preprocessing is what was done to the data before the fit, or nil.
	Preprocessing *Preprocessing

	// Run records the fit that made the model, or is nil.
	Run *Run
}

// IndexBase is the number that a coordinate file gives to a mode's first index.
type IndexBase string

// The bases. The zero value is a base that is not settled; it is written as 1.
const (
	FromZero IndexBase = "0"
	FromOne  IndexBase = "1"
)

// A Link maps a model's linear value m to the data's expected value.
type Link string

// The links.
const (
	Identity Link = ""      // m
	Log      Link = "log"   // eᵐ
	Logit    Link = "logit" // 1/(1+e⁻ᵐ)
	Odds     Link = "odds"  // m/(1+m)
)

// Shape returns the size of each mode.
func (m *Model) Shape() []int {
	shape := make([]int, len(m.Factors))
	for mode, f := range m.Factors {
		shape[mode], _ = f.Dims()
	}
	return shape
}
