package tucker

import (
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
)

// Method names an algorithm.
type Method = option.Method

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
	// Auto, the default, is ALS for ranks, and for an Error it looks for the model of the
	// fewest numbers that meets it. Below an Error of 1e-6 it is STHOSVD.
	Auto Method = "auto"
)

// Init names a way to start.
type Init = option.Init

// The starts. By default HOOI begins with SVD, unless the data is dense and so large
// that a sweep from a random start is cheaper. ALS and SGD do if the data's mean
// is near zero, or is a level on which all the data lies.
const (
	Random Init = "random"
	// SVD starts from about the HOSVD, with zeros or the data's level for missing
	// cells. Further starts are random.
	SVD Init = "svd"
)

const (
	// NoTol is the Options.Tol that runs exactly MaxIter sweeps.
	NoTol = fitting.NoTol
	// NoL2 is the Options.L2 that asks for plain least squares.
	NoL2 = option.Zero
	// LeastError is the smallest Options.Error that can be guaranteed.
	LeastError = 1e-11
)

// Options are the choices of a fit. The zero value of each is its default. Every
// family of models has the same struct, whose fields are described at [option.Set]:
//
//	go doc github.com/polyad-go/polyad/option.Set
//
// A Tucker fit takes these, and refuses the rest:
//
//   - the model: Error, NonNegative, NonNegativeModes and L2
//   - the data: Weights, Sides, Similar and Preprocess
//   - the method: Method, Step, Order and Threads
//   - the starts: Init, Start, Fix, Starts and Seed
//   - when to stop: Tol, MaxIter, TargetError, TargetObjective and Enough
//   - a long run: Progress, Checkpoint, CheckpointEvery and Resume
type Options = option.Set

// Progress is the state of the best start of a running fit.
type Progress = model.Progress

// An OptionError says that an option is out of range, or does not suit the data
// or the other options. Its field Option names the command's flag, and Reason
// says what is wrong.
type OptionError = fitting.OptionError

// Replay returns the ranks and options with which a model was fitted: no ranks if
// Error chose them. A model does not keep weights or side matrices, so the caller
// must supply those again.
func Replay(m *model.Model) (ranks []int, o Options, err error) {
	if m == nil || m.Kind != model.Tucker {
		return nil, o, fitting.Refuse("replay", "that is not a Tucker model")
	}
	o, err = fitting.ReplayOptions(m)
	if err == nil && o.Error == 0 {
		ranks = m.Ranks()
	}
	return ranks, o, err
}
