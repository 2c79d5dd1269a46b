package reference

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// fitProfiles returns the best of the starts, which run one after another.
func (p *problem) fitProfiles(ctx context.Context) (*Result, error) {
	saved, err := p.resumed()
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	count := p.startCount()
	var current *estimate
	control := &fitting.Options{
		Tol:             fitting.NoTol, // a start knows its own end
		MaxIter:         lastRound*sweepsInRound + min(cmp.Or(p.MaxIter, driver.DefaultMaxIter), math.MaxInt/2),
		Enough:          func([]float64) bool { return current.ended() },
		Progress:        p.Progress,
		Checkpoint:      p.Checkpoint,
		CheckpointEvery: p.CheckpointEvery,
	}
	settings := fitting.Settings(control, func(driver.Report) float64 { return current.loss() }, snapshot)
	settings.Width = 1
	if saved != nil {
		count = max(count, saved.start+1)
		settings.Skip = numbers.BelowExcept(min(saved.next, count), saved.start)
	}
	runs, stopped := driver.Minimise(ctx, count, func(number int) driver.Method {
		if saved != nil && number == saved.start {
			current = saved.estimate
		} else {
			current = p.newEstimate(number)
		}
		return start{current, ctx}
	}, settings)
	if runs == nil {
		return nil, stopped
	}
	r, err := resultOf(runs[0])
	if err != nil {
		return nil, err
	}
	return r, stopped
}

func (p *problem) startCount() int {
	if p.Free == 1 && p.referencesAreWhole() { // which begins as the one best fit of rank 1
		return cmp.Or(p.Starts, 1)
	}
	return cmp.Or(p.Starts, 3)
}

func snapshot(best *driver.Run) (*model.Model, error) {
	r, err := resultOf(best)
	if err != nil {
		return nil, err
	}
	return r.Model, nil
}

// The Run.State of an unfinished fit holds these numbers. After them, for each sample and
// component, comes 1 if the sample may have the component, and otherwise 0.
const (
	savedStart = iota
	nextStart  // the first that had not ended
	savedRound
	savedConverged
	stateHeader
)

// resultOf returns that of a run. If the fit is unfinished, its model has all that is needed to go on.
func resultOf(run *driver.Run) (*Result, error) {
	e := run.Method.(start).clone()
	switch {
	case !run.Interrupted && e.converged:
		return e.result(model.Converged)
	case !run.Interrupted:
		return e.result(model.MaxIter)
	}
	r, err := e.result(model.Interrupted)
	if err != nil {
		return nil, err
	}
	state := make([]float64, stateHeader+len(e.sets)*e.rank())
	state[savedStart] = float64(run.Start)
	state[nextStart] = float64(slices.Min(run.Pending))
	state[savedRound] = float64(e.round)
	if e.converged {
		state[savedConverged] = 1
	}
	for i, set := range e.sets {
		for _, component := range set {
			state[stateHeader+i*e.rank()+component] = 1
		}
	}
	r.Model.Run.State = state
	r.Model.Run.History = slices.Clone(e.history)
	return r, nil
}

// Unfinished reports whether a model, which may be nil, is one that [Fit] can resume.
func Unfinished(m *model.Model) bool {
	return m != nil && m.Run != nil && m.Run.References != nil && m.Run.State != nil
}

// A savedFit is the best start of an unfinished fit. The other starts below next had ended.
type savedFit struct {
	*estimate
	start, next int
}

// resumed returns the fit that the options take up, or nil.
func (p *problem) resumed() (*savedFit, error) {
	const mostStarts = 1e6
	m := p.Resume
	if m == nil {
		return nil, nil
	}
	if err := p.checkResume(m); err != nil {
		return nil, err
	}
	e, state := p.newEstimate(0), m.Run.State
	outOfRange := func(v float64) bool { return !(v >= 0 && v < mostStarts) }
	if len(state) != stateHeader+len(e.sets)*e.rank() || slices.ContainsFunc(state, outOfRange) ||
		state[savedRound] > lastRound || len(m.Run.History) == 0 {
		return nil, fitting.Refuse("resume", "the model's record of its starts is damaged")
	}
	for mode, factor := range m.Factors {
		e.factors[mode].CopyFrom(linalg.View(factor))
	}
	allowed := linalg.Wrap(len(e.sets), e.rank(), state[stateHeader:])
	for i := range e.sets {
		e.sets[i] = support(allowed.Row(i))
	}
	e.round = int(state[savedRound])
	e.converged = state[savedConverged] == 1
	e.history = slices.Clone(m.Run.History)
	return &savedFit{estimate: e, start: int(state[savedStart]), next: int(state[nextStart])}, nil
}

func (p *problem) checkResume(m *model.Model) error {
	if !Unfinished(m) {
		return fitting.Refuse("resume", "the model is not an unfinished fit of references")
	}
	shape := p.data.Shape()
	if err := fitting.CheckResume(m, shape, slices.Repeat([]int{p.rank()}, len(shape)), p.data.Norm()); err != nil {
		return err
	}
	same := slices.Equal(m.Run.References, p.names())
	for _, mode := range p.library.Modes() {
		known := m.Factors[mode].Slice(0, shape[mode], 0, len(p.library.Names))
		same = same && mat.Equal(known, p.library.Profiles[mode])
	}
	switch {
	case !same:
		return fitting.Refuse("resume", "the model was fitted with other references")
	case m.Run.Loss != p.lossName():
		return fitting.Refuse("resume", "the model was fitted with `loss=%s`", m.Run.Loss)
	}
	return nil
}
