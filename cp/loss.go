package cp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/option"
)

// A Loss is the cost f(x, m) of giving the value m to a cell that holds x. To write
// one, implement the methods Value, Derivative and Domain of [option.Loss].
type Loss = option.Loss

// A Domain says where a loss is defined, and what its m means. Its fields Data,
// NonNegative and Link are described at [option.Domain].
type Domain = option.Domain

// A Range is a set of values that data may take.
type Range = option.Range

// The ranges.
const (
	AnyValue   = option.AnyValue
	ZeroOrMore = option.ZeroOrMore
	AboveZero  = option.AboveZero
	ZeroToOne  = option.ZeroToOne
)

// bounds returns the least and the greatest value in a range.
func bounds(r Range) (least, greatest float64) {
	switch r {
	case ZeroOrMore:
		return 0, math.Inf(1)
	case AboveZero:
		return math.SmallestNonzeroFloat64, math.Inf(1)
	case ZeroToOne:
		return 0, 1
	}
	return math.Inf(-1), math.Inf(1)
}

// The losses with no parameter.
var (
	// Gaussian is (x−m)²: least squares, the default.
	Gaussian Loss = named{family: &gaussian}
	// Poisson is m − x·log m, for counts. Up to a constant it is the generalised
	// Kullback-Leibler divergence, and x need not be whole.
	Poisson Loss = named{family: &poisson}
	// PoissonLog is eᵐ − x·m, for counts whose mean is eᵐ.
	PoissonLog Loss = named{family: &poissonLog}
	// BernoulliOdds is log(1+m) − x·log m, for binary data with odds m.
	BernoulliOdds Loss = named{family: &bernoulliOdds}
	// BernoulliLogit is log(1+eᵐ) − x·m, the cross-entropy of binary data.
	BernoulliLogit Loss = named{family: &bernoulliLogit}
	// Gamma is x/m + log m, for positive data whose noise grows with its size.
	Gamma Loss = named{family: &gamma}
	// Rayleigh is 2·log m + (π/4)(x/m)², for magnitudes with mean m.
	Rayleigh Loss = named{family: &rayleigh}
)

// NegativeBinomial returns (r+x)·log(1+m/r) − x·log(m/r), for counts with mean m
// and variance m + m²/r.
func NegativeBinomial(r float64) Loss { return named{&negativeBinomial, r} }

// Huber returns the loss that is d² up to d = |x−m| = delta, and linear beyond,
// so that outliers count for less.
func Huber(delta float64) Loss { return named{&huber, delta} }

// Beta returns m^β/β − x·m^(β−1)/(β−1). Its limits at 0 and 1 are [Gamma] and [Poisson].
func Beta(beta float64) Loss {
	switch beta {
	case 0:
		return Gamma
	case 1:
		return Poisson
	}
	return named{&betaDivergence, beta}
}

// LossNames lists what [ParseLoss] reads. A capital stands for a number.
func LossNames() (names []string) {
	for _, f := range families {
		names = append(names, strings.TrimSuffix(f.name+":"+f.parameter, ":"))
	}
	return names
}

var lossAliases = map[string]string{
	"normal": "gaussian", "frobenius": "gaussian", "kl": "poisson", "kullback-leibler": "poisson",
	"bernoulli": "bernoulli-logit", "cross-entropy": "bernoulli-logit", "itakura-saito": "gamma",
}

// ParseLoss returns the loss of a name such as "poisson" or "huber:0.25", in any
// letter case. It reads what these losses print as.
func ParseLoss(text string) (Loss, error) {
	name, number, hasNumber := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	name = strings.ReplaceAll(name, "_", "-")
	if lossAliases[name] != "" {
		name = lossAliases[name]
	}
	k := slices.IndexFunc(families, func(f *family) bool { return f.name == name })
	if k < 0 {
		return nil, fitting.Refuse("loss", "%q is not one of %s", text, strings.Join(LossNames(), ", "))
	}
	l := named{family: families[k]}
	if l.parameter == "" {
		if hasNumber {
			return nil, fitting.Refuse("loss", "%s takes no parameter", name)
		}
		return l, nil
	}
	var err error
	l.p, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return nil, fitting.Refuse("loss", "%s needs a number, as in %s:0.5", name, name)
	}
	if l.family == &betaDivergence {
		return Beta(l.p), l.check()
	}
	return l, l.check()
}

// named is a family with its parameter.
type named struct {
	*family
	p float64
}

func (l named) kernel(scale, weight float64) kernel.Loss {
	return kernel.Loss{Family: l.formula, P: l.p, Scale: scale, Weight: weight}
}

func (l named) Value(dst, x, m []float64) {
	slopes := linalg.Borrow[float64](1, len(dst))
	defer linalg.Return(slopes)
	kernel.Active.Loss(dst, slopes.Data, x, m[:len(dst)], l.kernel(1, 1))
}

func (l named) Derivative(dst, x, m []float64) {
	values := linalg.Borrow[float64](1, len(dst))
	defer linalg.Return(values)
	kernel.Active.Loss(values.Data, dst, x, m[:len(dst)], l.kernel(1, 1))
}

func (l named) Domain() Domain {
	if l.family == &betaDivergence && l.p < 0 {
		return gamma.domain
	}
	return l.domain
}

func (l named) String() string {
	if l.parameter == "" {
		return l.name
	}
	return fmt.Sprintf("%s:%v", l.name, l.p)
}

func (l named) check() error {
	const widestBeta = 5 // powers of the floor stay finite
	switch {
	case l.family == &betaDivergence && !(math.Abs(l.p) <= widestBeta):
		return fitting.Refuse("loss", "beta's parameter must be from %d to %d, not %v", -widestBeta, widestBeta, l.p)
	case l.family != &betaDivergence && l.parameter != "" && !(l.p > 0 && l.p <= math.MaxFloat64):
		return fitting.Refuse("loss", "%s's parameter must be a finite number above 0, not %v", l.name, l.p)
	}
	return nil
}

// RecordedName tells a named loss from a caller's own.
func (l named) RecordedName() string { return l.String() }
