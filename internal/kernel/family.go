package kernel

import "math"

// A Family is a loss f(x, m) with a parameter p, from table 1 of Hong, Kolda and
// Duersch (SIAM Review 62, 2020).
type Family int

// The families.
const (
	Gaussian Family = iota
	Poisson
	PoissonLog
	BernoulliOdds
	BernoulliLogit
	Gamma
	Rayleigh
	NegativeBinomial
	Beta
	Huber
)

// Floor is added to m in logarithms and divisors, where typical data is about 1.
const Floor = 1e-30

// A Loss is Weight·f(Scale·x, m).
type Loss struct {
	Family           Family
	P, Scale, Weight float64
}

// Loss sets values to the loss at each x and m, and slopes, which may be m, to its
// derivative by m. A nil x is all zeros.
func (t *Table) Loss(values, slopes, x, m []float64, l Loss) {
	hasX := x != nil
	if !hasX {
		x = m
	}
	for i := 0; i < len(m); i += longestCall {
		n := min(longestCall, len(m)-i)
		_, _, _ = values[i+n-1], slopes[i+n-1], x[i+n-1]
		t.loss(&values[i], &slopes[i], &x[i], &m[i], n, int(l.Family), l.P, l.Scale, l.Weight, hasX)
	}
}

func lossGo(values, slopes, x, m *float64, n, family int, p, scale, weight float64, hasX bool) {
	for i, model := range span(m, 0, n) {
		data := 0.0
		if hasX {
			data = scale * *element(x, i)
		}
		f, slope := Family(family).at(data, model, p)
		*element(values, i), *element(slopes, i) = weight*f, weight*slope
	}
}

// at returns f(x, m) and ∂f/∂m.
func (family Family) at(x, m, p float64) (f, slope float64) {
	u := m + Floor
	switch family {
	case Gaussian:
		return (m - x) * (m - x), 2 * (m - x)
	case Poisson:
		return m - timesLog(x, u), 1 - x/u
	case PoissonLog:
		mean := math.Exp(m)
		return mean - x*m, mean - x
	case BernoulliOdds:
		return math.Log(1+m) - timesLog(x, u), 1/(1+m) - x/u
	case BernoulliLogit: // log(1+eᵐ) = max(m, 0) + log(1+e^−|m|), which cannot overflow
		small := math.Exp(-math.Abs(m))
		if m < 0 {
			return math.Log(1+small) - x*m, small/(1+small) - x
		}
		return math.Log(1+small) + (m - x*m), 1/(1+small) - x
	case Gamma:
		return x/u + math.Log(u), (1 - x/u) / u
	case Rayleigh:
		square := (x / u) * (x / u)
		return 2*math.Log(u) + math.Pi/4*square, (2 - math.Pi/2*square) / u
	case NegativeBinomial:
		return (p+x)*math.Log(1+m/p) - timesLog(x, m/p+Floor), (p+x)/(p+m) - x/u
	case Beta:
		power := math.Exp((p - 2) * math.Log(u))
		return power * u * (u/p - x/(p-1)), power * (u - x)
	default: // Huber
		inner := max(-p, min(m-x, p))
		return inner * (2*(m-x) - inner), 2 * inner
	}
}

// timesLog returns x·log u, and spares the zeros of sparse data the logarithm.
func timesLog(x, u float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(u)
}
