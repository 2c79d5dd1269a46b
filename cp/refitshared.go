package cp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// sharesPasses reports whether a slice that is drawn k times can be fitted as one that is
// multiplied by √k. That takes least squares on every cell, and scores that are free to scale.
func sharesPasses(x tensor.Tensor, mode int, o Options) bool {
	_, observed := x.(*tensor.Observed)
	complete := !observed && x.Missing() == 0 && o.Weights == nil && o.ZeroWeight == 0
	alternates := slices.Contains([]Method{"", Auto, ALS, HALS, ActiveSet, LineSearch}, o.Method)
	return complete && alternates && byLeastSquares(&o) && !o.Offsets && len(o.Symmetric) == 0 &&
		o.ConstraintOf(mode)&^NonNegative == 0
}

// refitTogether fits all resamples as the starts of one job.
func refitTogether(
	ctx context.Context, x tensor.Tensor, mode int, resamples [][]int, o Options,
) ([]*model.Model, error) {
	family := familyOf(job{ranks: []int{len(o.Start.Weights)}}, 0)
	newJob := family.NewEngine
	family.NewEngine = func(shared *fitting.Job) (fitting.Engine, error) {
		j, err := newJob(shared)
		return &sharedRefits{Engine: j, mode: mode, resamples: resamples}, err
	}
	outcomes, err := fitting.Fit(ctx, x, o, family)
	if err != nil {
		return nil, err
	}
	refits := make([]*model.Model, len(outcomes))
	for k, starts := range outcomes {
		refits[k] = starts[0].Model
	}
	return refits, nil
}

// sharedRefits is a job with a model for each resample. It neither mends nor judges them.
type sharedRefits struct {
	fitting.Engine
	mode      int
	resamples [][]int
	// squares holds the squared norm of each slice, over that of the data.
	squares []float64
}

func (s *sharedRefits) job() *job { return s.Engine.(*job) }

// Plan gives each start its own view of the job's one layout.
func (s *sharedRefits) Plan(ctx context.Context) (fitting.Plan, error) {
	j := s.job()
	plan, err := j.Plan(ctx)
	if err != nil {
		return plan, err
	}
	s.squares = make([]float64, j.Data.Shape()[s.mode])
	for index, v := range j.Data.All() {
		share := v / j.Data.Norm
		s.squares[index[s.mode]] += share * share
	}
	if slices.ContainsFunc(s.resamples, func(drawn []int) bool { return s.normOf(drawn) == 0 }) {
		return plan, fitting.Refuse("bootstrap", "so few samples hold anything that a resample is all zeros")
	}
	e := j.engine.(*leastSquares)
	plan.Models = len(s.resamples)
	plan.Begin = func(k int) driver.Method {
		scales := s.scalesOf(s.resamples[k])
		variant := *e
		variant.fuser = cpsolve.Fuser{}
		variant.Terms = slices.Clone(e.Terms)
		variant.Terms[0].Data = e.Terms[0].Data.(*cpsolve.Complete).WithScaledSlices(s.mode, scales, e.fuser.Pass(k))
		factors := j.starts.factors(j.Pool, 0, j.rank())
		cpsolve.ScaleRows(factors[s.mode], scales)
		return variant.begin(k, factors)
	}
	return plan, nil
}

// normOf returns the norm of a resample, over that of the data.
func (s *sharedRefits) normOf(drawn []int) float64 {
	return math.Sqrt(floats.Sum(numbers.Pick(s.squares, drawn)))
}

// scalesOf returns what to multiply the slices by, for a resample with the data's norm.
func (s *sharedRefits) scalesOf(drawn []int) []float64 {
	scales := make([]float64, len(s.squares))
	for _, i := range drawn {
		scales[i]++
	}
	norm := s.normOf(drawn)
	for i, count := range scales {
		scales[i] = math.Sqrt(count) / norm
	}
	return scales
}

// Model returns the model of a run's resample, with a row of scores for each draw.
func (s *sharedRefits) Model(_ context.Context, run *driver.Run, factors []linalg.Matrix) (*model.Model, error) {
	j, drawn := s.job(), s.resamples[run.Start]
	m := &model.Model{
		Kind:    model.CP,
		Weights: slices.Repeat([]float64{1 / j.engine.scale()}, j.rank()),
		Axes:    make([]tensor.Axis, len(factors)),
		Run:     &model.Run{Error: run.Best.Error, Objective: j.Objective(run.Best) * math.Pow(s.normOf(drawn), 2)},
	}
	m.Run.Loss, m.Run.Method = j.engine.describe()
	cpsolve.ScaleRows(factors[s.mode], linalg.Reciprocals(make([]float64, len(s.squares)), s.scalesOf(drawn)))
	for _, factor := range factors {
		m.Factors = append(m.Factors, linalg.Gonum(factor))
	}
	m.Factors[s.mode] = numbers.PickRows(m.Factors[s.mode], drawn)
	j.arrange(m)
	return m, nil
}

// Judge implements [fitting.Engine].
func (*sharedRefits) Judge(*driver.Run, *model.Model) []string { return nil }
