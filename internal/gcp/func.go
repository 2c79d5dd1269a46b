package gcp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/linalg"
)

// Floor is added to m in logarithms and divisors, where typical data is about 1.
const Floor = 1e-30

// A Loss gives f(x, m) and ∂f/∂m over slices.
type Loss interface {
	Value(dst, x, m []float64)
	Derivative(dst, x, m []float64)
}

// Want says which results of a Func are used.
type Want struct{ Value, Slope bool }

// A Func returns a weighted sum over some cells, and overwrites their m with its
// derivatives. The values x are nil if all are zero, and the weights w if all are 1.
type Func func(x, w, m []float64, want Want) float64

// Cellwise returns the Func of weight·Σ w·f(scale·x, m). If holes is set, an x
// may be NaN, and counts for nothing.
func Cellwise(loss Loss, scale, weight float64, holes bool) Func {
	return func(x, w, m []float64, want Want) (sum float64) {
		scratch := linalg.Borrow[float64](2, len(m))
		defer linalg.Return(scratch)
		scaled, out := scratch.Row(0), scratch.Row(1)
		if x == nil {
			clear(scaled)
		} else {
			floats.ScaleTo(scaled, scale, x)
		}
		weigh := func() []float64 {
			if w != nil {
				floats.Mul(out, w)
			}
			if holes {
				clearHoles(out, x)
			}
			return out
		}
		if want.Value {
			loss.Value(out, scaled, m)
			sum = weight * floats.Sum(weigh())
		}
		if want.Slope {
			loss.Derivative(out, scaled, m)
			floats.ScaleTo(m, weight, weigh())
		}
		return sum
	}
}

// clearHoles zeroes out where x is NaN, with no branch to mispredict.
func clearHoles(out, x []float64) {
	const infinity = 0x7ff << 52
	for i, v := range x {
		isNaN := (infinity - math.Float64bits(math.Abs(v))) >> 63
		out[i] = math.Float64frombits(math.Float64bits(out[i]) & (isNaN - 1))
	}
}

// Less returns the Func of f less what zeros makes of the same cells, were they
// zero. Listed entries amend a sum over all cells with it.
func Less(f, zeros Func) Func {
	return func(x, w, m []float64, want Want) float64 {
		other := linalg.Borrow[float64](1, len(m))
		defer linalg.Return(other)
		copy(other.Data, m)
		sum := f(x, w, m, want) - zeros(nil, w, other.Data, want)
		floats.Sub(m, other.Data)
		return sum
	}
}

// LogTerm returns the Func of −Σ scale·x·log m, the part of Poisson's loss to
// which zeros add nothing. Weights must be folded into x.
func LogTerm(scale float64) Func {
	return func(x, _, m []float64, want Want) (sum float64) {
		if want.Value {
			sum = -scale * kernel.Active.SumLogs(x, m, Floor)
		}
		if want.Slope {
			kernel.Active.Quotient(m, x, m, -scale, Floor)
		}
		return sum
	}
}
