// Package nmf factors a matrix into two nonnegative ones, X ≈ W·H.
//
// That is CP of order 2 with a constraint, so the data may be dense, sparse or
// partly observed, and every option of package cp applies. This package adds the
// usual form of the factors, and searches for the number of sweeps and the rank.
package nmf

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	// Options are as for CP, with nonnegativity added. The start [cp.SVD] is NNDSVD.
	// The loss [cp.Poisson] is the Kullback-Leibler divergence, and the objective
	// is always measured as a divergence: zero for an exact fit.
	cp.Options
	// Adaptive replaces Tol and MaxIter by a search for the number of sweeps, from
	// the number of rows to twice that. By default it follows one run of
	// multiplicative updates.
	Adaptive bool
	// KeepStarts returns the model of every start. Such a fit takes no target and
	// makes no checkpoints.
	KeepStarts bool
}

// A Result is a factorisation with an account of its fit.
type Result struct {
	*cp.Result
	// W and H are the model's [Factors].
	W, H *mat.Dense
	// Probes lists the numbers of sweeps at which an adaptive fit took stock.
	Probes []int
	// Starts holds the model of every start, the best first, if they were kept.
	Starts []*model.Model
}

// Fit returns the best factorisation of that rank from its starts. If ctx is
// cancelled once the fit is under way, it returns the best so far with the
// context's error.
func Fit(ctx context.Context, x tensor.Tensor, rank int, o Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	options, err := o.forCP(x)
	if err != nil {
		return nil, err
	}
	starts, err := o.run(ctx, x, rank, options)
	if starts == nil {
		return nil, err
	}
	r := &Result{Result: starts[0]}
	for _, start := range starts {
		o.mark(start.Model)
		if o.KeepStarts {
			r.Starts = append(r.Starts, start.Model)
		}
	}
	r.W, r.H = Factors(r.Model)
	if o.Adaptive {
		r.adapted(x.Shape()[0])
	}
	r.Warnings = append(r.Warnings, negativeWarning(x)...)
	return r, err
}

// forCP returns the options of the same fit as a CP.
func (o Options) forCP(x tensor.Tensor) (cp.Options, error) {
	switch {
	case tensor.Check(x) != nil:
		return o.Options, tensor.Check(x)
	case len(x.Shape()) != 2:
		return o.Options, fmt.Errorf(
			"NMF needs a matrix, but the data is %s: for more modes, fit a nonnegative CP model",
			tensor.FormatShape(x.Shape()),
		)
	}
	var asks fitting.Features
	if o.Adaptive {
		asks = fitting.Adaptive
	}
	if err := fitting.NMF.Check(&o.Options, asks); err != nil {
		return o.Options, err
	}
	o.Constraint, o.Divergence = o.Constraint|cp.NonNegative, true
	if save := o.Checkpoint; save != nil {
		o.Checkpoint = func(m *model.Model) error { return save(o.mark(m)) }
	}
	if o.Adaptive {
		return adapt(o.Options, x.Shape()[0]), nil
	}
	return o.Options, nil
}

// run returns the starts that are kept, the best first, or nil.
func (o Options) run(ctx context.Context, x tensor.Tensor, rank int, options cp.Options) ([]*cp.Result, error) {
	if o.KeepStarts {
		options.Checkpoint = nil
		all, err := cp.FitRanks(ctx, x, []int{rank}, options)
		starts := slices.Concat(all...)
		if len(starts) > 0 {
			fitting.Remember(starts[0].Model, x, nil)
		}
		return starts, err
	}
	best, err := cp.Fit(ctx, x, rank, options)
	if best == nil {
		return nil, err
	}
	return []*cp.Result{best}, err
}

func negativeWarning(x tensor.Tensor) []string {
	own, split := distributed.Local(x)
	k, value := tensor.FirstWhere(own, func(v float64) bool { return v < 0 })
	var warnings []string
	if k >= 0 {
		warnings = []string{fmt.Sprintf("the data has negative values, which W·H cannot reach: the first is %g at %s",
			value, distributed.Position(own, split, k))}
	}
	warnings = slices.Concat(group.Gather(split.All(), warnings)...)
	return warnings[:min(1, len(warnings))]
}

// Factors returns a two-way model in the usual form: W is rows × rank and has
// the components' sizes, and H is rank × columns with rows of unit length.
func Factors(m *model.Model) (w, h *mat.Dense) {
	scores := linalg.View(m.Factors[0]).Clone()
	linalg.ScaleColumns(nil, scores, scores, m.Weights)
	return linalg.Gonum(scores), mat.DenseCopyOf(m.Factors[1].T())
}

// Project factors new rows with the model's H held fixed, so that the result's W
// compares with the model's own. It uses the options that [cp.Project] does.
func Project(ctx context.Context, m *model.Model, rows tensor.Tensor, o cp.Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if m == nil || m.Kind != model.NMF {
		return nil, errors.New("the model is not an NMF")
	}
	projected, err := cp.Project(ctx, m, rows, 0, o)
	if projected == nil {
		return nil, err
	}
	r := &Result{Result: projected}
	r.W, r.H = Factors(r.Model)
	return r, err
}
