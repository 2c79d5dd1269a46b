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
}

// rulesFor lists the rules that have one of the periods.
func rulesFor(periods []int) (rules []rule) {
	for _, period := range periods {
		for _, halfLife := range []float64{math.Inf(1), 8, 3, 1.5, 0.7} {
			for _, persistence := range []float64{0, 0.5, 0.95} {
				rules = append(rules, rule{period, halfLife, false, persistence}, rule{period, halfLife, true, persistence})
			}
		}
	}
	return rules
}

// moments are the discounted means and sums of products of times t and values y.
type moments struct{ weight, t, y, tt, ty float64 }

func (m *moments) add(discount, t, y float64) {
	before := discount * m.weight
	m.weight = before + 1
	dt, dy := t-m.t, y-m.y
	m.t += dt / m.weight
	m.y += dy / m.weight
	m.tt = discount*m.tt + dt*dt*before/m.weight
	m.ty = discount*m.ty + dt*dy*before/m.weight
}

// A tracker follows one series under a rule.
type tracker struct {
	rule
	discount float64
	phases   []moments
	// all stands in for a phase that has had no value.
	all moments
	// tt and ty are the sums of those moments over the phases.
	tt, ty float64
	// residual is what the rule does not explain of the last value, which came at the time last.
	residual float64
	last     int
}

func (r rule) track() *tracker {
	return &tracker{rule: r, discount: math.Exp2(-1 / r.halfLife), phases: make([]moments, r.period)}
}

// add takes the value at time t, which may be NaN.
func (k *tracker) add(t int, y float64) {
	if math.IsNaN(y) {
		return
	}
	phase := &k.phases[t%k.period]
	k.tt -= phase.tt
	k.ty -= phase.ty
	phase.add(k.discount, float64(t), y)
	k.tt += phase.tt
	k.ty += phase.ty
	k.all.add(1, float64(t), y)
	k.residual = y - k.fitted(t)
	k.last = t
}

func (k *tracker) fitted(t int) float64 {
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
func (r rule) addErrors(errors, series []float64, first, ahead int) {
	const mostForecasts = 8 // of one time
	stride := (ahead + mostForecasts - 1) / mostForecasts
	k := r.track()
	predicted := make([]float64, min(ahead, len(series)))
	for t, y := range series {
		if t >= first && (t-first)%stride == 0 {
			for step, p := range k.predict(predicted[:min(ahead, len(series)-t)], t) {
				if miss := series[t+step] - p; !math.IsNaN(miss) {
					errors[t+step] += miss * miss
				}
			}
		}
		k.add(t, y)
	}
}
