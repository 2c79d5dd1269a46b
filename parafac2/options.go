package parafac2

import (
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
)

// Options are the choices of a fit. The zero value of each is its default. Every
// family of models has the same struct, whose fields are described at [option.Set].
//
// A PARAFAC2 fit takes these, and refuses the rest:
//
//   - the model: NonNegative and NonNegativeModes
//   - the data: Preprocess
//   - the starts: Init, Starts and Seed, and Start and Fix for the factor of the channels
//   - when to stop: Tol, MaxIter, TargetError, TargetObjective and Enough
//   - a long run: Threads, Progress, Checkpoint, CheckpointEvery and Resume
type Options = option.Set

// Random is the Options.Init that draws the loadings of every start at random.
const Random option.Init = "random"

// Replay returns the rank and options with which a model was fitted.
func Replay(m *model.Model) (rank int, o Options, err error) {
	if m == nil || m.Kind != model.PARAFAC2 {
		return 0, o, fitting.Refuse("replay", "that is not a PARAFAC2 model")
	}
	o, err = fitting.ReplayOptions(m)
	return m.Rank(), o, err
}
