package diagnose

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Congruent is the congruence above which two loadings count as the same
// (Lorenzo-Seva and ten Berge 2006).
const Congruent = 0.95

// minSamples gives each quarter two samples.
const minSamples = 8

// splits lists the ways to pair the quarters A, B, C and D.
var splits = [][2]string{{"AC", "BD"}, {"AB", "CD"}, {"AD", "BC"}}

// A Split compares the models of two halves of the samples.
type Split struct {
	// Names holds each half's quarters, such as "AB" and "CD".
	Names [2]string
	// Models have their components in the order of the whole data's model.
	Models [2]*model.Model
	// Congruence holds, for each component, the least absolute cosine between
	// the halves' loadings in any mode but the samples'.
	Congruence []float64
	// WithWhole is the same between either half and the whole data's model.
	WithWhole []float64
}

// A Validation is the outcome of [SplitHalf].
type Validation struct {
	Splits []Split
	// Least is the least congruence of all, and Valid whether it is above [Congruent].
	Least float64
	Valid bool
	// Trivial says that a model of one component has that congruence. It is the shape that
	// all samples have in common, and comes back in any half, so it does not count as Valid.
	Trivial bool
}

// SplitHalf tests whether a model's components come back in independent halves
// of its data. As in drEEM and staRdom, it deals the samples of a mode in turn
// into four quarters, and compares AC with BD, AB with CD and AD with BC. Each
// half is fitted from its own starts, under the options that made the model.
func SplitHalf(
	ctx context.Context, x tensor.Tensor, m *model.Model, mode int, o cp.Options,
) (_ *Validation, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	o.Weights, _, err = fitting.AlignWeights(o.Weights, x)
	if err != nil {
		return nil, err
	}
	o.ExpandNonNegative()
	if err := canSplit(x, mode, o); err != nil {
		return nil, err
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	s, v := newSurveyor(x, independent(o)), &Validation{Least: 1}
	for _, names := range splits {
		found, err := s.split(ctx, x, []*model.Model{m}, mode, names)
		if err != nil {
			return nil, err
		}
		v.Splits = append(v.Splits, found[0])
		v.Least = min(v.Least, slices.Min(found[0].Congruence), slices.Min(found[0].WithWhole))
	}
	v.Trivial = v.Least > Congruent && m.Rank() == 1
	v.Valid = v.Least > Congruent && !v.Trivial
	return v, nil
}

// independent drops the options that tie a fit to one run.
func independent(o cp.Options) cp.Options {
	o.Start, o.Resume, o.Checkpoint, o.TargetError, o.TargetObjective = nil, nil, nil, 0, nil
	return o
}

func canSplit(x tensor.Tensor, mode int, o cp.Options) error {
	const what = "split-half validation"
	switch err := tensor.CheckMode(mode, len(x.Shape())); {
	case err != nil:
		return err
	case x.Shape()[mode] < minSamples:
		return notApplicable(
			what, "%s has %d samples, and it needs %d", fitting.ModeName(x.Axes(), mode), x.Shape()[mode], minSamples,
		)
	case slices.Contains(o.Symmetric, mode):
		return notApplicable(what, "%s is symmetric", fitting.ModeName(x.Axes(), mode))
	case coupled(o) || len(o.Fix) > 0:
		return notApplicable(what, "the halves would share side matrices or fixed factors")
	case fitting.Rotates(x, &o):
		return notApplicable(what, fitting.FreeRotation)
	}
	return nil
}

// split fits two halves at the rank of each of the whole data's models.
func (s surveyor) split(
	ctx context.Context, x tensor.Tensor, whole []*model.Model, mode int, names [2]string,
) ([]Split, error) {
	found, ranks := make([]Split, len(whole)), make([]int, len(whole))
	for k, m := range whole {
		ranks[k] = m.Rank()
	}
	for h, quarters := range names {
		models, err := s.fitHalf(ctx, x, ranks, mode, quarters)
		if err != nil {
			return nil, err
		}
		for k := range found {
			found[k].Models[h], err = align(models[k][0], whole[k], mode)
			if err != nil {
				return nil, err
			}
		}
	}
	for k := range found {
		a, b := found[k].Models[0], found[k].Models[1]
		found[k].Names = names
		for r := range ranks[k] {
			found[k].Congruence = append(found[k].Congruence, congruence(a, b, r, mode))
			found[k].WithWhole = append(
				found[k].WithWhole,
				min(congruence(a, whole[k], r, mode), congruence(b, whole[k], r, mode)),
			)
		}
	}
	return found, nil
}

func (s surveyor) fitHalf(
	ctx context.Context, x tensor.Tensor, ranks []int, mode int, quarters string,
) ([][]*model.Model, error) {
	var samples []int
	for i := range x.Shape()[mode] {
		if quarter := byte('A' + i%4); quarter == quarters[0] || quarter == quarters[1] {
			samples = append(samples, i)
		}
	}
	half, err := tensor.Select(x, mode, samples)
	if err == nil && s.Weights != nil {
		s.Weights, err = tensor.Select(s.Weights, mode, samples)
	}
	switch {
	case err != nil:
		return nil, err
	case half.Norm() == 0:
		return nil, notApplicable("split-half validation", "one half holds only zeros")
	case (s.Constraint|s.Constraints[mode])&cp.Orthogonal != 0 && len(samples) < slices.Max(ranks):
		return nil, notApplicable("split-half validation", "a half has too few samples for orthogonal scores")
	}
	s.Seed += uint64(quarters[0])<<8 + uint64(quarters[1]) // so that no two halves share a start
	return s.fit(ctx, half, ranks, false)
}

// align puts m's components in the order of another model's.
func align(m, to *model.Model, samples int) (*model.Model, error) {
	match, err := model.Compare(to, m, model.CompareOptions{Skip: []int{samples}})
	if err != nil {
		return nil, err
	}
	aligned := m.Clone()
	for _, pair := range match.Pairs {
		aligned.Weights[pair.A] = m.Weights[pair.B]
		for mode, f := range m.Factors {
			aligned.Factors[mode].SetCol(pair.A, mat.Col(nil, pair.B, f))
		}
	}
	return aligned, nil
}

// congruence returns the least absolute cosine between the loadings of
// component r in two models. It is 0 if either is dead.
func congruence(a, b *model.Model, r, samples int) float64 {
	if a.Weights[r] == 0 || b.Weights[r] == 0 {
		return 0
	}
	least := 1.0
	for mode := range a.Factors {
		if mode != samples {
			u, v := mat.Col(nil, r, rowsAs(b, a, mode)), mat.Col(nil, r, b.Factors[mode])
			least = min(least, math.Abs(floats.Dot(u, v))/floats.Norm(u, 2)/floats.Norm(v, 2))
		}
	}
	return least
}

// rowsAs returns m's factor with the rows of another model's, which [model.Compare]
// has found that it can have.
func rowsAs(other, m *model.Model, mode int) *mat.Dense {
	a, err := tensor.Align(m.Axes[mode], m.Shape()[mode], other.Axes[mode], other.Shape()[mode])
	if err != nil || a.Same() {
		return m.Factors[mode]
	}
	return a.Rows(m.Factors[mode])
}
