package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

var (
	// But for the first, these have about eight million cells.
	denseShapes = [][]int{
		{
			23,
			19,
			17,
		},
		{4001, 1999},
		{211, 199, 191},
		{2, 2003, 1999},
		{2003, 2, 1999},
		{2003, 1999, 2},
		{1e6, 4, 2},
		{2, 4, 1e6},
		{59, 53, 47, 55},
		{23, 25, 24, 22, 26},
		{13, 15, 14, 12, 16, 15},
	}
	listedShapes = [][]int{
		{
			20011,
			9973,
		},
		{3001, 2003, 997},
		{2, 5003, 4999},
		{1e6, 997, 101},
		{307, 293, 211, 101},
		{101, 97, 89, 83, 79},
		{53, 47, 43, 41, 37, 31},
	}
)

// A kind of data is made in some shapes.
type kind struct {
	name   string
	shapes [][]int
	make   func(shape []int) (tensor.Tensor, error)
	// work is about the number of operations in a sweep.
	work func(shape []int, rank float64) float64
}

const listedEntries = 500_000

var kinds = []kind{
	{"dense", denseShapes, withHoles(0), sharedWork},
	{
		"holes",
		denseShapes,
		withHoles(0.3),
		func(shape []int, rank float64) float64 { return ownWork(shape, tensor.Size(shape)/3, rank) },
	},
	{
		"sparse",
		listedShapes,
		func(shape []int) (tensor.Tensor, error) { return synth.RandomSparse(shape, listedEntries, 1) },
		sharedWork,
	},
	{"observed", listedShapes, func(shape []int) (tensor.Tensor, error) {
		x, err := synth.RandomSparse(shape, listedEntries, 1)
		if err != nil {
			return nil, err
		}
		return tensor.NewObserved(shape, x.Cells())
	}, func(shape []int, rank float64) float64 { return ownWork(shape, listedEntries, rank) }},
}

func withHoles(share float64) func([]int) (tensor.Tensor, error) {
	return func(shape []int) (tensor.Tensor, error) {
		rng, values := rand.New(rand.NewPCG(1, 2)), memory.Make[float64](int(tensor.Size(shape)))
		for k := range values {
			values[k] = rng.Float64()
			if rng.Float64() < share {
				values[k] = math.NaN()
			}
		}
		return tensor.NewDense(shape, values)
	}
}

func sharedWork(shape []int, rank float64) float64 {
	return float64(slices.Max(shape)) * rank * rank * 6
}

func ownWork(shape []int, entries, rank float64) float64 {
	return rank * rank * (2*entries*float64(len(shape)) + float64(slices.Max(shape))*rank)
}

// A fitter makes a few sweeps, and returns the time of its setup and of one of them.
type fitter func(ctx context.Context, x tensor.Tensor, rank int) (setup, sweep time.Duration, err error)

const surveySweeps = 4

func fitCP(method cp.Method, c cp.Constraint) fitter {
	return func(ctx context.Context, x tensor.Tensor, rank int) (setup, sweep time.Duration, err error) {
		r, err := cp.Fit(
			ctx, x, rank, cp.Options{Method: method, Constraint: c, Starts: 1, Tol: cp.NoTol, MaxIter: surveySweeps},
		)
		if err != nil {
			return 0, 0, err
		}
		return r.Setup, r.Solve / surveySweeps, nil
	}
}

// fitTucker takes the rank for the size of the core's cube root.
func fitTucker(ctx context.Context, x tensor.Tensor, rank int) (setup, sweep time.Duration, err error) {
	side := int(math.Round(math.Pow(float64(rank), min(1, 3/float64(len(x.Shape()))))))
	r, err := tucker.Fit(ctx, x, []int{side}, tucker.Options{Starts: 1, Tol: tucker.NoTol, MaxIter: surveySweeps})
	if err != nil {
		return 0, 0, err
	}
	return r.Setup, r.Solve / surveySweeps, nil
}

// BenchmarkShapes surveys methods, kinds of data, shapes and ranks for cliffs. It
// leaves out the sweeps that must take seconds.
func BenchmarkShapes(b *testing.B) {
	for _, k := range kinds {
		for _, shape := range k.shapes {
			data := sync.OnceValues(func() (tensor.Tensor, error) { return k.make(shape) })
			b.Run(k.name+"/"+strings.ReplaceAll(spaced(shape), " ", "x"), func(b *testing.B) {
				for _, m := range surveyedMethods {
					for _, rank := range surveyedRanks {
						if rank <= m.highestRank && k.work(shape, float64(rank)) < 2e10 {
							b.Run(
								fmt.Sprintf("%s/%d", m.name, rank), func(b *testing.B) { survey(b, m.fit, data, rank) },
							)
						}
					}
				}
			})
		}
	}
}

var surveyedMethods = []struct {
	name        string
	fit         fitter
	highestRank int
}{
	{"als", fitCP(cp.ALS, 0), 200},
	{"auto", fitCP(cp.Auto, 0), 200},
	{"line-search", fitCP(cp.LineSearch, 0), 200},
	{"gauss-newton", fitCP(cp.GaussNewton, 0), 200},
	{"hals", fitCP(cp.HALS, cp.NonNegative), 200},
	{"active-set", fitCP(cp.ActiveSet, cp.NonNegative), 200},
	{"pg", fitCP(cp.ProjectedGradient, cp.NonNegative), 200},
	{"mu", fitCP(cp.Multiplicative, cp.NonNegative), 200},
	{"l1", fitCP(cp.Auto, cp.L1), 200},
	{"smooth", fitCP(cp.Auto, cp.Smooth), 200},
	{"unimodal", fitCP(cp.Auto, cp.Unimodal), 200},
	{"ccd", fitCP(cp.CCD, 0), 50},
	{"em", fitCP(cp.EM, 0), 50},
	{"gibbs", fitCP(cp.Gibbs, 0), 50},
	{"tucker", fitTucker, 17},
}

func survey(b *testing.B, fit fitter, data func() (tensor.Tensor, error), rank int) {
	x, err := data()
	if err != nil {
		b.Fatal(err)
	}
	setup, sweep := time.Hour, time.Hour
	for b.Loop() {
		before, each, err := fit(b.Context(), x, rank)
		if err != nil {
			b.Skip(err)
		}
		setup, sweep = min(setup, before), min(sweep, each)
	}
	b.ReportMetric(setup.Seconds()*1000, "ms/setup")
	b.ReportMetric(sweep.Seconds()*1000, "ms/sweep")
}
