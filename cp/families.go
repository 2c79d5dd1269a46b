package cp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/gcp"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/model"
)

// A family holds the formulas of a named loss with a parameter p. They are those
// of Hong, Kolda and Duersch, SIAM Review 62 (2020), table 1.
type family struct {
	name, parameter   string
	domain            Domain
	value, derivative func(dst, x, m []float64, p float64)
	// best returns the m at which the loss of x is least. If nil, that is x.
	best func(x float64) float64
	// unscale, for a loss that does not depend on the data's unit, returns the
	// objective in that unit from the total loss of data that was multiplied by s.
	unscale func(total, s, p float64, scaled totals) float64
}

var families = []*family{
	&gaussian, &poisson, &poissonLog, &bernoulliOdds, &bernoulliLogit, &gamma, &rayleigh, &negativeBinomial, &betaDivergence, &huber,
}

var gaussian = family{
	name: "gaussian",
	value: func(dst, x, m []float64, _ float64) {
		floats.Mul(floats.SubTo(dst, m, x), dst)
	},
	derivative: func(dst, x, m []float64, _ float64) {
		floats.Scale(2, floats.SubTo(dst, m, x))
	},
	unscale: func(total, s, _ float64, _ totals) float64 { return total / 2 / s / s },
}

var poisson = family{
	name: "poisson", domain: Domain{Data: ZeroOrMore, NonNegative: true},
	value: func(dst, x, m []float64, _ float64) {
		for i, log := range logOf(dst, gcp.Floor, 1, m) {
			dst[i] = m[i] - x[i]*log
		}
	},
	derivative: func(dst, x, m []float64, _ float64) {
		for i := range dst {
			dst[i] = 1 - x[i]/(m[i]+gcp.Floor)
		}
	},
	unscale: func(total, s, _ float64, scaled totals) float64 { return (total + scaled.sum*math.Log(s)) / s },
}

var poissonLog = family{
	name: "poisson-log", domain: Domain{Data: ZeroOrMore, Link: model.Log},
	value: func(dst, x, m []float64, _ float64) {
		kernel.Active.Exp(dst, m)
		for i := range dst {
			dst[i] -= x[i] * m[i]
		}
	},
	derivative: func(dst, x, m []float64, _ float64) {
		kernel.Active.Exp(dst, m)
		floats.Sub(dst, x)
	},
	best: func(x float64) float64 { return math.Log(x + gcp.Floor) },
}

func odds(x float64) float64 { return (x + gcp.Floor) / (1 - x + gcp.Floor) }

var bernoulliOdds = family{
	name: "bernoulli-odds", domain: Domain{Data: ZeroToOne, NonNegative: true, Link: model.Odds},
	value: func(dst, x, m []float64, _ float64) { logOdds(dst, x, m, 1, 0) },
	derivative: func(dst, x, m []float64, _ float64) {
		for i := range dst {
			dst[i] = 1/(1+m[i]) - x[i]/(m[i]+gcp.Floor)
		}
	},
	best: odds,
}

var negativeBinomial = family{
	name: "negative-binomial", parameter: "R", domain: poisson.domain,
	value: func(dst, x, m []float64, r float64) { logOdds(dst, x, m, r, 1) },
	derivative: func(dst, x, m []float64, r float64) {
		for i := range dst {
			dst[i] = (r+x[i])/(r+m[i]) - x[i]/(m[i]+gcp.Floor)
		}
	},
}

// logOdds sets dst to (r + c·x)·log(1 + m/r) − x·log(m/r).
func logOdds(dst, x, m []float64, r, c float64) {
	logs := linalg.Borrow[float64](1, len(dst))
	defer linalg.Return(logs)
	logOf(dst, 1, 1/r, m)
	for i, log := range logOf(logs.Data, gcp.Floor, 1/r, m) {
		dst[i] = (r+c*x[i])*dst[i] - x[i]*log
	}
}

var bernoulliLogit = family{
	name: "bernoulli-logit", domain: Domain{Data: ZeroToOne, Link: model.Logit},
	value: func(dst, x, m []float64, _ float64) {
		// log(1+eᵐ) = max(m, 0) + log(1+e^−|m|), which cannot overflow.
		for i := range dst {
			dst[i] = -math.Abs(m[i])
		}
		kernel.Active.Exp(dst, dst)
		for i, log := range logOf(dst, 1, 1, dst) {
			dst[i] = log + ((m[i]+math.Abs(m[i]))/2 - x[i]*m[i])
		}
	},
	derivative: func(dst, x, m []float64, _ float64) {
		kernel.Active.Exp(dst, floats.ScaleTo(dst, -1, m))
		for i := range dst {
			dst[i] = 1/(1+dst[i]) - x[i]
		}
	},
	best: func(x float64) float64 { return math.Log(odds(x)) },
}

var gamma = family{
	name: "gamma", domain: Domain{Data: AboveZero, NonNegative: true},
	value: func(dst, x, m []float64, _ float64) {
		for i, log := range logOf(dst, gcp.Floor, 1, m) {
			dst[i] = x[i]/(m[i]+gcp.Floor) + log
		}
	},
	derivative: func(dst, x, m []float64, _ float64) {
		for i := range dst {
			inverse := 1 / (m[i] + gcp.Floor)
			dst[i] = (1 - x[i]*inverse) * inverse
		}
	},
	unscale: func(total, s, _ float64, scaled totals) float64 { return total - scaled.weight*math.Log(s) },
}

var rayleigh = family{
	name: "rayleigh", domain: gamma.domain,
	value: func(dst, x, m []float64, _ float64) {
		for i, log := range logOf(dst, gcp.Floor, 1, m) {
			ratio := x[i] / (m[i] + gcp.Floor)
			dst[i] = 2*log + math.Pi/4*ratio*ratio
		}
	},
	derivative: func(dst, x, m []float64, _ float64) {
		for i := range dst {
			inverse := 1 / (m[i] + gcp.Floor)
			ratio := x[i] * inverse
			dst[i] = (2 - math.Pi/2*ratio*ratio) * inverse
		}
	},
	best:    func(x float64) float64 { return x * math.SqrtPi / 2 },
	unscale: func(total, s, _ float64, scaled totals) float64 { return total - 2*scaled.weight*math.Log(s) },
}

var betaDivergence = family{
	name: "beta", parameter: "B", domain: poisson.domain,
	value: func(dst, x, m []float64, beta float64) {
		ofModel, ofData := 1/beta, 1/(beta-1)
		for i, power := range powerOf(dst, m, beta-1) {
			dst[i] = power * ((m[i]+gcp.Floor)*ofModel - x[i]*ofData)
		}
	},
	derivative: func(dst, x, m []float64, beta float64) {
		for i, power := range powerOf(dst, m, beta-2) {
			dst[i] = power * (m[i] + gcp.Floor - x[i])
		}
	},
	unscale: func(total, s, beta float64, _ totals) float64 { return total * math.Pow(s, -beta) },
}

var huber = family{
	name: "huber", parameter: "D",
	value: func(dst, x, m []float64, delta float64) {
		for i := range dst {
			d := math.Abs(x[i] - m[i])
			inner := min(d, delta)
			dst[i] = inner * (2*d - inner)
		}
	},
	derivative: func(dst, x, m []float64, delta float64) {
		for i := range dst {
			dst[i] = 2 * max(-delta, min(m[i]-x[i], delta))
		}
	},
	unscale: gaussianTwice,
}

// gaussianTwice unscales Huber's loss, whose threshold is scaled with the data.
func gaussianTwice(total, s, _ float64, _ totals) float64 { return total / s / s }

// logOf sets dst, which may be m, to log(a + b·m), and returns it.
func logOf(dst []float64, a, b float64, m []float64) []float64 {
	for i := range dst {
		dst[i] = a + b*m[i]
	}
	kernel.Active.Log(dst, dst)
	return dst
}

// powerOf sets dst to mᵖ, and returns it.
func powerOf(dst, m []float64, p float64) []float64 {
	floats.Scale(p, logOf(dst, gcp.Floor, 1, m))
	kernel.Active.Exp(dst, dst)
	return dst
}
