package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options are the choices of [New]. Every field is optional.
type Options struct {
	// Data is what the model was fitted to, in its own units. Without it the
	// page has no residuals.
	Data tensor.Tensor
	// Title names the data; by default the page is named after the model.
	Title string
	// Warnings are shown in the summary, with their options spelled as flags.
	Warnings []string
	// Leading says which labels stand for a component.
	Leading model.Ranking
	// OwnComponents says that the caller will replace the section of components, so that
	// any bands are to be drawn apart from it.
	OwnComponents bool
}

// A subject is a model with what several sections need to know of it.
type subject struct {
	*model.Model
	data  tensor.Tensor
	modes []mode
	// shares holds the components' shares of the fit: by mode, for Tucker.
	shares [][]float64
}

// New returns the page of a model: a summary, the components, the Tucker core or
// the clustered NMF matrix, residuals and leverage, and convergence.
func New(ctx context.Context, m *model.Model, options Options) (_ *Page, err error) {
	defer pool.Recover(&err)
	if err := cmp.Or(m.Validate(), options.Leading.Check()); err != nil {
		return nil, err
	}
	m = m.Real()
	factorBytes := 8 * float64(slices.Max(m.Shape())) * float64(slices.Max(m.Ranks()))
	if err := memory.Check("drawing the model", 3*factorBytes); err != nil {
		return nil, err
	}
	if x := options.Data; x != nil {
		if err := tensor.Check(x); err != nil {
			return nil, err
		}
		if !slices.Equal(x.Shape(), m.Shape()) {
			return nil, fmt.Errorf("the data is %s, but the model is %s",
				tensor.FormatShape(x.Shape()), tensor.FormatShape(m.Shape()))
		}
	}
	s := newSubject(m, options)
	clustered, err := s.clustered(ctx)
	if err != nil {
		return nil, err
	}
	page := &Page{Title: s.name(), Subtitle: options.Title, Sections: []Section{
		s.summary(options.Warnings),
		s.components(),
		s.uncertainty(options.OwnComponents),
		s.profiles(),
		s.network(ctx),
		s.core(),
		clustered,
		s.residuals(ctx),
		s.convergence(),
	}}
	if m.Run != nil {
		page.Command = m.Run.Command
	}
	return page, ctx.Err()
}

func newSubject(m *model.Model, options Options) *subject {
	s := &subject{Model: m, data: options.Data}
	for n := range m.Factors {
		s.modes = append(s.modes, newMode(m, n, options.Leading))
		if n == 0 || m.Kind.HasCore() {
			shares, _ := m.Shares(n) // the mode exists
			s.shares = append(s.shares, shares)
		}
	}
	for _, m := range s.members() { // nodes listed by community only look like a sequence
		s.modes[m.index].ordered = false
	}
	return s
}

func (s *subject) name() string {
	if s.Kind.HasCore() {
		return "Tucker model of rank " + tensor.FormatShape(s.Ranks())
	}
	return fmt.Sprintf("%s model of rank %d", strings.ToUpper(string(s.Kind)), s.Rank())
}

func (s *subject) summary(warnings []string) Section {
	var sizes []string
	for _, m := range s.modes {
		sizes = append(sizes, fmt.Sprintf("%s (%d)", m.name, m.size))
	}
	facts := [][]string{{"Modes", strings.Join(sizes, " × ")}}
	if s.data != nil && s.data.Missing() > 0 {
		facts = append(facts, []string{"Missing cells", percent(s.data.Missing() / tensor.Size(s.Shape()))})
	}
	if s.Preprocessing != nil {
		facts = append(facts, []string{"Preprocessing", s.steps()})
	}
	if run := s.Run; run != nil {
		share, whole := run.Explains()
		fit := fmt.Sprintf("%.5g (%.2f%% of the %s explained)", run.Error, 100*share, whole)
		facts = append(facts,
			[]string{"Relative error", fit},
			[]string{"Loss and method", run.Loss + ", " + run.Method},
			[]string{"Sweeps", fmt.Sprintf("%d (%s)", run.Sweeps, run.Stop)},
		)
		for _, repair := range run.Repairs {
			facts = append(facts, []string{"Repair", spell.Flags(repair.String())})
		}
	}
	least, pair := s.Degeneracy()
	if pair[0] >= 0 {
		congruence := fmt.Sprintf("%s, of components %d and %d (below %s is degenerate)",
			Number(math.Round(100*least)/100), pair[0]+1, pair[1]+1, Number(model.Degenerate))
		facts = append(facts, []string{"Least congruence", congruence})
	}
	blocks := []Block{Table{Rows: facts}}
	for _, warning := range slices.Concat(warnings, s.doubts(least, pair, strings.Join(warnings, " "))) {
		blocks = append(blocks, Warning(spell.Flags(warning)))
	}
	return Section{"Summary", blocks}
}

// doubts returns the warnings that the model calls for, beyond those given already.
func (s *subject) doubts(congruence float64, pair [2]int, given string) (doubts []string) {
	if congruence < model.Degenerate && !strings.Contains(given, "degenera") {
		doubts = append(doubts, fmt.Sprintf("components %d and %d are degenerate: they largely cancel each other, "+
			"and mean nothing on their own; try a lower rank, nonnegativity or an orthogonal mode",
			pair[0]+1, pair[1]+1))
	}
	// A sampler runs all of its sweeps.
	if s.Run != nil && (s.Run.Stop == model.MaxIter && s.Draws == nil || s.Run.Stop == model.Interrupted) &&
		!strings.Contains(given, "converg") {
		doubts = append(doubts, "the fit ended before it had converged")
	}
	return doubts
}

func (s *subject) steps() string {
	var steps []string
	for _, n := range s.Preprocessing.Normalise {
		steps = append(steps, "normalised along "+s.modes[n].name)
	}
	if transform := s.Preprocessing.Transform; transform != "" {
		steps = append(steps, transform)
	}
	for _, n := range s.Preprocessing.CLR {
		steps = append(steps, "centred log-ratios along "+s.modes[n].name)
	}
	for _, n := range s.Preprocessing.Center {
		steps = append(steps, "centred across "+s.modes[n].name)
	}
	for _, n := range s.Preprocessing.Scale {
		steps = append(steps, "scaled within "+s.modes[n].name)
	}
	return strings.Join(steps, ", ")
}

func (s *subject) convergence() Section {
	if s.Run == nil || len(s.Run.History) < 3 {
		return Section{}
	}
	history := s.Run.History
	gaps := make([]float64, len(history)-1)
	for k := range gaps {
		gaps[k] = history[k] - history[len(gaps)]
	}
	sweeps := Axis{Title: "sweep"}
	return Section{"Convergence", []Block{Figure{
		Name:      "convergence",
		RowHeight: 1.9,
		Caption:   "The objective after each sweep of the best start, and how far it then lay above its final value.",
		Panels: []Panel{
			Lines{
				X:      sweeps,
				Y:      Axis{Title: "relative objective", Log: slices.Min(history) > 0},
				Series: []Series{{Y: history}},
			},
			Lines{X: sweeps, Y: Axis{Title: "above the last", Log: true}, Series: []Series{{Y: gaps}}},
		},
	}}}
}
