package cp

import (
	"math"

	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/model"
)

// A family describes a named loss with a parameter p.
type family struct {
	name, parameter string
	formula         kernel.Family
	domain          Domain
	// best returns the m at which the loss of x is least. If nil, that is x.
	best func(x float64) float64
	// unscale, for a loss that does not depend on the data's unit, returns the
	// objective in that unit from the total loss of data that was multiplied by s.
	unscale func(total, s, p float64, scaled totals) float64
}

var families = []*family{
	&gaussian,
	&poisson,
	&poissonLog,
	&bernoulliOdds,
	&bernoulliLogit,
	&gamma,
	&rayleigh,
	&negativeBinomial,
	&betaDivergence,
	&huber,
}

var (
	gaussian = family{
		name: "gaussian", formula: kernel.Gaussian,
		unscale: func(total, s, _ float64, _ totals) float64 { return total / 2 / s / s },
	}
	poisson = family{
		name: "poisson", formula: kernel.Poisson, domain: Domain{Data: ZeroOrMore, NonNegative: true},
		unscale: func(total, s, _ float64, scaled totals) float64 { return (total + scaled.sum*math.Log(s)) / s },
	}
	poissonLog = family{
		name: "poisson-log", formula: kernel.PoissonLog, domain: Domain{Data: ZeroOrMore, Link: model.Log},
		best: func(x float64) float64 { return math.Log(x + kernel.Floor) },
	}
	bernoulliOdds = family{
		name:    "bernoulli-odds",
		formula: kernel.BernoulliOdds,
		domain:  Domain{Data: ZeroToOne, NonNegative: true, Link: model.Odds},
		best:    odds,
	}
	bernoulliLogit = family{
		name: "bernoulli-logit", formula: kernel.BernoulliLogit, domain: Domain{Data: ZeroToOne, Link: model.Logit},
		best: func(x float64) float64 { return math.Log(odds(x)) },
	}
	gamma = family{
		name: "gamma", formula: kernel.Gamma, domain: Domain{Data: AboveZero, NonNegative: true},
		unscale: func(total, s, _ float64, scaled totals) float64 { return total - scaled.weight*math.Log(s) },
	}
	rayleigh = family{
		name: "rayleigh", formula: kernel.Rayleigh, domain: gamma.domain,
		best:    func(x float64) float64 { return x * math.SqrtPi / 2 },
		unscale: func(total, s, _ float64, scaled totals) float64 { return total - 2*scaled.weight*math.Log(s) },
	}
	negativeBinomial = family{
		name:      "negative-binomial",
		parameter: "R",
		formula:   kernel.NegativeBinomial,
		domain:    poisson.domain,
	}
	betaDivergence = family{
		name: "beta", parameter: "B", formula: kernel.Beta, domain: poisson.domain,
		unscale: func(total, s, beta float64, _ totals) float64 { return total * math.Pow(s, -beta) },
	}
	huber = family{ // its threshold is scaled with the data
		name: "huber", parameter: "D", formula: kernel.Huber,
		unscale: func(total, s, _ float64, _ totals) float64 { return total / s / s },
	}
)

func odds(x float64) float64 { return (x + kernel.Floor) / (1 - x + kernel.Floor) }
