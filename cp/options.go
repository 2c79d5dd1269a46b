package cp

import (
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
)

// Init names a way to start.
type Init = option.Init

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

// Options are the choices of a fit. The zero value of each is its default. Every
// family of models has the same struct, whose fields are described at [option.Set]:
//
//	go doc github.com/polyad-go/polyad/option.Set
//
// A CP fit takes all of them but Error:
//
//   - the model: Loss, Constraint, Constraints, Symmetric, Offsets, L2, L1 and Smoothness
//   - the data: Weights, ZeroWeight, Sides, Similar and Preprocess
//   - the method: Method, Step, Batch, Draws, Order and Threads
//   - the starts: Init, Start, Fix, Starts and Seed
//   - when to stop: Tol, MaxIter, TargetError, TargetObjective, Divergence and Enough
//   - a long run: Progress, Checkpoint, CheckpointEvery and Resume
type Options = option.Set

// Progress is the state of the best start of a running fit.
type Progress = model.Progress

// An OptionError says that an option is out of range, or does not suit the data
// or the other options. Its field Option names the command's flag, and Reason
// says what is wrong.
type OptionError = fitting.OptionError

// Replay returns the rank and options with which a model was fitted. A model
// does not keep weights or side matrices, so the caller must supply those again.
func Replay(m *model.Model) (rank int, o Options, err error) {
	if m != nil && m.Kind.HasCore() {
		return 0, o, fitting.Refuse("replay", "that is a Tucker model")
	}
	if m != nil && m.Kind == model.PARAFAC2 {
		return 0, o, fitting.Refuse("replay", "that is a PARAFAC2 model")
	}
	o, err = fitting.ReplayOptions(m)
	if err != nil {
		return 0, o, err
	}
	o.NeedsLoss = m.Run.Loss == fitting.CustomLoss
	if !o.NeedsLoss && m.Run.Loss != "" && m.Run.Loss != gaussian.name {
		o.Loss, err = ParseLoss(m.Run.Loss)
	}
	return m.Rank(), o, err
}
