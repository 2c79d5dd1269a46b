package condition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Measure names an effect size.
type Measure string

// The measures.
const (
	// AUC is for two groups: the chance that a member of the higher group has a greater
	// score than a member of the other. It runs from ½ to 1.
	AUC Measure = "auc"
	// EtaSquared is for more groups: the share of the variance of the scores' ranks that
	// lies between the groups, which is Kruskal and Wallis's H over n − 1.
	EtaSquared Measure = "eta_squared"
	// Correlation is for a number: Pearson's r.
	Correlation Measure = "correlation"
)

// Options are the choices of [Relate]. The zero value of each is its default.
type Options struct {
	// Permutations is 9999 by default, or 999 for more than 100,000 scores.
	Permutations int
	// Seed is 1 by default.
	Seed uint64
}

// A Relation says how each component's scores go with a condition.
type Relation struct {
	Condition Condition
	// Scores has a row for each sample, and a column for each component.
	Scores       *mat.Dense
	Measure      Measure
	Permutations int
	// Effects holds one for each component.
	Effects []Effect
}

// An Effect is the relation of one component.
type Effect struct {
	Size float64
	// P is the share of the permutations, counting the true order as one, in which any
	// component has as strong an effect (Westfall and Young's maximum statistic).
	P float64
	// Groups is nil for a number. Highest names the group whose scores rank highest.
	Groups  []Group
	Highest string
}

// A Group sums up a component's scores in one level of a category.
type Group struct {
	Name string
	// Members lists its samples.
	Members []int
	// Error is the standard error of Mean, or 0 for a group of one.
	Mean, Error float64
}

// Scores returns a mode's factor with any scaling within that mode undone, so that a
// sample which was scaled down for the fit has its own size again.
func Scores(m *model.Model, mode int) (*mat.Dense, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if err := tensor.CheckMode(mode, len(m.Factors)); err != nil {
		return nil, err
	}
	return m.UnscaledFactor(mode), nil
}

// Relate tests each column of the scores against the condition. Samples whose value is
// unknown are left out. Unlike [Condition.Check], it allows groups of one.
func Relate(ctx context.Context, scores *mat.Dense, c Condition, o Options) (_ *Relation, err error) {
	defer pool.Recover(&err)
	if err := cmp.Or(c.validate(), checkScores(scores, len(c.Values))); err != nil {
		return nil, err
	}
	if o.Permutations < 0 {
		return nil, fmt.Errorf("there cannot be %d permutations", o.Permutations)
	}
	t := newTest(scores, c)
	r := &Relation{
		Condition:    c,
		Scores:       scores,
		Measure:      c.measure(),
		Permutations: cmp.Or(o.Permutations, t.usualPermutations()),
	}
	ps, err := t.pValues(ctx, r.Permutations, cmp.Or(o.Seed, 1))
	if err != nil {
		return nil, err
	}
	for component, p := range ps {
		column := mat.Col(nil, component, scores)
		effect := Effect{P: p, Groups: c.Groups(column)}
		switch r.Measure {
		case Correlation:
			effect.Size = min(max(floats.Dot(t.values, t.columns[component]), -1), 1)
		case EtaSquared:
			effect.Size = min(t.explained(t.values, component), 1)
		case AUC:
			effect.Size = areaUnderCurve(numbers.Pick(column, c.Known()), t.values)
		}
		if c.Levels != nil {
			means := t.sums(t.values, component)
			floats.Div(means, t.sizes)
			effect.Highest = c.Levels[floats.MaxIdx(means)]
		}
		r.Effects = append(r.Effects, effect)
	}
	return r, nil
}

func checkScores(scores *mat.Dense, samples int) error {
	if scores == nil || scores.IsEmpty() {
		return errors.New("there are no scores")
	}
	if rows, _ := scores.Dims(); rows != samples {
		return fmt.Errorf("there are scores for %d samples, and a condition for %d", rows, samples)
	}
	for i := range samples {
		if !numbers.AllFinite(scores.RawRowView(i)) {
			return fmt.Errorf("the scores of sample %d are not finite", i+1)
		}
	}
	return nil
}

func (c Condition) measure() Measure {
	switch len(c.Levels) {
	case 0:
		return Correlation
	case 2:
		return AUC
	}
	return EtaSquared
}

// Groups sums up one score for each sample by level. It is nil for a number.
func (c Condition) Groups(scores []float64) (groups []Group) {
	if c.Levels == nil {
		return nil
	}
	for level, members := range c.members() {
		mean, deviation := stat.MeanStdDev(numbers.Pick(scores, members), nil)
		group := Group{Name: c.Levels[level], Members: members, Mean: mean}
		if len(members) > 1 {
			group.Error = stat.StdErr(deviation, float64(len(members)))
		}
		groups = append(groups, group)
	}
	return groups
}

// areaUnderCurve returns the greater of Mann and Whitney's two U, over the number of
// pairs. The levels are 0 and 1.
func areaUnderCurve(scores, levels []float64) float64 {
	ones := floats.Sum(levels)
	zeros := float64(len(levels)) - ones
	u := floats.Dot(midranks(scores), levels) - ones*(ones+1)/2
	return max(u, ones*zeros-u) / (ones * zeros)
}

// midranks ranks values from 1, and gives those that tie the mean of their ranks.
func midranks(values []float64) []float64 {
	sorted := slices.Clone(values)
	order := make([]int, len(values))
	floats.Argsort(sorted, order)
	ranks := make([]float64, len(values))
	for first := 0; first < len(sorted); {
		end := first + 1
		for end < len(sorted) && sorted[end] == sorted[first] {
			end++
		}
		for _, i := range order[first:end] {
			ranks[i] = float64(first+1+end) / 2
		}
		first = end
	}
	return ranks
}

// standardised centres values in place, and scales them to unit norm unless they are all alike.
func standardised(values []float64) []float64 {
	if floats.Min(values) == floats.Max(values) {
		clear(values)
		return values
	}
	floats.Scale(1/floats.Norm(values, math.Inf(1)), values) // so that the sum cannot overflow
	floats.AddConst(-stat.Mean(values, nil), values)
	floats.Scale(1/floats.Norm(values, 2), values)
	return values
}
