package model

import (
	"encoding/json"
	"slices"
)

// Stop is the reason why a fit ended.
type Stop string

// The reasons.
const (
	Converged   Stop = "converged" // or reached its target
	MaxIter     Stop = "max-iter"
	Interrupted Stop = "interrupted"
)

// A Run records how a model was fitted. It holds no times, so that the same
// fit gives the same bytes.
type Run struct {
	// Options holds the fitting package's options, for replay.
	Options json.RawMessage `json:"options,omitempty"`
	// Tuning holds what a package such as complete or travel chose besides those, if anything.
	Tuning json.RawMessage `json:"tuning,omitempty"`
	// Command is the command line that repeats the fit, if there was one.
	Command []string `json:"command,omitempty"`
	// Treatment is what was done to the data before the fit.
	Treatment Treatment `json:"treatment,omitzero"`
	// References names the components, if the run fitted the amounts of known profiles.
	References []string `json:"references,omitempty"`
	// United lists the modes, from 0, that are the two ends of a network's links.
	United []int `json:"united,omitempty"`
	// Continued is the time mode of a forecast, from 0. The seen cells are listed in its
	// first slice, and stand for every slice.
	Continued *int   `json:"continued,omitempty"`
	Loss      string `json:"loss"`
	Method    string `json:"method"`
	// Error is ‖X−M‖/‖X‖ over the observed cells of the preprocessed data.
	Error     float64 `json:"error"`
	Objective float64 `json:"objective"`
	// Explained, if not nil, is the share of the loss of the data's mean that the model
	// removes. See [Run.Explains].
	Explained *float64 `json:"explained,omitempty"`
	// LogLikelihood is Σ x·log m − Σ m, for a Poisson fit with means m.
	LogLikelihood *float64 `json:"log_likelihood,omitempty"`
	Sweeps        int      `json:"sweeps"`
	Stop          Stop     `json:"stop"`
	// History holds the objective after each sweep of the start that won, as a
	// share of that of the zero model under least squares.
	History []float64 `json:"history,omitempty"`
	// RowPenalties holds, for each mode of a CP model that had penalties, what they come to
	// for one row.
	RowPenalties []RowPenalty `json:"row_penalties,omitempty"`
	// ProfileSlopes holds the same for the penalties `l1` and `smooth` under a loss of amounts.
	ProfileSlopes []ProfileSlope `json:"profile_slopes,omitempty"`
	// Repairs lists what a default fit found wrong with its answer, and mended.
	Repairs []Repair `json:"repairs,omitempty"`
	// DataNorm is the norm of the preprocessed data, by which a resumed fit
	// knows that it has the same data.
	DataNorm float64 `json:"data_norm"`
	// PenaltyRoots holds a row-major matrix L for each mode of a Tucker model that had a
	// fixed penalty. A row a of the factor added ‖La‖² to the squared relative error.
	PenaltyRoots [][]float64 `json:"penalty_roots,omitempty"`
	// State is what a stochastic method needs, besides the model, to go on.
	State []float64 `json:"-"`
	// Start is the start that the user supplied, if any. Its factors may be nil.
	Start *Model `json:"-"`
}

// A RowPenalty is what a row of a factor adds to the objective while the other factors
// stay as they are: Σᵣ Squares[r]·y[r]² + Magnitudes[r]·|y[r]|. Here y is the row times the
// weights and the norms of the other modes' columns. Magnitudes may be nil.
type RowPenalty struct {
	Squares    []float64 `json:"squares"`
	Magnitudes []float64 `json:"magnitudes,omitempty"`
}

// A ProfileSlope says how the penalties on the components' shapes change with a row y of a factor,
// which is scaled as for a [RowPenalty]. Their slope by y[r] is Levels[r] − Falls[r]·min(y[r], Limits[r]).
// The limit is the largest y[r] of the fit.
type ProfileSlope struct {
	Levels []float64 `json:"levels"`
	Falls  []float64 `json:"falls"`
	Limits []float64 `json:"limits"`
}

// Unites reports whether the fit took two modes to list the same things. The run may be nil.
func (r *Run) Unites(a, b int) bool {
	return r != nil && slices.Contains(r.United, a) && slices.Contains(r.United, b)
}

// Progress is the state of the best start of a running fit.
type Progress struct {
	Sweep, MaxIter   int
	Error, Objective float64
}
