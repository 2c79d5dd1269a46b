package gcp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A Loss is one that the kernels lack. It gives f(x, m) and ∂f/∂m over slices.
type Loss interface {
	Value(dst, x, m []float64)
	Derivative(dst, x, m []float64)
}

// Want says which results of a Func are used.
type Want struct{ Value, Slope bool }

// A Func returns a weighted sum over some cells, and overwrites their m with its
// derivatives. The values x are nil if all are zero, and the weights w if all are 1.
type Func func(x, w, m []float64, want Want) float64

// Builtin returns the Func of Σ w·l(x, m). If holes is set, an x may be NaN, and
// counts for nothing.
func Builtin(l kernel.Loss, holes bool) Func {
	return weighted(holes, func(values, x, m []float64, _ Want) { kernel.Active.Loss(values, m, x, m, l) })
}

// Custom is Builtin for weight·f(scale·x, m).
func Custom(f Loss, scale, weight float64, holes bool) Func {
	return weighted(holes, func(values, x, m []float64, want Want) {
		scratch := linalg.Borrow[float64](2, len(m))
		defer linalg.Return(scratch)
		scaled, slopes := scratch.Row(0), scratch.Row(1)
		if x == nil {
			clear(scaled)
		} else {
			floats.ScaleTo(scaled, scale, x)
		}
		if want.Value {
			f.Value(values, scaled, m)
			floats.Scale(weight, values)
		}
		if want.Slope {
			f.Derivative(slopes, scaled, m)
			floats.ScaleTo(m, weight, slopes)
		}
	})
}

// weighted returns the Func of a loss that sets each cell's value, and overwrites m.
func weighted(holes bool, loss func(values, x, m []float64, want Want)) Func {
	weigh := func(out, x, w []float64) []float64 {
		if w != nil {
			floats.Mul(out, w)
		}
		if holes {
			clearHoles(out, x)
		}
		return out
	}
	return func(x, w, m []float64, want Want) (sum float64) {
		values := linalg.Borrow[float64](1, len(m))
		defer linalg.Return(values)
		loss(values.Data, x, m, want)
		if want.Value {
			sum = floats.Sum(weigh(values.Data, x, w))
		}
		if want.Slope {
			weigh(m, x, w)
		}
		return sum
	}
}

// clearHoles zeroes out where x is NaN. On words, that takes no branch to mispredict.
func clearHoles(out, x []float64) {
	words := memory.Words(out)[:len(x)]
	for i, word := range words {
		if math.IsNaN(x[i]) {
			word = 0
		}
		words[i] = word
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
			sum = -scale * kernel.Active.SumLogs(x, m, kernel.Floor)
		}
		if want.Slope {
			kernel.Active.Quotient(m, x, m, -scale, kernel.Floor)
		}
		return sum
	}
}
