package tucker

import (
	"time"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Method names an algorithm.
type Method string

// The methods. The first three need every cell, and give orthonormal factors.
const (
	// HOSVD takes each factor from the leading singular vectors of the data's
	// unfolding. With neither ranks nor an Error, it keeps them all.
	HOSVD Method = "hosvd"
	// STHOSVD is the sequentially truncated HOSVD: it shrinks the data in each mode
	// before it turns to the next.
	STHOSVD Method = "st-hosvd"
	// HOOI is higher-order orthogonal iteration, the Tensor Toolbox's tucker_als.
	HOOI Method = "hooi"
	// ALS is alternating least squares. It is HOOI unless there are missing cells,
	// weights, side matrices, constraints or a penalty.
	ALS Method = "als"
	// SGD takes a gradient step for each observed cell in turn.
	SGD Method = "sgd"
	// Auto, the default, is ALS for ranks, and STHOSVD for an Error, or HOSVD if the
	// data is sparse and large.
	Auto Method = "auto"
)

// Init names a way to start.
type Init string

// The starts. By default HOOI begins with SVD, unless the data is dense and so large
// that a sweep from a random start is cheaper. ALS and SGD do if the data's mean
// is near zero.
const (
	Random Init = "random"
	// SVD starts from about the HOSVD, with zeros for missing cells. Further starts
	// are random.
	SVD Init = "svd"
)

const (
	// NoTol is the Options.Tol that runs exactly MaxIter sweeps.
	NoTol = fitting.NoTol
	// NoL2 is the Options.L2 that asks for plain least squares.
	NoL2 = -1
	// LeastError is the smallest Options.Error that can be guaranteed.
	LeastError = 1e-11
)

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	Method Method `json:"method,omitempty"`
	// Error, in place of ranks, chooses ranks for which ‖X−M‖/‖X‖ is sure to be no
	// larger.
	Error float64 `json:"error,omitempty"`
	// NonNegative keeps the core and every factor that is not fixed from being
	// negative, and NonNegativeModes only some factors.
	NonNegative      bool  `json:"nonneg,omitempty"`
	NonNegativeModes []int `json:"nonneg_modes,omitempty"`
	// L2 adds L2·(‖core‖² + each factor's mean squared row) to the mean squared
	// error of data scaled to unit RMS. By default, ALS learns its penalty from the
	// data if there are missing cells, weights, side matrices or similarities, and
	// otherwise has none.
	L2 float64 `json:"l2,omitempty"`
	// Step is the length of SGD's first steps.
	Step float64 `json:"step,omitempty"`

	// Weights multiplies each cell's squared error. It has the data's shape. A cell
	// whose weight is 0 or missing is left out.
	Weights tensor.Tensor `json:"-"`
	// Sides are matrices that share factors with the data. Their default weight is 1.
	Sides []tensor.Side `json:"sides,omitempty"`
	// Similar holds square matrices that say which labels of a mode are alike. Their
	// default weight is 1.
	Similar []tensor.Side `json:"similar,omitempty"`
	// Preprocess prepares the data. The model keeps the steps and undoes them.
	Preprocess model.Steps `json:"preprocess,omitzero"`

	Init Init `json:"init,omitempty"`
	// Start supplies starting factors. Modes whose factor is nil follow Init, and its
	// core, if it has one, is used only if none is.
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
	// default (1e-4 for SGD), or NoTol.
	Tol float64 `json:"tol,omitempty"`
	// TargetError, if positive, stops the fit once its error is no larger.
	TargetError float64 `json:"target_error,omitempty"`
	// TargetObjective, if not nil, does the same for the objective.
	TargetObjective *float64 `json:"target_objective,omitempty"`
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

	// needsWeights is set by Replay, which cannot supply them.
	needsWeights bool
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
		Tol: o.Tol, TargetError: o.TargetError, TargetObjective: o.TargetObjective,
		Progress: o.Progress, Checkpoint: o.Checkpoint, CheckpointEvery: o.CheckpointEvery, Resume: o.Resume,
	}
}

// recorded is the form in which a model keeps its options.
type recorded struct {
	Options
	Weighted bool `json:"weighted,omitempty"`
}

// Replay returns the ranks and options with which a model was fitted: no ranks if
// Error chose them. A model does not keep weights or side matrices, so the caller
// must supply those again.
func Replay(m *model.Model) (ranks []int, o Options, err error) {
	if m == nil || m.Kind != model.Tucker {
		return nil, o, fitting.Refuse("replay", "that is not a Tucker model")
	}
	var r recorded
	if err := fitting.Replay(m, &r); err != nil {
		return nil, o, err
	}
	r.Start, r.needsWeights = m.Run.Start, r.Weighted
	if r.Error == 0 {
		ranks = m.Ranks()
	}
	return ranks, r.Options, nil
}
