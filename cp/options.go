package cp

import (
	"time"

	"github.com/polyad-go/polyad/model"
)

// Method names an algorithm.
type Method string

// The methods.
const (
	// Auto picks the fastest sound method for the data, loss and constraints.
	Auto Method = "auto"
	// ALS is alternating least squares as in the textbook, not accelerated.
	ALS Method = "als"
)

// Init names a way to start.
type Init string

// The starts. The zero value is Random.
const (
	Random Init = "random"
	SVD    Init = "svd"
)

// NoTol, as Options.Tol, runs exactly MaxIter sweeps.
const NoTol = -1

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	Method Method `json:"method,omitempty"`
	// L2 adds L2·Σ weight² to the squared error.
	L2 float64 `json:"l2,omitempty"`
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
}

// Progress is the state of the best start of a running fit.
type Progress struct {
	Sweep, MaxIter   int
	Error, Objective float64
}

// A Result is a model with an account of its fit.
type Result struct {
	Model *model.Model
	// Run is Model.Run: Error, Objective, Sweeps, Stop, History and so on.
	*model.Run
	// Fit is 1 − Error.
	Fit float64
	// Missing counts the missing cells.
	Missing float64
	// Start is where the winning run began.
	Start *model.Model
	// Options are the ones given, with the defaults filled in.
	Options      Options
	Warnings     []string
	Setup, Solve time.Duration
}
