// Package option declares the choices of a fit, once for every family of models.
// The packages cp and tucker call a [Set] their Options, and name its methods and
// losses, so a program seldom imports this package.
//
// A fit refuses, by name, an option that its family or method does not take. The
// manual's page docs/combinations.md lists what goes together.
package option

import (
	"time"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Method names an algorithm. Each family has constants for its own.
type Method string

// Init names a way to start. Each family has constants for its own.
type Init string

// A Precision says in which floating-point type a fit reads its data. Gram matrices,
// solves, the model and its error are float64 in any case.
type Precision string

// The precisions. Only least-squares sweeps over dense or sparse data, and the sampler's over
// listed cells, have float32 passes.
const (
	// AutoPrecision, the default, takes float32 passes under the default method, in the
	// sampler or on float32 data, while they save time and cannot change the answer. The
	// error is measured in float64.
	AutoPrecision Precision = "auto"
	Float32       Precision = "32"
	Float64       Precision = "64"
)

// Zero stands for a true zero in Tol, L1, L2, Smoothness and a side matrix's
// Weight, where 0 itself asks for the default.
const Zero = -1

// A Set holds the choices of a fit. The zero value of each is its default.
type Set struct {
	Method    Method    `json:"method,omitempty"`
	Precision Precision `json:"precision,omitempty"`
	// Loss is least squares by default, and always in a Tucker fit. One whose
	// domain asks for it makes every mode nonnegative.
	Loss Loss `json:"-"`
	// Error, in place of a Tucker fit's ranks, chooses ranks for which ‖X−M‖/‖X‖ is
	// sure to be no larger.
	Error float64 `json:"error,omitempty"`
	// Step is the length of the first steps of SGD and Adam: in CP, as a share of a
	// factor's typical element. Batch is the number of cells in one of CP's steps.
	// By default they suit the data.
	Step  float64 `json:"step,omitempty"`
	Batch int     `json:"batch,omitempty"`

	// Constraint applies to every mode that is not fixed, and to a Tucker core.
	// Constraints adds to it by mode.
	Constraint  Constraint         `json:"constraint,omitempty"`
	Constraints map[int]Constraint `json:"constraints,omitempty"`
	// NonNegative and NonNegativeModes are short for that constraint in Constraint,
	// and in Constraints.
	NonNegative      bool  `json:"nonneg,omitempty"`
	NonNegativeModes []int `json:"nonneg_modes,omitempty"`
	// Symmetric lists modes that share one factor, as the two ends of an undirected
	// link do: see [tensor.Symmetrize].
	Symmetric []int `json:"symmetric,omitempty"`
	// Offsets adds a mean, and an offset for each index of each mode. L2 draws the
	// offsets toward zero too, but no more than a few cells would.
	Offsets bool `json:"offsets,omitempty"`
	// Draws is how many draws Gibbs keeps: by default 20 to 200, by the model's size.
	Draws int `json:"draws,omitempty"`

	// L2 weighs a penalty on squares, and Zero asks for plain least squares.
	//
	// CP adds L2·Σ weight² to the squared error of data scaled to norm 1. Its
	// penalties apply to each component as a whole, so that no mode can escape by
	// rescaling another. By default it has none, unless components cancel or run away.
	//
	// Tucker adds L2·(‖core‖² + each factor's mean squared row) to the mean squared
	// error of data scaled to unit RMS. By default its ALS learns the penalty if
	// there are missing cells, weights, side matrices or similarities.
	L2 float64 `json:"l2,omitempty"`
	// L1 adds L1·Σ weight·‖column‖₁/√size for each mode with the constraint [L1],
	// where it is 0.1 by default, or for all modes if none has it.
	L1 float64 `json:"l1,omitempty"`
	// Smoothness adds Smoothness·Σ weight²·‖second differences of the column‖² for
	// each mode with the constraint [Smooth]. It is 1 by default.
	//
	// Under a loss that needs nonnegative factors, this and L1 take each component's
	// share of the model's sum in the place of its weight, and so do not shrink it.
	Smoothness float64 `json:"smoothness,omitempty"`

	// Weights multiplies each cell's loss. It has the data's labels, in any order,
	// or else its shape. A cell whose weight is 0 or missing is left out.
	Weights tensor.Tensor `json:"-"`
	// ZeroWeight is the weight of the cells that are zero, such as items never
	// clicked, when the others have 1. It is 1 by default.
	ZeroWeight float64 `json:"zero_weight,omitempty"`
	// Sides are matrices that share factors with the data. Their default weight, and
	// that of Similar, is 0.1 in CP and 1 in Tucker.
	Sides []tensor.Side `json:"sides,omitempty"`
	// Similar holds square matrices that say which labels of a mode are alike.
	Similar []tensor.Side `json:"similar,omitempty"`
	// Preprocess prepares the data. The model keeps the steps and undoes them.
	Preprocess model.Steps `json:"preprocess,omitzero"`

	Init Init `json:"init,omitempty"`
	// Start supplies starting factors. Modes whose factor is nil follow Init, and a
	// Tucker core is used only if none is. Rows are matched to the data's slices as
	// [tensor.Align] does, and labels that are new are folded in.
	Start *model.Model `json:"-"`
	// Fix lists the modes that keep their factor from Start.
	Fix []int `json:"fix,omitempty"`
	// Order lists the modes in the order in which they are updated or truncated.
	Order []int `json:"order,omitempty"`
	// Starts is how many starts to try. The default is several where they are
	// cheap, and depends on the problem's size alone.
	Starts int `json:"starts,omitempty"`
	// Seed keys every random choice. The default is 1.
	Seed uint64 `json:"seed,omitempty"`

	// Tol is the relative gain below which a sweep counts as stalled: 1e-6 by
	// default, or 1e-4 for Tucker's SGD. Zero runs exactly MaxIter sweeps.
	Tol float64 `json:"tol,omitempty"`
	// TargetError, if positive, stops the fit once its error is no larger.
	TargetError float64 `json:"target_error,omitempty"`
	// TargetObjective, if not nil, does the same for the objective.
	TargetObjective *float64 `json:"target_objective,omitempty"`
	// Divergence measures the objective from that of a model that fits every cell.
	// Under Poisson's loss it is then the generalised Kullback-Leibler divergence.
	Divergence bool `json:"divergence,omitempty"`
	// Enough, if not nil, is a further test of convergence. It is given a start's
	// History after each sweep, perhaps for several starts at once.
	Enough func(history []float64) bool `json:"-"`
	// MaxIter caps the sweeps of each start: 1,000 by default.
	MaxIter int `json:"max_iter,omitempty"`
	// Threads is one for each CPU by default.
	Threads int `json:"threads,omitempty"`

	// Progress is called after every sweep.
	Progress func(model.Progress) `json:"-"`
	// Checkpoint is given the best model so far every CheckpointEvery, which is
	// a minute by default. An error from it ends the fit.
	Checkpoint      func(*model.Model) error `json:"-"`
	CheckpointEvery time.Duration            `json:"-"`
	// Resume continues from a checkpoint or an interrupted fit of the same data.
	Resume *model.Model `json:"-"`

	// NeedsWeights and NeedsLoss make a fit refuse to run without Weights, or Loss.
	// Replay sets them, since a model keeps neither weights nor a caller's own loss.
	NeedsWeights bool `json:"weighted,omitempty"`
	NeedsLoss    bool `json:"-"`
}
