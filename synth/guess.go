package synth

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
)

// GuessOptions describes a random start.
type GuessOptions struct {
	// Kind is [model.CP], by default, or [model.Tucker].
	Kind model.Kind
	// Factors is [Uniform] by default.
	Factors Generator
	Seed    uint64
}

// Guess returns a random start, with weights or a core of ones. Ranks holds one
// rank, or for Tucker one for each mode.
func Guess(shape, ranks []int, o GuessOptions) (*model.Model, error) {
	return randomModel(newRand(o.Seed, guessStream), o.Kind, shape, ranks, cmp.Or(o.Factors, Uniform))
}

// Perturb returns a start near a model: each factor gains uniform noise whose
// norm is level times its own. Tensor Toolbox uses a level of 0.1.
func Perturb(truth *model.Model, level float64, seed uint64) (*model.Model, error) {
	if !within(level, math.Inf(1)) {
		return nil, fmt.Errorf("the perturbation must be 0 or more, not %g", level)
	}
	if err := truth.Validate(); err != nil {
		return nil, err
	}
	rng := newRand(seed, guessStream)
	guess := truth.Clone()
	guess.Run = nil
	guess.Forget()
	for _, f := range guess.Factors {
		var noise mat.Dense
		noise.Apply(func(_, _ int, _ float64) float64 { return 1 - rng.Float64() }, f)
		noise.Scale(level*f.Norm(2)/noise.Norm(2), &noise)
		f.Add(f, &noise)
	}
	return guess, nil
}
