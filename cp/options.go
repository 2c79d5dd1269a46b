package cp

import (
	"time"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Init names a way to start.
type Init string

// The starts. The zero value is Rehearsed.
const (
	// Rehearsed takes the first start from a fit to a compression of the data, where
	// the method Auto fits a dense tensor with no missing cell by least squares.
	// Otherwise, for further starts and in [FitRanks], it is Random.
	Rehearsed Init = "auto"
	// Random draws every start from the seed.
	Random Init = "random"
	// SVD starts from each mode's leading singular vectors. Further starts, and
	// columns beyond the data's own rank, are random.
	SVD Init = "svd"
)

// NoTol is the Options.Tol that runs exactly MaxIter sweeps.
const NoTol = fitting.NoTol

// Options are the choices of a fit. The zero value of each is its default.
//
// Penalties are added to the squared error of data scaled to norm 1. They apply
// to each component as a whole, so that no mode can escape by rescaling another.
type Options struct {
	Method Method `json:"method,omitempty"`
	// Loss is Gaussian by default. One whose domain asks for it makes every mode
	// nonnegative.
	Loss Loss `json:"-"`
	// Step is the first step size of SGD and Adam, as a share of a factor's typical
	// element, and Batch the number of cells in a step. By default they suit the data.
	Step  float64 `json:"step,omitempty"`
	Batch int     `json:"batch,omitempty"`
	// Constraint applies to every mode that is not fixed, and Constraints adds to
	// it by mode.
	Constraint  Constraint         `json:"constraint,omitempty"`
	Constraints map[int]Constraint `json:"constraints,omitempty"`
	// Symmetric lists modes that share one factor, as the two ends of an undirected
	// link do: see [tensor.Symmetrize]. It goes with any loss, missing cells, weights,
	// L2 and NonNegative.
	Symmetric []int `json:"symmetric,omitempty"`
	// Offsets adds a mean, and an offset for each index of each mode. L2 draws the
	// offsets toward zero too, but no more than a few cells would.
	Offsets bool `json:"offsets,omitempty"`
	// Draws is how many draws Gibbs keeps: by default 20 to 200, by the model's size.
	Draws int `json:"draws,omitempty"`
	// L2 adds L2·Σ weight².
	L2 float64 `json:"l2,omitempty"`
	// L1 adds L1·Σ weight·‖column‖₁/√size for each mode with the constraint [L1],
	// where it is 0.1 by default, or for all modes if none has it.
	L1 float64 `json:"l1,omitempty"`
	// Smoothness adds Smoothness·Σ weight²·‖second differences of the column‖² for
	// each mode with the constraint [Smooth]. It is 1 by default.
	Smoothness float64 `json:"smoothness,omitempty"`

	// Weights multiplies each cell's loss. It has the data's shape. A cell whose
	// weight is 0 or missing is left out.
	Weights tensor.Tensor `json:"-"`
	// ZeroWeight is the weight of the cells that are zero, such as items never
	// clicked, when the others have 1. It is 1 by default.
	ZeroWeight float64 `json:"zero_weight,omitempty"`
	// Sides are matrices that share factors with the data. Their default weight, and
	// that of Similar, is 0.1.
	Sides []tensor.Side `json:"sides,omitempty"`
	// Similar holds square matrices that say which labels of a mode are alike.
	Similar []tensor.Side `json:"similar,omitempty"`
	// Preprocess prepares the data. The model keeps the steps and undoes them.
	Preprocess model.Steps `json:"preprocess,omitzero"`

	Init Init `json:"init,omitempty"`
	// Start supplies starting factors. Modes whose factor is nil follow Init.
	Start *model.Model `json:"-"`
	// Fix lists the modes that keep their factor from Start.
	Fix []int `json:"fix,omitempty"`
	// Order lists the modes in the order in which a sweep updates them.
	Order []int `json:"order,omitempty"`
	// Starts is how many starts to try. The default is several where they are
	// cheap, and depends on the problem's size alone.
	Starts int `json:"starts,omitempty"`
	// Seed keys every random choice. The default is 1.
	Seed uint64 `json:"seed,omitempty"`

	// Tol is the relative gain below which a sweep counts as stalled: 1e-6 by
	// default, or NoTol.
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
	Progress func(Progress) `json:"-"`
	// Checkpoint is given the best model so far every CheckpointEvery, which is
	// a minute by default. An error from it ends the fit.
	Checkpoint      func(*model.Model) error `json:"-"`
	CheckpointEvery time.Duration            `json:"-"`
	// Resume continues from a checkpoint or an interrupted fit of the same data.
	Resume *model.Model `json:"-"`

	// These are set by Replay, which cannot supply weights or a caller's own loss.
	needsWeights, needsLoss bool
}

// Progress is the state of the best start of a running fit.
type Progress = model.Progress

// An OptionError says that an option is out of range, or does not suit the data
// or the other options. Its field Option names the command's flag, and Reason
// says what is wrong.
type OptionError = fitting.OptionError

func (o *Options) control() fitting.Control {
	return fitting.Control{
		Starts: o.Starts, MaxIter: o.MaxIter, Threads: o.Threads,
		Tol: o.Tol, TargetError: o.TargetError, TargetObjective: o.TargetObjective, Enough: o.Enough,
		Progress: o.Progress, Checkpoint: o.Checkpoint, CheckpointEvery: o.CheckpointEvery, Resume: o.Resume,
	}
}

// recorded is the form in which a model keeps its options.
type recorded struct {
	Options
	Weighted bool `json:"weighted,omitempty"`
}

// Replay returns the rank and options with which a model was fitted. A model
// does not keep weights or side matrices, so the caller must supply those again.
func Replay(m *model.Model) (rank int, o Options, err error) {
	if m != nil && m.Kind == model.Tucker {
		return 0, o, fitting.Refuse("replay", "that is a Tucker model")
	}
	var r recorded
	if err := fitting.Replay(m, &r); err != nil {
		return 0, o, err
	}
	r.Start, r.needsWeights = m.Run.Start, r.Weighted
	r.needsLoss = m.Run.Loss == customLoss
	if !r.needsLoss && m.Run.Loss != "" && m.Run.Loss != gaussian.name {
		r.Loss, err = ParseLoss(m.Run.Loss)
	}
	return m.Rank(), r.Options, err
}

// target names the option that sets a target.
func (o *Options) target() string {
	if o.TargetObjective != nil {
		return "target-objective"
	}
	return "target-error"
}
