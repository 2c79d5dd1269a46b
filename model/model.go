// Package model holds fitted low-rank models and predicts from them.
//
// A model's value at a cell is built in steps: the multilinear part (CP or
// Tucker), plus the mean and offsets, through the link, and then back through
// the preprocessing into the data's own units and within any bounds.
package model

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/tensor"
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
	// Profiles holds, for PARAFAC2, each sample's own factor for the second mode, as
	// samples × size × rank. A fit gives it columns of norm 1. Factors has their mean.
	Profiles *tensor.Dense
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
	// Bounds, if not nil, holds the predictions within the data's scale.
	Bounds *Bounds

	// Sides holds the models of the side matrices that were fitted with the data.
	Sides []Side
	// Draws, if not nil, makes the predictions.
	Draws *Draws
	// Bands, if not nil, gives the uncertainty of the loadings.
	Bands *Bands

	// Seen and Records are records of the data, which a model file leaves to a
	// second file so that it can be shared.
	//
	// Seen, if not nil, holds the indices, by mode, of the cells that the data
	// listed: the ratings given, the links made, the facts of a knowledge graph.
	// ZerosKnown says that the fit took the other cells for zero, not missing.
	Seen       [][]int32
	ZerosKnown bool
	// SeenMean is the mean of those cells' values, if the others were missing and it is known.
	SeenMean *float64
	// Records holds, by name, what a field keeps of its data, such as travel's trips.
	Records map[string]*mat.Dense
	// Detached is not nil if the model was read without the records that it had.
	Detached *Detached

	// Run records the fit that made the model, or is nil.
	Run *Run
}

// A Side models a side matrix, from the factors as the fit left them. If it has
// one mode, with factor A, the matrix is about A·Factorᵀ + Origins. If it has
// two, with factors A and B, it is about A·Factor·Bᵀ. What a model's offsets
// explain of the matrix is left out.
type Side struct {
	Modes []int `json:"modes"`
	// Features names the columns of a matrix with one mode.
	Features tensor.Axis `json:"features,omitzero"`
	// Origins, if not nil, holds what was taken from each feature before the fit.
	Origins []float64  `json:"origins,omitempty"`
	Factor  *mat.Dense `json:"-"`
}

// IndexBase is the number that a coordinate file gives to a mode's first index.
type IndexBase string

// The bases. The zero value is a base that is not settled; it is written as 1.
const (
	FromZero IndexBase = "0"
	FromOne  IndexBase = "1"
)

// Shape returns the size of each mode: 0 where a start leaves the mode out.
func (m *Model) Shape() []int {
	shape := make([]int, len(m.Factors))
	for mode, f := range m.Factors {
		if f != nil {
			shape[mode], _ = f.Dims()
		}
	}
	return shape
}

// Ranks returns the number of components in each mode: 0 where a start leaves
// the mode out.
func (m *Model) Ranks() []int {
	ranks := make([]int, len(m.Factors))
	for mode, f := range m.Factors {
		if f != nil {
			_, ranks[mode] = f.Dims()
		}
	}
	return ranks
}

// LeaveOut makes m a start for data of that order, if it has fewer modes, by
// leaving out the later ones.
func (m *Model) LeaveOut(order int) {
	for len(m.Factors) < order {
		m.Factors = append(m.Factors, nil)
		if len(m.Axes) > 0 {
			m.Axes = append(m.Axes, tensor.Axis{})
		}
	}
}

// SetAxis names a mode and its indices.
func (m *Model) SetAxis(mode int, axis tensor.Axis) error {
	if err := tensor.CheckAxis(axis, mode, m.Shape()); err != nil {
		return err
	}
	if len(m.Axes) == 0 {
		m.Axes = make([]tensor.Axis, len(m.Factors))
	}
	m.Axes[mode] = axis
	return nil
}

// Clone returns a copy whose numbers, axes and run can be changed freely. It
// shares what nothing changes in place: labels, the preprocessing, the side
// factors, the draws, the bands, the records and the start.
func (m *Model) Clone() *Model {
	c := *m
	c.Weights = slices.Clone(m.Weights)
	c.Axes = slices.Clone(m.Axes)
	c.Factors = slices.Clone(m.Factors)
	c.Offsets = slices.Clone(m.Offsets)
	c.Records = maps.Clone(m.Records)
	for mode, f := range c.Factors {
		if f != nil && !f.IsEmpty() {
			c.Factors[mode] = cloneFactor(f)
		}
	}
	for mode, offsets := range c.Offsets {
		c.Offsets[mode] = slices.Clone(offsets)
	}
	c.Sides = slices.Clone(m.Sides)
	c.Core = cloneArray(m.Core)
	c.Profiles = cloneArray(m.Profiles)
	if m.Run != nil {
		run := *m.Run
		run.History = slices.Clone(run.History)
		run.Repairs = slices.Clone(run.Repairs)
		c.Run = &run
	}
	return &c
}

func cloneArray(x *tensor.Dense) *tensor.Dense {
	if x == nil {
		return nil
	}
	clone, _ := tensor.WithValues(x, slices.Clone(x.Values())) // the lengths agree
	return clone.(*tensor.Dense)
}
