package parafac2

import (
	"context"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// needsNonNegativity reports whether a plain fit should be made again with every mode nonnegative.
//
// Peaks that drift apart have no one cross product. A plain fit mixes the components to come
// nearer to one, which biases the amounts even if the profiles stay positive. Nonnegative
// profiles are only drawn toward one cross product, and need no such mixing.
func (j *job) needsNonNegativity(relativeError float64) bool {
	return j.mayChoose() && (j.cancels || j.tieCosts(relativeError)) && j.isNonNegative()
}

// refitNonNegative returns the nonnegative fit, unless its error shows that the components have both signs.
func (j *job) refitNonNegative(ctx context.Context, x tensor.Tensor, o Options, plain *Result) (*Result, error) {
	const leftShare = 0.1 // of the plain fit's excess
	o.NonNegativeModes = numbers.BelowExcept(len(x.Shape()), j.Fix...)
	o.Resume = nil
	r, err := (&job{rank: j.rank}).fit(ctx, x, o)
	if r == nil {
		return plain, err
	}
	reason := "the peaks do not keep their shapes and distances"
	switch {
	case j.cancels:
		reason = "two components cancelled each other"
	case j.excess(r.Error) > j.floor.FittedNoise+leftShare*j.excess(plain.Error):
		plain.Setup += r.Setup + r.Solve
		return plain, err
	}
	r.Setup += plain.Setup + plain.Solve
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s, so the fit was made nonnegative, as the data is; "+
		"`nonneg=1` keeps the plain fit, whose error is %.4g", reason, plain.Error))
	return r, err
}

// mayChoose reports whether the options leave the constraints to the fit.
func (j *job) mayChoose() bool {
	return j.AnyConstraint() == 0 && j.L2 != option.Zero && j.Tol != fitting.NoTol
}

// excess returns how far a model's squared error is above that of profiles with no tie between the samples.
func (j *job) excess(relativeError float64) float64 {
	return relativeError*relativeError - j.floor.Squares
}

// tieCosts reports whether a model with one cross product has more error than noise explains.
func (j *job) tieCosts(relativeError float64) bool {
	const beyondNoise, negligible = 3, 1e-6
	return j.excess(relativeError) > beyondNoise*j.floor.TieNoise+negligible && relativeError > j.TargetError
}

// isNonNegative reports whether the data is, but for noise round zero. Half of the noise may fall below it.
func (j *job) isNonNegative() bool {
	const negligible = 0.005
	negativeSquares := (1 - j.data.Lean()) / 2
	return negativeSquares < negligible+(j.floor.Squares+j.floor.FittedNoise)/2
}
