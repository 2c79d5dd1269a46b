package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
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
