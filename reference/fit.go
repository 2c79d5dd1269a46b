package reference

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// SmallLibrary is the most references that all go into every sample by default.
const SmallLibrary = 10

// Options are the choices of [Fit]. The zero value of each is its default.
type Options struct {
	// Loss is [cp.Gaussian] or [cp.Poisson]. The default is Poisson's if the data is counts and
	// the references are nonnegative.
	Loss cp.Loss
	// NonNegative says whether amounts and free profiles are. By default they are if the references are.
	NonNegative *bool
	// All gives every sample every reference of a large library.
	All bool
	// Free is the number of further components, whose profiles are fitted too.
	Free int
	// Weights multiplies each cell's loss.
	Weights tensor.Tensor
	// Starts, MaxIter and Tol govern the fit of any profiles that the library lacks, as in
	// [cp.Options]. There are up to three starts by default.
	Starts, MaxIter int
	Tol             float64
	Seed            uint64
	Threads         int
	// These serve such a fit as they do in [cp.Options], but that Progress has no error.
	// A resumed fit needs the same data, library and options.
	Progress        func(model.Progress)
	Checkpoint      func(*model.Model) error
	CheckpointEvery time.Duration
	Resume          *model.Model
}

// A Result holds the amounts of a library's references.
type Result struct {
	// Model has a component of weight 1 for each reference, and then the free ones, with their
	// names in its Run. The references' profiles are as given. A fitted profile has a sum of 1
	// under Poisson's loss, and otherwise a peak of 1.
	Model *model.Model
	// Amounts is that model's factor for the mode Samples. Its last Free components are free.
	Amounts       *mat.Dense
	Samples, Free int
	// Selected says that each sample has only the references that held-out data supports.
	Selected bool
	// Cosines holds that between each sample and its model, or 0 if either is zero.
	Cosines  []float64
	Warnings []string

	unitSums []float64
}

// Fit finds how much of each reference is in each slice of the mode of samples, which the library
// must not describe. If the library has more than [SmallLibrary] references, each sample keeps
// only those that held-out data supports.
//
// If ctx is cancelled while profiles are being fitted, Fit returns the best result so far with the
// context's error.
func Fit(ctx context.Context, x tensor.Tensor, l *Library, samples int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	p := &problem{Options: o, data: x, samples: samples}
	p.library, p.warnings, err = l.On(Target{Axes: x.Axes(), Shape: x.Shape()})
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{p.check, p.settleCriterion, p.unfold} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if len(p.openModes()) > 0 {
		return p.fitProfiles(ctx)
	}
	e := p.newEstimate(0)
	if err := e.fitAmounts(ctx); err != nil {
		return nil, err
	}
	return e.result(model.Converged)
}

// A problem is data and a library that have been checked against each other.
type problem struct {
	Options
	criterion
	data    tensor.Tensor
	library *Library
	samples int
	// values and weights hold the unfoldings of the modes in which something is fitted.
	values, weights []*unfolding
	warnings        []string
}

func (p *problem) rank() int { return len(p.library.Names) + p.Free }

func (p *problem) selects() bool { return !p.All && len(p.library.Names) > SmallLibrary }

// referencesAreWhole reports whether they describe every mode but the samples.
func (p *problem) referencesAreWhole() bool { return len(p.library.Modes()) == len(p.data.Shape())-1 }

// unknown lists the components whose columns in a mode are fitted.
func (p *problem) unknown(mode int) []int {
	if p.library.Profiles[mode] == nil {
		return numbers.Below(p.rank())
	}
	return numbers.Below(p.rank())[len(p.library.Names):]
}

// openModes lists those, besides the samples, in which something is fitted.
func (p *problem) openModes() []int {
	others := numbers.BelowExcept(len(p.data.Shape()), p.samples)
	return slices.DeleteFunc(others, func(mode int) bool { return len(p.unknown(mode)) == 0 })
}

func (p *problem) check() error {
	if err := tensor.CheckMode(p.samples, len(p.data.Shape())); err != nil {
		return fitting.Blame("mode", err)
	}
	if p.library.Profiles[p.samples] != nil {
		return fitting.Refuse("mode", "the references describe %s, so it does not hold the samples",
			fitting.ModeName(p.data.Axes(), p.samples))
	}
	if p.Free < 0 || p.Free > model.MaxRank-len(p.library.Names) {
		return fitting.Refuse("free", "it must be from 0 to %d", model.MaxRank-len(p.library.Names))
	}
	if k, _ := tensor.FirstWhere(p.data, func(v float64) bool { return math.Abs(v) > 1e150 }); k >= 0 {
		return errors.New("the data has a value that is infinite, or beyond 1e150")
	}
	if p.data.Missing() == tensor.Size(p.data.Shape()) {
		return errors.New("every cell of the data is missing")
	}
	return cmp.Or(fitting.NotNegative("starts", p.Starts), fitting.NotNegative("max-iter", p.MaxIter), p.alignWeights())
}

func (p *problem) alignWeights() error {
	weights, warnings, err := fitting.AlignWeights(p.Weights, p.data)
	if weights == nil {
		return err
	}
	if !slices.Equal(weights.Shape(), p.data.Shape()) {
		return fitting.Refuse("weights", "they are %s, but the data is %s",
			tensor.FormatShape(weights.Shape()), tensor.FormatShape(p.data.Shape()))
	}
	if k, w := tensor.FirstWhere(weights, func(w float64) bool { return w < 0 || math.IsInf(w, 0) }); k >= 0 {
		return fitting.Refuse("weights", "one is %g, but each must be finite and 0 or more", w)
	}
	p.Weights = weights
	p.warnings = append(p.warnings, warnings...)
	return nil
}

// AreCounts reports whether every known value is a whole number from 0, for which the default loss is Poisson's.
func AreCounts(x tensor.Tensor) bool { return areCounts(x.Values()) }

func (p *problem) settleCriterion() error {
	p.nonnegative = p.library.NonNegative()
	if p.NonNegative != nil {
		p.nonnegative = *p.NonNegative
	}
	switch p.Loss {
	case nil:
		p.poisson = p.nonnegative && p.library.NonNegative() && AreCounts(p.data)
	case cp.Gaussian:
	case cp.Poisson:
		p.poisson = true
		if k, v := tensor.FirstWhere(p.data, func(v float64) bool { return v < 0 }); k >= 0 {
			return fitting.Refuse("loss", "poisson needs data of 0 or more, not %g", v)
		}
		if !p.nonnegative || !p.library.NonNegative() {
			return fitting.Refuse("loss", "poisson needs references and amounts of 0 or more")
		}
	default:
		return fitting.Refuse("loss", "the amounts of references are fitted under gaussian or poisson")
	}
	return nil
}

func (p *problem) unfold() error {
	shape := p.data.Shape()
	p.values = make([]*unfolding, len(shape))
	p.weights = make([]*unfolding, len(shape))
	for _, mode := range append(p.openModes(), p.samples) {
		designs := float64(2 + pool.Allowed())
		if p.selects() {
			designs *= foldCount
		}
		cells := tensor.Size(shape) / float64(shape[mode])
		need := 8 * (designs*cells*float64(p.rank()) + 2*float64(tensor.Len(p.data)))
		if err := memory.Check("fitting the references", need); err != nil {
			return err
		}
		p.values[mode] = unfold(p.data, mode)
		p.weights[mode] = unfold(p.Weights, mode)
	}
	return nil
}
