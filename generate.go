package polyad

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Generate simulates data, or a start for a fit. [synth.Options] describes most of its
// fields. The result has the data, and the true model or the start.
type Generate struct {
	Shape, Rank            Sizes
	Model                  model.Kind
	Factors, Weights, Core synth.Generator
	Collinearity           *float64
	From                   Source
	Noise, Missing         *float64
	Observed               bool
	Events, Entries        *float64
	Guess                  bool
	Perturb                *float64
	Seed                   *uint64
	Output, Truth          string
	Storage                tensorio.WriteOptions
}

var generateCommand = Command{
	Name:    "generate",
	Purpose: "Simulate a test problem or a start",
	Description: "Simulate data from a random model, or from the one that `from` gives, as Tensor Toolbox's " +
		"create_problem does. `entries` makes a sparse tensor with no structure instead (sptenrand), and " +
		"`guess` or `perturb` a start for `init` (create_guess).",
	New: func() Request { return new(Generate) },
}

func (r *Generate) declare(set *optionSet) {
	set.add(&r.Shape, "shape", "the `SIZES` of the modes").byDefault(Sizes(synth.DefaultShape()))
	set.add(&r.Rank, "rank", "the `RANK`, or for Tucker one for each mode").byDefault(synth.DefaultRank)
	addChoice(set, &r.Model, "model", "the kind of model", model.CP, model.Tucker).byDefault(model.CP)
	addChoice(set, &r.Factors, "factors", "how to draw factors (default randn, but rand for `events` and `guess`)",
		synth.Normal, synth.Uniform, synth.Orthogonal, synth.Stochastic)
	addChoice(set, &r.Weights, "weights", "how to draw CP weights (default rand)",
		synth.Uniform, synth.Normal, synth.Ones)
	addChoice(set, &r.Core, "core", "how to draw a Tucker core (default randn)",
		synth.Normal, synth.Uniform, synth.Ones)
	set.add(&r.Collinearity, "collinearity", "the `COSINE` between any two columns of a factor")
	set.add(&r.From, "from", "use this `MODEL`, not a random one")
	set.add(&r.Noise, "noise", "the norm of the noise, as a `SHARE` of the model's").
		byDefault(synth.DefaultNoise).atLeast(0)
	set.add(&r.Missing, "missing", "leave out this `SHARE` of the cells")
	set.add(&r.Observed, "observed", "list only the known cells, so that the whole need not fit in memory")
	set.add(&r.Events, "events", "draw sparse counts of `N` events, or of that share of the cells if below 1").
		positive()
	set.add(&r.Entries, "entries", "draw `N` uniform entries from no model, or that share of the cells if below 1")
	set.add(&r.Guess, "guess", "make a random start, not data")
	set.add(&r.Perturb, "perturb", "make a start from `from`, adding this `SHARE` of noise to each factor")
	declareSeed(set, &r.Seed)
	set.output(&r.Output, "output", "save the data or the start in `FILE`")
	set.output(&r.Truth, "truth", "save the true model in `FILE`")
	declareStorage(set, &r.Storage)
}

func (r *Generate) run(_ context.Context, s *session) error {
	if err := r.check(s.options); err != nil {
		return err
	}
	o := r.options()
	switch {
	case r.Entries != nil:
		return r.sparse(s, o)
	case r.Guess:
		start, err := synth.Guess(o.Shape, o.Ranks, synth.GuessOptions{Kind: o.Kind, Factors: o.Factors, Seed: o.Seed})
		return r.saveStart(s, start, err)
	case r.Perturb != nil:
		truth, err := s.loadModel(r.From)
		if err != nil {
			return err
		}
		start, err := synth.Perturb(truth, *r.Perturb, o.Seed)
		return r.saveStart(s, start, err)
	}
	return r.problem(s, o)
}

// check refuses the options that would be ignored.
func (r *Generate) check(set *optionSet) error {
	switch {
	case r.Entries != nil:
		return r.takesOnly(set, "entries", "shape")
	case r.Guess:
		return r.takesOnly(set, "guess", "shape", "rank", "model", "factors")
	case r.Perturb != nil && !r.From.given():
		return usagef("`perturb` needs `from`")
	case r.Perturb != nil:
		return r.takesOnly(set, "perturb", "from")
	case r.Events != nil && r.Noise != nil:
		return usagef("`noise` does not go with `events`, whose counts are noisy already")
	case r.From.given():
		return r.takesOnly(set, "from", "noise", "missing", "observed", "events", "truth")
	case r.Model == model.Tucker && r.Weights != "":
		return usagef("`weights` is for CP models; `core` draws a Tucker model's core")
	case r.Model != model.Tucker && r.Core != "":
		return usagef("`core` needs `model=tucker`")
	}
	return nil
}

// takesOnly refuses any option that describes the result but those listed, of which
// the first chose it.
func (r *Generate) takesOnly(set *optionSet, taken ...string) error {
	others := set.givenIn(GroupGeneral, append(taken, "seed")...)
	if r.Truth != "" && !slices.Contains(taken, "truth") {
		others = append(others, "truth")
	}
	if others != nil {
		return usagef("`%s` does not go with `%s`", others[0], taken[0])
	}
	return nil
}

func (r *Generate) options() synth.Options {
	o := synth.Options{
		Kind:         cmp.Or(r.Model, model.CP),
		Shape:        synth.DefaultShape(),
		Ranks:        []int{synth.DefaultRank},
		Factors:      r.Factors,
		Weights:      r.Weights,
		Core:         r.Core,
		Collinearity: valueOr(r.Collinearity, 0),
		Missing:      valueOr(r.Missing, 0),
		Observed:     r.Observed,
		Events:       valueOr(r.Events, 0),
		Seed:         cmp.Or(valueOr(r.Seed, 1), zeroSeed),
	}
	if r.Shape != nil {
		o.Shape = r.Shape
	}
	if r.Rank != nil {
		o.Ranks = r.Rank
	}
	if r.Events == nil {
		o.Noise = cmp.Or(valueOr(r.Noise, synth.DefaultNoise), synth.NoNoise)
	}
	return o
}

func (r *Generate) problem(s *session, o synth.Options) (err error) {
	kind, shape := o.Kind, o.Shape
	if r.From.given() {
		o.Truth, err = s.loadModel(r.From)
		if err != nil {
			return err
		}
		kind, shape = o.Truth.Kind, o.Truth.Shape()
		o.Kind, o.Shape, o.Ranks = "", nil, nil // the truth has its own
	}
	outline := tensorio.TensorOutline{Shape: shape, Listed: o.Observed || o.Events > 0, Observed: o.Observed}
	err = cmp.Or(s.checkModelOutput(r.Truth, anyModel(kind)), s.checkTensorOutput(r.Output, outline, r.Storage))
	if err != nil {
		return err
	}
	problem, err := synth.Create(o)
	if err != nil {
		return usage(err)
	}
	if err := s.saveModel(r.Truth, problem.Truth); err != nil {
		return err
	}
	return r.saveData(s, problem.Data)
}

func (r *Generate) sparse(s *session, o synth.Options) error {
	outline := tensorio.TensorOutline{Shape: o.Shape, Listed: true}
	if err := s.checkTensorOutput(r.Output, outline, r.Storage); err != nil {
		return err
	}
	x, err := synth.RandomSparse(o.Shape, *r.Entries, o.Seed)
	if err != nil {
		return usage(err)
	}
	return r.saveData(s, x)
}

func (r *Generate) saveData(s *session, x tensor.Tensor) error {
	if err := s.saveTensor(r.Output, x, r.Storage); err != nil {
		return err
	}
	s.summarise(object{"kind": kindOf(x), "shape": x.Shape(), "entries": len(x.Values()), "missing": x.Missing()}, nil)
	return nil
}

// saveStart takes the outcome of making a start.
func (r *Generate) saveStart(s *session, start *model.Model, err error) error {
	if err != nil {
		return usage(err)
	}
	if r.Storage != usualStorage {
		return usagef("a start is a model, and takes no option on how to store a tensor")
	}
	if err := s.saveModel(r.Output, start); err != nil {
		return err
	}
	s.summarise(modelFacts(start), nil)
	return nil
}
