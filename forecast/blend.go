package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A blend is a weighted average of rules, which is steadier than the best one
// (Bates and Granger 1969).
type blend struct {
	rules   []rule
	weights []float64
}

// blendFor weighs rules by the likelihood of the errors that they made on some series.
//
// It is that of Student's t with 3 degrees of freedom, so that one holiday does not condemn
// a rule: −2·Σ log(typical + squared error) over the times, where typical is the best rule's mean.
func blendFor(rules []rule, columns [][]float64, like likeness, ahead int) blend {
	const mostTested = 60 // errors are not independent, so more times are little more evidence
	end := len(columns[0])
	longest := slices.MaxFunc(rules, func(a, b rule) int { return a.period - b.period }).period
	first := max(1, min(max(end/3, longest), end-1))
	errors := make([][]float64, len(rules))
	typical, largest := math.Inf(1), 0.0
	for k, rule := range rules {
		byTime := make([]float64, end)
		for _, column := range columns {
			rule.addErrors(byTime, column, like, first, ahead)
		}
		errors[k] = byTime[first:]
		typical = min(typical, floats.Sum(errors[k])/float64(end-first))
		largest = max(largest, slices.Max(errors[k]))
	}
	typical += 1e-14*largest + math.SmallestNonzeroFloat64
	evidence := min(1, mostTested/float64(end-first))
	weights := make([]float64, len(rules))
	for k, rule := range rules {
		weights[k] = rule.logPrior()
		for _, e := range errors[k] {
			weights[k] -= 2 * evidence * math.Log(typical+e)
		}
	}
	total := floats.LogSumExp(weights)
	for k, logWeight := range weights {
		weights[k] = math.Exp(logWeight - total)
	}
	return blend{rules, weights}
}

func (b blend) predict(series []float64, like likeness, ahead int) []float64 {
	const negligible = 1e-9
	future := make([]float64, ahead)
	predicted := make([]float64, ahead)
	for k, rule := range b.rules {
		if b.weights[k] < negligible {
			continue
		}
		tracker := rule.track(series, like)
		for t := range series {
			tracker.add(t)
		}
		floats.AddScaled(future, b.weights[k], tracker.predict(predicted, len(series)))
	}
	return future
}
