package kg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

const (
	startDeviation = 1e-3
	// leastSquares starts Adagrad's sums, so that a gradient of 0 takes no step.
	leastSquares = 1e-16
)

// The streams of random numbers. Epoch n has the stream firstEpochStream + n.
const (
	dealStream = iota
	startStream
	firstEpochStream
)

// A state is all that training changes. It is kept as float64s, which the driver
// can copy: the number of epochs, and then the bits of the table and the squares.
type state []float64

// stateHeader keeps the table on a cache line.
const stateHeader = 8

func newState(l layout) state { return memory.Make[float64](stateHeader + l.rows()*l.width) }

func (s state) epochs() int { return int(s[0]) }

func (s state) unpack(l layout) (e embedding, squares matrix) {
	both := linalg.Wrap(2*l.rows(), l.width, memory.View[float32](s[stateHeader:]))
	return embedding{l, both.RowRange(0, l.rows())}, both.RowRange(l.rows(), both.Rows)
}

func randomState(l layout, rng *rand.Rand) state {
	s := newState(l)
	e, squares := s.unpack(l)
	for i := range l.rows() * l.width {
		e.table.Data[i] = float32(startDeviation * rng.NormFloat64())
	}
	e.averageTimes()
	squares.Fill(leastSquares)
	return s
}

// A trainer is the driver's method: one step is an epoch and its validation.
type trainer struct {
	*problem
	ctx     context.Context
	options Options
	state   state
	learner *learner

	schedule schedule
	// history holds the best objective after each epoch.
	history []float64
	// resumed is the objective of a state that is still to be reported, or NaN.
	resumed    float64
	validating time.Duration
}

func (p *problem) newTrainer(ctx context.Context, o Options, s state) *trainer {
	e, squares := s.unpack(p.layout)
	return &trainer{
		problem:  p,
		ctx:      ctx,
		options:  o,
		state:    s,
		learner:  newLearner(p.pool, e, squares, o, p.frequent),
		schedule: p.newSchedule(o),
		resumed:  math.NaN(),
	}
}

// Model implements [driver.Method].
func (t *trainer) Model() []linalg.Matrix {
	return []linalg.Matrix{linalg.Wrap(1, len(t.state), t.state)}
}

// Step implements [driver.Method]. The first step of a resumed fit only reports
// on its model, so that no worse one can replace it.
func (t *trainer) Step() driver.Report {
	objective := t.resumed
	t.resumed = math.NaN()
	if math.IsNaN(objective) {
		objective = t.epoch()
	}
	best := objective
	if len(t.history) > 0 {
		best = min(best, t.history[len(t.history)-1])
	}
	t.history = append(t.history, best)
	return driver.Report{Objective: objective, Error: math.NaN(), Verdict: driver.Unsettled}
}

// epoch learns each fact once in each direction. It returns 1 − MRR or, without
// validation, the mean loss over that of a uniform guess. It returns NaN, which
// ends the run, if it diverged or was cancelled.
func (t *trainer) epoch() float64 {
	n3, _ := t.schedule.after(t.history)
	t.learner.setN3(n3)
	rng := t.options.stream(firstEpochStream + t.state.epochs())
	batch := make([]question, 0, min(t.options.Batch, len(t.examples)))
	loss := 0.0
	for order := range slices.Chunk(rng.Perm(len(t.examples)), t.options.Batch) {
		batch = batch[:0]
		for _, i := range order {
			batch = append(batch, t.examples[i])
		}
		loss += t.learner.learn(batch, rng)
		if t.ctx.Err() != nil || !(math.Abs(loss) < math.Inf(1)) {
			return math.NaN()
		}
	}
	t.state[0]++
	if t.validation == nil {
		return loss / float64(2*t.trained) / math.Log(float64(t.layout.entities+1))
	}
	began := time.Now()
	metrics, err := t.validation.evaluate(t.ctx, t.pool, t.learner.embedding)
	t.validating += time.Since(began)
	if err != nil {
		return math.NaN()
	}
	return 1 - metrics.MRR
}

func (o *Options) stream(n int) *rand.Rand { return rand.New(rand.NewPCG(o.Seed, uint64(n))) }
