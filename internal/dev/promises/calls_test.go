package promises

import (
	"context"
	"io"
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
	"github.com/polyad-go/polyad/tucker"
)

// counts returns small counts with zeros among them, and every gap-th missing.
func counts(gap int, shape ...int) *tensor.Dense {
	x := testkit.Must(tensor.NewDense(shape, make([]float64, int(tensor.Size(shape)))))
	for e := range x.Values() {
		x.Values()[e] = float64((e*e + e/5) % 7)
		if gap > 0 && e%gap == 0 {
			x.Values()[e] = math.NaN()
		}
	}
	x.Axes()[0] = tensor.Axis{Name: "who", Labels: []string{"a", "b", "c", "d", "e", "f", "g", "h"}}
	return x
}

// calls lists functions with sound arguments, which are the same every time.
// A context is left out.
func calls(folder string) [][]any {
	ctx, path := context.Background(), func(name string) string { return filepath.Join(folder, name) }
	x, matrix, gappy := counts(0, 8, 5, 8), counts(0, 8, 5), counts(11, 8, 5, 8)
	sparse, observed := testkit.Must(tensor.ToSparse(x)), testkit.Must(tensor.ToObserved(gappy))
	x.Axes()[2].Labels = x.Axes()[0].Labels
	sparse.Axes()[2].Labels = sparse.Axes()[0].Labels
	cells := tensor.Cells{Index: [][]int32{{3, 0}, {1, 0}, {2, 0}}, Values: []float64{1, 2}}
	sides := []tensor.Side{{Modes: []int{0}, Data: counts(0, 8, 3)}}
	steps := model.Steps{Center: []int{2, 0}, Scale: []int{1}}

	brief := cp.Options{MaxIter: 5, Starts: 2, Threads: 2}
	with := func(change func(*cp.Options)) cp.Options { o := brief; change(&o); return o }
	m := testkit.Must(cp.Fit(ctx, x, 2, with(func(o *cp.Options) { o.Constraint = cp.NonNegative }))).Model
	other := testkit.Must(cp.Fit(ctx, x, 2, brief)).Model
	gibbs := testkit.Must(
		cp.Fit(ctx, observed, 2, with(func(o *cp.Options) { o.Method, o.Starts = cp.Gibbs, 0 })),
	).Model
	parts := testkit.Must(nmf.Fit(ctx, matrix, 2, nmf.Options{Options: brief})).Model
	core := testkit.Must(tucker.Fit(ctx, x, []int{2}, tucker.Options{MaxIter: 5})).Model
	graph := testkit.Must(kg.Fit(ctx, sparse, kg.Options{Rank: 4, MaxIter: 2})).Model
	rated := testkit.Must(cp.Fit(ctx, counts(3, 8, 5), 2, brief)).Model
	testkit.Must(0, rated.Remember(counts(3, 8, 5)))
	testkit.Must(0, tensorio.WriteModel(path("model.npz"), m))
	testkit.Must(0, tensorio.Write(path("long.csv"), sparse, tensorio.WriteOptions{}))
	page := testkit.Must(report.New(ctx, m, report.Options{}))
	trips, links, err := travel.City{Side: 3, Drivers: 3, Trips: 60, Days: 2}.Simulate()
	trips, later := testkit.Must(trips, err).Split(trips.List[45].Start())
	journey := travel.Options{Links: links, MaxIter: 2}
	roads := testkit.Must(travel.Fit(ctx, trips, journey)).Model
	estimator := testkit.Must(travel.Open(roads))
	columns := []tensorio.Column{{Name: "n", Numbers: []float64{2, 1}}}

	list := [][]any{
		{
			cp.Fit,
			x,
			2,
			with(func(o *cp.Options) { o.Start, o.Starts, o.Fix, o.Order = m, 0, []int{2, 1}, []int{2, 0, 1} }),
		},
		{cp.Fit, x, 2, with(func(o *cp.Options) { o.Resume = other })},
		{cp.Fit, x, 2, with(func(o *cp.Options) { o.Symmetric = []int{2, 0} })},
		{cp.Fit, gappy, 2, with(func(o *cp.Options) { o.Preprocess, o.Weights, o.Offsets = steps, x, true })},
		{
			cp.Fit,
			sparse,
			2,
			with(func(o *cp.Options) { o.Loss, o.Constraints = cp.Poisson, map[int]cp.Constraint{1: cp.NonNegative} }),
		},
		{
			cp.Fit,
			observed,
			2,
			with(func(o *cp.Options) { o.Sides, o.Constraints = sides, map[int]cp.Constraint{1: cp.Smooth} }),
		},
		{cp.FitRanks, sparse, []int{2, 1}, brief},
		{cp.Project, m, gappy, 0, cp.Options{}},
		{cp.Replay, m},
		{nmf.Fit, matrix, 2, nmf.Options{Options: cp.Options{Start: parts, MaxIter: 5}}},
		{nmf.ChooseRank, matrix, nmf.Options{Options: brief}},
		{nmf.Project, parts, matrix, cp.Options{}},
		{nmf.Replay, parts},
		{tucker.Fit, sparse, []int{9, 2, 2}, tucker.Options{MaxIter: 5}},
		{tucker.Fit, x, []int{2}, tucker.Options{MaxIter: 5, Start: core, Fix: []int{2, 1}}},
		{
			tucker.Fit,
			observed,
			[]int{2},
			tucker.Options{MaxIter: 5, Sides: sides, Weights: x, NonNegativeModes: []int{2, 1}},
		},
		{tucker.Project, core, x, 0, tucker.Options{}},
		{tucker.Replay, core},
		{kg.Fit, sparse, kg.Options{Rank: 4, MaxIter: 2}},
		{kg.Fit, sparse, kg.Options{Rank: 4, MaxIter: 2, Valid: sparse}},
		{kg.Ask, graph, kg.Query{Head: "a", Relation: "1"}},
		{kg.Evaluate, graph, sparse, kg.EvaluateOptions{Known: sparse}},
		{cluster.Mode, m, 0, cluster.Options{Groups: 2}},
		{cluster.NewConsensus, []*model.Model{m, other}, 0},
		{cluster.Hierarchy, m.Factors[0], cluster.Average},
		{report.New, m, report.Options{Data: gappy, Warnings: []string{"b", "a"}}},
		{(*report.Page).Write, page, io.Discard},
		{
			tensorio.Read,
			path("long.csv"),
			tensorio.Options{Modes: []string{"3", "1", "2"}, Value: "4", Absent: tensorio.AbsentZero},
		},
		{tensorio.ReadModel, path("model.npz")},
		{tensorio.ReadCells, path("long.csv"), tensorio.Options{Like: m}},
		{
			tensorio.WriteCells,
			path("cells.csv"),
			testkit.Must(tensorio.ReadCells(path("long.csv"), tensorio.Options{Like: m})),
		},
		{tensorio.WriteTable, path("table.csv"), columns[0]},
		{model.Compare, m, other, model.CompareOptions{}},
		{model.NewCP, m.Weights, m.Factors[0], m.Factors[1]},
		{model.NewNMF, parts.Weights, parts.Factors[0], parts.Factors[1]},
		{model.NewTucker, core.Core, core.Factors[0], core.Factors[1], core.Factors[2]},
		{model.NewScore, cells, []float64{2, 1}},
		{model.Preprocess, gappy, steps},
		{(*model.Model).Dense, core},
		{(*model.Model).Interval, gibbs, cells, 0.9},
		{(*model.Model).Leverage, m, 0},
		{(*model.Model).Predict, m, cells},
		{(*model.Model).Score, core, cells},
		{(*model.Model).Scores, core, 0},
		{(*model.Model).Shares, m, 0},
		{(*model.Model).SliceFits, m, sparse},
		{(*model.Model).UnscaledFactors, m},
		{(*model.Model).Validate, m},
		{diagnose.CoreConsistency, x, m},
		{diagnose.Ranks, x, []int{2, 1}, diagnose.Options{Options: brief}},
		{diagnose.SplitHalf, x, m, 0, brief},
		{complete.Fit, observed, complete.Options{Rank: 2, Fit: cp.Options{MaxIter: 5, Sides: sides}}},
		{complete.Filled, m, gappy},
		{recommend.Top, rated, recommend.Query{Mode: 1, For: map[int]int{0: 1}}},
		{recommend.Top, rated, recommend.Query{Mode: 1, Rated: map[int]float64{0: 1, 2: 3}}},
		{
			recommend.Evaluate,
			rated,
			tensor.Cells{Index: [][]int32{{3, 0}, {0, 0}}, Values: []float64{4, 5}},
			recommend.Query{Mode: 1},
		},
		{travel.Fit, trips, journey},
		{travel.Open, roads},
		{(*travel.Estimator).Estimate, estimator, travel.Query{Path: trips.Links[:1], Depart: estimator.End()}},
		{(*travel.Estimator).Evaluate, estimator, later, 2},
		{(*travel.Estimator).Fold, estimator, later},
	}
	for _, extension := range []string{".npz", ".mat", ".txt", ".xlsx"} {
		list = append(
			list,
			[]any{tensorio.WriteModel, path("m" + extension), m},
			[]any{tensorio.Write, path("x" + extension), sparse, tensorio.WriteOptions{}},
		)
	}
	return list
}

// hollow lists values that hold nothing, to put in place of an argument or option.
var hollow = []any{
	(*tensor.Dense)(nil),
	new(tensor.Dense),
	(*tensor.Sparse)(nil),
	new(model.Model),
	new(mat.Dense),
	new(report.Page),
	new(tensorio.CellFile),
	[]*model.Model{nil, nil},
	[]tensor.Side{{Modes: []int{0}}},
	new(travel.Trips),
	new(travel.Links),
	new(travel.Estimator),
}
