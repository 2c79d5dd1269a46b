package forecast

import "math"

// A rule continues a series by discounted least squares (Brown 1963). It fits a level
// for each phase of a period, and perhaps one slope.
type rule struct {
	period int
	// halfLife is the age, in periods, at which a value counts half.
	halfLife float64
	trend    bool
	// persistence is the share of the last residual that is left after each step.
	persistence float64
	// analogue takes for the level the mean of the recent slices that are most like the last.
	// It tells working days from the weekend before there are weeks enough to show a period.
	analogue bool
}

// logPrior favours simple rules, which matters while a history is short.
func (r rule) logPrior() (sum float64) {
	const oddsOfEachPart = 0.15
	for _, has := range []bool{r.period > 1, !math.IsInf(r.halfLife, 1), r.trend, r.persistence > 0} {
		if has {
			sum += math.Log(oddsOfEachPart)
		}
	}
	return sum
}

// rulesFor lists the rules that have one of the periods.
func rulesFor(periods []int) (rules []rule) {
	for _, period := range periods {
		for _, halfLife := range []float64{math.Inf(1), 8, 3, 1.5, 0.7, 0.35} {
			for _, persistence := range []float64{0, 0.5, 0.95} {
				for _, trend := range []bool{false, true} {
					r := rule{period: period, halfLife: halfLife, trend: trend, persistence: persistence}
					rules = append(rules, r)
				}
			}
		}
		if period == 1 {
			rules = append(rules, rule{period: 1, halfLife: math.Inf(1), analogue: true})
		}
	}
	return rules
}

// moments are the discounted means and sums of products of times t and values y.
type moments struct{ weight, t, y, tt, ty float64 }

func (m *moments) add(discount, weight, t, y float64) {
	before := discount * m.weight
	m.weight = before + weight
	dt, dy := t-m.t, y-m.y
	share := weight / m.weight
	m.t += share * dt
	m.y += share * dy
	m.tt = discount*m.tt + dt*dt*before*share
	m.ty = discount*m.ty + dt*dy*before*share
}

// A tracker follows one series under a rule.
type tracker struct {
	rule
	discount float64
	series   []float64
	// weights holds one for each time, or is nil. Alike is that of a likeness.
	weights []float64
	alike   [][]int
	phases  []moments
	// all stands in for a phase that has had no value.
	all moments
	// tt and ty are the sums of those moments over the phases.
	tt, ty float64
	// residual is what the rule does not explain of the last value, which came at the time last.
	residual float64
	last     int
}

func (r rule) track(series []float64, like likeness) *tracker {
	return &tracker{
		rule:     r,
		discount: math.Exp2(-1 / r.halfLife),
		weights:  like.weights[r.period],
		series:   series,
		alike:    like.alike,
		phases:   make([]moments, r.period),
	}
}

// add takes in the value at time t, which may be NaN.
func (k *tracker) add(t int) {
	y := k.series[t]
	if math.IsNaN(y) {
		return
	}
	weight := 1.0
	if k.weights != nil {
		weight = k.weights[t]
	}
	phase := &k.phases[t%k.period]
	k.tt -= phase.tt
	k.ty -= phase.ty
	phase.add(k.discount, weight, float64(t), y)
	k.tt += phase.tt
	k.ty += phase.ty
	k.all.add(1, weight, float64(t), y)
	k.last = t
	k.residual = y - k.fitted(t)
}

func (k *tracker) fitted(t int) float64 {
	if k.analogue {
		sum := 0.0
		for _, u := range k.alike[k.last] {
			sum += k.series[u]
		}
		return sum / max(1, float64(len(k.alike[k.last])))
	}
	phase := &k.phases[t%k.period]
	if phase.weight == 0 {
		phase = &k.all
	}
	if !k.trend || k.tt <= 0 {
		return phase.y
	}
	return phase.y + k.ty/k.tt*(float64(t)-phase.t)
}

// predict fills values with the forecasts from the time first on.
func (k *tracker) predict(values []float64, first int) []float64 {
	residual := k.residual * math.Pow(k.persistence, float64(first-k.last))
	for step := range values {
		values[step] = k.fitted(first+step) + residual
		residual *= k.persistence
	}
	return values
}

// addErrors adds to errors[t] the squared errors of the rule's forecasts of time t, made
// up to some steps earlier and from the time first on (Tashman 2000).
func (r rule) addErrors(errors, series []float64, like likeness, first, ahead int) {
	const mostForecasts = 8 // of one time
	stride := (ahead + mostForecasts - 1) / mostForecasts
	k := r.track(series, like)
	predicted := make([]float64, min(ahead, len(series)))
	for t := range series {
		if t >= first && (t-first)%stride == 0 {
			for step, p := range k.predict(predicted[:min(ahead, len(series)-t)], t) {
				if miss := series[t+step] - p; !math.IsNaN(miss) {
					errors[t+step] += miss * miss
				}
			}
		}
		k.add(t)
	}
}
