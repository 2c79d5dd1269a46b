package tucker

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/tuckersolve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// general is the engine of ALS and SGD.
type general struct {
	*job
	// ctx is the fit's, for the sweeps that make a start.
	ctx     context.Context
	problem tuckersolve.Problem
	// scales holds what each term's data is multiplied by.
	scales []float64
	// mean is that of the known cells, and spread the share of their squares that it leaves.
	mean, spread float64
	// features holds the starts of the factors that sides have to themselves.
	features []linalg.Matrix
}

func (j *job) newGeneral(ctx context.Context) (engine, error) {
	const copies = 12 // of a core, in conjugate gradients
	need := j.factorBytes(3+max(j.Starts, 1)) + 8*copies*tensor.Size(j.ranks)
	if err := memory.Check("a core of "+tensor.FormatShape(j.ranks)+" with its factors", need); err != nil {
		return nil, err
	}
	term, scale, err := j.newTerm(j.Data, j.Compaction, j.Coverage, j.ranks)
	if err != nil {
		return nil, err
	}
	term.Factors, term.Weight = numbers.Below(len(j.ranks)), 1
	term.NonNegative = j.nonNegativeCore()
	term.Fixed = j.scoring != nil
	e := &general{job: j, ctx: ctx, scales: []float64{scale}}
	e.mean, e.spread = j.Data.Level(j.Pool)
	e.problem = tuckersolve.Problem{
		Pool:  j.Pool,
		Split: j.split,
		Terms: []tuckersolve.Term{term},
		Order: slices.Clone(j.FreeModes),
		Learn: j.learns(),
		Ridge: max(j.L2, 0),
	}
	for mode, rank := range j.ranks {
		factor := tuckersolve.Factor{NonNegative: j.nonNegative(mode)}
		if graph := j.Coupling.Graphs[mode]; graph != nil {
			factor.Similar = tuckersolve.NewGraph(j.Pool, graph, rank)
		}
		if j.scoring != nil && !j.Fixes(mode) {
			factor.Like, _ = unitRMS(linalg.View(j.scoring.Factors[mode]))
			factor.Penalty = j.scoringPenalty(mode)
		}
		e.problem.Factors = append(e.problem.Factors, factor)
	}
	for _, side := range j.Coupling.Sides {
		if err := e.addSide(side); err != nil {
			return nil, fitting.BlameSide("side", side, err)
		}
	}
	return e, nil
}

// learns reports whether the penalty is learnt from the data.
func (j *job) learns() bool {
	return j.method == ALS && j.L2 == 0 && j.uncertain() && !j.scoresUnderPenalty()
}

// nonNegativeCore reports whether the core is constrained. It can be only if every
// factor is nonnegative, since any other could take up its signs.
func (j *job) nonNegativeCore() bool {
	for mode := range j.ranks {
		if !j.nonNegative(mode) && !j.NonNegative {
			return false
		}
	}
	return true
}

// defaultSideWeight gives a side its full say, since its noise is learnt.
const defaultSideWeight = 1

// addSide adds a side matrix as a term of two modes. If its columns are features,
// they get a factor of their own.
func (e *general) addSide(side tensor.Side) error {
	data, err := fitting.Prepare(e.Pool, side.Data, nil, model.Steps{})
	if err != nil {
		return err
	}
	factors := slices.Clone(side.Modes)
	ranks := []int{e.ranks[side.Modes[0]], e.ranks[side.Modes[len(side.Modes)-1]]}
	if len(factors) == 1 {
		ranks[1] = min(ranks[1], data.Shape()[1])
		factors = append(factors, len(e.problem.Factors))
		e.problem.Factors = append(e.problem.Factors, tuckersolve.Factor{})
		e.problem.Order = append(e.problem.Order, factors[1])
		start, _ := unitRMS(e.leading(data, fitting.Compaction{}, 1, ranks[1]))
		e.features = append(e.features, start)
	}
	term, scale, err := e.newTerm(data, fitting.Compaction{}, data.Coverage(e.Pool), ranks)
	term.Factors, term.Weight = factors, side.Weight
	e.problem.Terms = append(e.problem.Terms, term)
	e.scales = append(e.scales, scale)
	return err
}

func (e *general) sweepCost() float64 {
	cells := tensor.Size(e.ranks)
	perRow, core := cells, 2000*cells
	if e.problem.Terms[0].Weights != nil {
		perRow, core = cells*cells/float64(int(1)<<len(e.ranks)), 10*cells*cells
	}
	cost := core
	for mode, size := range e.compactShape() {
		rank := e.ranks[mode]
		cost += 3*e.projectionCost(rank) + float64(size)*(0.1*perRow+float64(rank*rank*(rank+10)))
	}
	if e.method == SGD {
		cost += 3 * cells * e.problem.Terms[0].Count
	}
	return cost
}

func (e *general) begin(start int) driver.Method {
	s := e.start(start)
	if start == 0 && e.relaxes() {
		s = tuckersolve.NonNegativeStart(e.ctx, &e.problem, s, e.meanShare() > levelAbove)
	}
	if e.method == SGD {
		return tuckersolve.NewSGD(&e.problem, s, e.Step, rand.New(rand.NewPCG(e.Seed, uint64(start))))
	}
	if main := e.problem.Terms[0]; main.NonNegative && !main.Fixed && e.Method == Auto {
		return tuckersolve.NewExtrapolated(&e.problem, s)
	}
	return tuckersolve.NewALS(&e.problem, s)
}

func (e *general) model(matrices []linalg.Matrix) (*model.Model, error) {
	cores := matrices[len(e.problem.Factors):]
	core := layout.NewArray(e.ranks, cores[0].Data)
	factors := make([]linalg.Matrix, len(e.ranks))
	links := make([]linalg.Matrix, len(e.ranks))
	scale := 1 / e.scales[0]
	for mode := range factors {
		factors[mode], links[mode] = e.standard(mode, linalg.Whole(e.split, mode, matrices[mode], 1))
		core = core.Times(e.Pool, mode, scale, links[mode], nil)
		scale = 1
	}
	for mode := range factors {
		if !e.Fixes(mode) && !e.nonNegative(mode) && e.scoring == nil {
			core = alignCore(core, mode, &factors[mode], &links[mode])
		}
	}
	m, err := e.assemble(core, factors)
	if err != nil {
		return nil, err
	}
	m.Run.PenaltyRoots = e.penaltyRoots(links)
	for k, side := range e.Coupling.Sides {
		// The side is A·core·Bᵀ, where A is the model's factor times linkᵀ.
		own := e.problem.Terms[k+1].Factors
		left, right := links[own[0]], matrices[own[1]]
		sideCore := linalg.Wrap(left.Rows, right.Cols, cores[k+1].Data)
		loadings := linalg.NewProduct(transA, left, sideCore)
		if len(side.Modes) == 1 {
			loadings = linalg.NewProduct(linalg.Form{TransB: true}, right, loadings)
		} else {
			loadings = linalg.NewProduct(linalg.Form{}, loadings, links[own[1]])
		}
		linalg.Scale(loadings, 1/e.scales[k+1])
		m.Sides = append(m.Sides, e.Coupling.Fitted(k, linalg.Gonum(loadings)))
	}
	return m, m.Validate()
}
