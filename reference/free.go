package reference

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// A start alternates between the profiles that the library lacks and the amounts.
//
// With all of a large library beside it, a free profile could shed any mixture of references,
// which every sample would then need. So free components begin alone, and references join
// them sample by sample, as held-out data supports: once after each round of sweeps. When
// that changes nothing, a last round runs to convergence. References that lack a mode cannot wait.
const lastRound, sweepsInRound = 8, 20

// A start implements [driver.Method].
type start struct {
	*estimate
	// ctx ends a choice of references, which takes far longer than a sweep.
	ctx context.Context
}

// Model implements driver.Method.
func (s start) Model() []linalg.Matrix { return s.factors }

// Step implements driver.Method. It makes a sweep, unless the start has ended or is interrupted.
func (s start) Step() driver.Report {
	if s.history == nil {
		s.drawAmounts()
	}
	if s.roundIsOver() && s.round < lastRound {
		s.beginRound(s.ctx)
	}
	if !s.roundIsOver() {
		s.sweep()
	}
	return driver.Report{Objective: s.score(), Error: math.NaN(), Monotone: true}
}

func (e *estimate) roundIsOver() bool {
	most := sweepsInRound
	if e.round == lastRound {
		most = cmp.Or(e.MaxIter, driver.DefaultMaxIter)
	}
	return e.converged || len(e.history) >= most
}

func (e *estimate) ended() bool { return e.round == lastRound && e.roundIsOver() }

// beginRound chooses each sample's references anew. If ctx ends first, it changes nothing.
func (e *estimate) beginRound(ctx context.Context) {
	next := e.clone()
	if next.fitAmounts(ctx) != nil {
		return
	}
	next.round++
	if slices.EqualFunc(e.sets, next.sets, slices.Equal) {
		next.round = lastRound
	}
	next.history, next.converged = nil, false
	*e = *next
}

func (e *estimate) drawAmounts() {
	first := numbers.Below(e.rank())
	if e.referencesAreWhole() {
		first = first[len(e.library.Names):]
	}
	e.allSlices(e.samples, func(i int, design linalg.Matrix, values, weights []float64) {
		e.sets[i] = first
		copy(e.factors[e.samples].Row(i), e.firstAmounts(e.regress(design, values, weights), i))
	})
}

// firstAmounts returns a sample's random amounts, with none of them zero, at about its size.
func (e *estimate) firstAmounts(g *regression, sample int) []float64 {
	amounts := make([]float64, e.rank())
	for _, r := range e.sets[sample] {
		amounts[r] = e.factors[e.samples].At(sample, r)
	}
	floats.Scale(floats.Norm(g.values, 2)/cmp.Or(floats.Norm(combine(g.means, g.design, amounts), 2), 1), amounts)
	return amounts
}

// sweep updates each mode in turn.
func (e *estimate) sweep() {
	tol := cmp.Or(e.Tol, driver.DefaultTol)
	losses := make([]float64, len(e.sets))
	for _, mode := range append(e.openModes(), e.samples) {
		unknown := e.unknown(mode)
		e.allSlices(mode, func(i int, design linalg.Matrix, values, weights []float64) {
			g, row := e.regress(design, values, weights), e.factors[mode].Row(i)
			if mode == e.samples {
				g.improve(row, e.sets[i])
				losses[i] = g.loss(row)
			} else {
				g.improve(row, unknown)
			}
		})
	}
	loss := floats.Sum(losses)
	e.converged = len(e.history) > 0 && tol > 0 && e.loss()-loss <= tol*loss
	e.history = append(e.history, loss)
}

func (e *estimate) loss() float64 { return e.history[len(e.history)-1] }

// score compares starts, whose samples may have kept more or fewer references. It is the loss
// times a factor for each reference, and so is positive, as the driver needs. Its logarithm, times half
// of the known cells, is the negative log-likelihood at the best dispersion plus each reference's margin.
func (e *estimate) score() float64 {
	const leastLoss = 1e-300 // so that exact fits differ by their references
	kept := 0
	for _, set := range e.sets {
		kept += len(set)
	}
	known := tensor.Size(e.data.Shape()) - e.data.Missing()
	return max(e.loss(), leastLoss) * math.Pow(float64(e.rank()), 2*float64(kept)/known)
}
