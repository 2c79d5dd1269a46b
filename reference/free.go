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

// alternate fits the profiles that the library lacks, in turn with the amounts.
//
// With all of a large library beside it, a free profile could shed any mixture of references,
// which every sample would then need. So free components begin alone, and references join
// them sample by sample, as held-out data supports. References that lack a mode cannot wait.
func (e *estimate) alternate(ctx context.Context) error {
	const mostRounds, sweepsInRound = 8, 20
	first := numbers.Below(e.rank())
	if e.referencesAreWhole() {
		first = first[len(e.library.Names):]
	}
	err := e.eachSlice(ctx, e.samples, func(i int, design linalg.Matrix, values, weights []float64) {
		e.sets[i] = first
		copy(e.factors[e.samples].Row(i), e.firstAmounts(e.regress(design, values, weights), i))
	})
	for round := 0; round < mostRounds && err == nil; round++ {
		before := slices.Clone(e.sets)
		err = cmp.Or(e.sweep(ctx, sweepsInRound), e.fitAmounts(ctx))
		if slices.EqualFunc(before, e.sets, slices.Equal) {
			break
		}
	}
	e.history = nil
	return cmp.Or(err, e.sweep(ctx, cmp.Or(e.MaxIter, driver.DefaultMaxIter)))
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

// sweep updates each mode in turn until the loss stalls, or for at most that many sweeps.
func (e *estimate) sweep(ctx context.Context, most int) error {
	tol := cmp.Or(e.Tol, driver.DefaultTol)
	losses := make([]float64, len(e.sets))
	e.converged = false
	for sweep := range most {
		for _, mode := range append(e.openModes(), e.samples) {
			unknown := e.unknown(mode)
			err := e.eachSlice(ctx, mode, func(i int, design linalg.Matrix, values, weights []float64) {
				g, row := e.regress(design, values, weights), e.factors[mode].Row(i)
				if mode == e.samples {
					g.improve(row, e.sets[i])
					losses[i] = g.loss(row)
				} else {
					g.improve(row, unknown)
				}
			})
			if err != nil {
				return err
			}
		}
		loss := floats.Sum(losses)
		e.converged = sweep > 0 && tol > 0 && e.loss()-loss <= tol*loss
		e.history = append(e.history, loss)
		if e.converged {
			break
		}
	}
	return nil
}

func (e *estimate) loss() float64 { return e.history[len(e.history)-1] }

// score compares starts, whose samples may have kept more or fewer references. It is their
// negative log-likelihood at the best dispersion, plus the margin for each reference.
func (e *estimate) score() float64 {
	kept := 0
	for _, set := range e.sets {
		kept += len(set)
	}
	known := tensor.Size(e.data.Shape()) - e.data.Missing()
	return known/2*math.Log(max(e.loss(), 0)) + float64(kept)*math.Log(float64(e.rank()))
}
