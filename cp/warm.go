package cp

import (
	"context"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// newWarmUp returns the least-squares engine that improves the starts under a loss of
// positive amounts, or nil. On data with few zeros, such a loss takes a hundred sweeps
// to tell random components apart, and HALS takes ten cheaper ones. With many zeros
// the two want different models.
func (j *job) newWarmUp() (*leastSquares, error) {
	shape := j.Data.WholeShape()
	domain := j.loss().Domain()
	plain := j.Coverage == nil && j.Weights == nil && j.ZeroWeight == 0 && len(j.Symmetric) == 0
	if !domain.NonNegative || domain.Link != model.Identity || j.Method != Auto || j.Given() != nil || !plain {
		return nil, nil
	}
	if j.Data.Split.All().Total(countNonzeros(j.Pool, j.Data.Values())) < tensor.Size(shape)/2 {
		return nil, nil
	}
	return j.newLeastSquares()
}

// warm improves a start, if the job has a warm-up.
func (j *job) warm(ctx context.Context, start []linalg.Matrix) []linalg.Matrix {
	// Some of the start is kept, since the loss is infinite at a wrong zero.
	const sweeps, kept = 10, 1e-3
	if j.warmUp == nil {
		return start
	}
	factors := linalg.CloneAll(start)
	ratio := j.engine.scale() / j.warmUp.scale()
	linalg.Scale(factors[j.starts.carrier], 1/ratio)
	method := cpsolve.NewExtrapolated(&j.warmUp.Problem, factors, cpsolve.Direct)
	for k := 0; k < sweeps && j.Data.Split.All().Cancelled(ctx) == nil; k++ {
		method.Step()
	}
	factors = method.Model()
	linalg.Scale(factors[j.starts.carrier], ratio)
	for mode, f := range factors {
		g := j.Data.Split.OverRows(mode)
		norm := g.Norm(linalg.Norm(j.Pool, f.Data))
		startNorm := g.Norm(linalg.Norm(j.Pool, start[mode].Data))
		linalg.AddScaled(f, kept*norm/startNorm, start[mode])
	}
	return factors
}
