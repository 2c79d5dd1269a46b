package cp

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/internal/method/hooi"
	"github.com/polyad-go/polyad/tensor"
)

// rehearse finds the first start, where that suits the job, by fitting a
// Tucker compression of the data from its singular vectors (Bro and Andersson 1998).
// Those sweeps cost next to nothing, and leave few to make on the data. They also
// find the weak components that random starts lose to a strong one.
func (j *job) rehearse(ctx context.Context) error {
	e := j.rehearsed()
	if e == nil {
		return nil
	}
	ranks := j.compressedRanks()
	sweeps := rehearsalSweeps(e, j.Data.WholeShape(), ranks)
	if sweeps == 0 {
		return nil
	}
	// To go on without it would make the result depend on the memory that is free.
	_, need := layout.ProjectorBytes(j.Data.Shape(), ranks)
	if j.Data.Streamed() {
		need = 0
	}
	if err := memory.Check("the rehearsal, which `init=random` leaves out,", need); e.Split.All().Any(err != nil) {
		return cmp.Or(err, group.ErrElsewhere)
	}
	svd := *j.starts
	svd.leading = j.compress(ctx, e, ranks)
	if svd.leading == nil {
		return nil
	}
	settings := fitting.Settings(&j.Options, e.objective, nil)
	settings = driver.Settings{
		Tol:     settings.Tol,
		MaxIter: min(sweeps, j.MaxIter),
		Reached: settings.Reached,
		Width:   1,
		Group:   e.Split.All(),
	}
	// Singular vectors that are cut to be nonnegative may lose a component for good, so
	// the random start has its turn too.
	from := []*starter{&svd, j.starts}
	begin := func(k int) driver.Method { return e.begin(0, from[k].factors(j.Pool, 0, j.rank())) }
	if runs, _ := driver.Minimise(ctx, len(from), begin, settings); runs != nil { // or else they diverged
		j.starts.first = runs[0].Model()
	}
	return nil
}

// rehearsed returns a copy of the engine, or nil if the job is not one to rehearse.
// Starts that are all kept are compared with each other, and so must be drawn alike.
func (j *job) rehearsed() *leastSquares {
	e, squares := j.engine.(*leastSquares)
	_, dense := j.Data.Tensor.(*tensor.Dense)
	if !squares || !dense || j.Init != Rehearsed || j.Method != Auto || j.Tol == NoTol || j.Given() != nil ||
		len(e.Terms) > 1 || j.Offsets || j.KeepsEveryStart() {
		return nil
	}
	if _, complete := e.Terms[0].Data.(*cpsolve.Complete); !complete {
		return nil
	}
	variant := *e
	variant.Terms = slices.Clone(e.Terms)
	variant.fuser = cpsolve.Fuser{}
	return &variant
}

// compressedRanks rounds the rank up to whole vectors, which cost no more.
func (j *job) compressedRanks() []int {
	var ranks []int
	for _, size := range j.Data.WholeShape() {
		ranks = append(ranks, min(size, (j.rank()+3)&^3))
	}
	return ranks
}

// rehearsalSweeps returns how many sweeps over a core of those ranks to allow: none if
// they would save little time, or the compression would take much memory.
func rehearsalSweeps(e *leastSquares, shape, ranks []int) int {
	const (
		fewest                 = 30 // sweeps over the core
		tiny                   = 1 << 16
		mostShare, freeOfShare = 0.25, 1 << 22
	)
	rank := slices.Max(ranks)
	cells := tensor.Size(shape)
	budget := 10.0 // sweeps over the data
	if len(shape) == 2 {
		// A matrix's core keeps much of its noise, so the last sweeps over it would lead nowhere.
		budget = 2
	} else if cells <= tiny {
		return fewest
	}
	// A projection contracts one of the two modes that shrink most.
	kept := layout.KeptShares(shape, ranks)
	rows := e.SolveCost(rank)
	sweeps := budget * e.SweepCost(rank) / (rows + float64(len(shape))*layout.CompressedCost(shape, ranks, rank))
	if sweeps < fewest || kept[1] > mostShare && kept[1]*cells > freeOfShare {
		return 0
	}
	return int(sweeps)
}

// compress replaces an engine's data by a Tucker model of those ranks, and returns its
// factors, or nil if ctx is cancelled. The data keeps its norm, so that the objective
// counts what the compression leaves out.
func (j *job) compress(ctx context.Context, e *leastSquares, ranks []int) []linalg.Matrix {
	const stream = -5 // of the seed's
	bases := make([]linalg.Matrix, len(ranks))
	for mode, size := range j.Data.WholeShape() {
		bases[mode] = fitting.RandomFactor(j.Pool, j.starts.key.With(stream).With(mode), size, ranks[mode], nil, false)
	}
	core := hooi.Sketch(ctx, j.Pool, layout.NewDenseProjector(j.Pool, j.Data.Array(), e.dataScale), e.Split, bases)
	if core == nil {
		return nil
	}
	compressed := *e.Terms[0].Data.(*cpsolve.Complete)
	whole := layout.NewCompressed(j.Pool, bases, core, j.FreeModes)
	compressed.Layout = whole
	if e.Split != nil {
		compressed.Layout = whole.Slices(e.Split.Mode, e.Split.First, e.Split.First+j.Data.Shape()[e.Split.Mode])
	}
	e.Terms[0].Data = &compressed
	return bases
}
